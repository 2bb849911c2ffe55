"""Reduces each reset and step to a checkpoint of the run's fingerprint (`model/fingerprints.py`).

What a checkpoint may keep depends on where the other run is played:

- `Exact`, for one machine. Only floats may differ, and only in their last places.
- `Portable`, for the lock. Another processor rounds otherwise, and may render a pixel or two otherwise.
- `Sums`, for the random runs that every catalog holds: portable too, and as small as can be.

Locks and catalogs hold what the last two compute, so those numbers may never change.
"""

import contextlib
import math
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envdoc.model.features import MAX_COLOURS, Feature
from envdoc.model.fingerprints import ENDS, Checkpoint, Reading, Tolerance
from envdoc.study.play.events import Event
from envdoc.study.play.spaces import MISSHAPEN, Leaf
from envdoc.study.values import digest

ROUNDING = {2: 1e-2, 4: 1e-6, 8: 1e-12}  # by a float's bytes: a few of its last places
MAX_FLOATS = 1024  # a larger array is kept as the means of about this many blocks
MAX_SCALARS = 12  # that are read by name; the signature covers the rest
MAX_PICTURES = 2
MAX_EXACT_SIZE = 1024  # a larger image may be rendered, and a pixel or two of it may differ between machines
LOOSE_PIXELS = 2
BLOCK = 4  # pixels along a side
DRAWN_PER_LOOSE = 4
MIN_PICTURE_SIDE = 48
MAX_BOARD_CODE = 63
QUARTERS = ("top left", "top right", "bottom left", "bottom right")
_ASINH_OF_BYTES = np.arcsinh(np.arange(256.0))


class Exact:
    def __init__(self) -> None:
        self._floats: list[tuple[int, int]] = []  # of each array in the last observation: a float's bytes, and how many
        self._reward_bytes = 8  # of the coarsest reward so far
        self._reward_size = 1.0  # of the largest

    @property
    def tolerance(self) -> Tolerance:
        """At the step of the last checkpoint."""
        shares = [ROUNDING[min(width, 8)] for width, count in self._floats for _ in range(count)]
        drift = math.sqrt(len(shares) or 1)
        coarsest = max(shares, default=ROUNDING[8])
        return Tolerance(coarsest, ROUNDING[self._reward_bytes], drift, self._reward_size, shares)

    def checkpoint(self, event: Event) -> Checkpoint:
        arrays: list[NDArray[Any]] = []
        rest = _without_floats(event.observation, arrays)
        blocks = list(map(_in_blocks, arrays))
        self._floats = [(array.itemsize, means.size) for array, means in zip(arrays, blocks, strict=True)]
        if (reward := np.asarray(event.reward)).dtype.kind == "f":
            self._reward_bytes = min(self._reward_bytes, reward.itemsize)
        if math.isfinite(size := sum(map(abs, event.rewards))):
            self._reward_size = max(self._reward_size, size)
        if not arrays:
            return _checkpoint(event, [], 0, event.observation_digest)
        values = np.concatenate(blocks, dtype=np.float64)
        return _checkpoint(event, values.tolist(), weighted(values, 0, event.step), digest(rest))


