"""What running an env shows, on envs whose answers are known by construction."""

import runpy
from contextlib import nullcontext
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from helpers import SUITES
from studies import maker, record_of, studied

from envdoc.render import snippets
from envdoc.study import clock, stages
from envdoc.study.watchers import statistics


@pytest.mark.parametrize(
    ("id", "reproducible", "random_start", "random_step", "history_dependent"),
    [
        ("walk/Clockwork-v0", True, False, False, False),
        ("walk/RandomStart-v0", True, True, False, False),
        ("walk/Slippery-v0", True, False, True, False),
        ("walk/DrawsUnused-v0", True, False, False, False),
        ("walk/OwnGenerator-v0", True, False, True, False),
        ("walk/IgnoresSeed-v0", False, False, None, None),
        ("walk/Remembers-v0", True, False, False, True),
        ("sub/NativeNoise-v0", True, False, True, False),
    ],
)
def test_randomness(id, reproducible, random_start, random_step, history_dependent):
    found = [fact.value for _, fact in studied(id).randomness]
    assert found == [reproducible, random_start, random_step, history_dependent]


@pytest.mark.filterwarnings("ignore")
def test_every_snippet_repeats_its_finding(catalog, capsys, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(SUITES)
    methods = set()
    for env in (env for env in catalog.envs if env.suite in ("behaviour_envs", "subtle_envs")):
        for witness in filter(None, [env.sample.outside.witness, *(fact.witness for _, fact in env.randomness)]):
            (tmp_path / "snippet.py").write_text(snippets.program(env, env.suite, witness))
            runpy.run_path(tmp_path / "snippet.py")
            assert capsys.readouterr().out.startswith("[array" if witness.method == "outside" else "False"), env.id
            methods.add(witness.method)
    assert methods == {"fresh", "start", "reseeded", "native", "reused", "outside"}


@pytest.mark.parametrize(
    ("id", "tags"),
    [
        ("walk/Clockwork-v0", "1B 2A 3A 4A"),
        ("walk/Slippery-v0", "1B 2A 3A 4A 6"),
        ("walk/TwoRewards-v0", "1B 2A 3A 4A 5"),
        ("walk/LateReward-v0", "1B 2A 3A 4A 9"),
        ("sub/Counter-v0", "1A 2A 3A 4B"),
        ("sub/Goal-v0", "1B 2A 3A 4B 7"),
        ("sub/Hidden-v0", "1A 2A 3A 4B 8"),
        ("sub/Camera-v0", "1B 2A 3A 4B"),
    ],
)
def test_tags(id, tags):
    assert studied(id).tag_list == tags.split()


def test_a_tag_that_cannot_be_decided_is_unknown():
    assert [studied("CartPole-v1").tags[tag].value for tag in ("8", "10", "11")] == [None] * 3


def test_rewards():
    rewards = studied("walk/Clockwork-v0").sample.rewards
    assert ([bin.low for bin in rewards.distribution[0]], rewards.nonzero) == ([-2, 3], 300)
    assert studied("walk/TwoRewards-v0").sample.rewards.stats.max == [1, 1]
    assert list(studied("sub/Terms-v0").sample.rewards.terms) == ["reward_speed"]


def test_an_episode_that_was_cut_short_is_not_whole():
    endless, limited = studied("sub/Endless-v0").sample, studied("walk/InnerLimit-v0").sample
    assert (endless.returns, endless.unfinished_steps) == (None, 300)
    assert (limited.truncated, limited.lengths.min, limited.unfinished_steps) == (8, [37], 4)


def test_the_action_mask_is_respected():
    env = studied("sub/Masked-v0")
    assert (env.status, env.sample.masked, env.leaves("action")[0].stats.min) == ("ok", True, [1])


def test_a_transition_table_gives_exact_facts():
    env = studied("sub/Chain-v0")
    assert (env.transitions.reachable, env.transitions.fewest_steps_to_end, env.transitions.rewards) == (26, 25, [0, 1])
    assert (env.tags["9"].value, env.tags["9"].origin) == (True, "declared")


def test_names_come_from_enums_and_docstring_tables():
    meanings = studied("sub/Named-v0").leaves("action")[0].meanings
    labels = studied("doc/Tank-v0").leaves("observation")[0].labels
    assert [label.name for label in (*meanings.values(), *labels.values())] == [
        "wait",
        "push",
        "pull",
        "Level",
        "Valve angle",
    ]


def test_an_image_gets_statistics_per_channel():
    assert studied("sub/Camera-v0").features[0].stats.mean == [10, 20, 30]


@pytest.fixture
def now(monkeypatch):
    """The time that a study's clock reads. It moves only when a test moves it."""
    now = SimpleNamespace(seconds=0)
    readings = dict.fromkeys(("process_time", "monotonic", "perf_counter"), lambda: now.seconds)
    monkeypatch.setattr(clock, "time", SimpleNamespace(**readings))
    return now


def test_a_slow_env_gets_fewer_steps_and_says_so(now):
    def slowly(reward):
        now.seconds += 0.06
        return reward

    env = record_of(
        lambda: gym.wrappers.TransformReward(maker("walk/Clockwork-v0")(), slowly), budget=0.2, cutoffs=None
    )
    assert (env.cut_short, env.sample.steps, env.randomness.reproducible.value) == (True, clock.MIN_STEPS, None)


def test_a_slow_first_step_does_not_use_up_the_budget(now):
    def compiles_once(reward):
        now.seconds = max(now.seconds, started + 60)
        return reward

    started = now.seconds
    env = record_of(lambda: gym.wrappers.TransformReward(maker("walk/Clockwork-v0")(), compiles_once), cutoffs=None)
    assert (env.cut_short, env.sample.steps) == (False, 300)


@pytest.mark.parametrize(("steps_per_budget", "played"), [(100, 100), (299, 299), (300, 900), (899, 900)])
def test_a_sample_that_is_a_third_through_in_its_budget_finishes(steps_per_budget, played):
    event = SimpleNamespace(step=0)  # its step is the clock

    def play(seed, steps, policy):
        for event.step in range(steps + 1):
            yield event

    timed = SimpleNamespace(timer=lambda _, share: lambda: event.step >= share * steps_per_budget, paused=nullcontext)
    subject = SimpleNamespace(play=play, clock=timed, leaves=[], team=None)
    assert max(event.step for event in stages.play_sample(subject, 900, None)) == played


@pytest.mark.parametrize(("in_the_env", "watching", "is_spent"), [(5, 0, True), (1, 10, False), (1, 12, True)])
def test_watching_counts_only_towards_the_limit_on_wall_time(now, in_the_env, watching, is_spent):
    timed = clock.Clock(budget=4)
    spent = timed.timer("sample", share=1)
    now.seconds += in_the_env
    with timed.paused():
        now.seconds += watching
    assert spent() == is_spent


@pytest.mark.parametrize("seed", range(5))
def test_running_statistics_equal_numpys(seed, monkeypatch):
    monkeypatch.setattr(statistics, "BATCH_VALUES", 500)
    chance = np.random.default_rng(seed)
    values = chance.normal(chance.uniform(-1e4, 1e4), 3, (chance.integers(2, 900), 3))
    moments = statistics.Moments(3)
    for row in values:
        moments.add(row)

    expected = [values.min(0), values.max(0), values.mean(0), values.std(0), *np.quantile(values, [0.01, 0.99], axis=0)]
    np.testing.assert_allclose(list(moments.result().columns().values()), expected, rtol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_pixel_statistics_are_exact_though_the_env_paints_over_one_frame(monkeypatch, seed):
    monkeypatch.setattr(statistics, "BATCH_PIXELS", 1000)
    chance = np.random.default_rng(seed)
    frame, frames, counts = chance.integers(256, size=(50, 3), dtype=np.uint8), [], statistics.PixelCounts(3)
    for _ in range(20):
        frame[chance.integers(50, size=5), chance.integers(3)] = chance.integers(256)
        counts.add(frame)
        frames.append(frame.copy())

    pixels, stats = np.concatenate(frames), counts.result()
    expected = [pixels.min(0), pixels.max(0), pixels.mean(0), pixels.std(0)]
    np.testing.assert_allclose([stats.min, stats.max, stats.mean, stats.std], expected, rtol=1e-6)


def test_the_values_kept_for_quantiles_do_not_grow(monkeypatch):
    monkeypatch.setattr(statistics, "KEPT_VALUES", 2000)
    moments = statistics.Moments(1)
    for block in np.random.default_rng(0).random((200, 1000, 1)):
        moments.add(block)
    assert moments.kept().size <= 2000
    assert moments.result().q99 == [pytest.approx(0.99, abs=0.02)]
