"""What a reset or step gave, reduced to a mark that tells a real difference from rounding."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from envdoc.study.events import Event
from envdoc.study.values import digest

MAX_FLOATS = 4096  # of a larger array, an even choice is kept
SLACK = {4: 1e-6, 8: 1e-12}  # by a float's bytes: a few of its last places
Floats = NDArray[np.float64]


class Mark(NamedTuple):
    whole: bytes  # a digest of it all
    exact: bytes  # a digest of all but the floats
    floats: Floats
    layout: list[tuple[int, int]]  # of each array among the floats: the bytes of one, and how many

    @classmethod
    def of(cls, event: Event) -> "Mark":
        arrays: list[NDArray[Any]] = []
        rest = _without_floats(event.observation, arrays)
        exact = (digest(rest) if arrays else event.observation_digest) + bytes([event.terminated, event.truncated])
        arrays.append(np.ravel(event.reward if np.asarray(event.reward).dtype.kind == "f" else event.rewards))
        layout = [(array.itemsize, array.size) for array in arrays]
        return cls(whole_digest(event), exact, np.concatenate(arrays, dtype=float), layout)

    @property
    def slack(self) -> Floats:
        """How far each float may move by rounding."""
        shares = np.repeat([SLACK.get(width, 1e-2) for width, _ in self.layout], [count for _, count in self.layout])
        return np.asarray(shares * np.maximum(1, np.abs(self.floats)))

    def rounding_from(self, other: "Mark") -> float | None:
        """The size of the difference from another mark, if it is mere rounding."""
        if self.exact != other.exact or self.floats.shape != other.floats.shape:
            return None
        gaps = np.abs(self.floats - other.floats)
        return float(gaps.max()) if gaps.any() and (gaps <= self.slack).all() else None


def whole_digest(event: Event) -> bytes:
    return event.observation_digest + digest((event.rewards, event.terminated, event.truncated))


def _without_floats(value: Any, floats: list[NDArray[Any]]) -> Any:
    """The value with its floats taken out, and added to `floats`."""
    if isinstance(value, Mapping):
        return {key: _without_floats(value[key], floats) for key in sorted(value, key=str)}
    if isinstance(value, tuple | list):
        return [_without_floats(item, floats) for item in value]
    if isinstance(value, float | np.floating) or (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
        flat = np.ravel(value)
        floats.append(flat[:: 1 + flat.size // MAX_FLOATS])
        return np.shape(value)
    return value
