"""Nothing from a restored state counts until a replay on a fresh env has shown it."""

import functools
import itertools
import sys

import gymnasium as gym
import numpy as np
import pytest
from helpers import SUITES
from studies import locked, maker, record_of, studied

from envdoc.study.search import confirming

sys.path.append(str(SUITES))
from outside_envs import WORLD, Outside

pytestmark = pytest.mark.filterwarnings("ignore")
COUNT = itertools.count(2)
BEYOND = {
    "pays": lambda place, paid, *rest: (place, 1000.0, *rest),
    "pays many values": lambda place, paid, *rest: (place, 1 / next(COUNT), *rest),
    "pays a vector": lambda place, paid, *rest: (place, [paid, paid], *rest),
    "has a key": lambda *usual: (*usual[:4], usual[4] | {"impossible": 1}),
    "has another term": lambda *usual: (*usual[:4], {"goal_reward": 5.0}),
    "ends in many ways": lambda place, paid, *_: (place, paid, True, False, {f"way {next(COUNT)}": True}),
    "leaves its space": lambda place, *rest: (99, *rest),
    "is stuck": lambda place, paid, *rest: (0, 0.0, False, False, {"goal_reward": 0.0}),
    "raises": lambda *_: 1 / 0,
    "exits": lambda *_: sys.exit("past the end"),
}


def outside(beyond):
    return lambda: gym.wrappers.TimeLimit(Outside(beyond), 50)


def facts(env):
    reached = env.reached
    endings = [(ending.terminated, ending.info_flags, ending.most_steps) for ending in reached.endings]
    rewards = reached.reward_min, reached.reward_max, [value.value for value in reached.values], reached.terms
    return rewards, endings, reached.info_keys, reached.faults


TRUTH = (([0], [1], [[0], [1]], {"goal_reward": 1}), [(False, [], 50)], ["goal_reward"], [])


@pytest.mark.parametrize("name", BEYOND)
def test_a_state_that_play_cannot_reach_gives_no_fact(name):
    env = record_of(outside(BEYOND[name]))
    assert facts(env) == TRUTH
    assert env.reached.restoring_failed == (name != "has another term")


@pytest.mark.parametrize("name", BEYOND)
def test_nor_does_it_where_no_replay_gives_it_away(name, monkeypatch):
    monkeypatch.setattr(confirming, "_replay", lambda *_: iter(()))
    reached = record_of(outside(BEYOND[name])).reached
    assert (reached.reward_min, reached.info_keys, reached.faults) == ([0], ["goal_reward"], [])
    assert reached.reward_max in ([0], [1])
    assert [value.value for value in reached.values] in ([], [[0]], [[0], [1]])
    assert not reached.terminates


def test_a_search_that_was_led_astray_is_noticed_though_it_found_nothing():
    class Blind(Outside):
        """It never pays or ends, and its picture has no extremes to replay. Only a restore can make it go white."""

        observation_space = gym.spaces.Box(0, 255, (4, 4, 3), np.uint8)

        def reset(self, **options):
            WORLD["steps"] = self.steps = 0
            return np.zeros((4, 4, 3), np.uint8), {}

        def step(self, action):
            WORLD["steps"], self.steps = WORLD["steps"] + 1, self.steps + 1
            return np.full((4, 4, 3), 255 * (WORLD["steps"] > self.steps + 60), np.uint8), 0.0, False, False, {}

    assert record_of(Blind).reached.restoring_failed


def test_the_lock_of_such_an_env_holds_only_what_play_reaches():
    guarded = locked(outside(BEYOND["pays"]))[0].replays.guarded
    assert guarded.reward_max == [1]


class Sound(gym.Env):
    """Alternating actions climb it. Random play never gets near the top."""

    observation_space, action_space = gym.spaces.Discrete(31), gym.spaces.Discrete(2)

    def __init__(self, at_the_top=lambda: {}):
        self.at_the_top = at_the_top

    def reset(self, *, seed=None, options=None):
        self.rung = 0
        return 0, {}

    def step(self, action):
        self.rung = min(30, self.rung + 1) if action == self.rung % 2 else 0
        return self.rung, 0.0, False, False, self.at_the_top() if self.rung == 25 else {}


def sound(at_the_top):
    return record_of(lambda: gym.wrappers.TimeLimit(Sound(at_the_top), 50)).reached


def test_a_key_that_only_the_search_meets_is_listed_after_its_replay():
    reached = sound(lambda: {"high": next(COUNT)})
    assert (reached.info_keys, reached.restoring_failed) == (["high"], False)


def test_an_exit_that_play_can_reach_is_a_fault_with_its_run():
    reached = sound(functools.partial(sys.exit, "too high"))
    assert [(fault.reason, fault.step) for fault in reached.faults] == [("step raised SystemExit: too high", 25)]


@pytest.mark.parametrize("id", ["walk/Remembers-v0", "walk/Slippery-v0", "CartPole-v1"])
def test_an_env_that_holds_all_its_state_is_searched_once(id):
    assert not studied(id).reached.restoring_failed


def test_a_reset_after_a_restore_is_not_believed_either():
    class Leaks(gym.Wrapper):
        """Puts a new body in the place of its last one. After a restore, that may be one that is long gone."""

        def __init__(self):
            super().__init__(maker("far/Ridge-v0")())
            world, self.body = set(), None
            self.world = lambda: world

        def step(self, action):
            self.world().discard(self.body)
            self.body = next(COUNT)
            self.world().add(self.body)
            return super().step(action)

        def reset(self, **options):
            self.world().discard(self.body)
            observation, _ = super().reset(**options)
            return observation, {"crowded": True} if self.world() else {}

    assert "crowded" not in record_of(Leaks, search=10_000).reached.info_keys


def test_an_exit_a_crash_or_a_hang_there_costs_nothing(folder):
    folder.write("envdoc.toml", "steps = 100\nsearch = 1500\ntimeout = 2")
    rows = folder.rows("--suite", "outside_envs")
    assert [(row["status"], row["reward_max"]) for row in rows.values()] == [("ok", 1)] * 4
    assert not folder.processes()
