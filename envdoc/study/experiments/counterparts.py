"""Finds which dimension of the env inside each of the agent's dimensions shows or sets.

The env inside is stepped once. After that a stand-in answers for it, with observations that can be recognised.
"""

import copy
from collections.abc import Iterator
from typing import Any

from envdoc.model.features import MAX_ROWS
from envdoc.model.wrapping import Counterpart
from envdoc.study.experiments import signals
from envdoc.study.play import spaces
from envdoc.study.play.spaces import Leaf
from envdoc.study.play.subject import Subject
from envdoc.study.source import live, stack
from envdoc.study.values import digest

Counterparts = dict[str, dict[int, Counterpart]]
MAX_AGE = 64
MAX_VALUES = 64  # of a Discrete action, each of which is tried
HOLD = 10  # steps that an action is held for, since a wrapper may keep the last one for a while
MAX_INNER_STEPS = 1000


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
        source = signals.Signals(sent, _history(sent, seen))
        example = self._observation
        received: dict[str, list[Any]] = {leaf.feature.key: [] for leaf in seen}
        for step in range(source.steps):
            self._observation = source.value(example, "observation", step)
            observation = self._step(self._action)
            for leaf in seen:
                received[leaf.feature.key].append(signals.corners(leaf, observation))
        return {leaf.feature.key: dict(source.recognise(leaf, received[leaf.feature.key])) for leaf in seen}

    def actions(self) -> Counterparts:
        sent, taken = _of_role(self._subject.leaves, "action"), _of_role(self._inner_leaves, "action")
        if [leaf.feature.key for leaf in sent] == ["action"] and (values := sent[0].feature.values):
            is_discrete = [leaf.feature.key for leaf in taken if leaf.feature.values] == ["action"]
            return {"action": dict(self._values(values))} if is_discrete and len(values) <= MAX_VALUES else {}
        source = signals.Signals(sent, history=0)
        arrived = [self._held(source.value(self._action, "action", step)) for step in range(source.steps)]
        found: Counterparts = {}
        for leaf in taken:
            for row, outer in source.recognise(leaf, [signals.corners(leaf, action) for action in arrived]):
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
    return [leaf for leaf in leaves if leaf.feature.role == role and signals.is_array(leaf)]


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
