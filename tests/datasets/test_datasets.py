"""Reading each format, and the commands on datasets."""

import json
import math
import random
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from helpers import Folder, as_people_save
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from page_records import catalog_of
from samples import (
    ARM,
    ONE,
    SINGLE_FILES,
    changed,
    episode_lines,
    feature,
    findings,
    read,
    write_arm,
    write_episode_tables,
)

from envdoc.config import DatasetSource
from envdoc.datasets import lerobot, reader, stream
from envdoc.errors import EnvdocError
from envdoc.model.catalog import Catalog
from envdoc.render import templating
from envdoc.render.site import render
from envdoc.views.datasets import dataset_dimension_rows

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"


@pytest.mark.parametrize("format", SINGLE_FILES)
def test_a_format_is_told_by_content(folder, format):
    folder.write("anything.txt", SINGLE_FILES[format])
    dataset = read(folder, "anything.txt")
    assert dataset.formats == [format]
    assert dataset.features


def test_the_files_of_one_dataset_merge(folder):
    write_arm(folder)
    folder.write("arm/meta/relative_stats.json", {"action": {"min": [9], "max": [9]}})
    dataset = read(folder, "arm")
    rows = {(row["feature"], row["index"]): row for row in dataset_dimension_rows(dataset)}

    assert (dataset.name, dataset.formats, dataset.duration) == ("arm", ["LeRobot v2.0", "GR00T"], 5)
    assert [(one.width, one.height, one.codec) for one in dataset.cameras] == [(64, 48, "av1")]
    assert rows["observation.state", 0].items() >= {"name": "Höhe", "slice": "body", "max": 2, "q01": None}.items()
    assert rows["action", 0].items() >= {"name": "grip", "absolute": False, "max": 1}.items()


def test_minari_spaces_become_bounds(folder):
    folder.write("toy/data/metadata.json", SINGLE_FILES["Minari"])
    dataset = read(folder, "toy")
    assert (dataset.name, feature(dataset, "observation").high) == ("toy/random-v0", [4.8, math.inf])


EPISODE = arrays(float, st.tuples(st.integers(1, 30), st.just(3)), elements=st.floats(-100, 100))


@pytest.mark.parametrize("storage", ["jsonl", "parquet"])
@given(episodes=st.lists(EPISODE, min_size=1, max_size=20), offset=st.sampled_from([0, 1e3, -1e6]))
def test_pooled_statistics_equal_those_of_the_joined_data(tmp_path_factory, storage, episodes, offset):
    folder, episodes = Folder(tmp_path_factory.mktemp("pooled")), [episode + offset for episode in episodes]
    if storage == "jsonl":
        folder.write("set/meta/episodes_stats.jsonl", episode_lines(episodes))
    else:
        write_episode_tables(folder / "set", episodes, per_file=7)

    with mock.patch.object(lerobot, "BATCH", 4):
        dataset, joined = read(folder, "set"), np.concatenate(episodes)
    for name in ("min", "max", "mean", "std"):
        pooled = getattr(dataset.features[0].stats, name)
        np.testing.assert_allclose(pooled, getattr(joined, name)(axis=0), rtol=1e-8, atol=1e-8)
    assert (dataset.episodes, dataset.frames) == (len(episodes), len(joined))


@pytest.mark.parametrize("index_name", ["task", None])
def test_v3_tasks_are_read_from_parquet(folder, index_name):
    write_arm(folder)
    tasks = pd.DataFrame({"task_index": [0, 1]}, index=pd.Index(["lift", "drop"], name=index_name))
    tasks.to_parquet(folder / "arm/meta/tasks.parquet")
    assert read(folder, "arm").tasks == ["lift", "drop"]


