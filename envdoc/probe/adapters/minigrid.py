"""Minigrid and BabyAI."""

from typing import Any

from envdoc.model.features import Feature, Label
from envdoc.probe.adapters.base import Adapter

CHANNELS = ("object index", "colour index", "state")


class Minigrid(Adapter):
    package = "minigrid"

    def __init__(self) -> None:
        self._is_grid_encoding: bool | None = None

    def watch(self, env: Any, observation: Any, action: Any) -> None:
        # A wrapper may have put pixels under the same key.
        if self._is_grid_encoding is None and isinstance(observation, dict) and "image" in observation:
            self._is_grid_encoding = observation["image"].shape == (env.agent_view_size, env.agent_view_size, 3)

    def name_dimensions(self, env: Any, feature: Feature) -> Feature:
        if feature.key != "observation.image" or feature.layout != "channel" or not self._is_grid_encoding:
            return feature
        labels = {row: Label(name=name, source="Minigrid's grid encoding") for row, name in enumerate(CHANNELS)}
        return feature.model_copy(update={"labels": labels})
