"""The challenge tags that play can show: a goal that changes (7), hidden state (8) and a flat opening (9)."""

from collections.abc import Mapping

from envdoc.model.behaviour import ENOUGH_STEPS, OPENING_STEPS, Answer
from envdoc.plumbing import wording
from envdoc.study.best_runs import NOT_FLAT
from envdoc.study.draft import Draft
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Subject
from envdoc.study.values import digest
from envdoc.study.watchers.base import EVERY_STAGE, Watcher
from envdoc.study.watchers.transitions import from_table

MAX_REMEMBERED = 20_000


class GoalWatch(Watcher):
    stages = ("sample", "openings")

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._goals: set[bytes] = set()
        self._episodes = 0

    def add(self, event: Event) -> None:
        self._episodes += event.is_reset
        if len(self._goals) < 2 and isinstance(event.observation, Mapping) and "desired_goal" in event.observation:
            self._goals.add(digest(event.observation["desired_goal"]))

    def report(self, draft: Draft) -> None:
        if not self._goals:
            draft.goal_varies = Answer(reason="the observation has no desired_goal, so only a note can say")
        elif len(self._goals) > 1:
            draft.goal_varies = Answer.measured(True, "desired_goal varied")
        else:
            episodes = wording.count(self._episodes, "episode")
            draft.goal_varies = Answer.measured(False, f"a change of desired_goal was not seen in {episodes}")


class Outcomes:
    """Looks for a witness that the observation is incomplete: one observation and action, two outcomes."""

    def __init__(self) -> None:
        self.witness: tuple[str, str] | None = None  # where each was seen
        self.compared = 0  # steps that had the observation and action of an earlier one, with another history
        self._known: dict[bytes, tuple[bytes, str, int]] = {}  # the outcome, its place and its step of the episode
        self._before = b""

    def add(self, event: Event, place: str) -> None:
        seen = event.observation_digest
        before, self._before = self._before, seen
        if self.witness or event.is_reset or event.truncated:
            return
        cause, outcome = before + digest(event.action), seen + digest(event.rewards)
        earlier, there, age = self._known.get(cause, (outcome, place, event.age))
        self.compared += age != event.age
        if earlier != outcome:
            self.witness = there, place
        elif len(self._known) < MAX_REMEMBERED:
            self._known[cause] = earlier, there, age

    def seen(self, of_what: str = "") -> Answer:
        places = " and ".join(self.witness or ())
        return Answer.measured(True, f"at {places}{of_what}, one observation and action led to different outcomes")

    @staticmethod
    def not_seen(compared: int, how: str = "") -> Answer | None:
        """None where too few steps were alike to tell anything."""
        reason = f"not seen in {compared:,} steps that had an earlier step's observation and action{how}"
        return Answer.measured(False, reason) if compared >= ENOUGH_STEPS else None


class HiddenState(Watcher):
    """Whether the observation is incomplete. Where steps are random, an experiment has to tell."""

    stages = ("sample", "replay")

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._outcomes, self._steps = Outcomes(), 0

    def add(self, event: Event) -> None:
        self._steps += not event.is_reset
        place = f"step {event.age} of a kept run" if event.is_confirmed else f"step {event.step} of the sample"
        self._outcomes.add(event, place)

    def report(self, draft: Draft) -> None:
        measured = self._measured(draft.randomness.random_step)
        draft.has_recurring_steps = bool(self._outcomes.witness or self._outcomes.compared)
        if draft.rounding:
            draft.hidden_state = Answer(reason="its rounding errors would look the same, so only a note can say")
        elif measured.value is False and draft.acts_jointly:
            draft.hidden_state = Answer(reason="all agents together may see what one does not, so only a note can say")
        elif draft.transitions and not measured.value:
            draft.hidden_state = from_table(False, "the observation is the whole state")
        else:
            draft.hidden_state = measured

    def _measured(self, random_step: Answer) -> Answer:
        steps = wording.count(self._steps, "step")
        if not self._outcomes.witness:
            unknown = Answer(reason=f"in {steps}, too few had an earlier step's observation and action to tell")
            return Outcomes.not_seen(self._outcomes.compared) or unknown
        if random_step.value is not False:
            return Answer(reason="a random step would look the same, so only a note can say")
        return self._outcomes.seen()


class OpeningWatch(Watcher):
    stages = EVERY_STAGE

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._flat_episodes = 0

    def add(self, event: Event) -> None:
        self.scout(event)
        self._flat_episodes += event.age == OPENING_STEPS or (event.truncated and event.age < OPENING_STEPS)

    def scout(self, event: Event) -> None:
        if not 0 < event.age <= OPENING_STEPS:
            return
        before = event.trajectory.before
        has_changed = event.age > 1 and before is not None and event.rewards != before.rewards
        if event.terminated or has_changed:
            happened = "an episode terminated" if event.terminated else "the reward changed"
            self.subject.best_runs.offer(NOT_FLAT, 0, event, f"{happened} at step {event.age} of the episode")

    def report(self, draft: Draft) -> None:
        if table := draft.transitions:
            change = "no change" if table.flat_opening else "a change"
            reason = f"{change} of reward or termination can come within {OPENING_STEPS} steps"
            draft.flat_opening = from_table(table.flat_opening, reason)
        else:
            draft.flat_opening = self._measured(draft.opening_search_steps)

    def _measured(self, searched_steps: int) -> Answer:
        if moment := self.subject.best_runs.seen.get(NOT_FLAT):
            return Answer.measured(False, moment.note)
        if not self._flat_episodes:
            return Answer(reason=f"no sampled episode reached step {OPENING_STEPS}")
        if NOT_FLAT in self.subject.best_runs or not searched_steps:
            return Answer(
                reason=f"random play met no early reward, and no search of {OPENING_STEPS}-step runs settled it"
            )
        extent = f"the first {OPENING_STEPS} steps of the sample's episodes, or in a search of such runs"
        searched = wording.count(searched_steps, "step")
        return Answer.measured(True, f"a change of reward or a termination was not seen in {extent} ({searched})")
