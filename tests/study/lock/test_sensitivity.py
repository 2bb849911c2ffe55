"""A lock keeps of each run what rounding leaves alone, and holds on another processor."""

import copy
import ctypes
import os
import subprocess
import sys
import types

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from helpers import REPOSITORY, needs
from studies import draft_of, findings_against, locked

from envdoc.check import lock
from envdoc.check.lock import unguarded
from envdoc.model.jobs import LockRuns
from envdoc.model.runs import Run


class Logistic(gym.Env):
    """Chaotic at a rate of 3.9, and settling at 2.9. Its state is in another object, as a vehicle's would be."""

    observation_space, action_space = spaces.Box(0, 1, (1,), np.float64), spaces.Discrete(1)

    def __init__(self, rate=3.9, goal=np.inf, prize=100.0):
        self.rate, self.goal, self.prize = rate, goal, prize

    def reset(self, *, seed=None, options=None):
        self.bodies, self.sum = [types.SimpleNamespace(x=0.123456789)], 0.0
        return np.array([self.bodies[0].x]), {}

    def step(self, action):
        body = self.bodies[0]
        body.x = self.rate * body.x * (1 - body.x)
        self.sum += body.x
        return np.array([body.x]), self.prize * (self.sum > self.goal), self.sum > self.goal, False, {}


def kept_run(make, moves="300*0"):
    runs = draft_of(make, LockRuns(runs=[Run(seed=1, moves=moves, truncated=True)])).replays.kept.fingerprints
    return next(run for run in runs if run.seed == 1)


def said(stored, make):
    return " ".join(finding.message for finding in findings_against(stored[1], stored[0], make))


def test_a_steady_run_is_kept_whole_and_with_no_slack():
    run = kept_run(lambda: Logistic(2.9))
    assert run.checkpoints[-1].step == 300 and not any(checkpoint.slack for checkpoint in run.checkpoints)


def test_the_slack_of_a_chaotic_run_grows_until_its_numbers_are_lost():
    run = kept_run(Logistic)
    assert 30 < run.checkpoints[-1].step == run.run.steps < 60 and run.rough_end is None
    assert not run.checkpoints[-2].slack and 1e-3 < run.checkpoints[-1].slack["value"] < 0.1


@pytest.fixture(scope="module")
def with_a_far_goal():
    return locked(lambda: Logistic(goal=100), search=500)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rate": np.nextafter(3.9, 4)}, ""),
        ({"rate": np.nextafter(3.9, 3)}, ""),
        ({"rate": 3.9001}, "at step 10, body.x (observation[0]) was"),
        ({"prize": 10.0}, "the reward was 100, and is 10"),
        ({"goal": 200}, "the episode terminated near step 1"),
        ({"goal": 50}, "and now it terminated at step 8"),
    ],
)
def test_past_the_lost_numbers_the_end_is_still_guarded(with_a_far_goal, settings, message):
    found = said(with_a_far_goal, lambda: Logistic(**{"goal": 100} | settings))
    assert (message in found) if message else not found, found


def test_an_end_that_is_guarded_is_not_named(with_a_far_goal):
    assert not list(unguarded.sentences([with_a_far_goal[0]]))


class Lottery(Logistic):
    """Whether it ends at step 100 is up to rounding."""

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return super().reset()

    def step(self, action):
        observation, self.steps = super().step(action)[0], self.steps + 1
        wins = self.steps == 100 and observation[0] == self.goal
        return observation, 7.0 * wins, wins, self.steps == 120, {}


def test_an_end_that_rounding_decides_is_named_as_unguarded():
    (plain := Lottery()).reset()
    winning = [plain.step(0)[0][0] for _ in range(100)][-1]
    env, _ = locked(lambda: Lottery(goal=winning), search=500)
    assert "the termination that pays 7; the reward 7." in next(unguarded.sentences([env]))


