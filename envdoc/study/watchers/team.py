"""All the watchers of a study. A new one is a new file, and a line here."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from envdoc.model.runs import Reached
from envdoc.study.events import Event
from envdoc.study.subject import Found, Subject
from envdoc.study.watchers import (
    dimensions,
    echo,
    endings,
    extremes,
    faults,
    first_trace,
    goal,
    hidden_state,
    limits,
    openings,
    rewards,
    starts,
    step_length,
    tally,
    terms,
    transitions,
)
from envdoc.study.watchers.base import Stage, Watcher

Kind = TypeVar("Kind", bound=Watcher)
# Each may use what those above it have found.
WATCHERS: tuple[type[Watcher], ...] = (
    first_trace.FirstTrace,
    echo.EchoWatch,
    dimensions.Dimensions,
    tally.Tally,
    transitions.TransitionTable,
    limits.LimitWatch,
    step_length.StepLength,
    starts.StartWatch,
    goal.GoalWatch,
    openings.OpeningWatch,
    hidden_state.HiddenState,
    rewards.RewardWatch,
    endings.EndingWatch,
    terms.TermWatch,
    faults.FaultWatch,
    extremes.ExtremeWatch,
)


class Team:
    def __init__(self, subject: Subject) -> None:
        self._watchers = {kind: kind(subject) for kind in WATCHERS}
        self.known: Found = {"reached": Reached()}

    def __getitem__(self, kind: type[Kind]) -> Kind:
        watcher = self._watchers[kind]
        assert isinstance(watcher, kind)
        return watcher

    def viewer(self, stage: Stage) -> Callable[[Event], None]:
        """A function that shows an event to each watcher of the stage."""
        watching = [watcher.add for watcher in self._watchers.values() if stage in watcher.stages]

        def show(event: Event) -> None:
            for add in watching:
                add(event)

        return show

    def watch(self, stage: Stage, events: Iterable[Event]) -> None:
        show = self.viewer(stage)
        for event in events:
            show(event)

    def report(self, found: Found | None = None) -> Found:
        """All that is known, with what a stage `found` and what the watchers make of it."""
        self.known |= found or {}
        for watcher in self._watchers.values():
            self.known |= watcher.found(self.known)
        return dict(self.known)
