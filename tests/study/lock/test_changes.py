"""What the lock's runs see change, and how that is told."""

import itertools
import os
import runpy
import time

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from helpers import SUITES
from studies import findings_against, locked

from envdoc.check.lock import unguarded

VAULT = (SUITES / "vault_env.py").read_text("utf-8").partition("gym.register")[0]


def vault(tmp_path, old="", new=""):
    assert old in VAULT
    (tmp_path / "vault.py").write_text(VAULT.replace(old, new), "utf-8")
    kind = runpy.run_path(tmp_path / "vault.py")["Vault"]
    return lambda: gym.wrappers.TimeLimit(kind(), 150)


@pytest.fixture(scope="module")
def locked_vault(tmp_path_factory):
    return locked(vault(tmp_path_factory.mktemp("vault")))


def changes(env_and_lock, make):
    env, lock = env_and_lock
    return " ".join(finding.message for finding in findings_against(lock, env, make) if finding.rule == "changed")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "reward = 12.0",
            "reward = 120.0",
            "at step 30, the reward was 12, and is 120 (reset with seed 2, and play 0 1",
        ),
        ("self.place == 30", "self.place == 29", "at step 29 the episode went on, and now it terminated"),
        ("self.slips >= 70", "self.slips >= 72", "at step 70 the episode terminated, and now it went on"),
        ("opened or alarm, False", "opened, alarm", "the episode terminated, and now it was truncated"),
        ('"is_success"', '"success"', "info no longer has 'is_success'; info has the new key 'success'"),
        ("reward = 0.0", "reward = float('nan')", "at step 1, the reward was 0, and is NaN"),
        ("self.slips + 1", "self.slips + 2", "at step 1, slips (observation.dial[1]) was 1, and is 2"),
        ('"picture": picture}', '"picture": picture[::-1].copy()}', "channel 0 in the top left of observation.picture"),
        ("(200, 30, 90)", "(90, 30, 200)", "channel 0 in the top left of observation.picture"),
        ("reward = 12.0", "reward = 1 / 0", "step 30 now raises ZeroDivisionError"),
    ],
)
def test_a_change_is_told_in_the_envs_terms(locked_vault, tmp_path, old, new, said):
    assert said in changes(locked_vault, vault(tmp_path, old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("reward = 12.0", "reward += 2 * 6"),
        ("slips", "errors"),
        ("reward = 12.0", "reward = 12.0 + 1e-7"),
        ('        return {"dial', '        picture[50, 50] = 255\n        return {"dial'),
    ],
    ids=["refactoring", "renaming", "rounding", "one pixel"],
)
def test_no_change(locked_vault, tmp_path, old, new):
    assert changes(locked_vault, vault(tmp_path, old, new)) == ""


class Counter(gym.Env):
    """Counts to 30, and shows what it is told to."""

    action_space = spaces.Discrete(1)

    def __init__(self, space=None, observe=lambda _: 0, inform=lambda _: {}):
        self.observation_space, self.observe, self.inform = space or spaces.Discrete(1), observe, inform

    def reset(self, *, seed=None, options=None):
        self.count = 0
        return self.observe(0), {}

    def step(self, action):
        self.count += 1
        return self.observe(self.count), 0.0, self.count == 30, False, self.inform(self.count)


def said_of(before, after, **settings):
    """`before` and `after` are further settings of the counter."""
    stored = locked(lambda: Counter(**settings, **before), steps=90, search=60)
    assert changes(stored, lambda: Counter(**settings, **before)) == ""
    return changes(stored, lambda: Counter(**settings, **after))


@pytest.mark.parametrize(
    ("inform", "said"),
    [
        (lambda count, fee: {"profit": count * (1 - fee)}, "at step 30, 'profit' in info was 29.97, and is 29.7"),
        (lambda count, fee: {"a": {"b": {"fee": np.float32(fee)}}}, "'a.b.fee' in info was 0.001, and is 0.01"),
        (lambda count, fee: {"costs": [0, fee]}, "the numbers of 'costs' in info differ"),
        (lambda count, fee: {"fee": fee} if count == 7 else {}, "a number in info differs in steps 6 to 10"),
        (lambda count, fee: {"time": count * fee}, "'time' in info was 0.03, and is 0.3"),
        (lambda count, fee: {"fee": fee / 1000}, "'fee' in info differs at step 1"),
        (lambda count, fee: {"trades": [{"fee": fee}]}, "'trades.0.fee' in info was 0.001"),
        (lambda count, fee: {f"asset {n}": n for n in range(99)} | {"fee": fee, "by": {object(): 1}}, "'fee' in info"),
    ],
    ids=["profit", "nested", "list", "once", "simulated time", "tiny", "records", "many"],
)
def test_a_number_in_info(inform, said):
    assert said in said_of({"inform": lambda n: inform(n, 0.001)}, {"inform": lambda n: inform(n, 0.01)})


