"""The rules for datasets."""

import json
import math

import numpy as np
import pytest
from page_records import catalog_of, failing, spec, working
from samples import ARM, ONE, SINGLE_FILES, changed, findings, lines, listing, read, statistics, write_arm

LIFT = {"task_index": 7, "task": "lift"}


def rules(folder, files):
    write_arm(folder, files)
    return [(one.rule, one.key) for one in findings(read(folder, "arm"))]


@pytest.mark.parametrize(
    ("path", "value", "rule"),
    [
        ("info.json/robot_type", None, None),
        ("stats.json/action", {"min": [1], "max": [1], "mean": [1.000001], "std": [1e-6]}, "constant-dimension"),
        ("stats.json/action", ONE | {"q01": [1], "q99": [1]}, "constant-dimension"),
        ("stats.json/task_index", {"min": [0], "max": [0]}, None),
        ("info.json/features/observation.state/names", ["a", "b", "c"], "names-mismatch"),
        ("info.json/features/observation.state/names", ["a", "a"], "names-mismatch"),
        ("info.json/features/observation.state/names", ["state"], None),
        ("stats.json/action/std", [0.5, 0.5], "stats-mismatch"),
        ("info.json/features/effort", {"dtype": "float32", "shape": [1]}, "stats-mismatch"),
        ("stats.json/action/mean", [2], "implausible-stats"),
        ("stats.json/action/std", [math.nan], "implausible-stats"),
        (
            "stats.json/observation.images.top",
            {key: [[[value]]] * 3 for key, value in {"std": 0.01, "q01": 0, "q99": 1}.items()},
            "implausible-stats",
        ),
        ("modality.json/state/body/end", 3, "bad-slice"),
        ("modality.json/state/wrist", {"start": 1, "end": 2}, "bad-slice"),
        ("modality.json/state/wrist", {"start": 0, "end": 1, "original_key": "action"}, None),
        ("modality.json/state/body/original_key", "joints", "bad-slice"),
        ("info.json/splits/train", "0:3", "wrong-total"),
        ("info.json/features/observation.images.top/video_info", {"video.height": 48, "video.width": 64}, None),
        ("info.json/features/observation.images.top/video_info", {"video.height": 64}, "shape-mismatch"),
        ("info.json/features/observation.images.top/info", {"video.width": 48}, "shape-mismatch"),
        ("info.json/features/observation.images.top/dtype", "vidoe", "unknown-dtype"),
        ("info.json/features/next.done", {"dtype": "bool", "shape": [1]}, None),
        ("stats.json/action/max", [1.5], "outside-env"),
        ("stats.json/observation.state/min", [0, -6], "outside-env"),
    ],
)
def test_rules(folder, path, value, rule):
    write_arm(folder, changed(ARM, path, value))
    found = findings(read(folder, "arm", env="Pond-v1"), catalog_of(working()))
    assert [one.rule for one in found] == ([rule] if rule else [])


def test_a_mistyped_dtype_is_named_with_the_nearest_one(folder):
    write_arm(folder, changed(ARM, "info.json/features/action/dtype", "flaot32"))
    (found,) = findings(read(folder, "arm"))
    assert "'flaot32'" in found.message
    assert "float32?" in found.message


def test_lerobot_itself_gives_statistics_to_integer_columns(folder):
    files = changed(ARM, "info.json/features/gear", {"dtype": "int64", "shape": [1]})
    del files["modality.json"]
    assert rules(folder, files) == []  # floats alone and no count, as GR00T writes them
    assert rules(folder, changed(files, "stats.json/action/count", [50])) == [("stats-mismatch", "gear")]


@pytest.mark.parametrize(
    ("lengths", "keys"),
    [
        ((20, 30), []),
        ((20, 29), ["frames"]),
        ((20, 31), ["frames"]),
        ((50, 0), ["empty"]),
        ((20, 20, 10), ["listed"]),
        (((0, 20), (0, 30)), ["repeated"]),
        (((0, 20), (1, 30), (1, 30)), []),  # a line pasted twice
        (((7, 20), (90, 30)), []),  # a selection that keeps its indices
        ((20,), []),  # part of the episodes
        ((50,), ["frames"]),  # no frame is left for the other one
    ],
)
def test_the_listed_episodes_are_held_against_the_totals(folder, lengths, keys):
    assert rules(folder, ARM | {"episodes.jsonl": listing(*lengths)}) == [("wrong-total", key) for key in keys]


