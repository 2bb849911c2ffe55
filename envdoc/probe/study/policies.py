"""Seeded random actions that keep to `info["action_mask"]`."""

import copy
import random
from typing import Any

import numpy as np
from gymnasium import spaces

from envdoc.probe.study.events import Event
from envdoc.probe.study.spaces import bounds
from envdoc.probe.study.subject import Policy


def legal_actions(event: Event) -> Any:
    """The mask of legal actions after an event, in the form that `space.sample` takes, or None."""
    mask = event.info.get("action_mask")
    return None if mask is None else _fit(event.env.action_space, mask)


def random_policy(space: spaces.Space[Any], seed: int) -> Policy:
    own = copy.deepcopy(space)  # the env may draw from the original
    own.seed(seed)

    def choose(event: Event) -> Any:
        mask = legal_actions(event)
        return own.sample() if mask is None else own.sample(mask=mask)

    return choose


def portable_policy(space: spaces.Space[Any], seed: int) -> Policy | None:
    """Random actions that are the same in every version of Python and Gymnasium. None for unusual spaces."""
    chance = random.Random(seed)
    try:
        _draw(space, None, random.Random(0))
    except NotImplementedError:
        return None
    return lambda event: _draw(space, legal_actions(event), chance)


def _fit(space: spaces.Space[Any], mask: Any) -> Any:
    if isinstance(space, spaces.Discrete):
        return np.asarray(mask, bool).astype(np.int8) if np.shape(mask) == (space.n,) else None
    if isinstance(space, spaces.Dict) and isinstance(mask, dict):
        return {key: _fit(part, mask[key]) if key in mask else None for key, part in space.items()}
    if isinstance(space, spaces.Tuple) and isinstance(mask, tuple | list) and len(mask) == len(space):
        return tuple(map(_fit, space, mask))
    if isinstance(space, spaces.MultiDiscrete) and space.nvec.ndim == 1:
        flat = np.hstack(list(mask)).astype(bool).astype(np.int8)
        return tuple(np.split(flat, space.nvec.cumsum()[:-1])) if len(flat) == space.nvec.sum() else None
    return None


def _draw(space: spaces.Space[Any], mask: Any, chance: random.Random) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _draw(space[key], mask and mask[key], chance) for key in sorted(space.keys())}
    if isinstance(space, spaces.Tuple):
        return tuple(_draw(part, mask and mask[index], chance) for index, part in enumerate(space))
    if not isinstance(space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary):
        raise NotImplementedError
    low, high = (bound.astype(np.float64) for bound in bounds(space))
    shares = np.reshape([chance.random() for _ in range(low.size)], low.shape)
    if mask is not None:
        choices = [np.flatnonzero(part) if part.any() else [0] for part in (mask if low.ndim else [mask])]
        drawn = low + np.reshape(
            [c[int(share * len(c))] for c, share in zip(choices, shares.flat, strict=True)], low.shape
        )
    else:
        low = np.where(np.isfinite(low), low, np.minimum(high, 1) - 2)
        high = np.where(np.isfinite(high), high, low + 2)
        is_float = np.dtype(space.dtype).kind == "f"
        drawn = low + shares * (high - low) if is_float else np.floor(low + shares * (high - low + 1))
    action = np.asarray(drawn, space.dtype)
    return action[()] if isinstance(space, spaces.Discrete) else action
