"""Reading a folder's frames, and what they show of its counts, shapes and values."""

import math
import shutil

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recordings import edit_frames, exact, frames_file, noise, read, record
from samples import findings, listing

from envdoc.datasets.frames import blocks, measuring, samples
from envdoc.datasets.frames.sums import Sums
from envdoc.views.datasets import dataset_dimension_rows, on_frames, unusual_episodes

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"


def said(folder):
    return [(one.rule, one.message) for one in findings(read(folder))]


@pytest.mark.parametrize("per_file", [1, 4])
@pytest.mark.parametrize("block", [50, 1700, 2**20])
def test_statistics_are_exact_however_the_frames_are_cut(folder, monkeypatch, per_file, block):
    monkeypatch.setattr(blocks, "BLOCK_VALUES", block)
    actions = [one[: 50 + 20 * at] + 1000 for at, one in enumerate(noise())]
    record(folder, actions, stats=None, per_file=per_file)
    dataset = read(folder)
    for name, values in exact([np.float64(one) for one in actions]).items():
        assert getattr(dataset.measured.columns["action"].stats, name) == pytest.approx(values, rel=1e-9)
    assert (dataset.measured.is_whole, dataset.measured.outliers, findings(dataset)) == (True, [], [])


def test_an_episode_too_long_for_a_block_is_read_in_pieces(folder, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 100)
    monkeypatch.setattr(blocks, "MAX_EPISODE_VALUES", 200)
    actions = noise()
    actions[2][150, 0] = math.inf
    record(folder, actions, stats=None, per_file=6)
    assert read(folder).measured.outliers is None
    assert said(folder) == [("not-finite", "action[0] (pan) is inf in episode 2, frame 150.")]


@settings(max_examples=40)
@given(st.lists(st.lists(st.floats(-1e6, 1e6) | st.just(math.nan), min_size=1, max_size=5), min_size=1, max_size=4))
def test_sums_are_those_of_the_finite_values(episodes):
    sums = Sums(1)
    with np.errstate(all="ignore"):
        for one in episodes:
            sums.add(np.array(one).reshape(-1, 1), np.array([0]), lambda row: (0, row))
    finite = np.array([value for one in episodes for value in one if math.isfinite(value)])
    for name in ("min", "max", "mean", "std"):
        assert getattr(sums.stats(0), name) == [
            pytest.approx(getattr(finite, name)(), abs=1e-6) if finite.size else None
        ]


def test_quantiles_of_many_frames_come_from_a_sample_of_bounded_size(folder, monkeypatch):
    monkeypatch.setattr(samples, "MAX_FRAMES", 4000)
    ramp = np.float32(np.linspace(0, 1, 64).repeat(3).reshape(64, 3))  # an even sample would see few of its values
    record(folder, [ramp] * 300, per_file=100)
    found = read(folder).measured
    assert 2000 <= found.sampled <= 4000 < found.count
    assert found.columns["action"].percentiles[0] == pytest.approx(np.linspace(0, 1, 101), abs=0.04)
    assert said(folder) == []


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ([0, math.nan, 0], "action[1] (lift) is NaN or null in episode 5, frame 7."),
        ([0, 0, None], "action[2] (gripper) is NaN or null in episode 5, frame 7."),
        ([-math.inf, 0, 0], "action[0] (pan) is -inf in episode 5, frame 7."),
        (None, "action[0] (pan) is NaN or null in episode 5, frame 7. In all, 3 values are not finite"),
    ],
)
def test_a_value_that_is_not_finite_is_placed_and_is_no_other_fault(folder, value, words):
    record(folder, actions := noise())
    edit_frames(folder, "episode_000005", action=[*actions[5][:7].tolist(), value, *actions[5][8:].tolist()])
    ((rule, message),) = said(folder)
    assert (rule, message[: len(words)]) == ("not-finite", words)


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ([[0.0, 0.0]] * 200, "episode_000002.parquet has 2 values."),
        ([[0.0] * 3] * 9 + [[0.0] * 4] * 191, "episode_000002.parquet, row 9, has 4 values."),
        ([0.5] * 200, "episode_000002.parquet has 1 value."),
        (["up"] * 200, "episode_000002.parquet has values of the type string."),
        (None, "episode_000002.parquet has no such column."),
    ],
)
def test_a_column_has_its_declared_shape(folder, column, words):
    record(folder, noise())
    edit_frames(folder, "episode_000002", action=column)
    assert said(folder) == [("shape-mismatch", f"action is declared as float32 (3,), but {words}")]


