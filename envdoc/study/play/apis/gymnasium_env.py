"""Gymnasium's API, behind which an env may have several agents too."""

from collections.abc import Hashable, Mapping
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from envdoc.model.agents import ApiName
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.play import masks
from envdoc.study.play.apis.base import Api, Spec, Turn
from envdoc.study.play.teams import Seat
from envdoc.study.source.stack import layers
from envdoc.study.values import optional


class Gymnasium(Api):
    name: ClassVar[ApiName] = "gymnasium"

    def __init__(self, env: AnyEnv) -> None:
        super().__init__(env)
        self._mask_method = next(filter(callable, (optional(layer, "action_masks") for layer in layers(env))), None)
        self._space = env.action_space
        self._agents = _common_parts(env.observation_space, self._space)

    @classmethod
    def registry(cls) -> dict[str, Spec]:
        return gym.registry

    @classmethod
    def fits(cls, env: object) -> bool:
        return isinstance(env, gym.Env)

    @classmethod
    def makes(cls, spec: Spec) -> bool:
        return isinstance(spec, EnvSpec) and spec.entry_point is not None

    @classmethod
    def make(cls, spec: Spec, kwargs: dict[str, Any]) -> Any:
        return gym.make(spec.id, **kwargs)

    def reset(self, seed: int | None) -> Turn:
        observation, info = self.env.reset(seed=seed)
        wrong, info = _wrong_type(info), info if isinstance(info, dict) else {}
        return Turn(observation, info, self._mask(observation, info), None, self._live(observation), wrong_type=wrong)

    def step(self, action: Any) -> Turn:
        observation, reward, terminated, truncated, info = self.env.step(action)
        wrong = _wrong_type(info, terminated, truncated)
        live = self._live(observation, terminated, truncated) if self._agents else ()
        terminated, truncated, info = _for_all(terminated), _for_all(truncated), info if isinstance(info, dict) else {}
        mask = None if terminated or truncated else self._mask(observation, info)
        return Turn(observation, info, mask, None, live, reward, terminated, truncated, wrong)

    def seats(self) -> list[Seat]:
        """One for each part that both spaces have. They are agents only if the reward has those parts too."""
        observed: Any = self.env.observation_space
        acted: Any = self._space
        return [Seat(agent, observed[agent], acted[agent], place=agent) for agent in self._agents]

    def reward_keys(self, reward: dict[Any, Any]) -> list[Any]:
        """An agent may be missing from the first dict."""
        agents = set(self._space) if isinstance(self._space, Mapping) else set()
        return _in_order(agents if set(reward) <= agents else set(reward))

    def _live(self, observation: Any, *flags: Any) -> tuple[Hashable, ...]:
        """The agents that have an observation, and no end flag of their own."""
        return tuple(
            agent
            for agent in self._agents
            if _part(observation, agent) is not None and not any(np.any(_part(flag, agent)) for flag in flags)
        )

    def _mask(self, observation: Any, info: dict[str, Any]) -> Any:
        """The mask from `info`, the observation, `action_masks()`, or each agent's part of the first two."""
        mask = masks.given(observation, info)
        if mask is None and self._mask_method:
            mask = self._mask_method()
        if mask is None and self._agents:
            mask = {agent: masks.given(_part(observation, agent), info.get(agent)) for agent in self._agents}
        return masks.fitted(self._space, mask)


def _common_parts(observed: Any, acted: Any) -> list[Any]:
    """The keys or indices of two spaces that have the same several."""
    if isinstance(observed, spaces.Tuple) and isinstance(acted, spaces.Tuple) and len(observed) == len(acted) > 1:
        return list(range(len(acted)))
    are_dicts = isinstance(observed, spaces.Dict) and isinstance(acted, spaces.Dict)
    return _in_order(set(acted)) if are_dicts and set(observed) == set(acted) and len(acted) > 1 else []


def _in_order(keys: set[Any]) -> list[Any]:
    return sorted(keys) if all(isinstance(key, int) for key in keys) else sorted(keys, key=str)


def _part(whole: Any, agent: Any) -> Any:
    """An agent's part of what a step gave. None if there is none."""
    try:
        return whole[agent]
    except (TypeError, LookupError):
        return None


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
