"""Actions: as JSON and back, within a mask, and drawn for a search or for the lock."""

import math
import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from pydantic import JsonValue

from envdoc.model.behaviour import SAMPLE_SEED
from envdoc.model.jobs import DEEP, SAMPLE_STEPS
from envdoc.model.runs import Draws, Run
from envdoc.model.scores import SCORE_SEED
from envdoc.study.play import masks
from envdoc.study.play.spaces import bounds
from envdoc.study.values import number

AnySpace = spaces.Space[Any]
MAX_WRITTEN_DRAWS = 100  # numbers
MAX_LEAST_HOLD = 10
MAX_SKIPPED = DEEP * SAMPLE_STEPS
MAX_HELD_VALUES = 32
MAX_HELD_DIMENSIONS = 3  # up to here, each dimension is also held at an extreme alone
# Where in its range a continuous action is taken. Few levels keep a run short to write, and the ends find the most.
LEVELS = (0.0, 0.0, 0.25, 0.5, 0.75, 1.0, 1.0)
_ARRAYS = (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)


def is_plain(space: AnySpace) -> bool:
    """Whether the space's actions are numbers, in any nesting of Dict and Tuple."""
    if isinstance(space, spaces.Dict):
        return all(isinstance(key, str) and is_plain(part) for key, part in space.items())
    return all(map(is_plain, space)) if isinstance(space, spaces.Tuple) else isinstance(space, _ARRAYS)


def to_json(action: Any) -> JsonValue:
    if isinstance(action, dict):
        return {key: to_json(part) for key, part in action.items()}
    if isinstance(action, tuple | list) or np.ndim(action):
        return [to_json(part) for part in action]
    value = number(np.asarray(action)[()])
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def from_json(space: AnySpace, value: Any) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: from_json(part, value[key]) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(map(from_json, space, value))
    action = np.asarray(value, space.dtype)
    return action[()] if isinstance(space, spaces.Discrete) else action


def scalars(action: Any) -> list[Any]:
    """The numbers of an action, in the order of its space's leaves."""
    if isinstance(action, dict | tuple):
        return [value for part in (action.values() if isinstance(action, dict) else action) for value in scalars(part)]
    return list(np.ravel(action).tolist())


def from_scalars(space: AnySpace, values: Iterator[Any]) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: from_scalars(part, values) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(from_scalars(part, values) for part in space)
    shape = space.shape or ()
    return from_json(space, np.reshape([next(values) for _ in range(math.prod(shape))], shape))


def following(run: Run, space: AnySpace) -> Callable[[object], Any]:
    """A policy that takes a run's actions, one after another."""
    planned = (from_json(space, action) for action in run.actions)
    return lambda _: next(planned)


def as_draws(space: AnySpace, taken: list[Any], episode_seed: int) -> Draws | None:
    """The actions as a stretch of random draws, if they are one and are too many to write out."""
    is_vector = isinstance(space, spaces.Box) and len(space.shape) == 1 and space.is_bounded()
    if not is_vector or space.dtype not in (np.float32, np.float64) or np.size(taken) <= MAX_WRITTEN_DRAWS:
        return None
    low, high = bounds(space)
    # The sample draws from one generator, and a scored episode from its own.
    seed, most_skipped = (episode_seed, 0) if episode_seed >= SCORE_SEED else (SAMPLE_SEED, MAX_SKIPPED)
    drawn = np.random.default_rng(seed).uniform(low, high, (most_skipped + len(taken), len(low)))
    drawn = drawn.astype(space.dtype)
    for skipped in np.flatnonzero((drawn == taken[0]).all(1)):
        if np.array_equal(drawn[skipped : skipped + len(taken)], taken):
            ends = {"low": to_json(low), "high": to_json(high), "dtype": str(space.dtype)}
            return Draws.model_validate({"seed": seed, "skipped": int(skipped), "steps": len(taken)} | ends)
    return None


def portable_draws(space: AnySpace, seed: int) -> Callable[[Any], Any] | None:
    """Draws an action for each mask, the same in every version of Python and Gymnasium. None for unusual spaces.

    Locks hold what these actions gave, so they never change.
    """
    chance = random.Random(seed)
    try:
        _draw_portably(space, None, random.Random(0))
    except NotImplementedError:
        return None
    return lambda mask: _draw_portably(space, mask, chance)