class Portable:
    def __init__(self, observed: list[Leaf]) -> None:
        observed = sorted((leaf.finest for leaf in observed), key=_key)
        fixed = [leaf for leaf in observed if leaf.feature.low and not leaf.feature.within]
        scalars = [(leaf, row) for leaf in fixed if leaf.feature.layout == "each" for row in range(leaf.feature.rows)]
        self._scalars = scalars[:MAX_SCALARS]
        self._pictures = [leaf for leaf in fixed if _is_large(leaf)][:MAX_PICTURES]
        self._large = [leaf for leaf in observed if _is_large(leaf)]
        self.slack: dict[str, float] = {}  # of each one's signature, however steady the env is; from the steps so far
        self._signed = [leaf for leaf in observed if not _is_large(leaf)]
        self.readings = [Reading(feature=_key(leaf), row=row) for leaf, row in self._scalars]
        for leaf in self._pictures:
            rows = range(_colours(leaf.feature))
            pixels = (leaf.feature.size or 0) / len(rows) / len(QUARTERS)
            slack = LOOSE_PIXELS * min(max(leaf.feature.high), 255) / pixels
            self.readings += [Reading(feature=_key(leaf), row=r, area=a, slack=slack) for a in QUARTERS for r in rows]

    def checkpoint(self, event: Event) -> Checkpoint:
        checkpoint = _checkpoint(event, self._values(event.observation), _signature(self._signed, event, weighted))
        if event.error or not self._large:
            return checkpoint
        return replace(checkpoint, signatures={_key(leaf): self._of_large_array(leaf, event) for leaf in self._large})

    def _of_large_array(self, leaf: Leaf, event: Event) -> float:
        total, feature = 0.0, leaf.feature
        with contextlib.suppress(*MISSHAPEN):
            for value in map(np.asarray, leaf.pick(event.observation)):
                shades = value.ravel() if feature.dtype == "uint8" else _squeezed(value.ravel())
                total += float(_block_weights(value.shape) @ shades)
                self.slack[feature.key] = max(self.slack.get(feature.key, 0), _slack_of_large_array(shades, feature))
        return total * (0.75 + math.sin(event.step / 7) / 4)

    def _values(self, observation: Any) -> list[float]:
        """A value for each reading. There are none for an observation that does not fit its space."""
        with contextlib.suppress(*MISSHAPEN):
            flat = {_key(leaf): np.ravel(leaf.only(observation)) for leaf, row in self._scalars if not row}
            scalars = [float(flat[_key(leaf)][row]) for leaf, row in self._scalars]
            return scalars + [mean for leaf in self._pictures for mean in _quarter_means(leaf.only(observation))]
        return []


class Sums:
    def __init__(self, observed: list[Leaf]) -> None:
        self._signed = sorted(observed, key=_key)

    def checkpoint(self, event: Event) -> Checkpoint:
        signature = _signature(self._signed, event, _weighted_with_pictures)
        return Checkpoint(event.step, signature=signature, total=_total(event), endings=int(event.ended))


def _checkpoint(event: Event, values: list[float], signature: float, rest: bytes = b"") -> Checkpoint:
    """`rest` is a digest of the observation without its floats, where that is kept."""
    if event.error:
        return Checkpoint(event.step, error=event.error)
    return Checkpoint(
        event.step,
        values=tuple(values),
        rewards=tuple(event.rewards),
        end=ENDS.get((event.terminated, event.truncated)),
        signature=signature,
        total=_total(event),
        endings=int(event.ended),
        digest=f"{rest.hex()} {event.agent}" if rest else "",
    )


def _total(event: Event) -> float:
    return sum(value * (1 + index / 8) for index, value in enumerate(event.rewards))


def _signature(leaves: list[Leaf], event: Event, weigh: Callable[[NDArray[Any], int, int], float]) -> float:
    total = 0.0 if event.agent is None else zlib.crc32(str(event.agent).encode(errors="replace")) / 2**32
    for place, leaf in enumerate(leaves):
        with contextlib.suppress(*MISSHAPEN):
            for value in leaf.pick(event.observation):
                if isinstance(value, str):
                    total += zlib.crc32(value.encode(errors="replace")) / 2**32
                elif leaf.feature.low:
                    total += weigh(np.ravel(value), place, event.step)
    return total


def _weights(size: int, place: int, step: int) -> Any:
    """They tell one dimension from another, and one step from the next."""
    return np.sin(np.arange(size) + 1 + place + step / 7)


def _squeezed(values: Any) -> Any:
    """asinh keeps a large value from drowning the others."""
    found = np.arcsinh(np.asarray(values, np.float64))
    # These stand-ins lie beyond any asinh.
    return found if np.isfinite(found).all() else np.nan_to_num(found, nan=1e3, posinf=2e3, neginf=-2e3)


def weighted(flat: NDArray[Any], place: int, step: int) -> float:
    return float(_weights(flat.size, place, step) @ _squeezed(flat))