def test_what_does_not_repeat_in_info_is_left_out_and_so_is_a_secret():
    calls = itertools.count()

    def inform(count):
        of_the_moment = {"took": time.perf_counter(), "at": int(time.time()) // 3600 * 3600, "elapsed": 0.0}
        return of_the_moment | {
            "calls": next(calls),
            "pid": os.getpid(),
            "password": 4711,
            "count": count,
            "update_cost": 1,
            "time_penalty": 1,
        }

    env, lock = locked(lambda: Counter(inform=inform), steps=90, search=60)
    assert lock.entry(env.recipe).kept.info_numbers == ["count", "time_penalty", "update_cost"]
    assert list(unguarded.sentences([env])) == [
        "Mine-v0: unguarded in info, as they may not repeat: 'at', 'calls', 'elapsed', 'pid', 'took'."
    ]


def test_a_tiny_reward_or_observation():
    class Tiny(Counter):
        def step(self, action):
            return np.array([self.size]), self.pay, *super().step(action)[2:]

    def tiny(size=2e-7, pay=1e-6):
        return type("Tiny", (Tiny,), {"size": size, "pay": pay})(spaces.Box(0, 1, (1,), float), lambda _: np.zeros(1))

    stored = locked(tiny, steps=90, search=60)
    assert "reward[0] differs at step 1" in changes(stored, lambda: tiny(pay=1.1e-6))
    assert "observation[0] differs at step 1" in changes(stored, lambda: tiny(size=1e-7))
    assert changes(stored, lambda: tiny(size=2.000001e-7, pay=1.000001e-6)) == ""


def test_a_reset_that_raises_for_one_seed_costs_only_the_rest_of_that_run():
    class Picky(Counter):
        def reset(self, *, seed=None, options=None):
            if seed == 2019:
                raise ValueError("no map for this seed")
            return super().reset()

    env, lock = stored = locked(Picky, steps=900, search=60)
    assert [run.checkpoints[-1].step for run in lock.entry(env.recipe).kept.fingerprints if run.is_random] == [
        240,
        300,
        300,
    ]
    assert changes(stored, Picky) == ""


def array(shape, dtype, fill, at=None, value=None):
    made = np.full(shape, fill, dtype)
    if at is not None:
        made[at] = value
    return made


@pytest.mark.parametrize(
    ("space", "fill", "at", "value", "is_change"),
    [
        (spaces.Box(-np.inf, np.inf, (100, 50)), 0.3, np.s_[:], 0, True),
        (spaces.Box(0, 1, (100, 50)), 0.3, (57, 3), 0.4, True),
        (spaces.Box(0, 255, (25, 25, 3), np.uint8), 5, (11, 12, 0), 6, True),
        (spaces.Box(0, 255, (96, 96, 3), np.uint8), 200, np.s_[40:44, 8:12], 0, True),
        (spaces.Box(0, 255, (96, 96, 3), np.uint8), 200, (40, 8), 0, False),
        (spaces.Box(0, 1, (3, 64, 64)), 0.8, np.s_[:, 40, 8], 0, False),
        (spaces.Box(0, 1, (64, 64, 3)), 0, (40, 8, 1), 1, True),
    ],
    ids=["table", "one reading", "one cell of a board", "a sprite", "one pixel", "one pixel of floats", "one-hot"],
)
def test_a_large_array_that_differs_for_a_few_steps(space, fill, at, value, is_change):
    def observe(count):
        return array(space.shape, space.dtype, fill, at if 10 < count <= 20 else None, value)

    said = said_of({"observe": lambda _: observe(0)}, {"observe": observe}, space=space)
    assert ("observation differs in steps 11 to 20" in said) if is_change else (said == "")
