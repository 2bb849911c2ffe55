"""Minigrid and BabyAI."""

from collections.abc import Hashable, Iterator
from itertools import product
from typing import Any

from envdoc.model.features import Feature, Label
from envdoc.study.adapters.base import Adapter

CHANNELS = ("object index", "colour index", "state")


class Minigrid(Adapter):
    package = "minigrid"
    search_share = 0.25
    pays_only_at_the_goal = True
    shares_actions = True
    only_for_rendering = ("highlight", "tile_size", "agent_pov")
    classes_to_skip = ("Wall", "Lava", "Room")

    def __init__(self) -> None:
        self._is_grid_encoding: bool | None = None
        self._grid: object = None
        self._things: list[tuple[int, Any, Any]] = []  # each door or portable object, as the episode began

    def scoring_share(self, env: Any) -> float:
        return 0.5

    def watch(self, env: Any, observation: Any, action: Any) -> None:
        # A wrapper may have put pixels under the same key.
        if self._is_grid_encoding is None and isinstance(observation, dict) and "image" in observation:
            self._is_grid_encoding = observation["image"].shape == (env.agent_view_size, env.agent_view_size, 3)

    def name_dimensions(self, env: Any, feature: Feature) -> Feature:
        if feature.key != "observation.image" or feature.axis != -1 or not self._is_grid_encoding:
            return feature
        labels = {row: Label(name=name, source="Minigrid's grid encoding") for row, name in enumerate(CHANNELS)}
        return feature.model_copy(update={"labels": labels})

    def state_key(self, env: Any) -> tuple[Hashable, ...]:
        """Where the agent is, what it holds, and how much it has changed. Its own view is the same in many places."""
        cells = env.grid.grid
        if env.grid is not self._grid:
            self._grid = env.grid
            self._things = [(at, cell, cell.encode()) for at, cell in enumerate(cells) if _is_thing(cell)]
        changed = sum(cells[at] is not thing or thing.encode() != first for at, thing, first in self._things)
        place, held = tuple(map(int, env.agent_pos)), env.carrying and env.carrying.encode()
        ahead = env.grid.get(*env.front_pos)
        return (place, held), (place, env.agent_dir, held, ahead and ahead.encode()), changed

    def is_worth_trying(self, env: Any, action: Any) -> bool:
        """Most of the seven actions do nothing in most places."""
        ahead, actions = env.grid.get(*env.front_pos), env.actions
        if action == actions.drop:  # only to free the hands, or to put one thing near another
            near = (env.grid.get(x, y) for x, y in _around(env))
            return bool(env.carrying) and not ahead and any(map(_is_thing, near))
        if action == actions.done:
            return any(_is_thing(env.grid.get(x, y)) for x, y in _around(env))
        return _is_thing(ahead) if action in (actions.pickup, actions.toggle) else True


def _is_thing(cell: Any) -> bool:
    return bool(cell) and (cell.type == "door" or cell.can_pickup())


def _around(env: Any) -> Iterator[tuple[int, int]]:
    """The cells within two of the agent."""
    x, y = env.agent_pos
    return product(range(max(x - 2, 0), min(x + 3, env.width)), range(max(y - 2, 0), min(y + 3, env.height)))