def _slack_of_large_array(shades: NDArray[Any], feature: Feature) -> float:
    """Its rounding, or the loose pixels of a picture. Those are never more than a small share of what is drawn."""
    rounding = ROUNDING[4] * math.sqrt(shades.size) if shades.dtype.kind == "f" else 0
    peak = float(np.abs(shades).max())
    if not _may_be_drawn(feature) or (feature.dtype == "uint8" and peak <= MAX_BOARD_CODE):
        return rounding
    drawn = np.count_nonzero(shades != shades[0]) or shades.size * bool(shades[0])
    return rounding + peak * min(LOOSE_PIXELS * _colours(feature), drawn // DRAWN_PER_LOOSE)


@cache
def _block_weights(shape: tuple[int, ...]) -> Any:
    """A weight of at most 1 for each value. Neighbours share a sign, so a small shape outweighs a few loose pixels."""
    blocks = sum((index // BLOCK + axis) ** 2 * (axis + 1) for axis, index in enumerate(np.indices(shape, sparse=True)))
    signs = np.sign(np.sin(np.ravel(blocks) + 0.5))
    return signs * (0.75 + np.sin(np.arange(signs.size)) / 4)


def _weighted_with_pictures(flat: NDArray[Any], place: int, step: int) -> float:
    """A large array counts by its mean, so that one pixel may differ. A table and repeated weights make it quick."""
    is_bytes = flat.dtype == np.uint8
    values = _ASINH_OF_BYTES.take(flat) if is_bytes else np.arcsinh(np.nan_to_num(flat.astype(np.float64)))
    weights = np.resize(_weights(min(flat.size, 1009), place, step), flat.size)
    return float(weights @ values) / (flat.size if flat.size > MAX_EXACT_SIZE else 1)


def _in_blocks(flat: NDArray[Any]) -> NDArray[Any]:
    """A large array as the mean of each block of it. The means are weighted, so that a shift within a block shows."""
    if flat.size <= MAX_FLOATS:
        return flat
    length = math.ceil(flat.size / MAX_FLOATS)
    whole = flat.size - flat.size % length
    weights = np.linspace(0.5, 1.5, length, dtype=np.float32) / length
    return np.concatenate([flat[:whole].reshape(-1, length) @ weights, flat[whole:]])


def _without_floats(value: Any, floats: list[NDArray[Any]]) -> Any:
    """The value with its floats taken out, and added to `floats`."""
    if isinstance(value, Mapping):
        return {key: _without_floats(value[key], floats) for key in sorted(value, key=str)}
    if isinstance(value, tuple | list):
        return [_without_floats(item, floats) for item in value]
    if isinstance(value, float | np.floating) or (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
        floats.append(np.ravel(value))
        return np.shape(value)
    return value


def _key(leaf: Leaf) -> str:
    return leaf.feature.key


def _is_large(leaf: Leaf) -> bool:
    feature = leaf.feature
    return feature.layout != "each" and len(feature.shape or []) > 1 and (feature.size or 0) > MAX_EXACT_SIZE


def _may_be_drawn(feature: Feature) -> bool:
    """Whether a large array has the form of a picture. A board or a table of readings has no pixel that may differ."""
    shape = tuple(feature.shape or ())
    has_shades = feature.dtype == "uint8" or (_colour_axis(shape) is not None and max(feature.high) in (1, 255))
    return has_shades and sum(side >= MIN_PICTURE_SIDE for side in shape) >= 2 and min(feature.low) >= -1


def _colour_axis(shape: tuple[int, ...]) -> int | None:
    """Where a fingerprint takes a picture's colours to be. A page may guess better, but this has to stay."""
    return next((axis for axis in (-1, -3) if len(shape) >= 3 and shape[axis] <= MAX_COLOURS), None)


def _colours(picture: Feature) -> int:
    shape = tuple(picture.shape or ())
    axis = _colour_axis(shape)
    return 1 if axis is None else shape[axis]


def _quarter_means(picture: Any) -> list[float]:
    """The mean of each channel in each quarter, which a flip or a swap of channels changes."""
    pixels: NDArray[Any] = np.asarray(picture)
    axis = _colour_axis(pixels.shape)
    pixels = pixels[..., None] if axis is None else np.moveaxis(pixels, axis, -1)
    quarters = [quarter for half in np.array_split(pixels, 2, axis=-3) for quarter in np.array_split(half, 2, axis=-2)]
    return [float(quarter[..., channel].mean()) for quarter in quarters for channel in range(pixels.shape[-1])]
