"""Plays for the search: counts its steps, shows them to the watchers, and returns to places it has been."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from envdoc.model.fingerprints import Checkpoint, Tolerance, differences
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.best_runs import Moment
from envdoc.study.play import snapshots
from envdoc.study.play.actions import Repertoire
from envdoc.study.play.events import Event
from envdoc.study.play.fingerprints import Exact
from envdoc.study.play.subject import Subject
from envdoc.study.watchers.base import Watchers
from envdoc.study.watchers.faults import note_error

SEED = 2
TRIAL_STEPS = 8
SPOT_CHECKS = {2**power for power in range(6, 15)}  # the restored steps that are replayed, whatever they showed
STEPS_PER_RESET = 3  # what a reset is counted as
_EXACTLY = Tolerance(0, 0)


class OutOfSteps(Exception):
    """A part of the search has used its steps or its time."""


class Place(NamedTuple):
    """A state to return to: by its snapshot, or else by replaying its trajectory."""

    event: Event
    snapshot: snapshots.Snapshot | None


class Player:
    def __init__(self, subject: Subject, watchers: Watchers) -> None:
        self.subject, self._watchers = subject, watchers
        self.repertoire = Repertoire(subject.env.action_space, SEED)
        self.steps = 0
        self.can_restore = False
        self.spot_checks: list[Moment] = []
        self._restored_steps = 0
        self._restored_env: AnyEnv | None = None  # even a reset may not clear what a snapshot did to it
        self._saver = snapshots.Saver(subject.adapter)
        self._starts: dict[int, Place] = {}
        self._last_step = 0
        self._out_of_time: Callable[[], bool] = lambda: False
        self._is_broken = False  # the env has raised, or restoring it went wrong

    @contextlib.contextmanager
    def part(self, steps: int, out_of_time: Callable[[], bool]) -> Iterator[None]:
        """Ends the code inside once it has played `steps`."""
        self._last_step, self._out_of_time = self.steps + steps, out_of_time
        with contextlib.suppress(OutOfSteps):
            yield

    @property
    def steps_left(self) -> int:
        return self._last_step - self.steps

    def try_restoring(self) -> None:
        """Turns restoring on, if a few steps from a restored state are the same as they were before."""
        self.can_restore = True
        with contextlib.suppress(Exception, SystemExit):  # then the search replays
            start = self.start(SEED)
            if self.can_restore and not any(differences(self._trial(start), self._trial(self.start(SEED)), _EXACTLY)):
                return
        self.can_restore, self._starts = False, {}
        self._is_broken = self._restored_env is not None

    def start(self, seed: int) -> Event:
        if seed in self._starts and self._is_restorable(self._starts[seed]):
            return self.return_to(self._starts[seed])
        event = self._reset(seed)
        self._watchers.show("search", event)
        self._starts[seed] = Place(event, self.bookmark(event).snapshot)  # a policy needs its observation
        return event

    def step(self, last: Event, action: Any) -> Event:
        event = self._step(last, action)
        if not event.error:
            self._watchers.show("search", event)
        if event.is_restored:
            self._restored_steps += 1
            self.spot_checks += [Moment.of(event)] if self._restored_steps in SPOT_CHECKS else []
        return event

    def bookmark(self, event: Event) -> Place:
        """Notes the place where the env now is."""
        light = dataclasses.replace(event, observation=None, info={})
        if self.can_restore:
            try:
                return Place(light, self._saver.save(event.env))
            except snapshots.CannotSave:
                self.can_restore = False
        return Place(light, None)

    def return_to(self, place: Place) -> Event:
        if place.snapshot and self._is_restorable(place):
            self._restore(place.snapshot)
            return dataclasses.replace(place.event, is_restored=True)
        assert place.event.seed is not None
        event = self._reset(place.event.seed)
        for action in place.event.trajectory.actions():
            if event.ended:
                break
            event = self._step(event, action)
        return event

    def _is_restorable(self, place: Place) -> bool:
        """A snapshot fits only the copy that it was taken of."""
        return self.can_restore and place.event.env is self.subject.env

    def _restore(self, snapshot: snapshots.Snapshot) -> None:
        if self._restored_env is None:  # saved now, since the next step may end the process
            self.subject.draft.extras.has_restored = True
            self.subject.save()
        self._restored_env = self.subject.env
        snapshots.restore(snapshot)

    def _trial(self, event: Event) -> list[Checkpoint]:
        repertoire, exact = Repertoire(event.env.action_space, SEED), Exact()
        seen: list[Checkpoint] = []
        while len(seen) < TRIAL_STEPS and not event.ended:
            event = self.subject.step(event, repertoire.draw(event.mask))
            seen.append(exact.checkpoint(event))
        return seen

    def _reset(self, seed: int) -> Event:
        self.steps += STEPS_PER_RESET
        if self._is_broken or self.subject.needs_fresh_envs:
            self.subject.fresh()
            self._is_broken = False
        is_too_slow = self.subject.adapter.costly_seeding and bool(self._starts)
        event = self.subject.reset(None if is_too_slow else seed)
        event.is_restored = event.env is self._restored_env
        return event

    def _step(self, last: Event, action: Any) -> Event:
        if self.steps >= self._last_step or self._out_of_time():
            raise OutOfSteps
        self.steps += 1
        event = self.subject.try_step(last, action)
        if event.error:
            self._is_broken, self.can_restore = True, False
            note_error(self.subject, event)
        return event
