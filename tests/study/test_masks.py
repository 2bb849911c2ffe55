"""Every stage keeps to a mask of legal actions, in any of the forms that envs give it in."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Text, Tuple
from studies import findings_against, locked, record_of

from envdoc.study.play import masks

pytestmark = pytest.mark.filterwarnings("ignore")
PAIR = Tuple([Discrete(2), Discrete(3)])
NAMED = Dict(a=Discrete(2), b=MultiBinary(2), c=Box(1, 1, (1,)))
BITS = {(0, 0, 0), (0, 0, 1)}


class Strict(gym.Env):
    """Notes the actions that it gets, and raises on an illegal one."""

    observation_space = Discrete(1)

    def __init__(self, space, mask, legal, taken):
        self.action_space, self.mask, self.legal, self.note = space, mask, legal, taken.add

    def reset(self, *, seed=None, options=None):
        return 0, self.info()

    def info(self):
        return {"action_mask": self.mask}

    def step(self, action):
        assert action in self.action_space
        self.note(numbers(action))
        assert numbers(action) in self.legal
        return 0, 0.0, False, False, self.info()


def numbers(action):
    if isinstance(action, dict | tuple):
        return sum(map(numbers, action.values() if isinstance(action, dict) else action), ())
    return tuple(np.ravel(action).tolist())


@pytest.mark.parametrize(
    ("space", "mask", "legal"),
    [
        (Discrete(3, start=5), [False, True, True], {(6,), (7,)}),
        (Discrete(3), np.array([[0.0, 1.0, 0.0]]), {(1,)}),
        (MultiBinary(3), np.array([1, 0, 2], np.int8), {(1, 0, 0), (1, 0, 1)}),
        (MultiBinary(3), [False, False, True], BITS),
        (MultiBinary(3), [1, 0, 1, 0, 1, 1], BITS),
        (MultiBinary(3), np.array([[1, 0], [1, 0], [1, 1]], bool), BITS),
        (MultiBinary([2, 2]), [[0, 1], [2, 0]], {(0, 1, 0, 0), (0, 1, 1, 0)}),
        (MultiDiscrete([2, 3]), [0, 1, 1, 0, 1], {(1, 0), (1, 2)}),
        (MultiDiscrete([2, 3], start=[1, 1]), ([0, 1], [1, 0, 1]), {(2, 1), (2, 3)}),
        (MultiDiscrete([[2], [3]]), (([0, 1],), ([1, 0, 1],)), {(1, 0), (1, 2)}),
        (PAIR, ([0, 1], [1, 0, 1]), {(1, 0), (1, 2)}),
        (PAIR, (None, [0, 0, 1]), {(0, 2), (1, 2)}),
        (PAIR, np.array([0, 1, 1, 0, 1]), {(1, 0), (1, 2)}),
        (Tuple([Discrete(2)] * 2), np.array([[0, 1], [1, 1]]), {(1, 0), (1, 1)}),
        (NAMED, {"a": [0, 1], "b": [2, 0]}, {(1, 0, 0, 1), (1, 1, 0, 1)}),
        (Dict(x=PAIR), {"x": ([0, 1], [1, 0, 0])}, {(1, 0)}),
    ],
    ids=str,
)
def test_all_the_legal_actions_are_played_and_no_others(space, mask, legal):
    taken = set()
    make = lambda: gym.wrappers.TimeLimit(Strict(space, mask, legal, taken), 9)  # noqa: E731
    env = record_of(make, steps=40, search=100, skipped=["play outside the mask"])
    assert (taken, env.sample.masked, env.reached.faults) == (legal, True, [])


def test_an_env_that_insists_on_the_mask_of_its_method_is_studied_and_locked():
    class ByMethod(Strict):
        def info(self):
            return {}

        def action_masks(self):
            return self.mask

    def make():
        return gym.wrappers.TimeLimit(ByMethod(MultiBinary(3), [0, 0, 2], BITS, set()), 9)

    env, lock = locked(make, steps=40, search=100)
    assert (len(env.fingerprints), findings_against(lock, env, make)) == (3, [])


def test_a_space_with_no_numbers_takes_gymnasiums_own_mask():
    space = Text(3, charset="ab")
    mask = masks.fitted(space, (2, np.array([0, 1], np.int8)))
    assert space.sample(mask=mask) in ("aa", "bb")


@pytest.mark.parametrize("space", [Discrete(3), MultiBinary(3), MultiDiscrete([2, 3]), PAIR, NAMED, Box(0, 1), Text(3)])
@pytest.mark.parametrize("mask", [1, "all", [], [[1], [1, 0, 1, 1, 1, 1, 1]], {"z": [1]}, object()])
def test_what_is_no_mask_for_the_space_is_left_out(space, mask):
    assert masks.fitted(space, mask) is None
