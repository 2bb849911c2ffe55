"""Masks of legal actions: from the forms that envs give them in, to the one that `space.sample` takes."""

import contextlib
import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from envdoc.model.agents import MASK
from envdoc.study.play.spaces import MISSHAPEN

_FREE = 2  # in a MultiBinary's mask; 0 and 1 fix the bit


def given(observation: Any, info: Any) -> Any:
    """The mask in `info` or in the observation, as the env gave it."""
    mask = info.get(MASK) if isinstance(info, dict) else None
    return observation.get(MASK) if mask is None and isinstance(observation, dict) else mask


def fitted(space: spaces.Space[Any], mask: Any) -> Any:
    """The mask as `space.sample` takes it. None where it is not a mask for this space."""
    if mask is None:
        return None
    with contextlib.suppress(*MISSHAPEN, AssertionError):
        match space:
            case spaces.Discrete():
                return _flags(mask).reshape(space.n)
            case spaces.MultiDiscrete():
                return _nested(_split(mask, space.nvec.ravel()), space.shape)
            case spaces.MultiBinary():
                return _of_bits(mask, space.shape)
            case spaces.Dict() | spaces.Tuple():
                return _of_parts(space, mask)
            case spaces.Text() | spaces.Sequence() | spaces.OneOf() | spaces.Graph():
                copy.deepcopy(space).sample(mask=mask)  # these have no form but Gymnasium's own
                return mask
    return None


def choices(space: spaces.Space[Any], mask: Any) -> list[Any]:
    """For each number of a Discrete, MultiDiscrete or MultiBinary, which of its values a fitted mask allows."""
    if isinstance(space, spaces.MultiBinary):
        return list(np.column_stack([mask.ravel() != 1, mask.ravel() != 0]))
    return [flags for part in mask for flags in choices(space, part)] if isinstance(mask, tuple) else [mask]


def _of_parts(space: Any, mask: Any) -> Any:
    """Of a Dict or a Tuple: from a mask for each part, or from all their flags in a row."""
    parts = dict(space.items() if isinstance(space, spaces.Dict) else enumerate(space))
    if not isinstance(mask, Mapping):
        is_flat = all(np.isscalar(item) for item in mask)
        each = _split(mask, list(map(_count_of_flags, parts.values()))) if is_flat else mask
        mask = dict(zip(parts, each, strict=True))
    found = {key: fitted(part, mask.get(key)) for key, part in parts.items()}
    if all(part is None for part in found.values()):
        return None
    return found if isinstance(space, spaces.Dict) else tuple(found.values())


def _count_of_flags(space: spaces.Space[Any]) -> int:
    return 0 if isinstance(space, spaces.Box) else spaces.flatdim(space)


def _of_bits(mask: Any, shape: tuple[int, ...]) -> NDArray[np.int8] | None:
    """From Gymnasium's own form, from a bool for each bit that may be set, or from a flag for both values of each."""
    given = np.asarray(mask)
    if given.size == 2 * np.prod(shape):
        may_clear, may_set = _flags(given).reshape(-1, 2).T
        given = np.where(may_clear & may_set, _FREE, may_set)
    elif given.dtype == bool:
        given = np.where(given, _FREE, 0)
    return given.astype(np.int8).reshape(shape) if np.isin(given, (0, 1, _FREE)).all() else None


def _flags(mask: Any) -> NDArray[np.int8]:
    """All of a mask's numbers in a row, however it is nested."""
    if isinstance(mask, tuple | list) and not all(np.isscalar(item) for item in mask):
        return np.concatenate(list(map(_flags, mask)))
    numbers = np.asarray(mask)
    if numbers.dtype.hasobject and numbers.ndim:  # NumPy's way to hold rows of several lengths
        return _flags(list(numbers))
    return np.ravel(numbers.astype(float) != 0).astype(np.int8)


def _split(mask: Any, counts: Sequence[int] | NDArray[Any]) -> list[NDArray[np.int8]]:
    return np.split(_flags(mask).reshape(sum(map(int, counts))), np.cumsum(counts)[:-1])


def _nested(parts: list[Any], shape: tuple[int, ...]) -> Any:
    """The parts in tuples within tuples, one level for each axis."""
    if not shape:
        return parts[0]
    size = len(parts) // shape[0]
    return tuple(_nested(parts[start : start + size], shape[1:]) for start in range(0, len(parts), size))
