"""What envs declare, and that a bad one costs only its own row."""

import math

import pytest
from helpers import LITTLE_PLAY, NO_PLAY, TANK

from envdoc.workers import display


# Without a fork, playing an env starts Python twice. `test_both_start_methods_give_the_same_rows` plays some so.
@pytest.mark.parametrize(
    "settings", ["steps = 20\nsearch = 20", f'{NO_PLAY}start_method = "spawn"'], ids=["fork", "spawn"]
)
def test_a_failing_env_costs_only_its_own_row(folder, settings):
    folder.write("envdoc.toml", f"jobs = 1\n{settings}")
    rows = folder.rows("--suite", "awkward_envs", "--exclude", "awk/Huge*", "--exclude", "awk/Hangs*")

    failed = {id: row["status"] for id, row in rows.items() if row["status"] != "ok"}
    assert failed == {
        "awk/EmptyAssert-v0": "error",
        "awk/Exits-v0": "error",
        "awk/NeedsArgument-v0": "error",
        "awk/NeedsPackage-v0": "missing-dependency",
        "awk/Segfault-v0": "crashed",
    }
    assert len(rows) == 13
    assert "AssertionError (in make, at awkward_envs.py:" in rows["awk/EmptyAssert-v0"]["error"]
    assert "SIGSEGV" in rows["awk/Segfault-v0"]["error"]
    assert [path.name for path in folder.path.iterdir() if path.name[0] != "."] == ["envdoc.toml"]
    assert not folder.processes()


@pytest.mark.parametrize("start_method", ["auto", "spawn"])
def test_an_env_that_hangs_costs_only_its_own_row(folder, start_method):
    folder.write("envdoc.toml", f'start_method = "{start_method}"\nsteps = 20\nsearch = 0\njobs = 2\ntimeout = 1')
    rows = folder.rows("--suite", "awkward_envs", "--include", "awk/Hangs*", "--include", "awk/Noisy-v0")

    statuses = {id: row["status"] for id, row in rows.items()}
    assert statuses == {"awk/HangsInMake-v0": "timeout", "awk/HangsInStep-v0": "timeout", "awk/Noisy-v0": "ok"}
    assert rows["awk/HangsInStep-v0"]["action_space"] == "Discrete(2)"
    assert not folder.processes()


def test_workers_never_share_a_connection_that_the_import_opened(folder):
    """As pyglet's to the display. Here the one answer on it goes to the first env that asks."""
    opens = "import socket\nOURS, THEIRS = socket.socketpair()\nTHEIRS.send(b'2')\nOURS.setblocking(False)\n"
    asks = "def make():\n    OURS.recv(1)\n    return gym.make('CartPole-v1').unwrapped\n"
    registers = "for name in 'AB':\n    gym.register(f'{name}-v0', make)\n"
    folder.write("screen.py", f"import gymnasium as gym\n{opens}{asks}{registers}")
    folder.write("envdoc.toml", 'jobs = 1\ndepth = "spec"')
    assert [row["status"] for row in folder.rows("--suite", "screen").values()] == ["ok", "ok"]


def test_both_start_methods_give_the_same_rows(folder):
    arguments = ("--suite", "behaviour_envs", "--include", "walk/[RS]*", "--no-cache")
    folder.write("envdoc.toml", LITTLE_PLAY)
    forked = folder.rows(*arguments)
    folder.write("envdoc.toml", LITTLE_PLAY + 'start_method = "spawn"')
    assert folder.rows(*arguments) == forked


def test_every_kind_of_space_is_described_to_its_leaves(catalog):
    env = catalog.find("awk/EverySpace-v0")
    leaves = {leaf.key.removeprefix("observation."): leaf for leaf in env.features}

    assert (leaves["half_open"].low, leaves["half_open"].high) == ([0, -math.inf], [math.inf, 4.8])
    assert (leaves["dials"].low, leaves["dials"].high) == ([1, 1], [3, 4])
    assert (leaves["switches"].shape, leaves["switches"].bytes) == ([2, 2], 4)
    assert (leaves["nested.1.inner"].low, leaves["nested.1.inner"].rows) == ([-1], 2)
    assert [leaves[key].within for key in ("queue.item", "graph.edges", "either.1")] == ["Sequence", "Graph", "OneOf"]
    assert (leaves["colour"].text, leaves["word"].kind, leaves["scalar"].size) == ("Colour", "Text", 1)
    assert list(leaves["action"].values) == [-1, 0, 1]
    assert env.observation_space.size is None


