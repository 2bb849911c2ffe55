"""How an env is listed, made and played: one small class for each API.

The rest of a study sees every env as a series of turns. In each, one agent observes, and then acts. An API whose agents
all act at once has one turn for all, whose observation and action have a part for each.
"""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import concatenate, create_empty_array, iterate

from envdoc.study.adapters.base import AnyEnv
from envdoc.study.play import masks
from envdoc.study.source.stack import layers
from envdoc.study.values import optional


class Turn(NamedTuple):
    """What a reset or a step gave."""

    observation: Any
    info: dict[str, Any]
    mask: Any = None  # of the actions that are legal next, as `space.sample` takes it
    agent: Hashable = None  # whose observation it is, and who acts next; None where there are no turns
    reward: Any = None  # a number, or one for each objective or agent
    terminated: bool = False  # for all agents
    truncated: bool = False
    wrong_type: str | None = None  # in words, a flag or an `info` that the API does not allow


class Api(ABC):
    """One copy of an env. The class itself knows the API's registry."""

    registry: ClassVar[dict[str, EnvSpec]]
    agents: Sequence[Hashable] = (None,)

    def __init__(self, env: AnyEnv) -> None:
        self.env = env

    @staticmethod
    @abstractmethod
    def fits(env: object) -> bool:
        """Whether an env, as a factory returns it, has this API."""

    @staticmethod
    @abstractmethod
    def makes(spec: EnvSpec) -> bool:
        """Whether an entry of the registry is for this API."""

    @staticmethod
    @abstractmethod
    def make(spec: EnvSpec, kwargs: dict[str, Any]) -> AnyEnv: ...

    @abstractmethod
    def action_space(self, agent: Hashable = None) -> gym.Space[Any]: ...

    @abstractmethod
    def reset(self, seed: int | None) -> Turn: ...

    @abstractmethod
    def step(self, action: Any) -> Turn: ...


class Gymnasium(Api):
    registry = gym.registry

    def __init__(self, env: AnyEnv) -> None:
        super().__init__(env)
        self._mask_method = next(filter(callable, (optional(layer, "action_masks") for layer in layers(env))), None)
        self._space = env.action_space

    @staticmethod
    def fits(env: object) -> bool:
        return isinstance(env, gym.Env)

    @staticmethod
    def makes(spec: EnvSpec) -> bool:
        return spec.entry_point is not None

    @staticmethod
    def make(spec: EnvSpec, kwargs: dict[str, Any]) -> AnyEnv:
        return gym.make(spec.id, **kwargs)

    def action_space(self, agent: Hashable = None) -> gym.Space[Any]:
        return self.env.action_space

    def reset(self, seed: int | None) -> Turn:
        observation, info = self.env.reset(seed=seed)
        wrong, info = _wrong_type(info), info if isinstance(info, dict) else {}
        return Turn(observation, info, self._mask(observation, info), wrong_type=wrong)

    def step(self, action: Any) -> Turn:
        observation, reward, terminated, truncated, info = self.env.step(action)
        wrong = _wrong_type(info, terminated, truncated)
        terminated, truncated, info = _for_all(terminated), _for_all(truncated), info if isinstance(info, dict) else {}
        mask = None if terminated or truncated else self._mask(observation, info)
        return Turn(observation, info, mask, None, reward, terminated, truncated, wrong)

    def _mask(self, observation: Any, info: dict[str, Any]) -> Any:
        """The mask from `info`, the observation or `action_masks()`."""
        mask = info.get(masks.KEY)
        if mask is None and isinstance(observation, dict):
            mask = observation.get(masks.KEY)
        if mask is None and self._mask_method:
            mask = self._mask_method()
        return masks.fitted(self._space, mask)


class Vector(Gymnasium):
    """Several copies that step together. They are played as one env, so that plain wrappers fit around them."""

    def __init__(self, env: Any) -> None:
        super().__init__(_FirstCopy(env))

    @staticmethod
    def fits(env: object) -> bool:
        return isinstance(env, VectorEnv)

    @staticmethod
    def makes(spec: EnvSpec) -> bool:
        return spec.entry_point is None

    @staticmethod
    def make(spec: EnvSpec, kwargs: dict[str, Any]) -> Any:
        return gym.make_vec(spec.id, **kwargs)


APIS: list[type[Api]] = [Gymnasium, Vector]


def api_of(env: AnyEnv) -> Api:
    return next(api for api in APIS if api.fits(env))(env)


def api_that_makes(spec: EnvSpec) -> type[Api]:
    return next(api for api in APIS if api.makes(spec))


def registered() -> Mapping[str, EnvSpec]:
    """The entries of every API's registry, by id."""
    return ChainMap(*(api.registry for api in APIS))


def _for_all(flag: Any) -> bool:
    """An end flag as one bool. With several agents, an episode ends when it has for all."""
    if isinstance(flag, bool | np.bool_):
        return bool(flag)
    return bool(np.all(list(flag.values()) if isinstance(flag, dict) else flag))


def _wrong_type(info: Any, terminated: Any = False, truncated: Any = False) -> str | None:
    for name, flag in (("terminated", terminated), ("truncated", truncated)):
        if type(flag) is not bool and not _is_boolean(flag):
            return f"`{name}` was of type {type(flag).__name__}, and not a boolean"
    return None if isinstance(info, dict) else f"`info` was of type {type(info).__name__}, and not a dict"


def _is_boolean(flag: Any) -> bool:
    """Several agents may have one each."""
    flags = list(flag.values()) if isinstance(flag, dict) else flag
    return all(isinstance(one, bool) for one in np.ravel(flags).tolist())


class _FirstCopy(gym.Env[Any, Any]):
    """Gives every copy the same action, and reports on the first."""

    def __init__(self, copies: VectorEnv[Any, Any, Any]) -> None:
        self.copies = copies
        self.observation_space, self.action_space = copies.single_observation_space, copies.single_action_space
        self.metadata = copies.metadata

    @property
    def unwrapped(self) -> Any:
        return self.copies.unwrapped

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        observations, infos = self.copies.reset(seed=seed)
        return self._first(observations), _first_info(infos)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        count = self.copies.num_envs
        empty: Any = create_empty_array(self.action_space, count)
        actions = concatenate(self.action_space, [action] * count, empty)
        observations, rewards, terminated, truncated, infos = self.copies.step(actions)
        return self._first(observations), rewards[0], terminated[0], truncated[0], _first_info(infos)

    def render(self) -> Any:
        frames: Any = self.copies.render()
        return None if frames is None else frames[0]

    def close(self) -> None:
        self.copies.close()

    def _first(self, observations: Any) -> Any:
        return next(iterate(self.copies.observation_space, observations))


def _first_info(infos: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _first_info(value) if isinstance(value, dict) else value[0] if hasattr(value, "__getitem__") else value
        for key, value in infos.items()
        if not key.startswith("_") and infos.get(f"_{key}", [True])[0]
    }
