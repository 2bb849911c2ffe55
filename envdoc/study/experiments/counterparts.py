"""Finds which dimension of the env inside each of the agent's dimensions shows or sets.

The env inside is stepped once. After that a stand-in answers for it, and sends a signal through each dimension: it
switches between two values, in an order that no other dimension has. A dimension on the other side of the wrappers
that switches in the same order is its counterpart.
"""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envdoc.model.features import MAX_ROWS, Counterpart
from envdoc.study.play import spaces
from envdoc.study.play.spaces import Leaf
from envdoc.study.play.subject import Subject
from envdoc.study.source import live, stack
from envdoc.study.values import digest

LENGTH = 48  # steps that are compared: too many for two of some thousand signals to agree by chance
Array = NDArray[Any]
Counterparts = dict[str, dict[int, Counterpart]]
MAX_AGE = 64
MAX_VALUES = 64  # of a Discrete action, each of which is tried
HOLD = 10  # steps that an action is held for, since a wrapper may keep the last one for a while
MAX_INNER_STEPS = 1000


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
            source = self._leaves[last.key].feature.finest
            # A grey pixel may follow one colour, and one flag of a one-hot code follows its Discrete.
            must_be_equal = source.layout != "each" or source.kind != "Box"
            if source.layout == leaf.feature.finest.layout and not (last.transformed and must_be_equal):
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
        later_axes = -(feature.axis or -1) - 1
        value = np.broadcast_to(rows.reshape(-1, *[1] * later_axes), shape)
    return value.astype(feature.dtype)[()]


class StandIn:
    """Answers for the env inside. It uses up the subject's current copy."""

    def __init__(self, subject: Subject) -> None:
        self._subject, self._env = subject, subject.env
        inner = self._env.unwrapped
        self._inner_leaves = spaces.all_leaves(inner)
        self._action = _example(self._env.action_space)
        self._received: Any = None
        self._calls = 0
        subject.reset(0)
        self._observation, self._reward, _, _, self._info = subject.call(
            "step", inner.step, _example(inner.action_space)
        )
        inner.step = self._inner_step  # type: ignore[method-assign]
        for layer in stack.own_layers(self._env)[:-1]:
            if isinstance(live.attributes(layer).get("_update_running_mean"), bool):
                layer.update_running_mean = False  # Gymnasium's switch that holds a normalising wrapper still

    def observations(self) -> Counterparts:
        sent, seen = _of_role(self._inner_leaves, "observation"), _of_role(self._subject.leaves, "observation")
        source = Signals(sent, _history(sent, seen))
        example = self._observation
        received: dict[str, list[Any]] = {leaf.feature.key: [] for leaf in seen}
        for step in range(source.steps):
            self._observation = source.value(example, "observation", step)
            observation = self._step(self._action)
            for leaf in seen:
                received[leaf.feature.key].append(corners(leaf, observation))
        return {leaf.feature.key: dict(source.recognise(leaf, received[leaf.feature.key])) for leaf in seen}

    def actions(self) -> Counterparts:
        sent, taken = _of_role(self._subject.leaves, "action"), _of_role(self._inner_leaves, "action")
        if [leaf.feature.key for leaf in sent] == ["action"] and (values := sent[0].feature.values):
            is_discrete = [leaf.feature.key for leaf in taken if leaf.feature.values] == ["action"]
            return {"action": dict(self._values(values))} if is_discrete and len(values) <= MAX_VALUES else {}
        source = Signals(sent, history=0)
        arrived = [self._held(source.value(self._action, "action", step)) for step in range(source.steps)]
        found: Counterparts = {}
        for leaf in taken:
            for row, outer in source.recognise(leaf, [corners(leaf, action) for action in arrived]):
                counterpart = Counterpart(key=leaf.feature.key, index=row, transformed=outer.transformed)
                found.setdefault(outer.key, {}).setdefault(outer.index, counterpart)
        return found

    def _values(self, values: range) -> Iterator[tuple[int, Counterpart]]:
        """What each value of a Discrete action arrives as, where that is the same on two tries."""
        forwards = {value: int(self._held(value)) for value in values}
        backwards = {value: int(self._held(value)) for value in reversed(values)}
        for value, arrived in forwards.items():
            if arrived == backwards[value]:
                yield value, Counterpart(key="action", index=arrived)

    def _held(self, action: Any) -> Any:
        """The action that arrives inside."""
        for _ in range(HOLD):
            self._step(action)
            if digest(self._received) == digest(action):
                break
        return self._received

    def _step(self, action: Any) -> Any:
        self._calls = 0
        return self._subject.call("step", self._env.step, copy.deepcopy(action))[0]

    def _inner_step(self, action: Any) -> tuple[Any, Any, bool, bool, Any]:
        self._calls += 1
        if self._calls > MAX_INNER_STEPS:
            raise RuntimeError("a wrapper waits for something that only the real env does")
        self._received = copy.deepcopy(action)
        return copy.deepcopy(self._observation), self._reward, False, False, copy.copy(self._info)


def _of_role(leaves: list[Leaf], role: str) -> list[Leaf]:
    return [leaf for leaf in leaves if leaf.feature.role == role and is_array(leaf)]


def _history(sent: list[Leaf], seen: list[Leaf]) -> int:
    """How far back an observation may look: as many frames as it has room for, and a few for a delay."""
    smallest = min((leaf.feature.size or 1 for leaf in sent), default=1)
    room = sum(leaf.feature.size or 0 for leaf in seen) // smallest
    rows = sum(leaf.feature.rows for leaf in sent)
    return min(room + 8, MAX_AGE, 4 * MAX_ROWS // max(rows, 1))


def _example(space: Any) -> Any:
    own = copy.deepcopy(space)
    own.seed(0)
    return own.sample()
