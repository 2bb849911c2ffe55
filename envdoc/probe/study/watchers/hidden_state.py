"""Looks for a witness that the observation is incomplete: one observation and action, two outcomes."""

from envdoc.model.behaviour import Fact
from envdoc.plumbing import wording
from envdoc.probe.study.subject import Event
from envdoc.probe.values import digest

MAX_REMEMBERED = 20_000


class HiddenState:
    def __init__(self) -> None:
        self._outcomes: dict[bytes, tuple[bytes, int]] = {}
        self._before = b""
        self._steps = 0
        self._witness: tuple[int, int] | None = None

    def add(self, event: Event, seen: bytes) -> None:
        before, self._before, self._steps = self._before, seen, event.step
        if self._witness or not event.age or event.truncated:
            return
        cause, outcome = before + digest(event.action), seen + digest(event.reward)
        earlier, step = self._outcomes.get(cause, (outcome, event.step))
        if earlier != outcome:
            self._witness = step, event.step
        elif len(self._outcomes) < MAX_REMEMBERED:
            self._outcomes[cause] = earlier, step

    def fact(self, random_step: Fact) -> Fact:
        if random_step.value is not False:
            return Fact(reason="a random step would look the same, so only a note can say")
        if not self._witness:
            return Fact(reason=f"no witness was seen in {wording.count(self._steps, 'step')}")
        first, second = self._witness
        reason = f"at steps {first} and {second} of the sample, one observation and action led to different outcomes"
        return Fact(value=True, origin="measured", reason=reason)
