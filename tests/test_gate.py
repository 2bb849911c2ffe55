"""`check` with its config, baseline and lock, and adopting it."""

import json

import pytest
import yaml
from helpers import TANK

ID = "doc/Tank-v0"


def test_true_docs_pass_and_a_false_one_points_at_its_line(tank):
    assert "1 of 1 env documented (100%); 13 claims checked" in tank.run("check").stderr
    tank.edit("tank.py", "after 40 steps", "after 60 steps")
    (finding,) = tank.json("check", status=1)
    assert "after 60 steps" in tank.read(finding["file"]).split("\n")[finding["line"] - 1]
    assert "is 60 steps, but it is 40" in finding["message"]


def test_a_saved_catalog_gives_the_same_findings(built, folder, catalog_file):
    assert folder.findings("--catalog", catalog_file, "--include", "doc/*") == built.findings("--include", "doc/*")


def test_severities_and_ignores(tank):
    tank.edit("tank.py", "after 40 steps", "after 60 steps")
    tank.write("envdoc.toml", 'suites = ["tank"]\nrules = { wrong-limit = "warning" }')
    assert tank.findings(status=0) == [("wrong-limit", ID)]
    tank.write("envdoc.toml", 'suites = ["tank"]\nignore = [{ rule = "wrong-limit", ids = ["doc/*", "Gone-v0"] }]')
    assert tank.findings(status=0) == [("unused-ignore", "Gone-v0")]


def test_a_baseline_excuses_only_todays_findings(tank):
    tank.edit("tank.py", "after 40 steps", "after 60 steps")
    tank.run("check", "--write-baseline")
    tank.edit("tank.py", "class Tank", "\n\n\nclass Tank")
    assert tank.findings(status=0) == []
    tank.edit("tank.py", "after 60 steps", "after 70 steps")
    assert tank.findings() == [("wrong-limit", ID), ("stale-baseline", ID)]


def test_a_partial_run_keeps_the_rest_of_the_baseline_and_the_lock(folder, catalog_file):
    for command, file in ((("check", "--write-baseline"), "envdoc-baseline.json"), (("lock",), "envdoc.lock")):
        folder.run(*command, "--catalog", catalog_file)
        whole = folder.read(file)
        folder.run(*command, "--catalog", catalog_file, "--include", ID)
        assert folder.read(file) == whole


def test_github_gets_annotations_and_a_summary(tank):
    tank.environment["GITHUB_STEP_SUMMARY"] = str(tank / "summary.md")
    tank.edit("tank.py", "dt = 0.05` seconds", "dt = 0.02` seconds")
    assert tank.run("check", "--format", "github", status=1).stdout.startswith(
        "::error file=tank.py,line=11,title=envdoc wrong-dt::"
    )
    assert "1 of 1 env documented (100%)" in tank.read("summary.md")


@pytest.mark.parametrize(
    ("old", "new", "reported"),
    [
        ("- 1.25)", "- 1.26)", "reward (sum at step 1"),
        ("0.4 * action", "0.39 * action", "dynamics"),
        ("max_episode_steps=40", "max_episode_steps=50", "the time limit was 40, and is 50"),
        ("np.array([2.5,", "np.array([2.6,", "observation bounds"),
        ("reward_threshold=-5", "reward_threshold=-5, kwargs={'bounded': True}", "kwarg bounded was absent"),
        ('register("doc/Tank-v0"', 'register("doc/Tank-v1"', "no longer registered"),
        ('register("doc/Tank-v0"', 'register("doc/Tank-v1"', "not in the lock"),
    ],
)
def test_a_change_under_the_same_id_is_reported(tank, old, new, reported):
    tank.run("lock")
    tank.edit("tank.py", old, new)
    assert reported in " ".join(
        found["message"] for found in tank.json("check", status=1) if found["rule"] == "changed"
    )


def test_rounding_noise_and_another_sampler_are_no_change(tank):
    tank.run("lock")
    tank.edit("tank.py", "- 0.05, 0", "- 0.05 + 1e-9, 0")
    tank.edit("tank.py", "class Tank", "spaces.Discrete.sample = lambda *_, **__: 1\nclass Tank")
    assert tank.findings(status=0) == []


def test_a_finding_names_the_packages_that_differ(tank):
    tank.run("lock")
    lock = json.loads(tank.read("envdoc.lock"))
    lock["suites"]["tank"][ID]["packages"]["numpy"] = "0.9"
    tank.write("envdoc.lock", lock)
    tank.edit("tank.py", "- 1.25)", "- 1.26)")
    assert "numpy 0.9 is now" in tank.run("check", status=1).stdout


def test_an_env_that_is_not_reproducible_locks_its_spec_alone(folder, catalog_file):
    folder.run("lock", "--catalog", catalog_file)
    entries = json.loads(folder.read("envdoc.lock"))["suites"]["behaviour_envs"]
    assert ["rollouts" in entries[f"walk/{name}-v0"] for name in ("IgnoresSeed", "Slippery")] == [False, True]


def test_diff_of_two_ids_and_of_two_catalogs(tank, catalog_file):
    lines = tank.json("diff", "sub/Counter-v2", "sub/Counter-v10", "--catalog", catalog_file, status=1)
    assert {line["fact"]: (line["a"], line["b"]) for line in lines}["time limit"] == ("10", "9")

    tank.run("build", "--no-html")
    tank.write("old.json", tank.read("site/docs/envs/catalog.json"))
    tank.run("diff", "old.json", "site/docs/envs/catalog.json")
    tank.edit("tank.py", "- 1.25)", "- 2)")
    tank.run("build", "--no-html")
    assert (
        "| reward (sum"
        in tank.run("diff", "old.json", "site/docs/envs/catalog.json", "--format", "markdown", status=1).stdout
    )


@pytest.mark.parametrize(
    ("file", "suite"), [("tank.py", "tank"), ("src/tanks/__init__.py", "tanks"), ("lab/envs.py", "lab.envs")]
)
def test_init_finds_the_suite_and_never_overwrites(folder, file, suite):
    folder.write(file, TANK)
    folder.write(".github/workflows/envdoc-pages.yml", "mine")
    folder.run("init", "--source", "git+https://example.org/envdoc")

    assert f'suites = ["{suite}"]' in folder.read("envdoc.toml")
    assert folder.read(".github/workflows/envdoc-pages.yml") == "mine"
    assert yaml.safe_load(folder.read(".github/workflows/envdoc.yml"))["jobs"]["check"]["steps"][-1]["run"].startswith(
        "envdoc check"
    )
    before = folder.tree(".")
    folder.run("init")
    assert folder.tree(".") == before


def test_a_note_of_placeholders_is_still_undocumented(folder):
    folder.write("envdoc.toml", 'suites = ["documented_envs"]\ninclude = ["doc/Inherits-v0"]')
    folder.run("note")
    assert folder.findings() == [("undocumented", "doc/Inherits-v0")]
    folder.edit("site/notes/doc-Inherits-v0.md", "TODO:", "Words on")
    assert folder.findings(status=0) == []
