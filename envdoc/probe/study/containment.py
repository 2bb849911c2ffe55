"""Says in words why an observation is not in its space."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from envdoc.plumbing import wording
from envdoc.probe.study.events import Event
from envdoc.probe.study.spaces import MISSHAPEN, Leaf, bounds
from envdoc.probe.values import number


def why_outside(event: Event, leaves: list[Leaf]) -> str | None:
    if _holds(event.env.observation_space.contains, event.observation):
        return None
    for leaf in (leaf for leaf in leaves if leaf.feature.role == "observation"):
        with contextlib.suppress(*MISSHAPEN):
            for value in leaf.pick(event.observation):
                if not _holds(leaf.space.contains, value):
                    return _misfit(leaf, value)
    return "the observation does not have the parts that its space lists"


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
        place = f"{feature.key}[{at}]" if array.ndim else feature.key
        return f"{place} was {array.flat[at]!s}, outside {allowed}"
    return f"{feature.key} had dtype {array.dtype}, and its space has {feature.dtype}"
