"""Reduces each reset and step to a checkpoint of the run's fingerprint (`model/fingerprints.py`).

What a checkpoint may keep depends on where the other run is played:

- `Exact`, for one machine. Only floats may differ, and only in their last places.
- `Portable`, for the lock. Another processor rounds otherwise, and may render a pixel or two otherwise.
- `Sums`, for the random runs that every catalog holds: portable too, and as small as can be.

Locks and catalogs hold what the last two compute, so those numbers may never change.
"""

import contextlib
import itertools
import math
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envdoc.model.features import Feature, channel_axis
from envdoc.model.fingerprints import ENDS, INFO, Checkpoint, Reading, Tolerance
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
MIN_PICTURE_SIDE = 24
MAX_BOARD_CODE = 63
MAX_INFO_KEYS, MAX_INFO_DEPTH = 200, 4
QUARTERS = ("top left", "top right", "bottom left", "bottom right")
_SCALARS = (float, int, np.floating, np.integer, np.bool_)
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
        return _checkpoint(event, values.tolist(), _weighted(values, 0, event.step), digest(rest))


class Portable:
    def __init__(self, observed: list[Leaf]) -> None:
        observed = sorted(observed, key=_key)
        fixed = [leaf for leaf in observed if leaf.feature.low and not leaf.feature.within]
        scalars = [(leaf, row) for leaf in fixed if leaf.feature.layout == "each" for row in range(leaf.feature.rows)]
        self._scalars = scalars[:MAX_SCALARS]
        self._pictures = [leaf for leaf in fixed if _is_large(leaf)][:MAX_PICTURES]
        self._large = [leaf for leaf in observed if _is_large(leaf)]
        self._peaks = Counter[str]()  # the largest size of a value so far, in each large array
        self._signed = [leaf for leaf in observed if not _is_large(leaf)]
        self.readings = [Reading(feature=_key(leaf), row=row) for leaf, row in self._scalars]
        for leaf in self._pictures:
            pixels = (leaf.feature.size or 0) / leaf.feature.rows / len(QUARTERS)
            slack = LOOSE_PIXELS * min(leaf.feature.high[0], 255) / pixels
            rows = range(leaf.feature.rows)
            self.readings += [Reading(feature=_key(leaf), row=r, area=a, slack=slack) for a in QUARTERS for r in rows]

    def checkpoint(self, event: Event) -> Checkpoint:
        """Its `info` has all the numbers of the step's, until `with_info` chooses among them."""
        checkpoint = _checkpoint(event, self._values(event.observation), _signature(self._signed, event, _weighted))
        if event.error:
            return checkpoint
        signatures = {_key(leaf): self._of_large_array(leaf, event) for leaf in self._large}
        return replace(checkpoint, signatures=signatures, info=dict(_numbers(event.info)))

    def slack(self) -> dict[str, float]:
        """By how much the signature of each large array may differ at a step, however steady the env is."""
        found = {}
        for leaf in self._large:
            feature = leaf.feature
            if _is_rendered(feature, self._peaks[feature.key]):
                found[feature.key] = LOOSE_PIXELS * feature.rows * float(_shades(self._peaks[feature.key], feature))
            elif str(feature.dtype).startswith("float"):
                found[feature.key] = ROUNDING[4] * math.sqrt(feature.size or 0)
        return found

    def _of_large_array(self, leaf: Leaf, event: Event) -> float:
        total = 0.0
        with contextlib.suppress(*MISSHAPEN):
            for value in map(np.asarray, leaf.pick(event.observation)):
                self._peaks[_key(leaf)] = max(self._peaks[_key(leaf)], np.abs(value).max().item())
                total += float(_block_weights(value.shape) @ _shades(value.ravel(), leaf.feature))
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


def with_info(checkpoint: Checkpoint, keys: Sequence[str]) -> Checkpoint:
    """A portable checkpoint with only these keys of `info`, and their signature."""
    if not keys:
        return replace(checkpoint, info={})
    signature = _weighted(np.array([checkpoint.info.get(key, 0) for key in keys]), 0, checkpoint.step)
    info = {key: checkpoint.info[key] for key in keys if key in checkpoint.info}
    return replace(checkpoint, info=info, signatures=checkpoint.signatures | {INFO: signature})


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
    total = 0.0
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


def squeezed(values: Any) -> Any:
    """asinh keeps a large value from drowning the others."""
    found = np.arcsinh(np.asarray(values, np.float64))
    # These stand-ins lie beyond any asinh.
    return found if np.isfinite(found).all() else np.nan_to_num(found, nan=1e3, posinf=2e3, neginf=-2e3)


def _weighted(flat: NDArray[Any], place: int, step: int) -> float:
    return float(_weights(flat.size, place, step) @ squeezed(flat))


def _shades(values: Any, feature: Feature) -> Any:
    """Bytes stay as they are, since a change between two bright shades matters as much as one between dark ones."""
    return values if feature.dtype == "uint8" else squeezed(values)


@cache
def _block_weights(shape: tuple[int, ...]) -> Any:
    """A weight of at most 1 for each value. Neighbours share a sign, so a small shape outweighs a few loose pixels."""
    blocks = sum((index // BLOCK + axis) ** 2 * (axis + 1) for axis, index in enumerate(np.indices(shape, sparse=True)))
    signs = np.sign(np.sin(np.ravel(blocks) + 0.5))
    return signs * (0.75 + np.sin(np.arange(signs.size)) / 4)


def _numbers(value: Any, key: str = "", depth: int = 0) -> Iterator[tuple[str, float]]:
    """Each number in `info`, by its key, and a weighted sum of each array of numbers."""
    if isinstance(value, Mapping):
        for name, item in itertools.islice(value.items(), MAX_INFO_KEYS if depth < MAX_INFO_DEPTH else 0):
            yield from _numbers(item, f"{key}.{name}" if key else str(name), depth + 1)
    elif isinstance(value, _SCALARS):
        with contextlib.suppress(OverflowError):
            yield key, float(value)
    elif isinstance(value, np.ndarray | list | tuple):
        with contextlib.suppress(*MISSHAPEN):  # a ragged list
            if (array := np.asarray(value)).dtype.kind in "fiub" and array.size <= MAX_EXACT_SIZE:
                yield (f"{key}[:]", _weighted(array.ravel(), 0, 0)) if array.size != 1 else (key, float(array.item()))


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


def _is_rendered(feature: Feature, peak: float) -> bool:
    """Whether a large array looks drawn. A board or a table of readings has no pixel that may differ."""
    shape = tuple(feature.shape or ())
    if sum(side >= MIN_PICTURE_SIDE for side in shape) < 2 or min(feature.low) < -1:
        return False
    if feature.dtype == "uint8":
        return peak > MAX_BOARD_CODE
    return channel_axis(shape) is not None and max(feature.high) in (1, 255) and peak > max(feature.high) / 4


def _quarter_means(picture: Any) -> list[float]:
    """The mean of each channel in each quarter, which a flip or a swap of channels changes."""
    pixels: NDArray[Any] = np.asarray(picture)
    axis = channel_axis(pixels.shape)
    pixels = pixels[..., None] if axis is None else np.moveaxis(pixels, axis, -1)
    quarters = [quarter for half in np.array_split(pixels, 2, axis=-3) for quarter in np.array_split(half, 2, axis=-2)]
    return [float(quarter[..., channel].mean()) for quarter in quarters for channel in range(pixels.shape[-1])]