@pytest.mark.parametrize(
    ("key", "least", "most", "count", "fits"),
    [
        ("index", 0, 49, 50, True),
        ("index", 0, 50, 50, False),
        ("index", 0, 29, 50, False),  # as a merge of two datasets leaves it
        ("index", 0, 49, 100, False),
        ("timestamp", 0, 3, 20, False),
        ("episode_index", 0, 1, 50, True),
        ("episode_index", 0, 2, 50, False),  # as deleting an episode leaves it
        ("episode_index", 0, 0, 50, False),
        ("frame_index", 0, 29, 50, True),
        ("frame_index", 0, 40, 50, False),
        ("task_index", 0, 99, 50, True),  # no total of tasks is stated
    ],
)
def test_bookkeeping_statistics_are_held_against_the_totals(folder, key, least, most, count, fits):
    files = changed(ARM, f"stats.json/{key}", {"min": [least], "max": [most], "count": [count]})
    found = rules(folder, files | {"episodes.jsonl": listing(20, 30)})
    assert found == ([] if fits else [("stale-stats", "bookkeeping" if count == 50 else "count")])


@pytest.mark.parametrize("has_info", [True, False])
def test_the_statistics_of_one_episode_of_several_are_no_fault(folder, has_info):
    stats = {"index": statistics(np.arange(20, 50).reshape(-1, 1)), "episode_index": statistics(np.ones((30, 1)))}
    files = {"episodes_stats.jsonl": lines([{"episode_index": 1, "stats": stats}])}
    info = changed(ARM["info.json"], "features", {"index": {"dtype": "int64", "shape": [1]}})
    assert rules(folder, files | ({"info.json": info} if has_info else {})) == []


@pytest.mark.parametrize(
    ("recorded", "env", "is_checked"),
    [
        ({}, working(), True),
        (
            {"kwargs": {"size": [2, 3], "render_mode": "rgb_array"}},
            working(spec=spec("Pond-v1", kwargs={"size": "(2, 3)"})),
            True,
        ),
        ({"additional_wrappers": [{"name": "RecordEpisodeStatistics"}]}, working(), True),
        ({"kwargs": {"size": 9}}, working(), False),
        ({"additional_wrappers": [{"name": "FlattenObservation"}]}, working(), False),
        ({"id": "Lake-v1"}, working(), False),
        ({}, failing("Pond-v1"), False),
    ],
)
def test_a_dataset_is_checked_against_the_env_that_it_records(folder, recorded, env, is_checked):
    folder.write("toy.json", SINGLE_FILES["Minari"] | {"env_spec": json.dumps({"id": "Pond-v1"} | recorded)})
    found = findings(read(folder, "toy.json"), catalog_of(env))
    assert [(one.rule, one.key) for one in found] == [("outside-env", "observation[1]")] * is_checked


def test_a_constant_dimension_is_named_with_its_value(folder):
    stats = {"min": [3, 0], "max": [3, 1], "mean": [3, 0], "std": [0, 0.1], "q01": [3, 0], "q99": [3, 0]}
    write_arm(folder, changed(ARM, "stats.json/observation.state", stats))
    (found,) = findings(read(folder, "arm"))
    assert found.message.startswith(
        "observation.state[0] (Höhe) is always 3; observation.state[1] (angle) is 0 at both q01 and q99."
    )


@pytest.mark.parametrize(("steps", "is_wrong"), [(600, False), (601, True)])
def test_minari_has_no_more_steps_than_its_limit_allows(folder, steps, is_wrong):
    recorded = {"total_episodes": 10, "total_steps": steps, "env_spec": json.dumps({"max_episode_steps": 60})}
    folder.write("toy.json", SINGLE_FILES["Minari"] | recorded)
    assert [one.rule for one in findings(read(folder, "toy.json"))] == ["wrong-total"] * is_wrong


@pytest.mark.parametrize(
    ("named", "unknown"),
    [(["lift"], []), ("lift\xa0", []), ([7.0], []), ([], []), (["lift", "drop"], ["drop"]), ([3], ["3"])],
)
def test_an_episodes_task_is_in_the_list_of_tasks(folder, named, unknown):
    episodes = lines({"episode_index": at, "tasks": named, "length": 25} for at in range(2))
    assert rules(folder, ARM | {"episodes.jsonl": episodes}) == []
    tasks = lines([*({"task_index": 100 + at, "task": f"wait {at}"} for at in range(300)), LIFT])
    assert rules(folder, {"tasks.jsonl": tasks}) == [("unknown-task", task) for task in unknown]


@pytest.mark.parametrize(("most", "is_stale"), [(7, False), (19_973, True)])
def test_the_task_index_stays_within_the_list_of_tasks(folder, most, is_stale):
    files = changed(ARM, "stats.json/task_index", {"min": [0], "max": [most]}) | {"tasks.jsonl": lines([LIFT])}
    assert rules(folder, files) == [("stale-stats", "bookkeeping")] * is_stale
