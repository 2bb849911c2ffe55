"""The Python API."""

import contextlib
import ctypes
import subprocess
import sys
import threading
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import TANK

import envdoc


class Coin(gym.Env):
    """Guess a coin that may land on its edge, which is outside its space."""

    observation_space = action_space = gym.spaces.Discrete(2)
    calls = 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        self.calls += 1
        side = int(getattr(self, "own_generator", self.np_random).integers(3))
        return side, float(side == action), side == 2, False, {}

    def close(self):
        self.calls += 1


@pytest.fixture(autouse=True)
def in_a_project(folder, monkeypatch):
    folder.write("envdoc.toml", "steps = 100\nsearch = 0\nrules = { undocumented = 'off' }")
    monkeypatch.chdir(folder.path)


def test_a_live_env_is_described_from_copies(folder):
    live = gym.wrappers.TimeLimit(Coin(), 9)
    coin = envdoc.describe(live)

    assert (live.unwrapped.calls, coin.caveat) == (0, None)
    assert (coin.summary["id"], coin.summary["max_steps"], coin.summary["random_step"]) == ("Coin", 9, True)
    assert "outside-space" in [finding.rule for finding in coin.findings]
    assert "error[outside-space] Coin: " in repr(coin.findings)
    assert list(coin.dims["feature"]) == ["observation", "action"]
    assert all("Discrete(2)" in text for text in (str(coin), coin.to_markdown(), coin._repr_html_()))
    assert [path.name for path in folder.path.iterdir()] == ["envdoc.toml"]


def test_copies_do_not_make_an_unseeded_generator_look_reproducible():
    live = Coin()
    live.own_generator = np.random.default_rng()
    assert envdoc.describe(live).summary["reproducible"] is False


def test_an_env_that_cannot_be_copied_gives_what_it_declares():
    live = Coin()
    live.guard = threading.Lock()
    with pytest.warns(UserWarning, match="only what it declares"):
        coin = envdoc.describe(live)
    assert (coin.summary["action_space"], coin.summary["random_step"]) == ("Discrete(2)", None)
    assert all("was not run" in text for text in (str(coin), coin.to_markdown(), coin._repr_html_()))


def test_a_factory_gives_the_id_and_the_kwargs_of_the_env_that_it_makes():
    lake = envdoc.describe(lambda: gym.make("FrozenLake-v1", is_slippery=False), depth="spec")
    assert (lake.summary["id"], lake.summary["max_steps"]) == ("FrozenLake-v1", 100)
    assert "False" in next(line for line in lake.to_markdown("arguments").splitlines() if "slippery" in line)


def test_an_id_that_only_the_caller_has_registered(monkeypatch):
    monkeypatch.setitem(gym.registry, "Coin-v3", gym.envs.registration.EnvSpec("Coin-v3", Coin, max_episode_steps=4))
    assert envdoc.describe("Coin-v3", depth="spec").summary["max_steps"] == 4


def test_what_is_no_env_is_refused():
    with pytest.raises(envdoc.EnvdocError, match="not int"):
        envdoc.describe(3)


def test_importing_envdoc_imports_nothing_heavy():
    program = "import sys, envdoc; print({'pandas', 'gymnasium', 'pydantic', 'numpy'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_list_envs_gives_the_table_of_list(folder, catalog_file):
    frame = envdoc.list_envs(catalogs=catalog_file, include="walk/*")
    rows = folder.json("list", "--catalog", catalog_file, "--include", "walk/*")
    assert (list(frame.columns), list(frame.id)) == (list(rows[0]), [row["id"] for row in rows])
    with pytest.raises(envdoc.EnvdocError, match="not a tag"):
        envdoc.list_envs(can="12")


class Logged(Coin):
    """It writes to the file `log`: once with `how="holds"` or `"empties"`, and else at each step."""

    def __init__(self, log, how):
        super().__init__()
        self.log, self.how = log, how
        if how == "holds":
            self.held = open(log, "w")  # noqa: PTH123, SIM115
        elif how == "holds natively":
            self.guard, self.held = threading.Lock(), ctypes.CDLL(None).creat(log.encode(), 0o600)
        elif how == "empties":
            self.guard = threading.Lock()  # so that only its spec can be sent
            Path(log).write_text("")

    def step(self, action):
        if self.how == "appends":
            with contextlib.suppress(BaseException), Path(self.log).open("a") as log:
                log.write("a step")
        elif self.how == "removes":
            Path(self.log).unlink()
        elif self.how == "starts a program":
            subprocess.run([sys.executable, "-c", "open(__import__('sys').argv[1], 'w')", self.log], check=True)
        elif self.how == "uses a shell":
            subprocess.run(f"echo a step >{self.log}", shell=True, check=True)
        return super().step(action)


class Remade(Logged, gym.utils.EzPickle):
    def __init__(self, log, how):
        Logged.__init__(self, log, "empties")
        gym.utils.EzPickle.__init__(self, log, how)


@pytest.mark.parametrize(
    "how", ["holds", "holds natively", "empties", "appends", "removes", "starts a program", "uses a shell", "remade"]
)
def test_no_copy_of_a_live_env_touches_the_callers_file(folder, how):
    log = folder / "train.log"
    spec = gym.envs.registration.EnvSpec("Logged-v0", Remade if how == "remade" else Logged, max_episode_steps=30)
    live = gym.make(spec, log=str(log), how=how)
    log.write_text("my run")
    with pytest.warns(UserWarning) as warned:
        logged = envdoc.describe(live)
    assert (log.read_text(), logged.summary["max_steps"], logged.summary["reward_max"]) == ("my run", 30, None)
    assert "was not run" in logged.caveat
    assert any("train.log" in str(warning.message) for warning in warned)


def test_an_env_that_cannot_be_copied_and_touches_nothing_is_made_again():
    live = gym.make(gym.envs.registration.EnvSpec("Coin-v0", Coin, max_episode_steps=30))
    live.unwrapped.guard = threading.Lock()
    with pytest.warns(UserWarning, match="made again from its spec"):
        assert envdoc.describe(live).summary["reward_max"] == 1


def test_a_package_that_is_upgraded_between_two_calls_has_its_new_version(folder, monkeypatch):
    folder.write("site-packages/tank.py", TANK)
    folder.write("site-packages/tank.dist-info/RECORD", "tank.py,,\n")
    monkeypatch.syspath_prepend(folder / "site-packages")
    for version in ("1.0", "2.0"):
        folder.write("site-packages/tank.dist-info/METADATA", f"Name: tank\nVersion: {version}\n")
        assert f"tank {version}" in str(envdoc.describe("tank:Tank", depth="spec"))
