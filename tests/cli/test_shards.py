import shutil

import pytest
from helpers import LITTLE_PLAY, NO_PLAY, TANK, probes

LEVELS = TANK.partition('gym.register("doc/Tank-v0"')[0] + (
    "for size in range(5):\n"
    '    gym.register(f"doc/Tank-v{size}", Tank, max_episode_steps=40, reward_threshold=-5,'
    ' kwargs={"bounded": size == 3})\n'
)
SHARDS = ("1/2", "2/2")


@pytest.fixture
def tanks(tank):
    """Five ids share a docstring, whose bounds are true of one."""
    tank.write("tank.py", LEVELS)
    return tank


def build_shards(folder, shards, *flags):
    for shard in shards:
        folder.run("build", "--no-html", "--shard", shard, *flags)
        shutil.copytree(folder / "site/docs/envs", folder / f"site/shards/{shard[0]}")
    return [word for shard in shards for word in ("--catalog", f"site/shards/{shard[0]}/catalog.json")]


def test_merged_shards_are_the_bytes_of_one_run(folder):
    action = {"min": [0], "max": [1], "mean": [0.5], "std": [0.5]}
    folder.write("stats.json", {"pushes": {"action": action}})
    folder.write(
        "envdoc.toml",
        "suites = ['gymnasium']\ninclude = ['CartPole*', 'FrozenLake-v1', 'Ant-v2']\n"
        f"datasets = [{{ path = 'stats.json', env = 'FrozenLake-v1' }}]\n{LITTLE_PLAY}",
    )
    catalogs = build_shards(folder, ["2/2", "1/2"])
    assert "Warning" not in folder.run("build", "--no-html", *catalogs).stderr
    merged = folder.tree("site/docs")
    assert any(name.endswith(".webp") for name in merged) and "datasets/index.md" in merged
    folder.run("build", "--no-html")
    assert folder.tree("site/docs") == merged


def test_shards_are_even_and_a_missing_one_is_named(tanks):
    catalogs = build_shards(tanks, ["1/3", "2/3", "3/3"])
    parts = [list(tanks.rows("--catalog", file)) for file in catalogs[1::2]]
    assert sorted(map(len, parts)) == [1, 2, 2] and len(set().union(*parts)) == 5
    warning = tanks.run("list", *catalogs[:4]).stderr
    assert "Of the 3 shards of tank, the catalogs hold only 1/3, 2/3." in warning


def test_a_shard_may_be_empty(tank):
    assert list(tank.rows(*build_shards(tank, SHARDS))) == ["doc/Tank-v0"]
    assert tank.findings("--shard", "2/2", status=0) == []


def test_shards_in_one_folder_fill_the_cache_for_a_whole_build(tanks):
    running = [tanks.start("build", "--no-html", "--shard", shard) for shard in SHARDS]
    assert [(one.communicate()[0], one.returncode) for one in running] == [("", 0), ("", 0)]
    assert probes(tanks.run("build", "--no-html")) == (0, 5)


@pytest.mark.parametrize(
    ("true", "false", "settings"),
    [
        ("", "", NO_PLAY),
        ("shape `(2,)`", "shape `(3,)`", NO_PLAY),
        ("`spilled`", "`overflow`", LITTLE_PLAY),  # only playing the other shard's ids can tell
    ],
)
def test_the_shards_of_a_check_find_what_one_run_does(tanks, true, false, settings):
    tanks.edit("tank.py", true, false)
    tanks.edit("envdoc.toml", NO_PLAY, settings)
    whole = tanks.json("check", status=None)
    assert any(row["severity"] == "error" for row in whole) == bool(false)
    found = [row for shard in SHARDS for row in tanks.json("check", "--shard", shard, status=None)]
    assert sorted(found, key=str) == sorted(whole, key=str)


def test_the_first_shard_checks_the_regions(tanks):
    tanks.write("README.md", "<!-- envdoc: list --columns id -->\n<!-- /envdoc -->\n")
    tanks.edit("envdoc.toml", NO_PLAY, f"{NO_PLAY}documents = ['README.md']")
    assert [rule for rule, _ in tanks.findings("--shard", "1/2")] == ["stale-region"]
    assert tanks.findings("--shard", "2/2", status=0) == []
    tanks.run("sync")
    assert tanks.findings("--shard", "1/2", status=0) == []


@pytest.mark.parametrize("text", ["0/2", "3/2", "2", "1/0", "a/b", "-1/2"])
def test_a_shard_that_is_none_is_refused(tank, text):
    assert "The first of four shards is 1/4." in tank.refuse("build", "--shard", text)
