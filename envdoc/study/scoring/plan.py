"""The policies that get a score, in order. Each is a trial, so that a failure costs only that score."""

import math
import statistics
from collections.abc import Callable
from typing import Any

from envdoc.model.jobs import Study
from envdoc.model.scores import CONSTANT, LEARNED, OPTIMAL, RANDOM, RANDOM_LEGAL, SCORE_SEED
from envdoc.study.clock import OVERTIME
from envdoc.study.experiments.trials import trial
from envdoc.study.play import actions
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Subject
from envdoc.study.scoring import linear
from envdoc.study.scoring.exact import Planner
from envdoc.study.scoring.scorer import MOST_STEPS, Scorer
from envdoc.study.scoring.training import TRAINING_SEED, Training
from envdoc.study.watchers.base import Watchers
from envdoc.study.watchers.returns import Returns
from envdoc.study.watchers.transitions import TransitionTable
from envdoc.views import episodes

# By depth: training's steps for each of the search's, and its share of the time budget.
TRAINING = {"full": (4 / 3, OVERTIME), "deep": (7, 5)}
RARE = 0.2  # where fewer episodes than this have an uncommon return, the mean needs many more
MORE_EFFORT = 3  # for such a mean, and for the learned policy, which readers hold against the threshold
LESS_EFFORT = 0.5  # for a constant action, whose returns differ little
LEAST_HOLD = 100  # steps, to compare constant actions by
FAR_DEADLINE = 20  # times the budget; the timers stop all but an endless loop long before


def measure(subject: Subject, job: Study, watchers: Watchers, sampled: Returns, table: TransitionTable) -> None:
    """Writes the measured scores into the draft. `sampled` holds the sample's episodes."""
    _Plan(subject, job, watchers, sampled, table).run()


def add_exact(subject: Subject, table: TransitionTable) -> None:
    """Adds the scores that a table gives, if it and a fixed time limit explain all that was seen."""
    draft = subject.draft
    limit = draft.limit.steps if draft.limit else None
    cut_at = {ending.fewest_steps for ending in draft.reached.endings if ending.truncated}
    is_limit_in_doubt = cut_at - {limit} or (draft.limit and draft.limit.shortest) or episodes.limit_is_untested(draft)
    if table.chances_hold and not is_limit_in_doubt and (starts := table.start_chances()):
        draft.scores = [*draft.scores, *Planner(table.results, limit).scores(starts)]


