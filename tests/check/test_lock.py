"""The lock sees a change of behaviour, and nothing else."""

import json

import pytest

ID = "doc/Tank-v0"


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
