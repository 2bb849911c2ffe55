"""Looks for a witness that the observation is incomplete: one observation and action, two outcomes."""

from envdoc.model.behaviour import Answer
from envdoc.plumbing import wording
from envdoc.study.events import Event
from envdoc.study.subject import Found, Subject
from envdoc.study.values import digest
from envdoc.study.watchers.base import Watcher
from envdoc.study.watchers.transitions import from_table

MAX_REMEMBERED = 20_000


class HiddenState(Watcher):
    stages = ("sample", "replay")

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._outcomes: dict[bytes, tuple[bytes, str]] = {}
        self._before = b""
        self._steps = 0
        self._witness: tuple[str, str] | None = None

    def add(self, event: Event) -> None:
        seen = event.observation_digest
        before, self._before = self._before, seen
        self._steps += not event.is_reset
        if self._witness or event.is_reset or event.truncated:
            return
        cause, outcome = before + digest(event.action), seen + digest(event.rewards)
        here = f"step {event.age} of a kept run" if event.is_confirmed else f"step {event.step} of the sample"
        earlier, there = self._outcomes.get(cause, (outcome, here))
        if earlier != outcome:
            self._witness = there, here
        elif len(self._outcomes) < MAX_REMEMBERED:
            self._outcomes[cause] = earlier, there

    def found(self, known: Found) -> Found:
        if known.get("rounding"):
            return {"hidden_state": Answer(reason="its rounding errors would look the same, so only a note can say")}
        fact = self._measured(known["randomness"].random_step)
        if known.get("transitions") and not fact.value:
            fact = from_table(False, "the observation is the whole state")
        return {"hidden_state": fact}

    def _measured(self, random_step: Answer) -> Answer:
        if random_step.value is not False:
            return Answer(reason="a random step would look the same, so only a note can say")
        if not self._witness:
            return Answer(reason=f"no witness was seen in {wording.count(self._steps, 'step')}")
        first, second = self._witness
        reason = f"at {first} and {second}, one observation and action led to different outcomes"
        return Answer.measured(True, reason)
