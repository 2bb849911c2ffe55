"""A sound env with no docs. Tests give it one flaw at a time, by editing this text."""

import dataclasses

import gymnasium as gym
import numpy as np

BACK, WAIT, AHEAD = range(3)


@dataclasses.dataclass
class Config:
    stride: float = 1.0
    prize: float = 5.0


class Trolley(gym.Env):
    metadata = {"render_modes": ["rgb_array"]}
    action_space = gym.spaces.Discrete(3)
    observation_space = gym.spaces.Box(-100, 100, (3,), np.float64)

    def __init__(self, config=None, fee=0.25, render_mode=None):
        self.config, self.fee, self.render_mode = config or Config(), fee, render_mode

    def observe(self):
        return np.array([self.place, self.speed, self.wear])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = float(self.np_random.integers(3))
        self.speed, self.wear, self.age = 0.0, 0.0, 0
        return self.observe(), {}

    def step(self, action):
        self.speed = 0.0
        if action == BACK:
            self.speed = -self.config.stride
        elif action == AHEAD:
            self.speed = self.config.stride
        self.place += self.speed
        self.wear = abs(self.place)
        self.age += 1
        arrived = self.place >= 6
        derailed = self.place <= -4
        reward = self.config.prize if arrived else -self.fee
        return self.observe(), reward, arrived or derailed, self.age >= 30, {}

    def render(self):
        return np.arange(300, dtype=np.uint8).reshape(10, 10, 3)


gym.register("Trolley-v0", Trolley)
