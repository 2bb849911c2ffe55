"""What users have stored opens whole. The samples in formats/ are frozen: never edit one."""

import json
import shutil
from math import inf

import pytest
from helpers import REPOSITORY, as_people_save

from envdoc import config
from envdoc.check import baseline, lock
from envdoc.errors import EnvdocError
from envdoc.model import catalog
from envdoc.model.fingerprints import Fingerprint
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


@pytest.mark.parametrize(("name", "version"), VERSIONS)
def test_each_version_has_a_sample_and_nothing_of_it_is_lost(name, version):
    sample = FORMATS / f"v{version}" / name
    written = json.loads(sample.read_bytes())
    assert written["version"] == version
    opened = json.loads(read(sample).model_dump_json(exclude_unset=True, exclude_defaults=version >= 3))
    if name == "catalog.json" and version < 3:
        opened["envs"] = [env_as_written(env, version) for env in opened["envs"]]
    if name == "envdoc.lock" and version < 3:
        entries = read(sample).suites["corridor"].items()
        opened |= {"version": version, "suites": {"corridor": {id: entry_as_written(entry) for id, entry in entries}}}
    assert opened == written


def env_as_written(env, version):
    """Undoes the conversion of a catalog's env."""
    if runs := env.pop("fingerprints", None):
        env["rollouts"] = [rollout_as_written(Fingerprint.model_validate(run)) for run in runs]
    samples = [env[key]["returns"] for key in ("sample", "policy_sample") if key in env]
    assert [(score["mean"], score["episodes"]) for score in env.pop("scores")] == [
        (returns["mean"], returns["count"]) for returns in samples
    ]
    if version == 1:
        env.pop("variant", None)
    for variant in env.get("variants", {}).values():
        env_as_written(variant, version)
    return env


def entry_as_written(entry):
    """Undoes the conversion of a lock's entry."""
    written = {
        "spec": {key: space.type for key, space in entry.spec.spaces.items()},
        "limit": str(*entry.limit),
        "packages": entry.packages,
        "rollouts": list(map(rollout_as_written, entry.random_runs)),
    }
    if "variants" in entry.unrecorded:
        return written
    later = {
        "status": entry.status,
        "effort": entry.cutoffs,
        "traces": list(map(trace_as_written, entry.kept.fingerprints)),
    }
    return written | later | ({"info_keys": entry.kept.info_keys} if entry.kept.info_keys else {})


def column(run, field):
    return [getattr(checkpoint, field) for checkpoint in run.checkpoints]


def rollout_as_written(run):
    fields = {"steps": "step", "reward": "total", "observation": "signature", "episodes": "endings"}
    return {"seed": run.seed} | {key: column(run, field) for key, field in fields.items()}


def trace_as_written(run):
    fields = {"steps": "step", "returns": "total", "signatures": "signature"}
    end = run.checkpoints[-1].end
    return {
        "seed": run.seed,
        "moves": run.moves,
        **{key: column(run, field) for key, field in fields.items()},
        "rewards": [reward for rewards in column(run, "rewards") for reward in rewards],
        "observations": {str(one.step): list(one.values) for one in run.checkpoints if one.values},
        **({end: True} if end else {}),
    }


def test_the_words_of_an_older_lock_become_values(folder):
    long = "[0, 1, 2… (digest 0a1b2c3d)"
    spec = {
        "observation.a": "Box (2,) float32",
        "observation.a bounds": "[-inf, -0.418879] to 1e+20",
        "observation.b": "Box (99,) int64",
        "observation.b bounds": f"0 to {long}",
        "action": "Discrete(2)",
        "reward threshold": "-110",
        "dt": "0.02",
        "declared reward range": "-1 to 1; 0 to inf",
        "kwarg size": "3",
    }
    entry = {"spec": spec, "limit": "5 to 9", "status": "ok", "effort": {"sample 1": 130, "randomness 2": 2}}
    path = folder.write("envdoc.lock", {"format": lock.FORMAT, "version": 2, "suites": {"mine": {"Mine-v0": entry}}})
    opened = lock.read(path).suites["mine"]["Mine-v0"]

    assert [space.bounds for space in opened.spec.spaces.values()] == [([-inf, -0.418879], [1e20]), ([0], long), None]
    assert (opened.spec.reward_threshold, opened.spec.dt, opened.spec.kwargs) == (-110, 0.02, {"size": "3"})
    assert (opened.spec.reward_range, opened.limit) == ([(-1, 1), (0, inf)], [5, 9])
    assert opened.cutoffs == {"sample": 130, "fresh replays": 2}
    assert lock.read(folder.write("again.lock", lock.to_json(lock.read(path)))) == lock.read(path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"steps": [0, 1, ', '"steps": [', "a value for each checkpoint"), ('"30"', '"30 or so"', "30 or so")],
)
def test_a_damaged_older_lock_is_named_with_the_cause(stored, old, new, cause):
    stored.edit("envdoc.lock", old, new)
    with pytest.raises(EnvdocError, match=f"envdoc.lock.*Corridor-v0.*{cause}"):
        lock.read(stored / "envdoc.lock")


def test_a_damaged_older_catalog_is_named_with_the_place(stored):
    data = json.loads(stored.read("catalog.json"))
    data["envs"][0]["rollouts"][1]["seed"] = "x"
    with pytest.raises(EnvdocError, match=r"envs\.0\.rollouts\.1\.seed"):
        read(stored.write("catalog.json", data))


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


@pytest.mark.parametrize("version", ["v2", "v3"])
def test_a_later_lock_and_baseline_hold_until_the_reward_changes(stored, version):
    shutil.copy(FORMATS / "v2/envdoc-baseline.json", stored.path)
    shutil.copy(FORMATS / version / "envdoc.lock", stored.path)
    said = stored.run("check").stderr
    assert "0 errors, 0 warnings; 1 ignored; 1 in the baseline" in said
    assert ("would guard more" in said) == (version == "v2")
    stored.edit("corridor.py", "float(self.cell == 4)", "2.0 * (self.cell == 4)")
    assert ("changed", "Corridor-v0") in stored.findings()


@pytest.mark.parametrize("version", ["v1", "v2", "v3"])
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
