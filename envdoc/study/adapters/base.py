"""What an adapter can add. Every method gets the unwrapped env."""

from collections.abc import Callable, Hashable
from typing import Any

import gymnasium as gym

from envdoc.model.behaviour import Answer, Limit
from envdoc.model.experiments import Clip
from envdoc.model.features import Feature

AnyEnv = gym.Env[Any, Any]


class Adapter:
    package = ""  # fits the envs that derive from a class of this package
    costly_seeding = False  # a seeded reset is slow, so few are made
    search_share: float | None = None  # of the search's steps, for a suite whose steps are slow
    pays_only_at_the_goal = False  # the search can stop at the first positive reward
    shares_actions = False  # every env of the suite has the same ones, whether it needs them or not
    only_for_rendering: tuple[str, ...] = ()  # arguments whose names don't say so
    classes_to_skip: tuple[str, ...] = ()  # a snapshot leaves them out: they never change, or `save` covers them

    @classmethod
    def fits(cls, env: object) -> bool:
        return any(base.__module__.partition(".")[0] == cls.package for base in type(env).__mro__)

    def family(self, env: Any) -> str | None:
        """The name of the ids that share a page, where the id's own name does not give it."""
        return None

    def explainer(self, env: Any) -> str | None:
        """Markdown on the task and the suite's terms, where the class has one docstring for many tasks."""
        return None

    def simulator(self, env: Any) -> dict[str, str]:
        """The simulator's settings, as a page lists them."""
        return {}

    def dt(self, env: Any) -> float | None:
        """The seconds that one of the env's own steps lasts."""
        return None

    def scoring_share(self, env: Any) -> float | None:
        """The share of the steps for scores and training, where 1 suits a step of about 30 µs."""
        return self.search_share

    def limit(self, env: Any) -> Limit | None:
        return None

    def random_step(self, env: Any) -> Answer | None:
        """A random step that the env's settings declare."""
        return None

    def watch(self, env: Any, observation: Any, action: Any) -> None:
        """Notes what `name_dimensions` needs, after each reset and step of the sample. A reset has no action."""

    def name_dimensions(self, env: Any, feature: Feature) -> Feature:
        """The feature with names for its dimensions or values, after the sample."""
        return feature

    def clips(self, env: Any) -> list[Clip]:
        """Where the observation cuts the state off. The env has been reset, and may be left in any state."""
        return []

    def state_key(self, env: Any) -> tuple[Hashable, ...] | None:
        """What tells one state from another in the search, where the observation does that badly."""
        return None

    def is_worth_trying(self, env: Any, action: Any) -> bool:
        """Whether a discrete action can lead anywhere new from this state."""
        return True

    def save(self, env: Any) -> Any:
        """The state that the env keeps in native code, for `restore`."""
        return None

    def restore(self, env: Any, saved: Any) -> None:
        """Puts back what `save` gave."""

    def nudge(self, env: Any, moved: Callable[[Any], Any]) -> bool:
        """Puts `moved(floats)` in the place of the native state's floats. Whether it did."""
        return False

    def prepare_to_render(self, env: Any, side: int) -> None:
        """Makes rendering quick, before the first frame of a preview."""
