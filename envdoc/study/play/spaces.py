"""Describes a space down to its leaves, and finds each leaf's values in an observation or action."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space, iterate
from numpy.typing import NDArray

from envdoc.model.features import Feature, Space
from envdoc.plumbing import wording
from envdoc.study.play import layouts
from envdoc.study.values import number

MANY_STATES = 1_000_000  # an integer Box with more counts as continuous
MAX_LISTED_BOUNDS = 4
MAX_TEXT = 160
Pick = Callable[[Any], Iterable[Any]]  # a Sequence or a OneOf holds any number of a leaf's values
MISSHAPEN = (TypeError, ValueError, LookupError, AttributeError)  # from a value that does not fit its space
_ARRAYS = (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)
_VARYING = (spaces.Sequence, spaces.Graph, spaces.OneOf)


@dataclass(frozen=True)
class Leaf:
    """A part of a space that has no parts itself."""

    feature: Feature
    space: spaces.Space[Any]
    pick: Pick

    def only(self, whole: Any) -> Any:
        """The leaf's one value, where no Sequence, Graph or OneOf holds it. Of like agents, the first one's."""
        value, *_ = self.pick(whole)
        return value

    def table(self, value: Any) -> NDArray[Any]:
        """One value as an array with a column for each of the feature's rows."""
        feature = self.feature
        return layouts.Rows(feature.layout, feature.axis).table(np.asarray(value), tuple(feature.shape or ()))

    @property
    def finest(self) -> "Leaf":
        """The leaf with a row for each cell, unless it is a picture or huge."""
        return replace(self, feature=self.feature.finest)


def all_leaves(env: gym.Env[Any, Any]) -> list[Leaf]:
    """The simple parts of the observation space, then those of the action space."""
    return leaves(env.observation_space, "observation") + leaves(env.action_space, "action")


def leaves(
    space: spaces.Space[Any], key: str, within: str | None = None, pick: Pick = lambda whole: [whole]
) -> list[Leaf]:
    parts = list(_parts(space))
    if not parts:
        return [Leaf(_feature(space, key, within), space, pick)]
    holder = within or (_kind(space) if isinstance(space, _VARYING) else None)
    return [
        leaf
        for name, part, inner in parts
        for leaf in leaves(part, f"{key}.{name}", holder, partial(_pick_through, pick, inner))
    ]


def summary(space: spaces.Space[Any], features: list[Feature]) -> Space:
    fixed = all(feature.size is not None and not feature.within for feature in features)
    weighed = fixed and all(feature.bytes is not None for feature in features)
    return Space(
        kind=_kind(space),
        text=wording.shorten(_text(space), MAX_TEXT),
        size=sum(feature.size or 0 for feature in features) if fixed else None,
        bytes=sum(feature.bytes or 0 for feature in features) if weighed else None,
    )