@pytest.mark.parametrize("kind", [pa.list_(pa.float32(), 3), pa.large_list(pa.float64())])
def test_each_way_to_store_a_vector_reads_alike(folder, kind):
    record(folder, actions := noise())
    edit_frames(folder, "episode_000001", action=pa.array(actions[1].tolist(), kind), episode_index=[[1]] * 200)
    edit_frames(folder, "episode_000002", task_index=[False] * 200)
    assert (said(folder), read(folder).measured.is_whole) == ([], True)


@pytest.mark.parametrize("along_last_axis", [False, True])
def test_a_matrix_has_statistics_for_each_cell_or_along_its_last_axis(folder, along_last_axis):
    def stats(episodes):
        return exact([one.reshape(-1, 3) for one in episodes] if along_last_axis else episodes)

    record(folder, [one.reshape(-1, 2, 3) for one in noise(size=6)], stats=stats, names=None)
    assert (said(folder), len(read(folder).measured.columns["action"].stats.mean)) == ([], 3 if along_last_axis else 6)


def test_without_a_column_for_it_the_files_name_tells_the_episode(folder):
    record(folder, noise())
    edit_frames(folder, "episode_000003", episode_index=None)
    dataset = read(folder)
    assert [(one.rule, one.severity) for one in findings(dataset)] == [("shape-mismatch", "warning")]
    assert dataset.measured.episodes.count == 6


def test_lengths_are_held_against_the_list(folder):
    record(folder, noise(), per_file=3)
    folder.write("arm/meta/episodes.jsonl", listing(200, 150, 250, 200, 200, 200).replace("lift", "reach"))
    ((rule, message),) = said(folder)
    assert rule == "wrong-total"
    assert "episode 1 has 200 frames and is listed with 150; episode 2" in message


def test_an_episode_that_is_not_listed_is_a_fault(folder):
    record(folder, noise(episodes=7), stats=None)
    record(folder, noise(), stats=None)
    assert said(folder) == [("wrong-total", "In the Parquet files, episode 6 has 200 frames and is not listed.")]


def test_without_a_list_the_frames_are_held_against_the_totals(folder):
    record(folder, noise(), total_frames=1300)
    (folder / "arm/meta/episodes.jsonl").unlink()
    assert said(folder) == [("wrong-total", "The Parquet files hold 1,200 frames, but total_frames is 1,300.")]


def test_a_frames_task_is_in_the_list_of_tasks(folder):
    record(folder, noise())
    edit_frames(folder, "episode_000004", task_index=[0] * 100 + [3] * 100)
    assert said(folder) == [("unknown-task", "Frames have the task_index 3 (episode 4), which tasks.jsonl lacks.")]


@pytest.mark.parametrize(
    ("lose", "words"),
    [
        (lambda file: file.unlink(), "Only 1,000 of the 1,200 frames are here to read, in 5 Parquet files."),
        (lambda file: file.write_text(POINTER), "1 Parquet file is a pointer"),
        (lambda file: (file.unlink(), file.symlink_to("nowhere")), "1 Parquet file is a pointer"),
        (lambda file: shutil.rmtree(file.parent), "The folder holds no frames."),
    ],
)
def test_missing_frames_are_said_and_are_no_fault(folder, lose, words):
    actions = noise()
    actions[3] *= 50
    record(folder, actions, by_episode=True)
    lose(frames_file(folder, "episode_000003"))
    dataset = read(folder)
    assert (findings(dataset), words in on_frames(dataset)) == ([], True)
    assert dataset_dimension_rows(dataset)[0]["max"] > 40  # the stated one, which is of all episodes


