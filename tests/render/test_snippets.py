"""The code on a page runs, and shows what the page says."""

import ast
import os
import re
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from helpers import SUITES
from page_records import site_of, spec, working

from envdoc.model.behaviour import Witness
from envdoc.model.code import Code
from envdoc.model.features import Space
from envdoc.model.runs import Draws, Reached, Run, as_moves
from envdoc.render import snippets

pytestmark = pytest.mark.filterwarnings("ignore")
HASHED = """
import gymnasium as gym

class Hashed(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(10**9), gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return hash("duck") % 10**9, 0.0, False, False, {}

gym.register("Pond-v1", Hashed)
"""


class Strict(gym.Env):
    """Pays 1 for each action that lies in its space."""

    observation_space = spaces.Discrete(1)

    def __init__(self, space):
        self.action_space = space

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, int(action in self.action_space), False, False, {}


def with_run(actions, kind="Discrete"):
    reached = Reached(runs=[Run(seed=1, moves="0"), Run(seed=1, moves=as_moves(actions))])
    return working(action_space=Space(kind=kind, text=kind), reached=reached)


def test_every_kept_run_is_repeated_by_its_script(catalog, monkeypatch):
    monkeypatch.syspath_prepend(SUITES)
    envs = [env for env in catalog.envs if env.reached and env.reached.runs and env.randomness.reproducible.value]
    envs = [env for env in envs if env.suite in ("behaviour_envs", "subtle_envs") and not env.reached.faults]
    envs = list(filter(snippets.can_be_made, envs))
    assert len(envs) > 10
    for env in envs:
        printed = []
        names = {}
        names["print"] = lambda _, names=names, printed=printed: printed.append(np.ravel(names["total"]).tolist())
        exec(snippets.runs(env, env.suite), names)
        totals = [run.total for run in env.reached.runs if run.steps]
        assert printed == [pytest.approx(total, rel=1e-4) for total in totals], env.id


@pytest.mark.parametrize(
    ("space", "action"),
    [
        (spaces.Discrete(3), 2),
        (spaces.Box(-np.inf, np.inf, (2,)), [0.1, np.inf]),
        (spaces.MultiBinary(2), [0, 1]),
        (spaces.Text(5, charset="ab "), "a b"),
        (spaces.Dict(go=spaces.Tuple([spaces.Discrete(2), spaces.Box(0, 1, (1,))])), {"go": [1, [0.5]]}),
        (spaces.Sequence(spaces.Discrete(2)), [0, 1]),
        (spaces.OneOf([spaces.Discrete(2), spaces.Box(0, 1, (1,))]), [1, [0.5]]),
    ],
)
def test_a_run_sends_actions_of_the_right_type(space, action, capsys, monkeypatch):
    monkeypatch.setattr(gym, "make", lambda _: Strict(space))
    env = working(
        action_space=Space(kind=type(space).__name__, text=""),
        reached=Reached(runs=[Run(seed=1, moves=as_moves([action] * 3))]),
    )
    exec(snippets.runs(env, "gymnasium"), {})
    assert capsys.readouterr().out.startswith("run 1: last reward 1, return 3,")


def test_random_actions_are_drawn_again_and_not_written_out(monkeypatch):
    monkeypatch.setattr(gym, "make", lambda _: Strict(spaces.Box(-1, 1, (2,))))
    run = Run(seed=1, draws=Draws(seed=4, skipped=7, steps=900, low=[-1, -0.4], high=[1, 0.4], dtype="float32"))
    code, names = (
        snippets.runs(working(action_space=Space(kind="Box", text=""), reached=Reached(runs=[run])), "os"),
        {},
    )
    exec(code, names)
    assert len(code) < 1000
    assert np.array_equal([action for action, _ in names["runs"][1][1]], np.float32(run.actions))


def test_the_code_on_the_page_repeats_a_long_run_too(monkeypatch, capsys):
    monkeypatch.setattr(gym, "make", lambda _: Strict(spaces.Discrete(2)))
    page = site_of(with_run([0, 1] * 2000))["envs/pond/Pond-v1/index.md"]
    code = re.search(r"Repeat the 2 runs.*?```python\n(.*?)```", page, re.DOTALL)[1]
    exec(code.replace("import pond", ""), {})
    assert "run 2: last reward 1, return 4000," in capsys.readouterr().out


def test_a_difference_between_interpreters_shows_when_its_snippet_runs_twice(tmp_path):
    (tmp_path / "pond.py").write_text(HASHED, "utf-8")
    code = snippets.program(working(), "pond", Witness(method="interpreters", seed=1, step=1))

    def printed(hash_seed):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)

    assert printed("1") == printed("1") != printed("2")


def test_the_call_has_the_suites_own_make_and_every_wrapper():
    wrappers = ["gymnasium.wrappers:FrameStackObservation(stack_size=3)", "mine:Clip"]
    env = working(code=Code(make="pond.make"), made_with={"depth": "2"}, wrapped_with=wrappers)
    assert snippets.program(env, "pond:register").splitlines() == [
        "import pond",
        "pond.register()",
        "import gymnasium.wrappers",
        "import mine",
        "",
        'env = mine.Clip(gymnasium.wrappers.FrameStackObservation(pond.make("Pond-v1", depth=2), stack_size=3))',
    ]


def test_a_class_that_is_not_registered_is_imported():
    draft = working(spec=spec("Vault-v0", in_registry=False, entry_point="draft:Vault"), made_with={"strict": "True"})
    assert snippets.program(draft, "draft") == "from draft import Vault\n\nenv = Vault(strict=True)"
    assert not snippets.can_be_made(working(spec=spec("Live-v0", in_registry=False)))


def test_no_text_of_a_catalog_becomes_code():
    attack = "__import__('os').remove('x')"
    env = working(code=Code(make=attack), made_with={attack: attack}, wrapped_with=[f"m:W({attack})", f"m:{attack}"])
    calls = [node.func for node in ast.walk(ast.parse(snippets.program(env, attack))) if isinstance(node, ast.Call)]
    assert set(map(ast.unparse, calls)) == {"importlib.import_module", "gym.make", "m.W", "wrap"}
