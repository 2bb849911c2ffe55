"""Gymnasium's vector API: several copies that step together."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import concatenate, create_empty_array, iterate

from envdoc.model.envs import Autoreset
from envdoc.study.play.apis.base import Spec
from envdoc.study.play.apis.gymnasium_env import Gymnasium

_MODES: dict[str, Autoreset] = {"NextStep": "next-step", "SameStep": "same-step", "Disabled": "disabled"}


class Vector(Gymnasium):
    """The copies are played as one env, so that plain wrappers fit around them."""

    name = "vector"

    def __init__(self, env: Any) -> None:
        super().__init__(FirstCopy(env))

    @classmethod
    def fits(cls, env: object) -> bool:
        return isinstance(env, VectorEnv)

    @classmethod
    def makes(cls, spec: Spec) -> bool:
        return isinstance(spec, EnvSpec) and (spec.entry_point is None or spec.vector_entry_point is not None)

    @classmethod
    def make(cls, spec: Spec, kwargs: dict[str, Any]) -> Any:
        return gym.make_vec(spec.id, **kwargs)

    @staticmethod
    def wrappable(env: Any) -> Any:
        return FirstCopy(env)


class FirstCopy(gym.Env[Any, Any]):
    """Gives every copy the same action, and reports on the first. So does `templates/snippets/vector.py.jinja`."""

    def __init__(self, copies: VectorEnv[Any, Any, Any]) -> None:
        self.copies = copies
        self.observation_space, self.action_space = copies.single_observation_space, copies.single_action_space
        self.metadata = copies.metadata
        mode = self.metadata.get("autoreset_mode")
        self.autoreset = _MODES.get(str(getattr(mode, "value", mode)))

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
        observation, info, ended = self._first(observations), _first_info(infos), np.logical_or(terminated, truncated)
        # Where a copy starts its next episode on the same step, `info` holds what the step itself gave.
        final_observation, final_info = info.pop("final_obs", observation), info.pop("final_info", info)
        if ended[0]:
            observation, info = final_observation, final_info
        elif self.autoreset == "disabled" and ended.any():
            self.copies.reset(options={"reset_mask": ended})
        return observation, rewards[0], terminated[0], truncated[0], info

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
        if not str(key).startswith("_") and infos.get(f"_{key}", [True])[0]
    }