def test_a_damaged_file_is_named_and_the_others_are_read(folder):
    record(folder, noise())
    file = frames_file(folder, "episode_000001")
    file.write_bytes(file.read_bytes()[:500])
    ((rule, message),) = said(folder)
    assert (rule, read(folder).measured.count) == ("unreadable", 1000)
    assert message.startswith("episode_000001.parquet is cut short") and str(folder.path) not in message


@pytest.mark.parametrize(
    "data_path", ["../other/data/*/{n}.parquet", "/{a}/{b}.parquet", "data/../../{a}/data/{b}/{c}.parquet"]
)
def test_the_pattern_of_the_files_never_leads_out_of_the_folder(folder, data_path):
    record(folder, noise(episodes=2), name="other")
    record(folder, noise(), data_path=data_path)
    assert read(folder).measured.files == 6


def test_only_files_of_the_stated_pattern_are_frames(folder):
    record(folder, noise(), data_path="data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet")
    for stem in ("backup", "._episode_000001"):
        shutil.copy(frames_file(folder, "episode_000001"), frames_file(folder, stem))
    assert said(folder) == []


def test_frames_show_the_episodes_that_stand_still(folder):
    actions = noise()
    actions[4] = np.zeros_like(actions[4])
    record(folder, actions)
    assert unusual_episodes(read(folder)) == {4: "It stands still: its action never changes."}


def test_frames_are_read_again_only_when_they_change(folder, monkeypatch):
    record(folder, actions := noise())
    reports = []
    first = read(folder, progress=lambda *report: reports.append(report))
    assert reports[-1] == ("Reading the frames of arm", 1200, 1200)

    with monkeypatch.context() as patched:
        patched.delattr(measuring, "measure")
        assert read(folder) == first
        folder.write("arm/meta/stats.json", {"action": exact(actions[:2])})
        assert [rule for rule, _ in said(folder)] == ["stale-stats"]
    edit_frames(folder, "episode_000000", action=(actions[0] * 9).tolist())
    assert read(folder).measured.columns["action"].stats.max[0] > 8


def test_frames_are_left_alone_at_spec_depth_and_for_a_single_file(folder):
    record(folder, noise())
    assert on_frames(read(folder, depth="spec")) == "The frames were not read."
    assert read(folder, "arm/meta/info.json").measured is None
    assert read(folder, cache=False).measured.count == 1200
    assert not (folder / ".envdoc-cache").exists()


def test_a_baseline_and_an_ignore_outlive_a_run_without_the_frames(folder):
    actions = noise()
    actions[0][0, 0] = math.nan
    record(folder, actions, stats=lambda episodes: exact([one / 2 for one in noise()]))
    folder.write("envdoc.toml", 'datasets = ["arm"]\nignore = [{ rule = "not-finite", ids = ["arm"] }]')
    assert folder.findings() == [("stale-stats", "arm")]
    folder.run("check", "--write-baseline")
    assert folder.findings("--depth", "spec", status=0) == []
    folder.run("check", "--write-baseline", "--depth", "spec")
    assert folder.findings(status=0) == []


def test_a_page_and_its_catalog_show_what_the_frames_gave(folder):
    actions = noise()
    actions[5] *= 50
    actions[5][:, 2] = math.nan
    record(folder, actions, stats=lambda episodes: exact(episodes[:3]))
    folder.run("build", "--dataset", "arm")
    page = folder.read("site/html/datasets/arm/index.html")
    assert "All 1,200 frames were read, from 6 Parquet files." in page
    assert "The figures are from the frames." in page and "stale-stats" in page
    shutil.rmtree(folder / "arm")
    (catalog,) = (folder / "site/docs").rglob("catalog.json")
    row = folder.json("show", "arm", "--dims", "--catalog", catalog)[0]
    assert (row["max"], row["stats_source"]) == (pytest.approx(actions[5][:, 0].max()), "the frames")
