"""The search finds what random play misses, and each run that it keeps can be repeated without envdoc."""

import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st
from studies import maker, record_of, replay, studied

from envdoc.model.runs import Run, as_moves
from envdoc.study.adapters.base import Adapter
from envdoc.study.play import snapshots

pytestmark = pytest.mark.filterwarnings("ignore")


class Ladder(gym.Env):
    """Alternating actions climb it, and any other falls to the ground."""

    observation_space, action_space = spaces.Discrete(31), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.rung = 0
        return 0, {}

    def step(self, action):
        self.rung = self.rung + 1 if action == self.rung % 2 else 0
        return self.rung, self.pay(), self.rung == 30, False, self.info()

    def pay(self):
        return 7.0 * (self.rung == 30)

    def info(self):
        return {}


def limited(kind):
    return lambda: gym.wrappers.TimeLimit(kind(), 50)


@pytest.mark.parametrize(
    ("id", "least", "greatest", "fewest_steps"),
    [
        ("far/Combination-v0", -0.25, 42.5, [24]),
        ("far/Ridge-v0", -30, 50, [16, 16]),
        ("far/Endless-v0", -1, -1, []),
        ("FrozenLake8x8-v1", 0, 1, None),
        ("MiniGrid-DoorKey-5x5-v0", 0, pytest.approx(0.96, abs=0.02), None),
    ],
)
def test_ranges_and_endings(id, least, greatest, fewest_steps):
    reached = studied(id).reached
    assert (reached.reward_min, reached.reward_max) == ([least], [greatest])
    assert fewest_steps in (None, [ending.fewest_steps for ending in reached.endings if ending.terminated])


@pytest.mark.parametrize("id", ["far/Combination-v0", "far/Ridge-v0", "FrozenLake8x8-v1", "Pendulum-v1", "Swimmer-v5"])
def test_each_run_repeats(id):
    reached = studied(id).reached
    for run in (run for run in reached.runs if run.steps):
        (_, reward, terminated, truncated, _), total = replay(maker(id), run)
        assert ([reward], [total]) == (pytest.approx(run.reward), pytest.approx(run.total))
        assert (terminated, truncated) == (run.terminated, run.truncated)
    assert reached.run_that_shows("reward-min").reward == reached.reward_min
    assert reached.run_that_shows("reward-max").reward == reached.reward_max
    assert len(reached.model_dump_json()) < 10_000


@pytest.mark.parametrize("episodes", [3, 30])
def test_a_long_random_run_is_kept_as_its_draws(episodes):
    env = record_of(maker("Pendulum-v1"), search=0, steps=600, episodes=episodes, skipped=["constant actions"])
    best = env.reached.run_that_shows("best-return")
    assert (best.moves, best.steps, best.seed > 3) == ("", 200, episodes > 3)  # the sample has three episodes
    assert replay(maker("Pendulum-v1"), best)[1] == pytest.approx(best.total[0])


def test_the_same_input_gives_the_same_record():
    assert record_of(maker("far/Ridge-v0")) == record_of(maker("far/Ridge-v0"))


def test_the_sample_stays_the_random_policys():
    searched, plain = studied("far/Combination-v0"), studied("far/Combination-v0", search=0)
    assert searched.sample == plain.sample
    assert [feature.stats for feature in searched.features] == [feature.stats for feature in plain.features]
    assert (plain.reached.steps, plain.reached.reward_max) == (0, [-0.25])


def test_it_stops_when_nothing_new_comes():
    assert studied("far/Endless-v0", search=50_000).reached.steps < 10_000


def test_an_env_whose_state_cannot_be_saved_is_searched_by_replay():
    class Native(Ladder):
        def __init__(self):
            self.handle = iter(int, 1)

    assert record_of(limited(Native), search=30_000).reached.reward_max == [7]


def test_an_env_that_is_not_reproducible_gets_held_actions_and_no_runs():
    reached = studied("walk/IgnoresSeed-v0").reached
    assert 0 < reached.steps < 300
    assert reached.runs == []


def test_few_values_say_what_they_came_with():
    values = studied("far/Combination-v0").reached.values
    assert [(v.value, v.ongoing, v.terminated) for v in values] == [([-0.25], True, False), ([42.5], False, True)]
    assert studied("Pendulum-v1").reached.values == []


