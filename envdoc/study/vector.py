"""Lets an id that only `gym.make_vec` can make be studied like any other."""

from typing import Any

import gymnasium as gym
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import concatenate, create_empty_array, iterate


class FirstCopy(gym.Env[Any, Any]):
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
