"""What an adapter can add. Every method gets the unwrapped env."""

from typing import Any

import gymnasium as gym

from envdoc.model.behaviour import Fact, Limit
from envdoc.model.features import Feature

AnyEnv = gym.Env[Any, Any]


class Adapter:
    package = ""  # fits the envs that derive from a class of this package
    costly_seeding = False  # a seeded reset is slow, so few are made

    @classmethod
    def fits(cls, env: object) -> bool:
        return any(base.__module__.partition(".")[0] == cls.package for base in type(env).__mro__)

    def facts(self, env: Any) -> dict[str, Any]:
        """Fields of the env's record."""
        return {}

    def limit(self, env: Any) -> Limit | None:
        return None

    def random_step(self, env: Any) -> Fact | None:
        """A random step that the env's settings declare."""
        return None

    def watch(self, env: Any, observation: Any, action: Any) -> None:
        """Called after each reset and step of the sample. A reset has no action."""

    def name_dimensions(self, env: Any, feature: Feature) -> Feature:
        """Called after the sample."""
        return feature

    def prepare_to_render(self, env: Any, side: int) -> None:
        """Called before the first frame of a preview."""
