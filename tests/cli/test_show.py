"""`show` on any env: a class in a file, with kwargs and wrappers, or a variant."""

import json

import pytest
from helpers import TANK

from envdoc import EnvdocError, config
from envdoc.collect import changes, selection
from envdoc.collect.gather import Collection
from envdoc.model.catalog import Catalog, Suite
from envdoc.model.envs import Env, Registration
from envdoc.model.runs import Reached, Run
from envdoc.plumbing import literals
from envdoc.views import brief, runs
from envdoc.workers import foreign

SPEC = Registration(id="Lake-v1", name="Lake")
LAKE = Env(suite="s", spec=SPEC, variants={name: Env(suite="s", spec=SPEC, variant=name) for name in ("firm", "big")})
CATALOG = Catalog(
    format="envdoc-catalog", version=1, suites=[Suite(name="s", target="s", registered=[SPEC])], envs=[LAKE]
)


@pytest.fixture
def draft(folder):
    folder.write("work/draft.py", TANK.partition("gym.register")[0])
    folder.write("envdoc.toml", 'depth = "spec"')
    return folder


def test_a_class_in_a_file_with_a_kwarg_and_a_wrapper(draft):
    flags = ("--kwarg", "inflow=inf", "--kwarg", "max_episode_steps=7", "--wrapper", "FrameStackObservation(3)")
    (row,) = draft.json("show", "work/draft.py:Tank", *flags)
    assert (row["id"], row["obs_size"], row["max_steps"]) == ("Tank", 6, 7)
    assert row["record"]["made_with"]["inflow"] == "inf"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("work/draft.py:Tnak", "no class or function 'Tnak'. Did you mean Tank?"),
        ("work/drafts.py:Tank", "does not exist. Did you mean draft.py?"),
        ("work/draft.py:Tank --kwarg inflw=1", "takes no kwarg 'inflw'. Did you mean inflow?"),
        ("work/draft.py:Tank --wrapper gymnasium.wrappers:TimeLimt(3)", "Did you mean TimeLimit?"),
        ("work/draft.py:Tank --wrapper TimeLimit(max_steps=3)", "Did you mean max_episode_steps?"),
        ("work/draft.py:Tank --section reward", "Did you mean rewards?"),
    ],
)
def test_a_wrong_name_gets_the_nearest_right_one(draft, arguments, message):
    assert message in draft.refuse("show", *arguments.split())


@pytest.mark.parametrize(
    ("typed", "source"),
    [
        ("3", "3"),
        ("8x8", "'8x8'"),
        ("[1, -inf]", "[1, -inf]"),
        ("print(1)", "'print(1)'"),
        ("", "''"),
        ("a=b", "'a=b'"),
    ],
)
def test_a_kwarg_is_a_literal_or_else_text(tmp_path, typed, source):
    assert changes.parse([f"name={typed}"], [], tmp_path).kwargs == {"name": source}
    literals.value(source)


@pytest.mark.parametrize("typed", ["m:W(lambda x: x)", "m:W(1)(2)", "m:W(1", "m:W(1) or exit()", "m:"])
def test_a_wrapper_that_is_not_one_plain_call_is_refused(tmp_path, typed):
    with pytest.raises(EnvdocError, match="--wrapper"):
        changes.parse([], [typed], tmp_path)


@pytest.mark.parametrize(("module", "words"), [("dm_env", "not a gymnasium.Env"), ("gym.core", "old `gym`")])
def test_an_env_of_another_api_is_named_as_such(module, words):
    theirs = type("Mine", (type("Base", (), {"__module__": module}),), {})
    with pytest.raises(EnvdocError, match=words):
        foreign.require_env(theirs())


def test_a_step_in_the_old_form_is_explained(draft):
    draft.write("envdoc.toml", "")
    draft.write(
        "old.py", "from work.draft import Tank\nclass Old(Tank):\n def step(self, a): return super().step(a)[1:]"
    )
    assert "Its step returns four values, as in old Gym" in draft.json("show", "old:Old")[0]["error"]


def test_a_variant_goes_by_its_name():
    assert Collection(CATALOG).env("s:Lake-v1@firm").name == "Lake-v1@firm"
    with pytest.raises(EnvdocError, match="Did you mean firm"):
        Collection(CATALOG).env("Lake-v1@frim")


@pytest.mark.parametrize(
    ("flags", "kept"),
    [({"include": "*@firm"}, ["firm"]), ({"exclude": "*@firm"}, ["big"]), ({"include": "L*"}, ["firm", "big"])],
)
def test_globs_choose_variants(tmp_path, flags, kept):
    (env,) = selection.with_selected_variants([LAKE], config.load(tmp_path, **flags))
    assert list(env.variants) == kept


def test_a_run_has_a_row_for_each_thing_that_it_shows_and_fits_the_terminal():
    run = Run(seed=3, moves="2*1 " + "0 1 " * 500, shows=["reward-max", "termination"], reward=[5], terminated=True)
    env = LAKE.model_copy(update={"reached": Reached(runs=[run])})
    rows = runs.rows(env)
    assert [(row["shows"], row["seed"], row["actions"][:3]) for row in rows] == [
        ("reward-max", 3, [1, 1, 0]),
        ("termination", 3, [1, 1, 0]),
    ]
    assert len(json.dumps(rows)) > 6000
    assert max(len("  ".join(line)) for line in runs.cells(env, 80)) <= 80


def test_every_env_fits_a_screen_and_leads_with_what_it_is(catalog):
    screens = {env.id: brief.as_text(env, catalog).splitlines() for env in catalog.envs}
    assert screens["doc/Tank-v0"][1] == "Keep a water tank half full."
    assert max(map(len, screens.values())) <= 24
    assert max(len(line) for lines in screens.values() for line in lines[1:]) <= 80