class Native(gym.Env):
    """Its state lies where Python cannot reach, as in a simulator that has no adapter."""

    observation_space = spaces.Box(0, 1, (1,), np.float64)

    def __init__(self, action_space):
        self.action_space = action_space

    def reset(self, *, seed=None, options=None):
        self.x = ctypes.c_double(0.123456789)
        return np.array([self.x.value]), {}

    def step(self, action):
        self.x.value = (3.8 + float(np.sum(action)) / 10) * self.x.value * (1 - self.x.value)
        return np.array([self.x.value]), 0.0, False, False, {}


def test_a_hidden_state_is_nudged_through_the_actions_or_else_is_not_trusted_for_long():
    assert 20 < kept_run(lambda: Native(spaces.Box(0, 1, (1,))), "300*[1]").checkpoints[-1].step < 45
    assert kept_run(lambda: Native(spaces.Discrete(2)), "300*1").checkpoints[-1].step == 20


class Prices(gym.Env):
    """Too large for a snapshot, but with no state in native code."""

    observation_space, action_space = spaces.Box(0, 1, (1,), np.float64), spaces.Discrete(1)

    def reset(self, *, seed=None, options=None):
        self.prices, self.day = np.random.default_rng(0).random((50_000, 1)), 0
        return self.prices[0], {}

    def step(self, action):
        self.day += 1
        return self.prices[self.day], 0.0, False, False, {}


def test_floats_from_a_table_are_kept_whole():
    assert kept_run(Prices).checkpoints[-1].step == 300


def test_a_nudge_leaves_nothing_behind_in_a_table_that_the_env_shares():
    rows = [{"price": price} for price in np.random.default_rng(0).uniform(3e4, 4e4, 400).astype(np.float32)]
    before = copy.deepcopy(rows)

    class Market(Prices):
        def step(self, action):
            self.row = rows[self.day % len(rows)]
            return *super().step(action)[:4], {"fee": 0.01 * self.row["price"]}

    env, stored = locked(Market, steps=60, search=30)
    assert rows == before and stored.entry(env.recipe).kept.info_numbers == ["fee"]


def test_a_run_that_tips_the_other_way_here_is_no_change():
    class Edge(Logistic):
        """Pays where x passes a mark, which one machine's x does by a hair and another's does not."""

        def step(self, action):
            observation = super().step(action)[0]
            return (
                observation,
                float(abs(observation[0] - self.goal) < 1e-3 and observation[0] > self.goal),
                False,
                False,
                {},
            )

    (plain := Edge(2.9)).reset()
    mark = [plain.step(0)[0][0] for _ in range(3)][-1]
    stored = locked(lambda: Edge(2.9, mark - 1e-9), search=50, steps=30)
    assert said(stored, lambda: Edge(2.9, mark)) == ""
    assert "reward" in said(stored, lambda: Edge(2.9, mark + 1e-4))


@needs("numpy", "2")
def test_a_lock_holds_where_numpy_has_no_simd_paths(tmp_path):
    features = np._core._multiarray_umath.__cpu_dispatch__
    stored = {id: locked(lambda id=id: gym.make(id), id) for id in ("Acrobot-v1", "Pendulum-v1")}
    for id, (env, its_lock) in stored.items():
        (tmp_path / f"{id}.json").write_text(env.model_dump_json())
        (tmp_path / f"{id}.lock").write_text(lock.to_json(its_lock))
    program = """if True:
        import pathlib, gymnasium, studies
        from envdoc.model.envs import Env
        for file in pathlib.Path().glob("*.json"):
            env, stored = Env.model_validate_json(file.read_text()), studies.lock.read(file.with_suffix(".lock"))
            print(studies.findings_against(stored, env, lambda: gymnasium.make(env.id)))
    """
    variables = {"NPY_DISABLE_CPU_FEATURES": " ".join(features), "PYTHONPATH": str(REPOSITORY / "tests")}
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=os.environ | variables)
    assert printed.split() == [b"[]", b"[]"]
