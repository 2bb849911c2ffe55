"""The lock sees a change of behaviour, and nothing else."""

import json

import pytest
from helpers import LITTLE_PLAY, SUITES, TANK, Folder

ID = "doc/Tank-v0"


@pytest.fixture(scope="module")
def first_lock(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("locked"))
    folder.write("tank.py", TANK)
    folder.write("envdoc.toml", f'suites = ["tank"]\n{LITTLE_PLAY}')
    folder.run("lock")
    return folder.read("envdoc.lock")


@pytest.fixture
def locked(played_tank, first_lock):
    """Another checkout of a repository that has a lock."""
    played_tank.write("envdoc.lock", first_lock)
    return played_tank


@pytest.mark.parametrize(
    ("old", "new", "reported"),
    [
        ("- 1.25)", "- 1.26)", "at step 1, the reward was"),
        ("0.4 * action", "0.39 * action", "Valve angle (observation[1]) was"),
        ("max_episode_steps=40", "max_episode_steps=50", "the time limit was 40, and is 50"),
        ("np.array([2.5,", "np.array([2.6,", "observation bounds"),
        ("reward_threshold=-5", "reward_threshold=-5, kwargs={'bounded': True}", "kwarg bounded was absent"),
        ('register("doc/Tank-v0"', 'register("doc/Tank-v1"', "no longer registered"),
    ],
)
def test_a_change_under_the_same_id_is_reported(locked, old, new, reported):
    locked.edit("tank.py", old, new)
    assert reported in " ".join(
        found["message"] for found in locked.json("check", status=1) if found["rule"] == "changed"
    )


def test_variants_and_ids_that_failed_are_guarded(played_tank):
    broken = 'gym.register("doc/Broken-v0", Tank, max_episode_steps=40, kwargs={"outflow": 1})\n'
    played_tank.write("tank.py", played_tank.read("tank.py") + broken)
    note = "---\nids: doc/Tank-v0\nvariants: {fast: {kwargs: {inflow: 0.2}}, old: {kwargs: {inflow: 0.3}}}\n---"
    played_tank.write("site/notes/tank.md", note)
    played_tank.run("lock")
    played_tank.edit("site/notes/tank.md", "0.2}}, old", "0.25}}, new")
    played_tank.edit("tank.py", '{"outflow": 1}', "{}")

    said = {
        found["subject"]: found["message"]
        for found in played_tank.json("check", status=1)
        if found["rule"] == "changed"
    }
    assert said.keys() == {f"{ID}@fast", f"{ID}@old", f"{ID}@new", "doc/Broken-v0"}
    assert "Level (observation[0]) was" in said[f"{ID}@fast"]
    assert ("no note names it" in said[f"{ID}@old"]) and ("not in the lock" in said[f"{ID}@new"])
    assert "works now" in said["doc/Broken-v0"]


def test_lock_names_the_lines_that_no_run_reached(folder):
    folder.write("vault.py", (SUITES / "vault_env.py").read_text("utf-8"))
    folder.write("envdoc.toml", 'suites = ["vault"]\nsteps = 100\nsearch = 2000')
    line = folder.read("vault.py").split("\n").index("                reward = -0.5") + 1
    assert f"Vault-v0: no run reached vault.py:{line}." in folder.run("lock").stderr


def test_check_repeats_the_locked_cutoffs_whatever_the_budget(tank):
    tank.write("envdoc.toml", 'suites = ["tank"]\nsearch = 100\n')
    tank.run("lock")
    tank.write("envdoc.toml", tank.read("envdoc.toml") + "budget = 0.000001")
    tank.edit("tank.py", "class Tank", "calls = iter(range(10**9))\nclass Tank")
    tank.edit("tank.py", "-abs(self.level - 1.25)", "-abs(self.level - 1.25) * (np.nan if next(calls) == 1500 else 1)")
    assert ("not-finite", ID) in tank.findings()


def test_rounding_noise_and_another_sampler_are_no_change(locked):
    locked.edit("tank.py", "- 0.05, 0", "- 0.05 + 1e-9, 0")
    locked.edit("tank.py", "class Tank", "spaces.Discrete.sample = lambda *_, **__: 1\nclass Tank")
    assert locked.findings(status=0) == []


def test_a_finding_names_the_packages_that_differ(locked):
    lock = json.loads(locked.read("envdoc.lock"))
    lock["suites"]["tank"][ID]["packages"]["numpy"] = "0.9"
    locked.write("envdoc.lock", lock)
    locked.edit("tank.py", "- 1.25)", "- 1.26)")
    assert "numpy 0.9 is now" in locked.run("check", status=1).stdout


def test_an_env_that_is_not_reproducible_locks_its_spec_alone(folder, catalog_file):
    folder.run("lock", "--catalog", catalog_file)
    entries = json.loads(folder.read("envdoc.lock"))["suites"]["behaviour_envs"]
    assert ["fingerprints" in entries[f"walk/{name}-v0"] for name in ("IgnoresSeed", "Slippery")] == [False, True]


def test_diff_of_two_ids_and_of_two_catalogs(played_tank, catalog_file):
    lines = played_tank.json("diff", "sub/Counter-v2", "sub/Counter-v10", "--catalog", catalog_file, status=1)
    assert {line["fact"]: (line["a"], line["b"]) for line in lines}["time limit"] == ("10", "9")

    played_tank.run("build", "--no-html")
    played_tank.write("old.json", played_tank.read("site/docs/envs/catalog.json"))
    played_tank.run("diff", "old.json", "site/docs/envs/catalog.json")
    played_tank.edit("tank.py", "- 1.25)", "- 2)")
    played_tank.run("build", "--no-html")
    assert (
        "| reward (sum"
        in played_tank.run("diff", "old.json", "site/docs/envs/catalog.json", "--format", "markdown", status=1).stdout
    )


def test_two_runs_at_once_both_keep_their_entries(tank):
    """Each waits, as it imports the suite, until the other has started too."""
    meet = (
        "import os, pathlib, time\n"
        "marks = pathlib.Path(os.environ['TEST_MARKS'])\n"
        "(marks / f'.{os.environ[\"RUN\"]}.mark').touch()\n"
        "while len(list(marks.glob('.*.mark'))) < 2:\n    time.sleep(0.01)\n"
    )
    tank.write("tank.py", f"{meet}{tank.read('tank.py')}gym.register('doc/Tank-v1', Tank)")
    runs = []
    for id in ("doc/Tank-v0", "doc/Tank-v1"):
        tank.environment["RUN"] = id[-1]
        runs.append(tank.start("lock", "--include", id))
    assert [(run.communicate()[0], run.returncode) for run in runs] == [("", 0)] * 2
    assert list(json.loads(tank.read("envdoc.lock"))["suites"]["tank"]) == ["doc/Tank-v0", "doc/Tank-v1"]
