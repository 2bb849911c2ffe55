"""Sends a recognisable signal through each dimension of a space, and recognises it on the other side of the wrappers.

A signal switches between two values, in an order that no other dimension has.
"""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envdoc.model.features import channel_axis
from envdoc.model.wrapping import Counterpart
from envdoc.study.play import spaces
from envdoc.study.play.spaces import Leaf

LENGTH = 48  # steps that are compared: too many for two of some thousand signals to agree by chance
Array = NDArray[Any]


class Signals:
    """One for each row of a space's leaves. `history` more steps come first, to fill a stack of frames."""

    def __init__(self, leaves: list[Leaf], history: int) -> None:
        self.steps, self._history = LENGTH + history, history
        self._leaves = {leaf.feature.key: leaf for leaf in leaves if is_array(leaf)}
        generator = np.random.default_rng(0)
        self._series = {
            key: np.where(generator.random((self.steps, leaf.feature.rows)) < 0.5, *_levels(leaf))
            for key, leaf in self._leaves.items()
        }
        self._by_pattern = {
            _pattern(self._window(key, row, age)): (key, row, age)
            for age in range(history + 1)
            for key, series in self._series.items()
            for row in range(series.shape[1])
        }

    def value(self, example: Any, key: str, step: int) -> Any:
        """An observation or action like the example, with each signal's value at a step."""
        if leaf := self._leaves.get(key):
            return _shaped(leaf, self._series[key][step])
        if isinstance(example, Mapping):
            return {name: self.value(part, f"{key}.{name}", step) for name, part in example.items()}
        if type(example) is tuple:
            return tuple(self.value(part, f"{key}.{index}", step) for index, part in enumerate(example))
        return copy.deepcopy(example)

    def recognise(self, leaf: Leaf, received: list[Any]) -> Iterator[tuple[int, Counterpart]]:
        """The rows of a leaf that carry one signal and nothing else. `received` has its `corners` at each step."""
        series = np.array(received[self._history :])
        for row in range(leaf.feature.rows):
            first, last = (self._source(series[:, corner, row]) for corner in (0, 1))
            if not first or not last or (first.key, first.index) != (last.key, last.index):
                continue
            source = self._leaves[last.key].feature
            # A grey pixel may follow one colour, and one flag of a one-hot code follows its Discrete.
            must_be_equal = source.layout != "each" or source.kind != "Box"
            if source.layout == leaf.feature.layout and not (last.transformed and must_be_equal):
                pools_a_stack = first.age != last.age
                yield row, last.model_copy(update={"age": 0}) if pools_a_stack else last

    def _source(self, column: Array) -> Counterpart | None:
        found = self._by_pattern.get(_pattern(column))
        if not found or len(np.unique(column)) != 2:
            return None
        key, row, age = found
        is_equal = np.allclose(column, self._window(key, row, age), rtol=1e-3, atol=0)
        return Counterpart(key=key, index=row, age=age, transformed=not is_equal)

    def _window(self, key: str, row: int, age: int) -> Array:
        return self._series[key][self._history - age : self.steps - age, row]


def is_array(leaf: Leaf) -> bool:
    return bool(leaf.feature.low) and not leaf.feature.within


def corners(leaf: Leaf, whole: Any) -> Array:
    """The first and the last scalar of each of a leaf's rows, which is enough of an image."""
    return leaf.table(leaf.only(whole))[[0, -1]].astype(float)


def _pattern(column: Array) -> bytes:
    """When a series differs from its first value. Rescaling it changes nothing."""
    return bytes(np.packbits(column != column[0]))


def _levels(leaf: Leaf) -> tuple[Array, Array]:
    """Two values for each row, well within its bounds so that no wrapper clips them."""
    lows, highs = (leaf.table(bound).astype(float) for bound in spaces.bounds(leaf.space))
    low, high = lows.max(0), highs.min(0)
    if np.dtype(leaf.feature.dtype).kind != "f":
        low, high = np.maximum(low, np.minimum(0, high - 1)), np.minimum(high, np.maximum(0, low) + 200)
        return np.floor(low + 0.3 * (high - low)), np.ceil(low + 0.7 * (high - low))
    low, high = np.maximum(low, np.minimum(-0.5, high - 1)), np.minimum(high, np.maximum(0.5, low + 1))
    return low + 0.55 * (high - low), low + 0.7 * (high - low)


def _shaped(leaf: Leaf, rows: Array) -> Any:
    """A value of a leaf's space, from a number for each of its rows."""
    feature, shape = leaf.feature, tuple(leaf.feature.shape or ())
    if feature.layout == "each":
        value = rows.reshape(shape)
    else:
        value = np.broadcast_to(rows[:, None, None] if channel_axis(shape) == -3 else rows, shape)
    return value.astype(feature.dtype)[()]
