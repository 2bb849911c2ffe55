"""The fingerprints that a lock keeps: they see a change, and hold on another processor."""

import runpy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from helpers import SUITES
from studies import draft_of, record_of

from envdoc.check import lock
from envdoc.config import Project
from envdoc.model.catalog import FORMAT, VERSION, Catalog
from envdoc.model.fingerprints import earliest_in_each_part
from envdoc.model.jobs import CheckRuns, LockRuns
from envdoc.model.runs import Run

VAULT = (SUITES / "vault_env.py").read_text("utf-8").partition("gym.register")[0]


def vault(tmp_path, old="", new=""):
    assert old in VAULT
    (tmp_path / "vault.py").write_text(VAULT.replace(old, new), "utf-8")
    kind = runpy.run_path(tmp_path / "vault.py")["Vault"]
    return lambda: gym.wrappers.TimeLimit(kind(), 150)


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    make = vault(tmp_path_factory.mktemp("vault"))
    env = record_of(make)
    return env.model_copy(update={"replays": draft_of(make, LockRuns(runs=env.reached.runs)).replays})


def changes(env, make):
    """What the lock of an env says, once its kept runs are played on what `make` gives."""
    project = Project(root=SUITES)
    catalog = Catalog(format=FORMAT, version=VERSION, envs=[env])
    locked = lock.updated(None, catalog, project)
    replays = draft_of(make, CheckRuns(locked=lock.runs_to_check(locked.entry(env.recipe), env))).replays
    now = catalog.model_copy(update={"envs": [env.model_copy(update={"replays": replays})]})
    return " ".join(finding.message for finding in lock.check(locked, now, project))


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
        ("self.slips + 1", "self.slips + 2", "at step 1, observation.dial[1] was 1, and is 2"),
        ('"picture": picture}', '"picture": picture[::-1].copy()}', "channel 0 in the top left of observation.picture"),
        ("(200, 30, 90)", "(90, 30, 200)", "channel 0 in the top left of observation.picture"),
        ("reward = 12.0", "reward = 1 / 0", "step 30 now raises ZeroDivisionError"),
    ],
)
def test_a_change_is_told_in_the_envs_terms(locked, tmp_path, old, new, said):
    assert said in changes(locked, vault(tmp_path, old, new))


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
def test_no_change(locked, tmp_path, old, new):
    assert changes(locked, vault(tmp_path, old, new)) == ""


class Logistic(gym.Env):
    """Chaotic at a rate of 3.9, and settling at 2.9."""

    observation_space, action_space = spaces.Box(0, 1, (1,), np.float64), spaces.Discrete(1)

    def __init__(self, rate):
        self.rate = rate

    def reset(self, *, seed=None, options=None):
        self.x = 0.123456789
        return np.array([self.x]), {}

    def step(self, action):
        self.x = self.rate * self.x * (1 - self.x)
        return np.array([self.x]), self.x, False, False, {}


def test_a_run_is_kept_only_as_far_as_it_survives_a_perturbation():
    def kept(rate):
        return draft_of(lambda: Logistic(rate), LockRuns(runs=[Run(seed=1, moves="300*0")])).replays.fingerprints[0]

    chaotic = kept(3.9)
    assert 20 < chaotic.checkpoints[-1].step == chaotic.run.steps < 70
    assert kept(2.9).checkpoints[-1].step == 300
    for rate, differs in [(np.nextafter(3.9, 4), False), (3.9001, True)]:
        elsewhere = draft_of(lambda rate=rate: Logistic(rate), CheckRuns(locked=[chaotic])).replays.fingerprints
        assert bool(earliest_in_each_part([chaotic], elsewhere)) == differs