def test_an_image_has_a_row_per_channel(folder):
    rows = folder.json("show", "awk/Huge-v0", "--suite", "awkward_envs", "--dims", "--depth", "spec")
    assert [(row["low"], row["high"]) for row in rows if row["feature"] == "observation"] == [(0, 255)] * 3


def test_the_registration_and_the_source_are_recorded(catalog):
    tank, other = catalog.find("doc/Tank-v0"), catalog.find("doc/RegisteredOtherwise-v0")
    assert (tank.source.path, tank.defaults, tank.dt) == (
        "documented_envs.py",
        {"inflow": "0.1", "bounded": "True"},
        0.05,
    )
    assert other.arguments["inflow"] == "0.2"
    assert "TimeLimit" in tank.wrappers
    assert catalog.find("doc/Inherits-v0").documented_by == "documented_envs.Tank"
    assert catalog.find("awk/FromFunction-v0").spec.kwargs == {"grid": "array([[1.0, 0.0], [0.0, 1.0]])"}


@pytest.mark.parametrize(
    ("id", "limit"),
    [
        ("walk/Clockwork-v0", (None, 50, "declared")),
        ("walk/InnerLimit-v0", (None, 37, "measured")),
        ("sub/Counter-v2", (None, 10, "declared")),
        ("sub/VaryingLimit-v0", (10, 20, "measured")),
        ("sub/VectorOnly-v0", (None, 30, "measured")),
        ("sub/SetsBothFlags-v0", (None, 30, "measured")),
        ("sub/TruncatesByAction-v0", None),
        ("sub/Endless-v0", None),
    ],
)
def test_time_limit(catalog, id, limit):
    env = catalog.find(id)
    assert env.status == "ok"
    assert (env.limit and (env.limit.shortest, env.limit.steps, env.limit.origin)) == limit


def test_an_env_may_read_a_file_of_the_project(tank):
    tank.edit("tank.py", "self.inflow, angle = inflow,", 'self.inflow, angle = float(open("data/inflow.txt").read()),')
    tank.write("data/inflow.txt", "0.1")
    assert tank.rows()["doc/Tank-v0"]["status"] == "ok"


def test_a_suite_may_register_in_a_function(folder):
    folder.write("late.py", 'import gymnasium\ndef go(): gymnasium.register("Late-v0", "awkward_envs:Plain")')
    assert "MODULE:function" in folder.refuse("list", "--suite", "late")
    assert list(folder.rows("--suite", "late:go", "--depth", "spec")) == ["Late-v0"]


def test_two_suites_keep_their_own_version_of_one_id(folder):
    for name, limit in (("first", 3), ("second", 4)):
        folder.write(
            f"{name}.py",
            f'import gymnasium\ngymnasium.register("A-v0", "awkward_envs:Plain", max_episode_steps={limit})',
        )
    suites = ("--suite", "first", "--suite", "second", "--depth", "spec")

    assert [(row["suite"], row["max_steps"]) for row in folder.json("list", *suites)] == [("first", 3), ("second", 4)]
    assert folder.json("show", "A-v0", *suites)[0]["suite"] == "first"
    assert folder.json("show", "second:A-v0", *suites)[0]["max_steps"] == 4


@pytest.mark.skipif(not display.variables(), reason="needs a machine with no display, and OSMesa or EGL")
def test_an_env_that_renders_its_observation_gets_what_a_preview_does(folder):
    needs_gl = 'import os\n        if "MUJOCO_GL" not in os.environ:\n            raise OSError("no OpenGL context")\n'
    folder.write("tank.py", TANK.replace("super().reset(seed=seed)", f"{needs_gl}        super().reset(seed=seed)"))
    assert "OpenGL" in folder.read("tank.py")
    assert [row["status"] for row in folder.json("list", "--suite", "tank")] == ["ok"]
