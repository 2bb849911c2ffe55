"""Every command on envs of several agents, and on vector envs."""

import re
import shutil
import subprocess
import sys

import pytest
from helpers import LITTLE_PLAY, NO_PLAY, SUITES, Folder, needs


def with_zoo(folder, config):
    shutil.copytree(SUITES / "zoo", folder / "zoo", ignore=shutil.ignore_patterns("__pycache__"))
    folder.environment["PYTHONPATH"] = str(folder.path)
    folder.write("envdoc.toml", f"suites = ['zoo']\nsections = []\n{config}")
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = with_zoo(Folder(tmp_path_factory.mktemp("zoo")), LITTLE_PLAY)
    folder.run("build", "--no-html")
    return folder


def page_of(folder, name):
    (page,) = (folder / "site/docs/envs").glob(f"*/*{name}*/index.md")
    return page.read_text("utf-8")


def printed_by_snippets(folder, page):
    """Runs each program that envdoc wrote on a page, and gives it with what it printed."""
    programs = re.findall(r"^```python\n((?:import|from) .*?)^```", page, re.DOTALL | re.MULTILINE)
    run = {"cwd": folder.path, "env": folder.environment, "text": True, "timeout": 120}
    return {program: subprocess.check_output([sys.executable, "-c", program], **run) for program in programs}


def test_a_suite_has_its_own_ids_and_none_of_pettingzoos(built):
    facts = {
        id: (row["agents"], row["turns"], row["reward_sharing"], row["max_steps"]) for id, row in built.rows().items()
    }
    assert facts == {
        "zoo/nim-v0": (2, "turn-based", "zero-sum", None),
        "zoo/relay-v0": (4, "simultaneous", "shared", 6),
    }


def test_true_docs_pass(built):
    assert built.findings(status=0) == []


def test_a_page_has_the_modules_text_and_each_groups_spaces(built):
    page = page_of(built, "relay")
    for words in ("Three runners move on", "For runner_0 to runner_2:", "For coach:", "up to 6 cycles", "Global state"):
        assert words in page.replace("\\_", "_")


@pytest.mark.parametrize(("name", "paid"), [("nim", "'player_0': 1"), ("relay", "'coach': ")])
def test_the_snippets_run(built, name, paid):
    printed = printed_by_snippets(built, page_of(built, name))
    assert any("agent_iter" in program for program in printed)
    assert any(paid in output for output in printed.values())


def test_the_overview_asks_about_agents_only_where_some_env_has_several(built, folder):
    assert "reward_sharing" in built.read("site/docs/envs/assets/rows.js")
    folder.write("envdoc.toml", f"suites = ['trolley_env']\n{NO_PLAY}")
    folder.run("build", "--no-html")
    assert "reward_sharing" not in folder.read("site/docs/envs/assets/rows.js")


def test_export_refuses(built):
    assert "it has several agents" in built.refuse("export", "zoo/nim-v0", "--to", "lerobot", "--output", "out")
    assert not (built / "out").exists()


def test_a_first_note_is_true(built, folder):
    with_zoo(folder, LITTLE_PLAY).run("note", "zoo/relay-v0")
    (note,) = folder.path.rglob("*relay-v0.md")
    assert "The time limit is 6 cycles." in note.read_text("utf-8")
    assert [rule for rule, _ in folder.findings(status=None) if rule.startswith("wrong-")] == []


def test_false_cells_and_examples_are_found(folder):
    with_zoo(folder, NO_PLAY)
    for old, new in [
        ("| No ", "| Yes"),
        ("'player_1']`", "'player_2']`"),
        ("| Discrete(3) ", "| Discrete(4) "),
        ("[0,7]", "[0,9]"),
        ('v0", matches=7', 'v0", matches=9'),
    ]:
        folder.edit("zoo/nim.py", old, new)
    for old, new in [("Count        | 4", "Count        | 3"), ("(3),(1)", "(3),(2)"), ("| (3,) ", "| (4,) ")]:
        folder.edit("zoo/relay.py", old, new)

    found = sorted((one["subject"][4:-3], one["line"], one["rule"]) for one in folder.json("check", status=1))
    assert found == [
        ("nim", 7, "wrong-agents"),
        ("nim", 8, "wrong-agents"),
        ("nim", 11, "wrong-space"),
        ("nim", 13, "wrong-bound"),
        ("nim", 20, "wrong-default"),
        ("relay", 8, "wrong-agents"),
        ("relay", 10, "wrong-space"),
        ("relay", 12, "wrong-space"),
    ]


@pytest.mark.parametrize(
    ("names", "is_false"),
    [("runner_[0-2], coach", False), ("runner_[0-3], coach", True), ("runner_0, ..., runner_N", False)],
)
def test_names_may_be_written_as_a_range(folder, names, is_false):
    with_zoo(folder, NO_PLAY).edit("zoo/relay.py", "runner_0, ..., runner_2, coach", names)
    assert (("wrong-agents", "zoo/relay-v0") in folder.findings(status=None)) == is_false


@pytest.mark.parametrize("creator", ["env", "parallel_env"])
def test_an_env_that_is_not_registered_goes_by_its_module(folder, creator):
    folder.write("race_v1.py", (SUITES / "zoo/relay.py").read_text("utf-8"))
    folder.write("envdoc.toml", NO_PLAY)
    assert folder.rows("--suite", f"race_v1:{creator}")["race_v1"]["agents"] == 4


@pytest.mark.parametrize(("registers", "suite"), [(True, '"zoo"'), (False, '"zoo.nim:env"')])
def test_init_finds_them(folder, registers, suite):
    (with_zoo(folder, "") / "envdoc.toml").unlink()
    if not registers:
        folder.write("zoo/__init__.py", "")
    folder.run("init", "--depth", "spec")
    assert suite in folder.read("envdoc.toml")


VECTOR_SUITE = """
    import gymnasium as gym
    from gymnasium.envs.classic_control import CartPoleEnv

    def copies(num_envs=1, wrap=lambda env: env):
        return gym.vector.SyncVectorEnv([lambda: wrap(CartPoleEnv())] * num_envs, autoreset_mode="SameStep")

    def stacks(num_envs=1):
        return copies(num_envs, lambda env: gym.wrappers.FrameStackObservation(env, 3))

    gym.register("only-v0", vector_entry_point="poles:copies")
    gym.register("both-v0", CartPoleEnv, vector_entry_point="poles:stacks")
"""


@needs("gymnasium", "1.1")
def test_a_page_says_what_make_vec_gives(folder):
    folder.write("poles.py", VECTOR_SUITE)
    folder.write("envdoc.toml", f"suites = ['poles']\n{LITTLE_PLAY}")
    folder.run("build", "--no-html")

    assert re.search(r"That one has other spaces.*\(3, 4\)", page_of(folder, "both"))
    printed = printed_by_snippets(folder, page_of(folder, "only"))
    assert all("make_vec" in program for program in printed)
    assert any("terminated True" in output for output in printed.values())