class Repertoire:
    """The actions that a search tries in one plain space. It keeps to a mask of legal ones."""

    def __init__(self, space: AnySpace, seed: int) -> None:
        self._space, self.chance = space, random.Random(seed)
        self._values: list[Any] = []  # of a Discrete that is small enough to try whole
        if isinstance(space, spaces.Discrete) and space.n <= MAX_HELD_VALUES:
            self._values = [from_json(space, space.start + index) for index in range(space.n)]
        # Each change of a large action is long to write, so such actions are held for longer.
        self.least_hold = max(1, min(spaces.flatdim(space) // 2, MAX_LEAST_HOLD)) if not self._values else 1
        self._levels: dict[int, Any] = {}  # by the id of a part of the space

    def each(self, mask: Any) -> list[Any]:
        """Every legal action, or none where they are too many."""
        if mask is None or not self._values:
            return self._values
        return [value for value, is_legal in zip(self._values, mask, strict=True) if is_legal]

    def draw(self, mask: Any) -> Any:
        legal = self.each(mask)
        return self.chance.choice(legal) if legal else self._draw(self._space, mask)

    def legal(self, action: Any, mask: Any) -> Any:
        """The action if there is one and the mask allows it, and else one that is drawn."""
        return action if action is not None and allows(self._space, action, mask) else self.draw(mask)

    def worth_holding(self) -> list[Any]:
        """Each discrete value, or else the extremes and the middle."""
        if self._values:
            return self._values
        held = [self.at(level) for level in (0.5, 0.0, 1.0)]
        if isinstance(self._space, spaces.Box) and 1 < held[0].size <= MAX_HELD_DIMENSIONS:
            middle, *ends = held
            for only in np.eye(middle.size, dtype=bool).reshape(-1, *middle.shape):
                held += [np.where(only, end, middle) for end in ends]
        return held

    def at(self, level: float) -> Any:
        """The action at this share of its range, in every dimension."""
        return self._at(self._space, level)

    def _at(self, space: AnySpace, level: float) -> Any:
        if isinstance(space, spaces.Dict):
            return {key: self._at(part, level) for key, part in space.items()}
        if isinstance(space, spaces.Tuple):
            return tuple(self._at(part, level) for part in space)
        low, high = finite_bounds(space)
        value = high if level == 1 else low + level * (high - low)
        return from_json(space, value)

    def _draw(self, space: AnySpace, mask: Any) -> Any:
        if isinstance(space, spaces.Dict):
            return {key: self._draw(part, mask and mask[key]) for key, part in space.items()}
        if isinstance(space, spaces.Tuple):
            return tuple(self._draw(part, mask and mask[index]) for index, part in enumerate(space))
        if np.dtype(space.dtype).kind != "f":
            return _draw_whole(space, mask, self.chance)
        if id(space) not in self._levels:
            self._levels[id(space)] = np.array([self._at(space, level).ravel() for level in LEVELS])
        levels = self._levels[id(space)]
        size = levels.shape[1]
        return levels[self.chance.choices(range(len(LEVELS)), k=size), range(size)].reshape(space.shape)


def finite_bounds(space: AnySpace) -> tuple[Any, Any]:
    """A space's bounds, with a span of 2 standing in where it has none."""
    low, high = (bound.astype(np.float64) for bound in bounds(space))
    low = np.where(np.isfinite(low), low, np.minimum(high, 1) - 2)
    return low, np.where(np.isfinite(high), high, low + 2)


def _draw_whole(space: AnySpace, mask: Any, chance: random.Random) -> Any:
    """A legal value of a space of whole numbers. Locks depend on it, so it draws with `random.random` alone."""
    low, high = finite_bounds(space)
    shares = np.reshape([chance.random() for _ in range(low.size)], low.shape)
    if mask is None:
        return from_json(space, np.floor(low + shares * (high - low + 1)))
    choices = [np.flatnonzero(part) if part.any() else [0] for part in masks.choices(space, mask)]
    picked = [legal[int(share * len(legal))] for legal, share in zip(choices, shares.flat, strict=True)]
    return from_json(space, low + np.reshape(picked, low.shape))


def _draw_portably(space: AnySpace, mask: Any, chance: random.Random) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _draw_portably(space[key], mask and mask[key], chance) for key in sorted(space.keys())}
    if isinstance(space, spaces.Tuple):
        return tuple(_draw_portably(part, mask and mask[index], chance) for index, part in enumerate(space))
    if not is_plain(space):
        raise NotImplementedError
    if np.dtype(space.dtype).kind != "f":
        return _draw_whole(space, mask, chance)
    low, high = finite_bounds(space)
    shares = np.reshape([chance.random() for _ in range(low.size)], low.shape)
    return from_json(space, low + shares * (high - low))


def allows(space: AnySpace, action: Any, mask: Any) -> bool:
    if mask is None:
        return True
    if isinstance(space, spaces.Discrete):  # the usual case, and this is quicker
        return bool(mask[action - space.start])
    if isinstance(space, spaces.Dict):
        return all(allows(part, action[key], mask[key]) for key, part in space.items())
    if isinstance(space, spaces.Tuple):
        return all(map(allows, space, action, mask))
    offsets = np.ravel(action - bounds(space)[0])
    return all(legal[offset] for legal, offset in zip(masks.choices(space, mask), offsets, strict=True))
