"""What counts as a difference between two replays, and that recorded cutoffs are repeated."""

import itertools
import time

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from studies import draft_of, maker, record_of, studied

from envdoc.model.jobs import Study
from envdoc.study import clock

CALLS = itertools.count()


class Drift(gym.Env):
    """Its replays differ by `noise`, which is multiplied by `growth` on each step."""

    observation_space, action_space = spaces.Box(-np.inf, np.inf, (1,), np.float64), spaces.Discrete(2)

    def __init__(self, noise=0.0, growth=1.0):
        self.noise, self.growth = noise * (next(CALLS) % 7), growth

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.error = self.noise
        return np.zeros(1), {}

    def step(self, action):
        self.error *= self.growth
        return np.array([0.1 * action + self.error]), 0.0, False, False, {}


@pytest.mark.parametrize(
    ("noise", "growth", "reproducible", "has_rounding"),
    [(0, 1, True, False), (2.8e-17, 1, True, True), (2.8e-17, 1.05, False, False), (1e-9, 1, False, False)],
)
def test_rounding_that_never_grows_is_no_seeding_error(noise, growth, reproducible, has_rounding):
    env = record_of(lambda: Drift(noise, growth), search=0)
    assert (env.randomness.reproducible.value, bool(env.rounding)) == (reproducible, has_rounding)


def test_a_random_part_deep_in_a_dict():
    def nested(value):
        return {"a": {"b": {"c": {"d": {"e": {"f": value}}}}}}

    def as_space(value):
        return spaces.Dict({key: as_space(part) for key, part in value.items()}) if isinstance(value, dict) else value

    def make():
        space = as_space(nested(spaces.Discrete(1000)))
        return gym.wrappers.TransformObservation(Drift(), lambda _: nested(next(CALLS) % 1000), space)

    assert record_of(make, search=0).randomness.reproducible.value is False


@pytest.mark.parametrize(("elsewhere", "differs"), [(0, False), (1e-16, False), (1e-3, True)])
def test_a_second_interpreter(elsewhere, differs):
    job = draft_of(Drift, Study(steps=300, search=0, cutoffs={})).extras.repeat
    shifted = draft_of(lambda: gym.wrappers.TransformReward(Drift(), lambda _: elsewhere), job)
    assert (shifted.randomness.reproducible.value is False) == differs


def test_rounding_in_rewards_that_cancel_is_the_same_in_a_second_interpreter():
    def paying(first):
        return lambda: gym.wrappers.TransformReward(Drift(), lambda _: np.array([first, -1000], np.float32))

    job = draft_of(paying(1125), Study(steps=300, search=0, cutoffs={})).extras.repeat
    assert draft_of(paying(1125.0001), job).randomness.reproducible.value is None
    assert draft_of(paying(1125.01), job).randomness.reproducible.value is False


def test_a_space_that_draws_otherwise_in_a_second_interpreter_is_no_fault(monkeypatch):
    job = draft_of(Drift, Study(steps=300, search=0, cutoffs={})).extras.repeat
    monkeypatch.setattr(spaces.Discrete, "sample", lambda _: 1)
    assert draft_of(Drift, job).randomness.reproducible.value is None


def test_a_hash_or_a_draw_at_import_is_not_reproducible(folder):
    folder.write("envdoc.toml", "steps = 100\nsearch = 200")
    rows = folder.rows("--suite", "distant_envs", *(f"--include=far/{name}*" for name in ("Order", "Draws", "Endless")))
    assert {id: (row["reproducible"], row["random_step"]) for id, row in rows.items()} == {
        "far/DrawsAtImport-v0": (False, None),
        "far/Endless-v0": (True, False),
        "far/OrderOfASet-v0": (False, None),
    }


def test_recorded_cutoffs_give_the_same_record_without_the_clock(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(clock.time, "monotonic", lambda: next(ticks) / 100)
    cut = record_of(maker("FrozenLake-v1"), cutoffs=None, budget=0.2)
    monkeypatch.setattr(clock.time, "monotonic", time.perf_counter)
    assert cut.cut_short and cut.sample.steps < 300
    assert record_of(maker("FrozenLake-v1"), cutoffs=cut.cutoffs, budget=1000) == cut


def test_too_small_a_sample_says_so_in_place_of_not_seen():
    env = studied("walk/Clockwork-v0")
    tiny = record_of(
        Drift, steps=2000, cutoffs={"sample": 2, "recordings": 1, "fresh replays": 1, "reseeded replays": 1}
    )
    assert env.randomness.random_step.value is False
    for fact in (tiny.randomness.random_step, tiny.randomness.history_dependent, tiny.sample.outside):
        assert fact.value is None and fact.too_few_steps and "too small" in fact.reason and "budget" in fact.reason


@pytest.mark.parametrize(
    ("id", "fact"),
    [("walk/Clockwork-v0", None), ("FrozenLake-v1", "random_step"), ("walk/Remembers-v0", "history_dependent")],
)
def test_a_slow_env_plays_enough_steps_for_the_first_facts(id, fact):
    env = record_of(maker(id), steps=2000, cutoffs={"sample": 8})
    assert env.sample.steps == 50 and env.sample.outside.value is False
    assert env.randomness.reproducible.reason == "no difference seen in 50 steps over 1 run"
    for name in ("random_step", "history_dependent"):
        assert getattr(env.randomness, name).value is (name == fact)


def test_a_slow_env_whose_copies_differ_is_not_reproducible():
    class OwnMap(Drift):
        def reset(self, *, seed=None, options=None):
            observation, info = super().reset(seed=seed)
            self.offset = getattr(self, "offset", None) or next(CALLS) + 1
            return observation + self.offset, info

    assert record_of(OwnMap, steps=2000, cutoffs={"sample": 8}).randomness.reproducible.value is False
