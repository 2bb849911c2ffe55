"""Whether the reward is flat near the start of an episode (tag 9)."""

from envdoc.model.behaviour import OPENING_STEPS, Answer
from envdoc.plumbing import wording
from envdoc.study.events import Event
from envdoc.study.highlights import Aim
from envdoc.study.subject import Found, Subject
from envdoc.study.watchers.base import EVERY_STAGE, Watcher
from envdoc.study.watchers.transitions import from_table

_NOT_FLAT = Aim(None, "not flat")


class OpeningWatch(Watcher):
    stages = EVERY_STAGE

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.has_lead = False  # some run, believed or not, shows that it is not flat
        self.searched_steps = 0  # in runs of 20 steps
        self._flat_episodes = 0

    def add(self, event: Event) -> None:
        if not 0 < event.age <= OPENING_STEPS:
            return
        before = event.path.before
        has_changed = event.age > 1 and before is not None and event.rewards != before.rewards
        if event.terminated or has_changed:
            self.has_lead = True
            happened = "an episode terminated" if event.terminated else "the reward changed"
            self.subject.highlights.offer(_NOT_FLAT, 0, event, f"{happened} at step {event.age} of the episode")
        self._flat_episodes += event.age == OPENING_STEPS or event.truncated

    def found(self, known: Found) -> Found:
        if table := known.get("transitions"):
            change = "no change" if table.flat_opening else "a change"
            reason = f"{change} of reward or termination can come within {OPENING_STEPS} steps"
            return {"flat_opening": from_table(table.flat_opening, reason)}
        return {"flat_opening": self._measured()}

    def _measured(self) -> Answer:
        if moment := self.subject.highlights.seen.get(_NOT_FLAT):
            return Answer.measured(False, moment.note)
        if not self._flat_episodes:
            return Answer(reason=f"no sampled episode reached step {OPENING_STEPS}")
        if self.has_lead or not self.searched_steps:
            return Answer(
                reason=f"random play met no early reward, and no search of {OPENING_STEPS}-step runs settled it"
            )
        extent = f"the first {OPENING_STEPS} steps of the sample's episodes, or in a search of such runs"
        searched = wording.count(self.searched_steps, "step")
        return Answer.measured(True, f"a change of reward or a termination was not seen in {extent} ({searched})")
