"""Envs whose facts are easy to get wrong, and known by construction."""

import ctypes
import enum

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from gymnasium.vector import SyncVectorEnv


class Counter(gym.Env):
    """Observes its own step count."""

    observation_space = spaces.Discrete(10_000)
    action_space = spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return self.observe(), self.info()

    def step(self, action):
        self.steps += 1
        return self.observe(), self.reward(action), False, self.truncated(action), self.info()

    def observe(self):
        return self.steps

    def reward(self, action):
        return float(action)

    def truncated(self, action):
        return self.steps >= 30

    def info(self):
        return {}


class Endless(Counter):
    def observe(self):
        return 0

    def truncated(self, action):
        return False


class VaryingLimit(Counter):
    def reset(self, *, seed=None, options=None):
        result = super().reset(seed=seed)
        self.max_steps = int(self.np_random.choice([10, 20]))
        return result

    def truncated(self, action):
        return self.steps >= self.max_steps


class TruncatesByAction(Counter):
    def truncated(self, action):
        return action == 0


class SetsBothFlags(Counter):
    def step(self, action):
        observation, reward, _, done, info = super().step(action)
        return observation, reward, done, done, info


class Masked(Counter):
    def info(self):
        return {"action_mask": np.array([0, self.steps % 2, 1], np.int8)}

    def reward(self, action):
        assert action == 2 or (action == 1 and self.steps % 2 == 0)
        return 0.0


class Hidden(Counter):
    def observe(self):
        return self.steps // 3


class Goal(Counter):
    observation_space = spaces.Dict(desired_goal=spaces.Box(0, 1, (1,), np.float64))

    def observe(self):
        self.goal = self.goal if self.steps else self.np_random.random(1)
        return {"desired_goal": self.goal.copy()}


class NativeNoise(Counter):
    def reset(self, *, seed=None, options=None):
        if seed is not None:
            ctypes.CDLL(None).srand(seed)
        return super().reset(seed=seed)

    def reward(self, action):
        return float(ctypes.CDLL(None).rand() % 100)


class Named(Counter):
    class Actions(enum.IntEnum):
        wait = 0
        push = 1
        pull = 2


class Terms(Counter):
    def info(self):
        return {"reward_speed": 0.5, "height": 1}


class Chain(Counter):
    """Its one reward is 25 steps from the start."""

    observation_space = spaces.Discrete(26)
    action_space = spaces.Discrete(1)
    P = {state: {0: [(1.0, min(state + 1, 25), float(state == 24), state == 24)]} for state in range(26)}

    def step(self, action):
        _, self.steps, reward, terminated = self.P[self.steps][0][0]
        return self.steps, reward, terminated, False, {}


class Camera(Counter):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}
    observation_space = spaces.Box(0, 255, (3, 8, 8), np.uint8)

    def __init__(self, render_mode=None):
        self.render_mode = render_mode

    def observe(self):
        return np.full((3, 8, 8), np.reshape([10, 20, 30], (3, 1, 1)), np.uint8)

    def render(self):
        return np.roll(np.eye(40, dtype=np.uint8) * 255, self.steps, 0)[..., None].repeat(3, -1)


class BlankCamera(Camera):
    def render(self):
        return np.full((40, 40, 3), 200, np.uint8)


class BrokenCamera(Camera):
    def render(self):
        raise RuntimeError("no display")


class Teletype(Camera):
    metadata = {"render_modes": ["ansi"], "render_fps": 4}

    def render(self):
        return "\x1b[31m<b>S</b>\x1b[0m..\n..G"


for env in (Counter, *Counter.__subclasses__(), *Camera.__subclasses__()):
    gym.register(f"sub/{env.__name__}-v0", env)
gym.register("sub/Counter-v2", Counter, max_episode_steps=10, reward_threshold=100)
gym.register("sub/Counter-v10", Counter, max_episode_steps=9, reward_threshold=20)
gym.register("sub/VectorOnly-v0", vector_entry_point=lambda num_envs: SyncVectorEnv([Counter] * num_envs))