def test_a_file_as_people_save_or_paste_it(folder, monkeypatch):
    monkeypatch.setattr(stream, "CHUNK", 64)
    text = episode_lines(np.random.default_rng(0).random((3, 5, 2)))
    file = folder.write("stats.txt", text)
    clean = read(folder, "stats.txt")
    pasted = {
        "under its name": f"episodes_stats.jsonl\n\n{text}",
        "in a table": "".join(f"| {line} |\n" for line in text.splitlines()),
        "in a fence": f"```json\n{text}```\n",
        "with blank lines": text.replace("\n", "\n\n"),
        "in another key order": "\n".join(json.dumps(json.loads(line), sort_keys=True) for line in text.splitlines()),
    }
    for form, content in (as_people_save(text) | {form: text.encode() for form, text in pasted.items()}).items():
        file.write_bytes(content)
        assert read(folder, "stats.txt") == clean, form


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(ARM["info.json"])[:90], "cut short"),
        (POINTER, "Git LFS pointer"),
        ('{"hello": 1}', "no known format"),
        ("", "is empty"),
        ('{"a":' * 100_000, "nested deeper"),
        ('{"a": "' + "x" * 9000, "larger than the limit"),
        (json.dumps(changed(ARM["info.json"], "fps", "fast")), "fps"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_named_and_the_rest_of_its_folder_is_read(folder, monkeypatch, content, cause):
    monkeypatch.setattr(stream, "CHUNK", 8000 if "xxx" in content else stream.CHUNK)
    monkeypatch.setattr(stream, "MAX_OBJECT_BYTES", 4000)
    write_arm(folder, ARM | {"info.json": content})
    with pytest.raises(EnvdocError, match=f"info.json.*{cause}"):
        read(folder, "arm/meta/info.json")

    dataset = read(folder, "arm")
    assert feature(dataset, "action").stats.max == [1]
    assert [found.rule for found in findings(dataset)] == ["unreadable"]


def damaged(value, chance):
    """The value with one part replaced or dropped."""
    if isinstance(value, dict | list) and value and chance.random() < 0.8:
        key, result = chance.choice(list(value) if isinstance(value, dict) else range(len(value))), value.copy()
        if chance.random() < 0.15:
            del result[key]
        else:
            result[key] = damaged(value[key], chance)
        return result
    return chance.choice(
        [None, [], {}, "", "x", -1, 0, 1e308, 10**30, math.nan, math.inf, True, [[1], [2, 3]], [None], "\ud800"]
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_gets_a_message_or_a_page_and_never_a_traceback(folder, seed):
    chance, templates, outcomes = random.Random(seed), templating.create(None), set()
    episode = {"episode_index": 0, "stats": {"action": ONE | {"count": [3]}}}
    listed = {"episode_index": 0, "length": 3}
    for _ in range(60):
        name, original = chance.choice(
            [*ARM.items(), *(("stats.json", one) for one in (*SINGLE_FILES.values(), episode, listed))]
        )
        text = json.dumps(damaged(original, chance))
        write_arm(folder, ARM | {name: text[: chance.randrange(len(text))] if chance.random() < 0.1 else text})
        try:
            found = reader.read([DatasetSource(path=Path(chance.choice(["arm", f"arm/meta/{name}"])))], folder.path)
        except EnvdocError as error:
            outcomes.add("message" if name in str(error) else "a message that names no file")
            continue
        catalog = catalog_of().model_copy(update={"datasets": found})
        pages = render(catalog, [one for dataset in found for one in findings(dataset, catalog)], templates, True)
        Catalog.model_validate(json.loads(pages["envs/catalog.json"]))
        outcomes.add("page")
    assert outcomes == {"message", "page"}


def test_a_surrogate_pair_is_read_and_half_of_one_is_refused_with_its_line(folder):
    whole, half = ({"task_index": 0, "task": task} for task in ("wave 👋", "wave \ud83d"))
    folder.write("tasks.jsonl", json.dumps(whole, indent=1))
    assert read(folder, "tasks.jsonl").tasks == ["wave 👋"]
    folder.write("tasks.jsonl", f"{json.dumps(whole)}\n{json.dumps(half)}\n")
    with pytest.raises(EnvdocError, match=r"tasks.jsonl.* at line 2: .*half of a surrogate pair"):
        read(folder, "tasks.jsonl")


def test_damaged_parquet_never_gives_a_traceback(folder):
    write_episode_tables(folder / "set", list(np.ones((3, 4, 2))), per_file=3)
    (file,) = (folder / "set").rglob("*.parquet")
    whole, chance, refused = file.read_bytes(), random.Random(0), 0
    for at in chance.sample(range(len(whole)), 80):
        file.write_bytes(chance.choice([whole[:at], whole[:at] + chance.randbytes(4) + whole[at + 4 :]]))
        try:
            read(folder, "set")
        except EnvdocError as error:
            refused += file.name in str(error)
    assert refused > 30


def test_only_a_misfit_is_a_difference_from_an_env(tank):
    write_arm(tank)
    assert "one side only" in tank.run("diff", "arm", "doc/Tank-v0").stdout
    tank.write("wide.json", SINGLE_FILES["openpi"])
    lines = tank.json("diff", "wide.json", "doc/Tank-v0", status=1)
    assert [line["fact"] for line in lines if line["differs"]] == ["actions"]


def test_two_datasets_are_compared(folder):
    folder.write("a.json", ARM["info.json"])
    folder.write("b.json", changed(ARM["info.json"], "fps", 30))
    assert [(line["fact"], line["b"]) for line in folder.json("diff", "a.json", "b.json", status=1)] == [("fps", "30")]


def test_paired_pages_link_to_each_other(tank):
    write_arm(tank)
    tank.write("envdoc.toml", tank.read("envdoc.toml") + 'datasets = [{ path = "arm", env = "doc/Tank-v0" }]')
    tank.run("build", "--no-html")
    assert "datasets/arm/" in tank.read("site/docs/envs/tank/doc-Tank-v0/index.md")
    assert "envs/tank/doc-Tank-v0/index.md" in tank.read("site/docs/datasets/arm/index.md")
