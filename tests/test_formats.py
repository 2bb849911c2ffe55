"""What users have stored opens whole. The samples in formats/ are frozen: never edit one."""

import json
import shutil

import pytest
from helpers import REPOSITORY, as_people_save

from envdoc import config
from envdoc.check import baseline, lock
from envdoc.errors import EnvdocError
from envdoc.model import catalog
from envdoc.plumbing import files
from envdoc.publish import pages
from envdoc.written import notes

FORMATS = REPOSITORY / "tests/formats"
FROZEN = FORMATS / "v1"  # a whole project; a later version holds only the files whose format changed
STORED = {
    "catalog.json": (catalog.Catalog, catalog.FORMAT, catalog.VERSION),
    "envdoc.lock": (lock.Lock, lock.FORMAT, lock.VERSION),
    "envdoc-baseline.json": (baseline.Baseline, baseline.FORMAT, baseline.VERSION),
    "pages.json": (pages.Manifest, pages.FORMAT, pages.VERSION),
}


def read(path):
    return files.read_stored(path, *STORED[path.name])


@pytest.fixture
def stored(folder):
    shutil.copytree(FROZEN, folder.path, dirs_exist_ok=True)
    return folder


VERSIONS = [(name, version) for name, (*_, newest) in STORED.items() for version in range(1, newest + 1)]
UNRELEASED = [("catalog.json", 3)]  # it may still gain keys; its sample is frozen before it is released


@pytest.mark.parametrize(("name", "version"), [pair for pair in VERSIONS if pair not in UNRELEASED])
def test_each_version_has_a_sample_and_nothing_of_it_is_lost(name, version):
    sample = FORMATS / f"v{version}" / name
    written = json.loads(sample.read_bytes())
    assert written["version"] == version
    assert json.loads(read(sample).model_dump_json(exclude_unset=True)) == written


def test_config_and_note():
    project = config.load(FROZEN)
    (note,) = notes.read_folders([FROZEN / project.notes], FROZEN)
    assert (project.suites, project.steps, project.rules) == (["corridor"], 200, {"wrong-dt": "warning"})
    assert (project.datasets[0].env, project.ignore[0].ids) == ("Corridor-v0", ["Corridor-v*"])
    assert note.front.variants["slippery"].kwargs == {"slip": 0.2}
    assert (list(note.front.tags.add), note.front.policy) == (["11"], "policies:go_right")


def test_the_lock_and_the_baseline_still_hold_for_the_same_env(stored):
    said = stored.run("check").stderr
    assert "0 errors, 0 warnings; 1 ignored; 1 in the baseline" in said
    assert "would guard more" in said
    stored.edit("corridor.py", "2 * int(action)", "3 * int(action)")
    assert ("changed", "Corridor-v0") in stored.findings()


def test_a_version_2_lock_and_baseline_hold_until_the_reward_changes(stored):
    shutil.copytree(FORMATS / "v2", stored.path, dirs_exist_ok=True)
    said = stored.run("check").stderr
    assert "0 errors, 0 warnings; 1 ignored; 1 in the baseline" in said
    assert "would guard more" not in said
    stored.edit("corridor.py", "float(self.cell == 4)", "2.0 * (self.cell == 4)")
    assert ("changed", "Corridor-v0") in stored.findings()


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_the_catalog_still_builds(stored, version):
    shutil.copy(FORMATS / version / "catalog.json", stored.path)
    stored.run("build", "--strict", "--catalog", "catalog.json")
    assert "Variant: slippery" in stored.read("site/html/envs/corridor/Corridor-v0/index.html")


@pytest.mark.parametrize("name", STORED)
def test_as_people_save_it(stored, name):
    reformatted = json.dumps(json.loads(stored.read(name)), indent="\t", sort_keys=True)
    for form, content in as_people_save(reformatted).items():
        (stored / name).write_bytes(content)
        assert read(stored / name) == read(FROZEN / name), form


@pytest.mark.parametrize("name", STORED)
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: json.dumps(json.loads(text) | {"version": 99, "more": 1}), "from a newer envdoc"),
        (lambda text: text[:40], "not valid JSON"),
        (lambda text: f"{{\n<<<<<<< HEAD\n{text}", "merge conflict"),
        (lambda _: "[" * 100_000, "nested deeper"),
        (lambda _: "{}", "is not an envdoc"),
    ],
)
def test_a_file_that_cannot_be_opened_is_named_with_the_cause(stored, name, spoil, cause):
    stored.write(name, spoil(stored.read(name)))
    with pytest.raises(EnvdocError, match=f"{name}.*{cause}"):
        read(stored / name)


def test_sorted_keys_leave_the_tags_in_order(stored):
    stored.write("catalog.json", json.dumps(json.loads(stored.read("catalog.json")), sort_keys=True))
    assert stored.json("list", "--catalog", "catalog.json")[0]["tags"] == ["1A", "2A", "3A", "4A", "11"]


def test_a_word_in_place_of_a_number_is_named(stored):
    data = json.loads(stored.read("catalog.json"))
    data["envs"][0]["dt"] = "N/A"
    stored.write("catalog.json", json.dumps(data))
    with pytest.raises(EnvdocError, match=r"envs\.0\.dt: Input should be a valid number"):
        read(stored / "catalog.json")


def test_a_file_past_the_size_limit_is_refused(stored):
    with (stored / "envdoc.lock").open("wb") as file:
        file.truncate(files.MAX_DATA_BYTES + 1)
    assert "envdoc.lock is larger than the limit of 512 MB" in stored.refuse("check")
