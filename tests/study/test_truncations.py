"""A truncation is a time limit only where more than one run shows that it is."""

import gymnasium as gym
import numpy as np
from studies import record_of


class Tightrope(gym.Env):
    """Random actions fall off long before any truncation. `cost` says how much of the allowance an action uses."""

    observation_space, action_space = gym.spaces.Box(0, 99, (1,), np.float32), gym.spaces.Discrete(4)

    def __init__(self, cost):
        self.cost = cost

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.used = []
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.used.append(self.cost(action))
        is_cut = action > 1 and sum(self.used) >= 24
        return np.array([sum(self.used)], np.float32), 1.0, bool(action < 2), bool(is_cut), {}


def test_the_shortest_run_to_a_truncation_is_no_limit():
    env = record_of(lambda: Tightrope(lambda action: max(1, action - 1)))
    assert any(ending.truncated for ending in env.reached.endings)
    assert env.limit is None


def test_a_limit_that_only_the_search_reaches_is_found():
    assert record_of(lambda: Tightrope(lambda action: 1)).limit.steps == 24


class Timed(Tightrope):
    def reset(self, *, seed=None, options=None):
        self.last = 250 + (seed or 0) % 7
        return super().reset(seed=seed)

    def step(self, action):
        self.used.append(1)
        return np.zeros(1, np.float32), 0.0, False, len(self.used) == self.last, {}


def test_one_episode_does_not_make_its_length_the_limit_for_every_seed():
    limit = record_of(lambda: Timed(None), search=0).limit
    assert limit.shortest < limit.steps