def bounds(space: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """The least and greatest values of a Box, Discrete, MultiDiscrete or MultiBinary."""
    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(space.shape, np.int8), np.ones(space.shape, np.int8)
    counts = space.n if isinstance(space, spaces.Discrete) else space.nvec
    return np.asarray(space.start), np.asarray(space.start + (counts - 1))


def _pick_through(outer: Pick, inner: Pick, whole: Any) -> list[Any]:
    return [value for holder in outer(whole) for value in inner(holder)]


def _parts(space: spaces.Space[Any]) -> Iterator[tuple[str, spaces.Space[Any], Pick]]:
    match space:
        case spaces.Dict() | spaces.Tuple():
            for key, part in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
                yield str(key), part, partial(lambda key, whole: [whole[key]], key)
        case spaces.OneOf():
            for index, part in enumerate(space.spaces):
                yield str(index), part, partial(lambda index, whole: [whole[1]] if whole[0] == index else [], index)
        case spaces.Sequence(stack=True):
            yield "item", space.feature_space, partial(iterate, space.stacked_feature_space)
        case spaces.Sequence():
            yield "item", space.feature_space, list
        case spaces.Graph():
            yield "nodes", space.node_space, partial(_unstacked, batch_space(space.node_space), "nodes")
            if space.edge_space is not None:
                yield "edges", space.edge_space, partial(_unstacked, batch_space(space.edge_space), "edges")


def _unstacked(batch: spaces.Space[Any], part: str, graph: Any) -> Iterable[Any]:
    """Each of a graph's nodes or edges, which it holds as one batch."""
    stacked = getattr(graph, part)
    return [] if stacked is None else iterate(batch, stacked)


def _kind(space: spaces.Space[Any]) -> str:
    """The name of the space's class, or of the Gymnasium space that it derives from."""
    known = (cls for cls in type(space).__mro__ if cls.__module__.startswith("gymnasium.") and cls is not spaces.Space)
    return next(known, type(space)).__name__


def _feature(space: spaces.Space[Any], key: str, within: str | None) -> Feature:
    named: dict[str, Any] = {"key": key, "kind": _kind(space), "text": _text(space), "within": within}
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return Feature(**named, shape=[0], bytes=0, rows=0, continuous=False)
    if not isinstance(space, _ARRAYS):
        is_text = space.dtype is not None and np.dtype(space.dtype).kind == "U"
        continuous = False if isinstance(space, spaces.Text) else None
        return Feature(**named, dtype="str" if is_text else None, continuous=continuous)
    low, high = bounds(space)
    dtype, is_box = np.dtype(space.dtype), isinstance(space, spaces.Box)
    named |= {
        "dtype": dtype.name,
        "shape": list(low.shape),
        "bytes": low.size * dtype.itemsize,
        "continuous": is_box and (dtype.kind == "f" or _has_many_states(low, high)),
    }
    rows, cells = layouts.choose(low, high, dtype, is_box), None
    if rows != layouts.EACH and layouts.has_cells(low.shape, dtype, is_box):
        cells = Feature(**named, **_in_rows(layouts.EACH, low, high))
    return Feature(**named, **_in_rows(rows, low, high), cells=cells)


def _in_rows(rows: layouts.Rows, low: NDArray[Any], high: NDArray[Any]) -> dict[str, Any]:
    """The fields of a feature that depend on its layout."""
    lows, highs = rows.table(low, low.shape), rows.table(high, high.shape)
    uniform = _is_uniform(low) and _is_uniform(high)
    row_lows, row_highs = (low.flat[:1], high.flat[:1]) if uniform else (lows.min(0), highs.max(0))
    return {
        "layout": rows.layout,
        "axis": rows.axis,
        "rows": lows.shape[1],
        "low": [number(value) or 0 for value in row_lows],
        "high": [number(value) or 0 for value in row_highs],
        "bounds_vary": not uniform and bool((lows != row_lows).any() or (highs != row_highs).any()),
    }


def _is_uniform(array: NDArray[Any]) -> bool:
    return not array.size or bool(array.min() == array.max())


def _has_many_states(low: NDArray[Any], high: NDArray[Any]) -> bool:
    free = np.flatnonzero(low != high)[:64]  # 64 dimensions with a choice are past the limit already
    return math.prod(int(high.flat[at]) - int(low.flat[at]) + 1 for at in free) > MANY_STATES


def _text(space: spaces.Space[Any]) -> str:
    match space:
        case spaces.Box():
            low, high = _bound_text(space.low, "≥", np.min), _bound_text(space.high, "≤", np.max)
            return f"Box({low}, {high}, {wording.shape(space.shape)}, {space.dtype})"
        case spaces.Discrete():
            return f"Discrete({space.n}, start={space.start})" if space.start else f"Discrete({space.n})"
        case spaces.MultiDiscrete():
            if space.nvec.size > 2 * MAX_LISTED_BOUNDS:
                return f"MultiDiscrete(≤{space.nvec.max()}, {space.shape})"
            start = f", start={space.start.tolist()}" if space.start.any() else ""
            return f"MultiDiscrete({space.nvec.tolist()}{start})"
        case spaces.MultiBinary():
            return f"MultiBinary({space.shape[0] if len(space.shape) == 1 else wording.shape(space.shape)})"
        case spaces.Text():
            return f"Text({space.min_length}, {space.max_length})"
    labelled = isinstance(space, spaces.Dict | spaces.Graph)
    parts = [f"{name}: {_text(part)}" if labelled else _text(part) for name, part, _ in _parts(space)]
    return f"{_kind(space)}({', '.join(parts)})" if parts else _kind(space)


def _bound_text(bound: NDArray[Any], sign: str, widest: Callable[[Any], Any]) -> str:
    if not bound.size:
        return "[]"
    if _is_uniform(bound):
        return wording.number(number(bound.flat[0]))
    if bound.size <= MAX_LISTED_BOUNDS:
        return f"[{', '.join(wording.number(number(value)) for value in bound.flat)}]"
    return f"{sign}{wording.number(number(widest(bound)))}"
