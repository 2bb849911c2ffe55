"""Which files of a folder make up which dataset."""

import shutil

import numpy as np
import pandas as pd
import pytest
from samples import (
    ARM,
    ONE,
    PAIR,
    SINGLE_FILES,
    changed,
    feature,
    findings,
    lines,
    read,
    read_all,
    write_arm,
    write_episode_tables,
)

OTHER_ROBOT = {
    "state": {"legs": {"start": 0, "end": 12, "original_key": "joints"}},
    "action": {"legs": {"start": 0, "end": 12}},
    "video": {},
}


def write_flat(folder, files):
    for name, content in files.items():
        folder.write(f"heap/{name}", content)


def test_the_side_files_of_a_tool_are_named_and_are_no_fault(folder):
    sides = {"crop_params.json": {"top": [0, 0, 8, 8]}, "temporal_proportions_dense.json": {"reach": 1}, "a.txt": "Hi"}
    write_arm(folder, ARM | sides | {"tasks.jsonl": lines([{"task_index": 0, "task": "lift"}])})
    pd.DataFrame({"subtask_index": [0], "subtask": ["reach"]}).to_parquet(folder / "arm/meta/subtasks.parquet")
    pd.DataFrame({"task_index": [0], "task": ["tidy up"]}).to_parquet(folder / "arm/meta/high_level.parquet")
    dataset = read(folder, "arm")

    assert findings(dataset) == []
    assert dataset.tasks == ["lift"]
    assert all(name in dataset.remarks[-1] for name in (*sides, "subtasks.parquet", "high_level.parquet"))


@pytest.mark.parametrize(("total", "rules"), [(0, []), (2, ["unreadable"])])
def test_an_empty_list_of_episodes_is_right_only_where_there_are_none(folder, total, rules):
    info = ARM["info.json"] | {"total_episodes": total, "total_frames": total, "splits": {}}
    write_arm(folder, ARM | {"info.json": info, "episodes.jsonl": ""})
    assert [one.rule for one in findings(read(folder, "arm"))] == rules


def test_the_loaders_own_statistics_win_over_a_copy_that_sorts_first(folder):
    write_arm(folder, ARM | {"old_stats.json": {"action": ONE | {"max": [9]}}})
    whole, copy = read_all(folder, "arm")
    assert (feature(whole, "action").stats.max, copy.name) == ([1], "arm/old_stats")


def test_files_that_agree_are_one_dataset_wherever_they_lie(folder):
    write_flat(folder, {"a.txt": ARM["info.json"], "b.txt": ARM["stats.json"], "c.txt": ARM["modality.json"]})
    assert list(read(folder, "heap").files) == ["info", "stats", "modality"]


def test_unrelated_files_stay_apart(folder):
    stats = {"action": PAIR, "observation.effort": ONE}
    files = {"info.txt": ARM["info.json"], "modality.txt": OTHER_ROBOT, "stats.txt": stats}
    write_flat(folder, files | {"pi.json": SINGLE_FILES["openpi"], "vla.json": SINGLE_FILES["OpenVLA"]})
    found = read_all(folder, "heap")
    assert [one.name for one in found] == ["heap", "heap/modality", "heap/pi", "heap/stats", "kitchen"]
    assert not [finding for one in found for finding in findings(one)]


def test_a_broken_dataset_is_not_mistaken_for_two(folder):
    write_flat(folder, {"info.json": ARM["info.json"], "stats.json": {"action": PAIR, "observation.state": ONE}})
    assert {one.rule for one in findings(read(folder, "heap"))} == {"stats-mismatch"}
    write_arm(folder, changed(ARM, "modality.json", OTHER_ROBOT))
    assert {one.rule for one in findings(read(folder, "arm"))} == {"bad-slice"}


def test_loose_files_in_a_data_folder_keep_their_own_names_and_envs(folder):
    folder.write("data/a.json", SINGLE_FILES["Octo"])
    folder.write("data/b.json", SINGLE_FILES["openpi"])
    folder.write("data/c.json", ARM["info.json"])
    found = read_all(folder, ("data/a.json", "A-v0"), ("data/b.json", "B-v0"), "data/c.json")
    assert [(one.name, one.env) for one in found] == [("a", "A-v0"), ("b", "B-v0"), ("c", None)]


def test_files_of_one_dataset_that_are_named_singly_join(folder):
    write_arm(folder)
    (dataset,) = read_all(folder, "arm/meta/info.json", ("arm/meta/stats.json", "A-v0"))
    assert (dataset.name, list(dataset.files), dataset.env) == ("arm", ["info", "stats"], "A-v0")


def test_a_list_of_episodes_beside_the_chunks_is_not_counted_twice(folder):
    write_episode_tables(folder / "arm", [np.zeros((5, 1))] * 3, per_file=3)
    shutil.copy(folder / "arm/meta/episodes/chunk-000/file-000.parquet", folder / "arm/meta/episodes/all.parquet")
    assert read(folder, "arm").listed.count == 3
