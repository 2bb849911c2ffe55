"""Plays as many whole episodes of a policy as its score needs, and as the env's speed allows."""

import math
from collections.abc import Callable, Iterator

from envdoc.model.jobs import Scoring
from envdoc.model.scores import ENOUGH_EPISODES, RANDOM, RANDOM_LEGAL, SCORE_SEED
from envdoc.study.clock import OVERTIME
from envdoc.study.play import actions
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Policy, Subject
from envdoc.study.search.plan import NATIVE_SHARE
from envdoc.study.search.player import STEPS_PER_RESET
from envdoc.study.watchers.faults import note_error
from envdoc.study.watchers.returns import Returns

# In units of the steps that the job asks for its sample.
WANTED_EPISODES = 1 / 200
MOST_STEPS = 5  # for one score of a quick env
STEPS_FOR_AN_ERROR = 2.5  # that any env gets, if they give it enough episodes for a standard error

LONGEST_ASKED = 200_000  # steps of an episode that `--episodes` waits for


class Scorer:
    def __init__(self, subject: Subject, job: Scoring) -> None:
        self._subject, self._job = subject, job
        # How quick the env is, from 0 to 1. No clock decides it, so that the same input gives the same scores.
        share = subject.adapter.scoring_share(subject.env.unwrapped)
        if share is None:
            share = 1 if subject.draft.can_restore else NATIVE_SHARE
        self.share = 0 if subject.clock.cut_short else share

    def play(
        self, returns: Returns, policy: Policy, watch: Callable[[Event], None] | None = None, effort: float = 1
    ) -> bool:
        """Adds episodes to `returns`, and reports them. False if a step raised.

        `watch` sees each event, until an action of the episode was outside its mask.
        """
        subject, steps_before = self._subject, returns.steps
        is_late = subject.clock.timer(returns.policy, OVERTIME)
        last = None
        while not returns.was_given_up and self._wants_more(returns, steps_before, effort):
            for last in self._episode(len(returns.totals), policy, watch):
                if not last.error:
                    returns.add(last)
                if not self._job.episodes and is_late():
                    break
            if returns.policy in subject.clock.cutoffs:
                break
            returns.was_given_up = not last or not last.ended or bool(last.error)
        if returns.totals or returns.was_given_up:
            returns.report(subject.draft)
        return not (last and last.error)

    def _episode(self, index: int, policy: Policy, watch: Callable[[Event], None] | None) -> Iterator[Event]:
        subject, mask = self._subject, None
        # Where seeding is slow, the env goes on with the generator that the sample seeded.
        seed = None if subject.adapter.costly_seeding else SCORE_SEED + index
        for event in subject.episode(seed, self.longest_episode, policy, may_raise=True):
            watch = watch if actions.allows(event.env.action_space, event.action, mask) else None
            if watch and event.error:
                note_error(subject, event)
            elif watch:
                watch(event)
            mask = event.mask
            yield event

    @property
    def longest_episode(self) -> int:
        """The steps after which an episode is given up."""
        if self._job.episodes:
            limit = self._subject.draft.limit
            return max(LONGEST_ASKED, limit.steps if limit else 0)
        return math.ceil(self._job.steps * max(MOST_STEPS * self.share, STEPS_FOR_AN_ERROR))

    def _wants_more(self, returns: Returns, steps_before: int, effort: float) -> bool:
        """It goes by the number and the length of the episodes. To go by their returns would bias the mean."""
        job, count = self._job, len(returns.totals)
        if job.episodes:
            return count < job.episodes
        length = returns.steps / count if count else 0
        played, affordable = returns.steps - steps_before, job.steps * self.share
        if count < ENOUGH_EPISODES and played + (ENOUGH_EPISODES - count) * length <= STEPS_FOR_AN_ERROR * job.steps:
            return bool(affordable)
        has_few_episodes = count < effort * WANTED_EPISODES * job.steps
        may_vary = returns.policy in (RANDOM, RANDOM_LEGAL) or not self._subject.draft.randomness.is_none_seen
        has_few_steps = may_vary and returns.steps + STEPS_PER_RESET * count < effort * affordable
        return (has_few_episodes or has_few_steps) and played + length <= MOST_STEPS * affordable
