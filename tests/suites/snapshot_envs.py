"""Envs whose records and pages are kept as snapshots. Their line numbers are part of those."""

import gymnasium as gym
import numpy as np


class Ladder(gym.Env):
    """A monkey climbs a ladder to a banana.

    ## Observation Space

    | Num | Observation | Min | Max |
    |---|---|---|---|
    | 0 | rung | 0 | 9 |
    | 1 | hunger | 0 | 1 |

    ## Action Space

    - 0: down
    - 1: up

    ## Rewards

    The banana pays 10, and each step costs 1.

    ## Episode End

    It terminates at the banana. The episode is truncated after 60 steps.
    """

    observation_space = gym.spaces.Box(np.zeros(2), np.array([9.0, 1.0]), dtype=np.float64)
    action_space = gym.spaces.Discrete(2)

    def __init__(self, height=4):
        self.height = height

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.rung = 0
        return np.array([0.0, 1.0]), {}

    def step(self, action):
        self.rung = max(0, self.rung + (1 if action else -1))
        arrived = self.rung == self.height
        banana = 10.0 if arrived else 0.0
        info = {"reward_banana": banana, "step_cost": 1.0}
        return np.array([self.rung, 0.0 if arrived else 1.0]), banana - 1.0, arrived, False, info


def needs_a_package():
    raise ImportError("Run `pip install bananas`.")


gym.register("Ladder-v0", "snapshot_envs:needs_a_package")
gym.register("Ladder-v1", Ladder, max_episode_steps=20)
gym.register("TallLadder-v1", Ladder, max_episode_steps=60, kwargs={"height": 9})
