"""The lengths of episodes, and those that are unusual."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import episode_lines, lines, read, statistics, write_episode_tables

from envdoc.datasets.lengths import Lengths
from envdoc.datasets.outliers import Outliers
from envdoc.model.datasets import MAX_UNUSUAL
from envdoc.views.datasets import unusual_episodes


def summary(lengths):
    listed = Lengths()
    listed.add(range(len(lengths)), lengths)
    return listed.summary()


def ordinary(count):
    chance = np.random.default_rng(0)
    return [chance.normal(chance.normal(0, 0.3, 3), 1, (chance.integers(30, 50), 3)) for _ in range(count)]


@pytest.mark.parametrize(
    ("lengths", "unusual"),
    [
        ([570, 750, 450, 1800, 580], {3: "long"}),
        ([200] * 20 + [199, 150, 5, 0], {22: "short", 23: "empty"}),
        (list(range(10, 500, 7)), {0: "short", 1: "short", 2: "short"}),
        (list(range(100, 500, 7)), {}),
        ([300, 310, 305, 290, 320, 315, 295, 3, 4, 5], {7: "short", 8: "short", 9: "short"}),
        ([300, 310, 305, 290, 320, 315, 100, 101, 102, 103], {}),  # two kinds of episode
        ([10, 5000], {}),
        ([300, 300, 300, 3], {}),
        ([0, 0], {0: "empty", 1: "empty"}),
    ],
)
def test_unusual_lengths(lengths, unusual):
    assert {one.index: one.reason for one in summary(lengths).unusual} == unusual


@given(st.lists(st.integers(0, 300) | st.integers(0, 2**62), min_size=1, max_size=60))
def test_the_distribution_counts_each_episode_once(lengths):
    listed = summary(lengths)
    assert (listed.frames, listed.shortest, listed.longest) == (sum(lengths), min(lengths), max(lengths))
    assert sum(one.count for one in listed.distribution) == len(lengths)
    assert all(one.count == sum(one.low <= length <= one.high for length in lengths) for one in listed.distribution)


@pytest.mark.parametrize("storage", ["jsonl", "parquet"])
def test_episodes_that_stand_still_or_lie_far_are_named(folder, storage):
    episodes = ordinary(300)
    episodes[5] = np.ones((40, 3)) / 2
    episodes[140] = episodes[140] / 1000  # a sensor's noise
    episodes[141][:, 2] += 30
    episodes[299][:, 0] -= 30
    if storage == "jsonl":
        folder.write("set/meta/episodes_stats.jsonl", episode_lines(episodes))
    else:
        write_episode_tables(folder / "set", episodes, per_file=100)
    dataset = read(folder, "set")

    found = [(one.index, one.reason, one.row) for one in dataset.outliers]
    assert sorted(found) == [(5, "still", None), (140, "still", None), (141, "far", 2), (299, "far", 0)]
    assert unusual_episodes(dataset)[5] == "It stands still: its action never changes."
    assert "action[2] has a mean of" in unusual_episodes(dataset)[141]


def test_a_gripper_that_rests_or_a_padded_dimension_is_not_unusual(folder):
    episodes = [np.column_stack([one, np.zeros(len(one))]) for one in ordinary(30)]
    stats = [
        {"action.arm": statistics(one), "action.grip": statistics(one[:, :1] * (at != 3))}
        for at, one in enumerate(episodes)
    ]
    folder.write("set.jsonl", lines({"episode_index": at, "stats": one} for at, one in enumerate(stats)))
    assert unusual_episodes(read(folder, "set.jsonl")) == {}


def test_episodes_may_differ_in_their_features(folder):
    first, second = (statistics(one) for one in ordinary(2))
    given = [{"action": first}, {"action": second, "effort": second}, {"action": first}]
    folder.write("set.jsonl", lines({"episode_index": at, "stats": one} for at, one in enumerate(given)))
    counts = [one.stats.count for one in read(folder, "set.jsonl").features]
    assert counts == [2 * first["count"][0] + second["count"][0], second["count"][0]]


def test_the_search_for_outliers_keeps_no_more_of_many_episodes_than_of_few():
    outliers, chance, kept = Outliers(), np.random.default_rng(0), []
    tracemalloc.start()
    for start in range(0, 100_000, 2000):
        means = chance.normal(0, 1, (2000, 6))
        means[::1000, 4] = 100 + start
        batch = {"min": means - 1, "max": means + 1, "mean": means, "std": np.ones_like(means)}
        outliers.add(np.arange(start, start + 2000), {"action": batch})
        kept.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()

    assert kept[-1] < 1.2 * kept[2]
    assert {one.index for one in outliers.unusual()} == set(range(100_000 - 1000 * MAX_UNUSUAL, 100_000, 1000))
