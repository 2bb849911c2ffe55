"""Moves an env's floats by somewhat more than another processor's rounding would, before each step of a run."""

import contextlib
import itertools
from collections import deque
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from envdoc.study.experiments import generators
from envdoc.study.lock.replays import BeforeStep
from envdoc.study.play import snapshots
from envdoc.study.play.events import Event
from envdoc.study.play.fingerprints import Exact
from envdoc.study.play.subject import Subject
from envdoc.study.source import live

# By a float's bytes, as a share of its size. A float64 has digits to spare, so it gets thousands of its last place.
SIZES = {2: 2e-3, 4: 4e-7, 8: 1e-12}
MAX_ARRAY = 10_000
MAX_ITEMS = 100  # of one list or dict; a longer one is data, or a history
MAX_OBJECTS = 500
FIRST_LOOKS, LOOK_EVERY = 5, 10  # steps at which the state is searched for floats that change
TRIAL_SEED, TRIAL_STEPS = 2, 8
Path = tuple[Hashable, ...]  # attribute names, keys and indexes, from the outermost wrapper


class Nudger:
    """Learns from plain plays which of the env's floats are state, and moves those. Constants stay."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._before: dict[Path, tuple[Any, Any]] = {}  # each value that was last seen, and a copy of it
        self._state: dict[Path, bool] = {}  # and whether the env changes that array in place
        self._written: list[tuple[Any, Any, Any, Any]] = []  # by the last nudge: holder, key, old and new value
        self._chance = np.random.default_rng(0)
        self.has_moved = False  # anything, in the last nudged play
        self.is_blind = False  # in that play, it could reach neither the state nor the actions

    def learn(self, last: Event, action: Any) -> Any:
        """Looks at the env before a step of a plain play."""
        if last.step < FIRST_LOOKS or last.step % LOOK_EVERY == 0:
            for path, value in _floats_in(last.env):
                held, copy = self._before.get(path, (None, value))
                if not np.array_equal(copy, value, equal_nan=True):
                    self._state[path] = self._state.get(path, False) or held is value
                self._before[path] = value, np.array(value)
        return action

    @contextlib.contextmanager
    def nudging(self, attempt: int) -> Iterator[BeforeStep]:
        """Gives what to do before each step of one nudged play."""
        self._chance = np.random.default_rng(attempt)
        self.has_moved, self.is_blind = False, self._has_hidden_state
        try:
            yield self._nudge
        finally:
            self._undo()

    def _undo(self) -> None:
        """Puts back each nudged value that the step left alone. It may lie in a table that later plays read too."""
        while self._written:
            holder, key, before, moved = self._written.pop()
            with contextlib.suppress(LookupError):
                if np.array_equal(holder[key], moved, equal_nan=True) if key is ... else holder[key] is moved:
                    holder[key] = before

    def _nudge(self, last: Event, action: Any) -> Any:
        self._undo()
        if self._subject.adapter.nudge(last.env.unwrapped, self._moved):
            return action
        for path, is_in_place in self._state.items():
            self._move_at(last.env, path, is_in_place)
        return self._nudged_action(action) if self._has_hidden_state else action

    def _nudged_action(self, action: Any) -> Any:
        if type(action) is tuple:
            return tuple(map(self._nudged_action, action))
        if not (isinstance(action, np.ndarray) and action.dtype.kind == "f" and action.any()):
            return action
        self.has_moved, self.is_blind = True, False
        places = self._chance.integers(3, size=action.shape)
        return (action - places * np.spacing(action)).astype(action.dtype)  # towards 0, and so within the bounds

    def _move_at(self, env: object, path: Path, is_in_place: bool) -> None:
        value: Any = env
        try:
            for key in path:
                holder = _contents(value)
                value = holder[key]
        except (LookupError, TypeError):  # it is not there at this step
            return
        if not _is_floats(value):
            return
        moved = self._moved(np.array(value))
        if not isinstance(value, np.ndarray):
            moved = tuple(map(_like, value, moved)) if type(value) is tuple else _like(value, moved)
        elif is_in_place and value.flags.writeable:  # other names may stand for the same array
            holder, key, value = value, ..., value.copy()
        holder[key] = moved
        self._written.append((holder, key, value, moved))

    def _moved(self, values: Any) -> Any:
        """Round numbers stay: a counter, or a sum of fixed steps, is the same on every processor."""
        near = np.minimum(100 * np.finfo(values.dtype).eps * np.abs(values), 2e-6)
        is_round = np.abs(values - values.round(4)) <= near
        factors = 1 + SIZES[min(values.itemsize, 8)] * self._chance.uniform(-1, 1, values.shape)
        self.has_moved = self.has_moved or not is_round.all()
        return np.where(is_round, values, values * factors).astype(values.dtype)

    @cached_property
    def _has_hidden_state(self) -> bool:
        """Whether the observed floats come from native code that no adapter reaches.

        They do if a few steps play otherwise after all of the env's Python objects were put back as they had been.
        """
        subject = self._subject
        subject.fresh()
        start = subject.reset(TRIAL_SEED)
        if subject.adapter.nudge(start.env.unwrapped, lambda values: values):
            return False
        saved = snapshots.Saver(subject.adapter, skips_the_rest=True).save(start.env)
        first = self._trial(start)
        snapshots.restore(saved)
        return any(value % 1 for values in first for value in values) and first != self._trial(start)

    def _trial(self, event: Event) -> list[tuple[float, ...]]:
        generators.reseed(TRIAL_SEED)  # the env may draw from a global one, which a snapshot leaves out
        policy, seen = self._subject.random_policy(TRIAL_SEED), list[tuple[float, ...]]()
        while len(seen) < TRIAL_STEPS and not event.ended:
            event = self._subject.try_step(event, policy(event))
            seen.append(tuple(np.nan_to_num(Exact().checkpoint(event).values)))
        return seen


def _floats_in(env: object) -> Iterator[tuple[Path, Any]]:
    """Each float, or array or tuple of them, that the env holds, nearest first."""
    waiting: deque[tuple[Path, Any]] = deque([((), env)])
    visited: set[int] = set()
    while waiting:
        path, value = waiting.popleft()
        if _is_floats(value):
            yield path, value
        elif len(visited) < MAX_OBJECTS and id(value) not in visited and (held := _contents(value)):
            visited.add(id(value))
            items = held.items() if isinstance(held, dict) else enumerate(held)
            most = MAX_ITEMS if held is value else None
            waiting.extend(((*path, key), item) for key, item in itertools.islice(items, most))


def _contents(value: Any) -> Any:
    """A list or a dict itself, and of any other object its attributes."""
    if issubclass(type(value), list | dict):
        return value
    return {} if issubclass(type(value), snapshots.CONSTANT) else live.attributes(value)


def _is_floats(value: Any) -> bool:
    kind = type(value)
    if kind is tuple:
        return bool(value) and all(issubclass(type(item), float | np.floating) for item in value)
    if kind is np.ndarray:
        return bool(value.dtype.kind == "f" and value.size <= MAX_ARRAY)
    return issubclass(kind, float | np.floating)


def _like(value: Any, moved: Any) -> Any:
    return type(value)(moved[()])
