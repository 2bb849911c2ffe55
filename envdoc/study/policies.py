"""Seeded random actions that keep to the env's mask."""

import copy
import random
from typing import Any

import numpy as np
from gymnasium import spaces

from envdoc.study import actions, masks
from envdoc.study.events import Event
from envdoc.study.subject import Policy


def random_policy(space: spaces.Space[Any], seed: int) -> Policy:
    own = copy.deepcopy(space)  # the env may draw from the original
    own.seed(seed)

    def choose(event: Event) -> Any:
        return own.sample() if event.mask is None else own.sample(mask=event.mask)

    return choose


def portable_policy(space: spaces.Space[Any], seed: int) -> Policy | None:
    """Random actions that are the same in every version of Python and Gymnasium. None for unusual spaces.

    Locks hold what these actions gave, so they never change, and only the mask in `info` is kept to.
    """
    chance = random.Random(seed)
    try:
        _draw(space, None, random.Random(0))
    except NotImplementedError:
        return None
    return lambda event: _draw(space, masks.fitted(space, event.info.get(masks.KEY)), chance)


def _draw(space: spaces.Space[Any], mask: Any, chance: random.Random) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _draw(space[key], mask and mask[key], chance) for key in sorted(space.keys())}
    if isinstance(space, spaces.Tuple):
        return tuple(_draw(part, mask and mask[index], chance) for index, part in enumerate(space))
    if not actions.is_plain(space):
        raise NotImplementedError
    if np.dtype(space.dtype).kind != "f":
        return actions.draw_whole(space, mask, chance)
    low, high = actions.finite_bounds(space)
    shares = np.reshape([chance.random() for _ in range(low.size)], low.shape)
    return actions.from_json(space, low + shares * (high - low))
