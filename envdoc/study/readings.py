"""Reduces an observation to the few numbers that a lock keeps. Locks hold them, so a change needs a new version."""

import contextlib
import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envdoc.model.features import channel_axis
from envdoc.model.replays import Reading
from envdoc.study.spaces import MISSHAPEN, Leaf

MAX_SCALARS = 12  # the signature covers the rest
MAX_PICTURES = 2
MAX_EXACT_SIZE = 1024  # a larger image may be rendered, and a pixel or two of it may differ between machines
LOOSE_PIXELS = 2
QUARTERS = ("top left", "top right", "bottom left", "bottom right")


class Reader:
    def __init__(self, leaves: list[Leaf]) -> None:
        observed = sorted((leaf for leaf in leaves if leaf.feature.role == "observation"), key=_key)
        self.has_floats = any(str(leaf.feature.dtype).startswith("float") for leaf in observed)
        fixed = [leaf for leaf in observed if leaf.feature.low and not leaf.feature.within]
        self._pictures = [leaf for leaf in fixed if _is_picture(leaf)][:MAX_PICTURES]
        self._signed = [leaf for leaf in observed if not _is_picture(leaf)]
        scalars = [(leaf, row) for leaf in fixed if leaf.feature.layout == "each" for row in range(leaf.feature.rows)]
        self._scalars = scalars[:MAX_SCALARS]
        self.readings = [Reading(feature=_key(leaf), row=row) for leaf, row in self._scalars]
        for leaf in self._pictures:
            pixels = (leaf.feature.size or 0) / leaf.feature.rows / len(QUARTERS)
            slack = LOOSE_PIXELS * min(leaf.feature.high[0], 255) / pixels
            rows = range(leaf.feature.rows)
            self.readings += [Reading(feature=_key(leaf), row=r, area=a, slack=slack) for a in QUARTERS for r in rows]

    def values(self, observation: Any) -> list[float]:
        """A value for each reading. There are none for an observation that does not fit its space."""
        with contextlib.suppress(*MISSHAPEN):
            scalars = [float(np.ravel(_only(leaf, observation))[row]) for leaf, row in self._scalars]
            return scalars + [mean for leaf in self._pictures for mean in _quarter_means(_only(leaf, observation))]
        return []

    def signature(self, observation: Any, step: int) -> float:
        """A weighted sum of all but the pictures. asinh keeps a large value from drowning the others."""
        total = 0.0
        for place, leaf in enumerate(self._signed):
            with contextlib.suppress(*MISSHAPEN):
                for value in leaf.pick(observation):
                    if isinstance(value, str):
                        total += zlib.crc32(value.encode(errors="replace")) / 2**32
                    elif leaf.feature.low:
                        flat = np.arcsinh(np.asarray(value, np.float64).ravel())
                        flat = np.nan_to_num(flat, nan=1e3, posinf=2e3, neginf=-2e3)  # beyond any asinh
                        total += float(np.sin(np.arange(flat.size) + 1 + place + step / 7) @ flat)
        return total


def stored(value: float) -> float:
    """The number with the digits that a lock keeps, and as an int where it is whole."""
    if not math.isfinite(value):
        return value
    rounded = float(f"{round(value, 7):.7g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded


def _key(leaf: Leaf) -> str:
    return leaf.feature.key


def _only(leaf: Leaf, observation: Any) -> Any:
    (value,) = leaf.pick(observation)
    return value


def _is_picture(leaf: Leaf) -> bool:
    feature = leaf.feature
    return feature.layout != "each" and len(feature.shape or []) > 1 and (feature.size or 0) > MAX_EXACT_SIZE


def _quarter_means(picture: Any) -> list[float]:
    """The mean of each channel in each quarter, which a flip or a swap of channels changes."""
    pixels: NDArray[Any] = np.asarray(picture)
    axis = channel_axis(pixels.shape)
    pixels = pixels[..., None] if axis is None else np.moveaxis(pixels, axis, -1)
    quarters = [quarter for half in np.array_split(pixels, 2, axis=-3) for quarter in np.array_split(half, 2, axis=-2)]
    return [float(quarter[..., channel].mean()) for quarter in quarters for channel in range(pixels.shape[-1])]
