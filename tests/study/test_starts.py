"""The page gives one account of the first observation, whatever makes it vary."""

import gymnasium as gym
import numpy as np
import pytest
from page_records import page_of, words
from studies import record_of

from envdoc.views import episodes

pytestmark = pytest.mark.filterwarnings("ignore")
SAME = "Every seed that was tried gave the same first observation."


class Starts(gym.Env):
    observation_space, action_space = gym.spaces.Box(0, 1, (2,), np.float64), gym.spaces.Discrete(2)

    def __init__(self, draw):
        self.draw, self.own = draw, np.random.default_rng(0)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = self.draw(self)
        return self.place.copy(), {}

    def step(self, action):
        return self.place.copy(), 0.0, False, False, {}


def studied_with(draw):
    return record_of(lambda: gym.wrappers.TimeLimit(Starts(draw), 10), search=0)


@pytest.mark.parametrize(
    ("draw", "said", "names_seeds"),
    [
        (lambda env: np.zeros(2), SAME, True),
        (lambda env: env.np_random.random(2), "The first observation differs between seeds.", True),
        (lambda env: env.own.random(2), "The first observation depends on what the env has played before.", False),
        (lambda env: np.random.default_rng().random(2), "the seed may not be what decides it", False),
    ],
)
def test_what_the_start_depends_on(draw, said, names_seeds):
    env = studied_with(draw)
    page = words(page_of(env))
    assert said in page
    assert (SAME in page) == (said == SAME)
    assert bool(env.starts.features["observation"].min_seeds) == names_seeds


def test_a_start_that_ignores_the_seed_is_not_called_fixed():
    env = studied_with(lambda env: env.own.random(2))
    assert env.randomness.random_start.value is False
    assert "varied between the episodes of a reused env" in env.randomness.random_start.reason
    assert episodes.determinism(env) == "no random step seen"
    assert "the start depends on earlier episodes" in words(page_of(env))
