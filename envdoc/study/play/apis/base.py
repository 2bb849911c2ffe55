"""What the class of an API has to tell."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

from envdoc.model.agents import ApiName
from envdoc.model.behaviour import Limit
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.play.teams import Seat

Spec = Any  # an entry of a registry. It has `id`, `namespace`, `name`, `version`, `entry_point` and `kwargs`


class Turn(NamedTuple):
    """What a reset or a step gave."""

    observation: Any
    info: dict[str, Any]
    mask: Any = None  # of the actions that are legal next, as `space.sample` takes it
    agent: Hashable = None  # who moves next; None where a step is not one agent's move
    agents: tuple[Hashable, ...] = ()  # who is still in play, where there are several
    reward: Any = None  # a number, or one for each objective or agent
    terminated: bool = False  # for all agents
    truncated: bool = False
    wrong_type: str | None = None  # in words, a flag or an `info` that the API does not allow


class Api(ABC):
    """One copy of an env. The class itself knows the API's registry."""

    name: ClassVar[ApiName]
    seed_outlasts_episode = True  # the API promises that a reset with no seed goes on from the last seed
    is_step_one_call = True  # of the env's own `step`, so that what its code says of a step holds

    def __init__(self, env: AnyEnv) -> None:
        self.env = env

    @classmethod
    @abstractmethod
    def registry(cls) -> dict[str, Spec]: ...

    @classmethod
    @abstractmethod
    def fits(cls, env: object) -> bool:
        """Whether an env, as a factory returns it, has this API."""

    @classmethod
    @abstractmethod
    def makes(cls, spec: Spec) -> bool:
        """Whether an entry of a registry can be made with this API."""

    @classmethod
    @abstractmethod
    def make(cls, spec: Spec, kwargs: dict[str, Any]) -> Any: ...

    @staticmethod
    def wrappable(env: Any) -> Any:
        """The env as the user's wrappers get it."""
        return env

    @abstractmethod
    def reset(self, seed: int | None) -> Turn: ...

    @abstractmethod
    def step(self, action: Any) -> Turn: ...

    @abstractmethod
    def seats(self) -> list[Seat] | None:
        """The agents, if there may be several. None where only a reset can tell who they are."""

    @abstractmethod
    def reward_keys(self, reward: dict[Any, Any]) -> list[Any]:
        """The order of the components, from an env's first dict of rewards. With no keys, they are added up."""

    def run_own_test(self, cycles: int) -> None:
        """For an API other than Gymnasium's: runs the test that comes with it, which raises what it refuses."""
        raise NotImplementedError

    def limit(self) -> Limit | None:
        """A time limit that the env declares in this API's own way."""
        return None

    def documenting_modules(self, creator: Any) -> list[ModuleType]:
        """The modules whose docstring may speak for the env, in place of its class's."""
        return []

    def acting(self, policy: Callable[[Any], Any], observation: Any) -> Any:
        """A step's action, by a policy that a user wrote for this API."""
        return policy(observation)
