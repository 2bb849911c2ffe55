"""Statistics are held against the frames and against each other, and right ones pass whoever wrote them."""

import functools

import numpy as np
import pytest
from recordings import exact, frames_file, noise, pooled, read, record
from samples import feature, findings

from envdoc.datasets.frames import samples


def stale(folder, **flags):
    found = findings(read(folder, **flags))
    assert {one.rule for one in found} <= {"stale-stats", "constant-dimension"}
    return [(one.severity, one.message) for one in found if one.rule == "stale-stats"]


def rounded(episodes):
    return {name: np.round(values, 3).tolist() for name, values in exact(episodes).items()}


def by_torch(episodes):
    return exact(episodes) | {"std": np.concatenate(episodes).std(axis=0, ddof=1).tolist()}


def reaches(episodes=8):
    """Each leaves one pose for another target, so that the episodes' own quantiles differ."""
    way = np.sin(np.linspace(0, np.pi, 100))[:, np.newaxis] ** 2
    return [np.float32(way * target) for target in np.random.default_rng(0).normal(0, 30, (episodes, 3))]


ENVELOPE = functools.partial(pooled, low=np.min, high=np.max)
DATA = {
    "noise": noise(),
    "short": noise(episodes=2, length=8),
    "drifting": [one * np.float32([0, 0.01, 1e-5]) + np.float32([174.990234, 1000, 0]) for one in noise(length=3000)],
    "two values": [np.float32(one > 0.9) for one in noise()],
    "reaches": reaches(),
}


@pytest.mark.parametrize("writer", [exact, pooled, ENVELOPE, rounded, by_torch])
@pytest.mark.parametrize("data", DATA)
def test_right_statistics_pass(folder, writer, data):
    record(folder, DATA[data], stats=writer, per_file=4, by_episode=True)
    for depth in ("full", "spec"):
        assert {severity for severity, _ in stale(folder, depth=depth)} <= ({"warning"} if writer is pooled else set())


def test_the_dimension_is_named_with_the_stated_value_and_the_true_one(folder):
    record(folder, actions := noise())
    folder.write("arm/meta/stats.json", {"action": exact(actions) | {"mean": [*exact(actions)["mean"][:2], 0.25]}})
    true = f"{np.concatenate(actions)[:, 2].mean():.4g}"
    assert stale(folder) == [
        ("error", f"action[2] (gripper) has mean 0.25 in stats.json, but mean {true} in the frames.")
    ]
    assert stale(folder, depth="spec") == []


def test_statistics_of_half_the_episodes_are_stale_though_the_rest_are_alike(folder):
    record(folder, noise(), stats=lambda episodes: exact(episodes[:3]))
    assert [severity for severity, _ in stale(folder)] == ["error"]


def test_frames_outside_the_stated_range_are_a_fault_even_if_others_are_missing(folder):
    actions = noise()
    actions[5] *= 57.3
    record(folder, actions, stats=lambda episodes: exact(episodes[:5]))
    frames_file(folder, "episode_000000").unlink()
    ((_, message),) = stale(folder)
    assert "in the frames that are here" in message and "mean" not in message


def test_a_count_of_other_frames_needs_no_frames(folder):
    record(folder, noise(), stats=lambda episodes: pooled(episodes[:3]))
    message = "The statistics of action count 600 frames, but the dataset has 1,200."
    assert stale(folder, depth="spec") == [("error", message)]


@pytest.mark.parametrize("per_file", [1, 3])
def test_sources_that_disagree_are_a_finding_and_stay_apart(folder, per_file):
    old = exact(noise())
    record(folder, [one * 30 for one in noise()], stats=lambda _: old, by_episode=True, per_file=per_file)
    ((_, message),) = stale(folder, depth="spec")
    assert "in stats.json, but" in message and "in the episodes' statistics" in message
    shown = feature(read(folder, depth="spec"), "action").stats
    assert (shown.std[0] > 10, bool(shown.q99)) == ((True, False) if per_file == 1 else (False, True))
    (by_frames,), (by_files,) = findings(read(folder)), findings(read(folder, depth="spec"))
    assert (by_frames.location.file_name, by_frames.key) == ("stats.json", by_files.key)
    assert "in the frames" in by_frames.message


def test_sources_that_agree_give_the_quantiles(folder):
    record(folder, noise(), by_episode=True)
    assert feature(read(folder, depth="spec"), "action").stats.q99 == exact(noise())["q99"]


@pytest.mark.parametrize(("by_episode", "depth"), [(True, "spec"), (True, "full"), (False, "full")])
def test_quantiles_that_whole_episodes_lie_beyond_are_an_error(folder, by_episode, depth):
    shelves = [one + np.float32([4 * at, 0, 0]) for at, one in enumerate(noise())]
    record(folder, shelves, stats=pooled, by_episode=by_episode, per_file=6)
    ((severity, message),) = stale(folder, depth=depth)
    assert (severity, message.startswith("action[0] (pan) has q"), "whole episodes" in message) == ("error", True, True)


@pytest.mark.parametrize("episodes_per_stride", [64, 4])
def test_averaged_quantiles_that_clip_much_are_a_warning(folder, monkeypatch, episodes_per_stride):
    monkeypatch.setattr(samples, "EPISODES_PER_STRIDE", episodes_per_stride)
    record(folder, reaches(40), stats=pooled, per_file=40)
    ((severity, message),) = stale(folder)
    assert (severity, "would be clipped" in message) == ("warning", True)


def test_a_quantile_that_no_average_explains_is_an_error(folder):
    record(folder, noise(), stats=lambda episodes: pooled(episodes) | {"q99": [0.98, 0.5, 0.98]}, per_file=6)
    ((severity, message),) = stale(folder)
    assert (severity, message[:52]) == ("error", "action[1] (lift) has q99 0.5 in the statistics, but ")


def test_lerobots_statistics_of_relative_actions_are_not_held_against_the_frames(folder):
    record(folder, states := noise(), states, per_file=6)
    relative = pooled([one / 100 for one in states]) | {"count": [45_300]}
    folder.write("arm/meta/stats.json", {"action": relative, "observation.state": pooled(states)})
    assert stale(folder) == []


def test_indices_that_lerobots_tools_left_behind_are_a_warning(folder):
    record(folder, actions := noise(), per_file=6)
    left = {"min": [0], "max": [11], "count": [1200]}
    folder.write("arm/meta/stats.json", {"action": pooled(actions), "episode_index": left})
    assert [severity for severity, _ in stale(folder)] == ["warning"]
