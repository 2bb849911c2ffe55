"""Whether the reward is flat near the start of an episode (tag 9)."""

from envdoc.model.behaviour import OPENING_STEPS, Fact
from envdoc.plumbing import wording
from envdoc.probe.study.events import Event, components
from envdoc.probe.study.subject import Found, Subject
from envdoc.probe.study.watchers.base import Watcher
from envdoc.probe.study.watchers.transitions import from_table


class OpeningWatch(Watcher):
    stages = ("sample", "openings")

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.change: str | None = None  # the first sign that it is not flat
        self._first_reward: list[float] = []
        self._flat_episodes = 0

    def add(self, event: Event) -> None:
        if self.change or not 0 < event.age <= OPENING_STEPS:
            return
        if event.age == 1:
            self._first_reward = components(event.reward)
        if event.terminated or components(event.reward) != self._first_reward:
            happened = "an episode terminated" if event.terminated else "the reward changed"
            self.change = f"{happened} at step {event.age} of the episode"
        self._flat_episodes += event.age == OPENING_STEPS or event.truncated

    def found(self, known: Found) -> Found:
        if table := known.get("transitions"):
            change = "no change" if table.flat_opening else "a change"
            reason = f"{change} of reward or termination can come within {OPENING_STEPS} steps"
            return {"flat_opening": from_table(table.flat_opening, reason)}
        return {"flat_opening": self._measured()}

    def _measured(self) -> Fact:
        if self.change:
            return Fact.measured(False, self.change)
        if not self._flat_episodes:
            return Fact(reason=f"no sampled episode reached step {OPENING_STEPS}")
        episodes = wording.count(self._flat_episodes, "episode")
        reason = f"a change of reward or a termination was not seen in the first {OPENING_STEPS} steps of {episodes}"
        return Fact.measured(True, reason)
