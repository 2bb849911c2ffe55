"""Plays a run again with one thing changed, and finds the first difference."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from envdoc.model.behaviour import Answer, Method, Witness
from envdoc.model.fingerprints import Checkpoint, Difference, differences_at
from envdoc.plumbing import wording
from envdoc.study.play.events import Event
from envdoc.study.play.fingerprints import Exact
from envdoc.study.play.subject import Subject

STEPS = 100  # of one replay
NEEDS_REPRODUCIBLE = Answer(reason="the env is not reproducible, so a replay cannot tell")


@dataclass
class Recording:
    """A run as it first played: its seed, its actions, and a checkpoint for each reset and step."""

    seed: int | None
    plain_after: int | None = None  # as in `Subject.play`
    fingerprinter: Exact = field(default_factory=Exact)
    actions: list[Any] = field(default_factory=list)
    checkpoints: list[Checkpoint] = field(default_factory=list)
    rounding: float = 0  # the largest gap between it and a replay that counted as the same

    def add(self, event: Event) -> None:
        self.checkpoints.append(self.fingerprinter.checkpoint(event))
        if not event.is_reset:
            self.actions.append(event.action)

    def of(self, events: Iterable[Event]) -> Self:
        for event in events:
            self.add(event)
        return self

    def at_random(self, subject: Subject, steps: int) -> Self:
        """Records random play on the subject's last copy."""
        policy = subject.random_policy(self.seed or 0)
        return self.of(subject.play(self.seed, steps, policy, plain_after=self.plain_after))


@dataclass(frozen=True)
class Experiment:
    """What it changes, and what a difference then means."""

    meaning: str  # the reason that a page gives; {seed} and {step} are filled in
    method: Method | None = None  # with one, an answer has a witness, and the page a snippet that repeats it
    prepare: Callable[[Subject], object] = Subject.fresh  # gives the subject the copy that is played
    after_reset: Callable[[Subject, Event], object] | None = None
    before_step: Callable[[Subject, Event, Any], Any] | None = None  # gives the action to take

    def ask(self, subject: Subject, first: Recording) -> Answer:
        """Whether the change matters. A difference counts only if the run repeats without the change."""
        if not (found := self.difference(subject, first)):
            return Answer.measured(False, f"not seen in {wording.count(len(first.actions), 'step')}")
        if replace(self, after_reset=None, before_step=None).difference(subject, first, found.step + 1):
            return NEEDS_REPRODUCIBLE
        return self.answer(True, first.seed, found)

    def difference(self, subject: Subject, first: Recording, steps: int | None = None) -> Difference | None:
        """The first difference within `steps`. Play stops there, since the recorded actions may be illegal after it."""
        self.prepare(subject)
        actions = first.actions[:steps]

        def recorded(last: Event) -> Any:
            action = actions[last.step]
            return self.before_step(subject, last, action) if self.before_step else action

        events = subject.play(first.seed, len(actions), recorded, plain_after=first.plain_after)
        for was, event in zip(first.checkpoints, events, strict=False):
            if (now := first.fingerprinter.checkpoint(event)) != was:
                if found := next(differences_at(was, now, first.fingerprinter.tolerance, event.step), None):
                    return found._replace(is_reset=event.is_reset)
                if not self.after_reset and not self.before_step:  # or the gap may be the experiment's own doing
                    first.rounding = max(first.rounding, _largest_gap(was, now))
            if self.after_reset and event.is_reset:
                self.after_reset(subject, event)
        return None

    def answer(self, value: bool, seed: int | None, found: Difference, **details: int | None) -> Answer:
        """What a difference shows. `details` are further fields of the witness, which the meaning may name too."""
        place = {"seed": seed, "step": found.step} | details
        witness = Witness.model_validate({"method": self.method} | place) if self.method else None
        return Answer.measured(value, self.meaning.format(**place), witness)


def _largest_gap(was: Checkpoint, now: Checkpoint) -> float:
    pairs = zip((*was.values, *was.rewards), (*now.values, *now.rewards), strict=False)
    return max((gap for before, after in pairs if (gap := abs(before - after)) > 0), default=0)  # NaN is no gap
