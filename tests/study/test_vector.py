"""Vector envs, in each of the ways in which a copy starts its next episode."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import SyncVectorEnv
from helpers import needs
from studies import record_of

from envdoc.study.play.apis.vector_env import FirstCopy


class Stairs(gym.Env):
    """The top stair is seen only on an episode's last step."""

    observation_space, action_space = gym.spaces.Box(0, 9, (1,), np.float32), gym.spaces.Discrete(2)

    def __init__(self, top=4):
        self.top = top

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.stair = 0
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.stair += int(action)
        at_top = self.stair == self.top
        return np.array([self.stair], np.float32), float(at_top), at_top, False, {"stair": self.stair}


@needs("gymnasium", "1.1")
@pytest.mark.parametrize(
    ("mode", "name"), [("NextStep", "next-step"), ("SameStep", "same-step"), ("Disabled", "disabled")]
)
def test_every_mode_shows_the_same_episodes(mode, name):
    # The second copy ends sooner, so it needs a reset while the first plays on.
    env = record_of(lambda: SyncVectorEnv([Stairs, lambda: Stairs(top=1)], autoreset_mode=mode), search=200)

    assert (env.vector.autoreset, env.leaves("observation")[0].stats.max) == (name, [4])
    assert (list(env.sample.info_keys), env.sample.returns.mean) == (["stair"], [1])
    assert not env.reached.faults


def test_a_vector_env_that_states_no_mode_is_not_given_one():
    copies = SyncVectorEnv([Stairs])
    copies.metadata = {}
    assert FirstCopy(copies).autoreset is None
