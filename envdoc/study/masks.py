"""Finds which actions an env says are legal."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from envdoc.study.adapters.base import AnyEnv
from envdoc.study.declared import optional
from envdoc.study.source.stack import layers

KEY = "action_mask"
MaskReader = Callable[[Any, dict[str, Any]], Any]


def reader(env: AnyEnv) -> MaskReader:
    """Gives the mask from `info`, the observation or `action_masks()`, in the form that `space.sample` takes."""
    space = env.action_space
    method = next(filter(callable, (optional(layer, "action_masks") for layer in layers(env))), None)

    def read(observation: Any, info: dict[str, Any]) -> Any:
        mask = info.get(KEY)
        if mask is None and isinstance(observation, dict):
            mask = observation.get(KEY)
        if mask is None and method:
            mask = method()
        return fitted(space, mask)

    return read


def fitted(space: spaces.Space[Any], mask: Any) -> Any:
    """The mask as `space.sample` takes it. None where it is not a mask for this space."""
    if mask is None:
        return None
    if isinstance(space, spaces.Discrete):
        return np.asarray(mask, bool).astype(np.int8) if np.shape(mask) == (space.n,) else None
    if isinstance(space, spaces.Dict) and isinstance(mask, dict):
        return {key: fitted(part, mask.get(key)) for key, part in space.items()}
    if isinstance(space, spaces.Tuple) and isinstance(mask, tuple | list) and len(mask) == len(space):
        return tuple(map(fitted, space, mask))
    if isinstance(space, spaces.MultiDiscrete) and space.nvec.ndim == 1:
        flat = np.hstack(list(mask)).astype(bool).astype(np.int8)
        return tuple(np.split(flat, space.nvec.cumsum()[:-1])) if len(flat) == space.nvec.sum() else None
    return None
