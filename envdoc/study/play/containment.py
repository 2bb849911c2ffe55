"""Says in words why an observation is not in its space."""

import contextlib
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, cast

import numpy as np
from gymnasium import spaces

from envdoc.plumbing import wording
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.play.events import Event
from envdoc.study.play.spaces import MISSHAPEN, Leaf, bounds, leaves
from envdoc.study.play.teams import Team
from envdoc.study.values import number


class Containment:
    def __init__(self, env: AnyEnv) -> None:
        self._whole = None if isinstance(env, Team) else SpaceTest(env.observation_space)
        self._by_agent: dict[Hashable, SpaceTest] = {}
        self._last_event: Event | None = None
        self._last_reason: str | None = None

    def why_outside(self, event: Event) -> str | None:
        """Several watchers ask of each event, and some spaces are slow to answer, so the last answer is kept."""
        if event is not self._last_event:
            reason = self._whole.why_outside(event.observation) if self._whole else self._of_agents(event)
            self._last_event, self._last_reason = event, reason
        return self._last_reason

    def _of_agents(self, event: Event) -> str | None:
        team = cast(Team, event.env)
        for agent, observation in event.observation.items():
            if agent not in self._by_agent or not team.is_listed:
                self._by_agent[agent] = SpaceTest(team.played.observation_space(agent))
            if reason := self._by_agent[agent].why_outside(observation):
                return f"for {agent}, {reason}"
        return None


class SpaceTest:
    """Holds values against one space."""

    def __init__(self, space: spaces.Space[Any], key: str = "observation") -> None:
        self._space, self._key, self._is_surely_inside = space, key, _quick_test(space)

    @cached_property
    def _leaves(self) -> list[Leaf]:
        return leaves(self._space, self._key)

    def why_outside(self, whole: Any) -> str | None:
        if _holds(self._is_surely_inside, whole) or _holds(self._space.contains, whole):
            return None
        for leaf in self._leaves:
            with contextlib.suppress(*MISSHAPEN):
                for value in leaf.pick(whole):
                    if not _holds(leaf.space.contains, value):
                        return _misfit(leaf, value)
        return f"the {self._key} does not have the parts that its space lists"


def _quick_test(space: spaces.Space[Any]) -> Callable[[Any], Any]:
    """A test that passes the usual observation several times sooner than `contains`, and nothing that it would fail."""
    if type(space) is spaces.Dict:
        tests = {key: _quick_test(part) for key, part in space.items()}
        return lambda whole: whole.keys() == tests.keys() and all(test(whole[key]) for key, test in tests.items())
    if type(space) is spaces.Discrete:
        values = range(space.start, space.start + space.n)
        return lambda value: type(value) is int and value in values
    if type(space) is not spaces.Box:
        return space.contains
    low, high, form = space.low, space.high, (np.ndarray, space.dtype, space.shape)
    holds_any_byte = space.dtype == np.uint8 and (low == 0).all() and (high == 255).all()

    def is_inside(value: Any) -> bool:
        if (type(value), value.dtype, value.shape) != form:
            return False
        return bool(holds_any_byte or np.count_nonzero((value >= low) & (value <= high)) == value.size)

    return is_inside


def _holds(contains: Callable[[Any], Any], value: Any) -> bool:
    try:
        return bool(contains(value))
    except NotImplementedError:
        return True  # a space of the suite's own that can't say
    except MISSHAPEN:
        return False


def _misfit(leaf: Leaf, value: Any) -> str:
    feature, array = leaf.feature, np.asarray(value)
    if not feature.low or array.dtype.kind not in "fiub":
        return f"{feature.key} was a {type(value).__name__} that {feature.text} does not contain"
    if list(array.shape) != feature.shape:
        return f"{feature.key} had shape {array.shape}, and its space has {wording.shape(feature.shape)}"
    low, high = bounds(leaf.space)
    if len(beyond := np.flatnonzero(~((array >= low) & (array <= high)))):
        at = beyond[0]
        allowed = f"{number(low.flat[at])} to {number(high.flat[at])}"
        indices = ", ".join(map(str, np.unravel_index(at, array.shape)))
        place = f"{feature.key}[{indices}]" if array.ndim else feature.key
        value = float(array.flat[at])
        bound = min(max(value, float(low.flat[at])), float(high.flat[at]))
        if value != bound and wording.denoised(value) == bound:
            return f"{place} was outside {allowed} by {abs(value - bound):.0e}, which is a rounding error"
        return f"{place} was {array.flat[at]!s}, outside {allowed}"
    return f"{feature.key} had dtype {array.dtype}, and its space has {feature.dtype}"
