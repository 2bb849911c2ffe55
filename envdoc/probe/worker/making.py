"""Turns a recipe into envs."""

from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

from envdoc.model.recipe import Recipe
from envdoc.plumbing import literals
from envdoc.probe.adapters.base import AnyEnv
from envdoc.probe.study.vector import FirstCopy


class Maker:
    """The `make_env` of a study."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self.spec = gym.registry[recipe.id]

    def __call__(self, **extra: Any) -> AnyEnv:
        kwargs = self.kwargs() | extra
        if self.spec.entry_point is None:
            return FirstCopy(gym.make_vec(self.spec.id, **kwargs))
        return gym.make(self.spec.id, **kwargs)

    def kwargs(self) -> dict[str, Any]:
        """The recipe's kwargs, parsed anew each time, since an env may change them."""
        return {name: literals.value(source) for name, source in self._recipe.kwargs.items()}

    def creator(self) -> Any:
        """The class or function that the id is registered with. It imports the module that holds it."""
        entry = self.spec.entry_point or self.spec.vector_entry_point
        return load_env_creator(entry) if isinstance(entry, str) else entry