def test_the_range_at_reset_is_kept_apart():
    env = studied("far/Ridge-v0")
    start = env.starts.features["observation"]
    assert -0.1 <= start.min[0] < start.max[0] <= 0.1 < env.features[0].stats.max[0]
    assert maker("far/Ridge-v0")().reset(seed=start.min_seeds[0])[0] == pytest.approx(start.min)


@pytest.mark.parametrize(
    ("id", "terms"),
    [
        ("far/Terms-v0", {"progress": 2, "effort_cost": -0.1}),
        ("far/HiddenTerm-v0", None),
        ("Hopper-v5", {"reward_forward": 1, "reward_ctrl": 1, "reward_survive": 1}),
        ("CliffWalking", None),
    ],
)
def test_the_reward_as_a_sum(id, terms):
    assert studied(id).reached.terms == terms


def test_a_sum_that_fails_only_far_away_is_no_sum():
    class Bonus(Ladder):
        def pay(self):
            return super().pay() + 0.5 * self.rung

        def info(self):
            return {"height": self.rung}

    assert [record_of(limited(Bonus), search=steps).reached.terms for steps in (0, 3000)] == [{"height": 0.5}, None]


@pytest.mark.parametrize(("id", "flat"), [("far/Combination-v0", True), ("far/NearCombination-v0", False)])
def test_a_flat_start_is_searched_for(id, flat):
    assert (studied(id).tag("9").value, studied(id, search=0).tag("9").value) == (flat, None)


@pytest.mark.parametrize("id", ["far/MaskInObservation-v0", "far/MaskByMethod-v0"])
def test_masks_are_kept_to(id):
    assert (studied(id).sample.returns.mean, studied(id).reached.reward_min) == ([60], [1])


class Leaks(Ladder):
    observation_space = spaces.Discrete(25)


class NotANumber(Ladder):
    def pay(self):
        return math.nan if self.rung == 25 else 0.0


class Overpays(Ladder):
    reward_range = (0, 1)


class Raises(Ladder):
    def pay(self):
        return 0 / (self.rung - 25)


class SharesInfo(Ladder):
    def __init__(self):
        self.buffer = np.zeros(1)

    def info(self):
        self.buffer[0] = self.rung
        return {"height": self.buffer}


@pytest.mark.parametrize(
    ("kind", "fault", "step"),
    [
        (Leaks, "observation-outside", 25),
        (NotANumber, "not-finite", 25),
        (Overpays, "reward-outside", 30),
        (Raises, "raises", 25),
        (SharesInfo, "aliased-output", 2),
    ],
)
def test_a_fault_is_found_with_its_run(kind, fault, step):
    reached = record_of(limited(kind)).reached
    (found,) = reached.faults
    assert (found.kind, found.step, reached.runs[found.run].steps) == (fault, step, step)


def test_a_sound_env_has_no_fault():
    assert record_of(limited(Ladder)).reached.faults == []


def test_a_notes_policy_guides_it(tmp_path):
    (tmp_path / "climber.py").write_text("def climb(rung):\n    return rung % 2\n")
    env = record_of(limited(Ladder), search=200, policy={"name": "climber:climb", "folder": str(tmp_path)})
    assert env.reached.run_that_shows("policy").total == [7]


def test_a_snapshot_keeps_the_references_among_objects():
    env = Ladder()
    env.reset(seed=1)
    env.bag = [thing := {"weight": np.zeros(2)}]
    env.held = thing
    snapshot, drawn = snapshots.Saver(Adapter()).save(env), env.np_random.random()
    thing["weight"] += 1
    env.bag, env.extra = [], 1
    snapshots.restore(snapshot)
    assert env.bag[0] is env.held
    assert (thing["weight"].tolist(), hasattr(env, "extra"), env.np_random.random()) == ([0, 0], False, drawn)


@given(st.lists(st.recursive(st.integers(-2, 2) | st.text("a *3"), lambda inner: st.lists(inner, max_size=3))))
def test_moves_hold_any_actions(actions):
    run = Run(seed=0, moves=as_moves(actions))
    assert (run.actions, run.steps) == (actions, len(actions))


def test_the_run_that_an_ending_keeps_is_its_shortest():
    for ending in (reached := studied("Hopper-v5").reached).endings:
        assert reached.runs[ending.run].steps == ending.fewest_steps