class _Plan:
    def __init__(
        self, subject: Subject, job: Study, watchers: Watchers, sampled: Returns, table: TransitionTable
    ) -> None:
        self._subject, self._job, self._watchers, self._sampled, self._table = subject, job, watchers, sampled, table
        self._scorer, self._limit = Scorer(subject, job), subject.draft.limit.steps if subject.draft.limit else None
        self._is_masked = sampled.policy == RANDOM_LEGAL

    @property
    def _length(self) -> float:
        """The steps of a random episode, as far as is known."""
        return self._sampled.steps / len(self._sampled.totals) if self._sampled.totals else self._limit or math.inf

    def run(self) -> None:
        subject, job, draft = self._subject, self._job, self._subject.draft
        if not self._limit or self._length <= self._scorer.longest_episode:  # or it may well play for nothing
            self._try("random play", self._random)
        if draft.agents:  # an illegal move would only end the game, and no one policy is best for all
            draft.why_not_learned = "envdoc trains only one agent behind Gymnasium's API"
        if draft.agents or not actions.is_plain(subject.env.action_space):
            return
        if self._is_masked and not draft.transitions:
            self._try("play outside the mask", self._uniform, is_guarded=True)  # no robot gets an illegal action
        if draft.sample and draft.sample.rewards.components > 1:  # no policy is best for several rewards
            return
        if not self._is_masked and math.isfinite(self._length):
            self._try("constant actions", self._constant)
        if draft.transitions and (planner := Planner(self._table.results, self._limit)).optimum:
            self._try("the optimal policy", lambda: self._optimal(planner))
        if job.search and not any(score.policy == OPTIMAL for score in draft.scores):
            draft.why_not_learned = linear.why_none_fits(subject)
            if not draft.why_not_learned:
                self._learn()

    def _try(self, name: str, score: Callable[[], object], is_guarded: bool = False) -> None:
        deadline = None if self._job.episodes else FAR_DEADLINE
        if self._scorer.share or self._job.episodes:
            trial(self._subject, name, lambda _: score(), is_guarded, deadline)

    def _watch(self, event: Event) -> None:
        """Shows the watchers a step of competent play. Watching takes time, so later episodes count by their ends."""
        reached = self._subject.draft.reached
        if reached.policy_steps < MOST_STEPS * self._job.steps:
            reached.policy_steps += not event.is_reset
            self._watchers.show("scores", event)
        else:
            self._watch_the_end(event)

    def _watch_the_end(self, event: Event) -> None:
        """An episode's last step may have the best return. One with no seed would only oust a run that has one."""
        if event.ended and event.seed is not None:
            self._watchers.show("scores", event)

    def _random(self) -> None:
        sampled = self._sampled
        effort = MORE_EFFORT if sampled.differing < RARE * len(sampled.totals) else 1
        policy = self._subject.random_policy(SCORE_SEED)

        def act(event: Event) -> Any:
            nonlocal policy
            if event.is_reset and event.seed:  # so that its seed is enough to write an episode down
                policy = self._subject.random_policy(event.seed)
            return policy(event)

        self._scorer.play(sampled, act, self._watch_the_end, effort)

    def _uniform(self) -> None:
        """An env need not accept an action outside its mask, so no watcher sees these steps."""
        subject, scores = self._subject, self._subject.draft.scores
        policy = subject.random_policy(SCORE_SEED, keeps_to_mask=False)
        if not self._scorer.play(Returns(subject, RANDOM), policy):
            subject.draft.scores = scores

    def _constant(self) -> None:
        subject, job, adapter = self._subject, self._job, self._subject.adapter
        held = actions.Repertoire(subject.env.action_space, SCORE_SEED).worth_holding()
        affordable = job.steps * self._scorer.share / len(held)
        steps = math.ceil(min(max(self._length, affordable), 2 * affordable))  # for each action
        is_seldom_telling = adapter.pays_only_at_the_goal or adapter.costly_seeding
        if job.episodes or job.depth == "deep":
            steps = max(steps, LEAST_HOLD)
        elif is_seldom_telling or steps < min(self._length, LEAST_HOLD):
            return
        best = max(held, key=lambda action: self._mean_while_holding(action, steps))
        returns = Returns(subject, CONSTANT, action=actions.to_json(best), actions_tried=len(held))
        self._scorer.play(returns, lambda _: best, self._watch_the_end, LESS_EFFORT)

    def _mean_while_holding(self, action: Any, steps: int) -> float:
        """Over the episodes that end within these steps, or else of the first as far as it got."""
        totals = []
        for event in self._subject.play(TRAINING_SEED, steps, lambda _: action, may_raise=True):
            if event.error or not math.isfinite(event.trajectory.total):
                self._subject.close()
                return -math.inf
            totals += [event.trajectory.total] * event.ended
        return statistics.fmean(totals or [event.trajectory.total])

    def _optimal(self, planner: Planner) -> None:
        """Its steps test the table where random play did not get to. It is not scored if it has to leave its plan."""
        subject, table, scores = self._subject, self._table, self._subject.draft.scores
        random, has_strayed = subject.random_policy(SCORE_SEED), False

        def watch(event: Event) -> None:
            table.add(event)
            self._watch(event)

        def act(event: Event) -> Any:
            nonlocal has_strayed
            if table.results and actions.allows(event.env.action_space, best := planner.best_action(event), event.mask):
                return best
            has_strayed = True
            return random(event)

        has_played = self._scorer.play(Returns(subject, OPTIMAL), act, watch)
        table.report(subject.draft)
        if has_strayed or not has_played or not table.chances_hold:
            subject.draft.scores = scores

    def _learn(self) -> None:
        subject, job, draft = self._subject, self._job, self._subject.draft
        per_step, time_share = TRAINING[job.depth]
        longest = self._limit or self._scorer.longest_episode
        training = Training(subject, round(job.search * per_step * self._scorer.share), longest)
        if math.isinf(self._length):
            draft.why_not_learned = "no random episode ended"
        elif not training.is_worthwhile(self._length):
            draft.why_not_learned = f"it would take longer than {job.depth} depth allows"
        else:
            draft.why_not_learned = "training failed"
            self._try("training", lambda: self._train(training, subject.clock.timer("training", time_share)))

    def _train(self, training: Training, out_of_time: Callable[[], bool]) -> None:
        subject = self._subject
        try:
            if trained := training.run(out_of_time):
                subject.fresh()  # as a reader's is
                returns, subject.draft.why_not_learned = Returns(subject, LEARNED, linear=trained[1]), None
                self._scorer.play(returns, trained[0], self._watch, MORE_EFFORT)
            else:
                subject.draft.why_not_learned = "training ended before any candidate did better than another"
        except linear.Unreadable:
            subject.draft.why_not_learned = "an observation was not finite, or did not fit its space"
