"""Each rule on one statement at a time: those that are false, and the true ones that look false."""

from pathlib import Path

import pytest

from envdoc.check import gate, statements
from envdoc.config import SECTIONS, Project
from envdoc.model.base import Location, Text

ACTION, OBSERVATION, ARGUMENTS, INFO = (
    f"## {title}\n" for title in ("Action Space", "Observation Space", "Arguments", "Info")
)
BOUNDS = f"{OBSERVATION}| Num | Observation | Min | Max |\n|---|---|---|---|\n"
DEFAULTS = f"{ARGUMENTS}| Parameter | Default |\n|---|---|\n"

# The tank has Discrete(2) actions, observations from [0, -0.41888] to [2.5, 0.41888], 40 steps, a threshold of -5,
# a dt of 0.05, the info key `spilled`, and the arguments inflow=0.1 and bounded=True.
FALSE = {
    "wrong-space": [
        f"{ACTION}The action space is `Discrete(3)`.",
        f"{ACTION}The action space is a `Box(-1, 1, (2,), float32)`.",
        f"{ACTION}There are three discrete actions:",
        f"{ACTION}The action is a `ndarray` with shape `(1,)`.",
        f"{ACTION}The action space is continuous.",
        f"{OBSERVATION}The observation shape is `(3,)`.",
        f"{OBSERVATION}The state is an 8-dimensional vector.",
        f"{OBSERVATION}By default, the observation space is a `Box(-Inf, Inf, (17,), float64)`.",
        f"{OBSERVATION}`spaces.Dict`",
    ],
    "wrong-bound": [
        f"{BOUNDS}| 0 | Level | 0 | 3 |",
        f"{BOUNDS}| 0 | Level | -Inf | 2.5 |",
        f"{BOUNDS}| 1 | Angle | ~ -0.416 rad (-24°) | 0.419 |",
        f"{BOUNDS}| 1 | Angle | -0.419 | pi |",
    ],
    "wrong-default": [
        f"{DEFAULTS}| `inflow` | `0.5` |",
        f"{DEFAULTS}| `bounded` | False |",
        f"{ARGUMENTS}- `inflow` (float): level per step. Defaults to `0.2`.",
        f"{ARGUMENTS}`bounded=False`: Whether to declare bounds.",
        "It fills by `inflow` (default is $0.3$).",
    ],
    "wrong-limit": [
        "The episode is truncated after 60 steps.",
        "Truncation: Episode length is greater than 500 (200 for v0).",
        "The default duration of an episode is 1,000 timesteps.",
        "The time limit is 39.",
    ],
    "wrong-threshold": ["The reward threshold is -9.", "The default reward threshold is -5 for v1 and 200 for v0."],
    "wrong-dt": ["Each step lasts 0.02 seconds.", "The default is $dt = 5 \\times 0.002 = 0.01$."],
    "unknown-info-key": [f"{INFO}- `p`: the probability.", 'Read it from `info["depth"]`.'],
    "unknown-argument": [f"{DEFAULTS}| `unheard_of` | `3` |"],
    "unknown-id": ['```python\ngym.make("doc/Tnak-v0")\n```', "Call `gymnasium.make('doc/Tank-v7')`."],
}
TRUE = [
    f"{ACTION}The action space is `Discrete(2)`.",
    f"{BOUNDS}| 1 | Angle | ~ -0.418 rad (-24°) | ~ 0.418 rad (24°) |",
    f"{BOUNDS}| excluded | x | -Inf | Inf |\n| 0 | Level | 0 | 5 / 2 |",
    f"{DEFAULTS}| `inflow` | `1.0/10.0` |",
    f"{ARGUMENTS}```python\ngym.make('doc/Tank-v0', inflow=0.3)\n```",
    "Episode length is greater than 500 (40 for v0).",
    f"{INFO}- `spilled`: whether it is full.",
    "`gym.make('doc/Tank')` takes the latest version.",
]
UNSURE = [
    f"{ACTION}If `continuous=True`, the action space is a `Box(-1, 1, (2,), float32)`.",
    f"{ACTION}### Continuous mode\nThe action space is `Box(-1, 1, (2,))`.",
    f"{OBSERVATION}The observation space is `Box(0, 1, (9,), float64)` if `bounded=False`.",
    f"{ACTION}| Num | Action | Min | Max |\n|---|---|---|---|\n| 0 | Close | 7 | 8 |",
    f"{DEFAULTS}| `inflow` (`v4` only) | `0.5` |",
    "The episode ends after 10 steps without progress.",
    "With `short=True`, the episode is truncated after 10 steps.",
    "The time limit is 2 seconds.",
    "An action is held for 25 simulator steps (each with a time step of `dt = 0.002 s`).",
    "The physics runs at an internal dt = 0.001.",
    "## Version History\n- v0: The reward threshold is 3. The episode is truncated after 10 steps.",
    f"{INFO}- `final_score`: only when the episode ends.",
    "Compare `gym.make('elsewhere/Unrelated-v3')`.",
]


def documented(catalog, markdown, id="doc/Tank-v0"):
    text = Text(markdown=markdown, location=Location(path="tank.py", line=100))
    return catalog.find(id).model_copy(update={"docstring": text})


def judge(catalog, *chosen):
    return [finding for judged in claims(catalog, *chosen) for finding in judged.findings()]


def claims(catalog, *chosen):
    return statements.judge(catalog.model_copy(update={"envs": list(chosen)}), Project(root=Path()))


def findings(catalog, env, sections=()):
    project = Project(root=Path(), sections=list(sections))
    return gate.for_pages(catalog.model_copy(update={"envs": [env], "datasets": []}), project)


@pytest.mark.parametrize(("rule", "markdown"), [(rule, text) for rule, texts in FALSE.items() for text in texts])
def test_a_false_statement_is_found_at_its_line(catalog, rule, markdown):
    (finding,) = judge(catalog, documented(catalog, markdown))
    assert (finding.rule, finding.location.line) == (rule, 100 + markdown.removesuffix("\n```").count("\n"))


@pytest.mark.parametrize("markdown", TRUE)
def test_a_true_statement_is_judged_true(catalog, markdown):
    assert {judged.outcome for judged in claims(catalog, documented(catalog, markdown)) if judged.verdicts} == {"true"}


@pytest.mark.parametrize("markdown", UNSURE)
def test_an_unsure_statement_gets_no_verdict(catalog, markdown):
    assert {judged.outcome for judged in claims(catalog, documented(catalog, markdown))} <= {"unsure"}


@pytest.mark.parametrize(
    ("statement", "flagged"),
    [
        ("The time limit is 10.", []),
        ("The time limit is 11.", ["sub/Counter-v2", "sub/Counter-v10"]),
        ("The time limit is 10 for v2 and 10 for v10.", ["sub/Counter-v10"]),
    ],
)
def test_a_shared_statement_is_false_only_if_false_for_all(catalog, statement, flagged):
    sharers = [documented(catalog, statement, f"sub/Counter-v{version}") for version in (0, 2, 10)]
    assert [found.subject for found in judge(catalog, *sharers) if found.subject != "sub/Counter-v0"] == flagged


def test_an_id_that_is_not_selected_still_shares_the_statement(catalog):
    assert judge(catalog, documented(catalog, "The time limit is 10.", "sub/Counter-v10")) == []


@pytest.mark.parametrize(
    ("headings", "missing"),
    [
        (["## Description", "## Observation Space", "## Action Space", "## Rewards", "## Episode End"], []),
        (["### About", "### Observation Encoding", "### Actions", "### Reward:", "### Termination"], []),
        (["Description:", "Observation:", "Actions:", "Reward:", "Episode Termination:"], []),
        (["## Overview", "## Observations and actions", "## Reward Space"], ["episode-end"]),
        (["## Description"], ["observation", "action", "rewards", "episode-end"]),
    ],
)
def test_missing_section(catalog, headings, missing):
    env = documented(catalog, "".join(f"{heading}\nSome words.\n\n" for heading in headings))
    assert [found.key for found in findings(catalog, env, SECTIONS)] == missing


@pytest.mark.parametrize(
    ("id", "rules"),
    [
        ("doc/Tank-v0", []),
        ("doc/Inherits-v0", []),
        ("awk/NeedsPackage-v0", ["cannot-make"]),
        ("walk/Leaks-v0", ["undocumented", "outside-space"]),
        ("walk/IgnoresSeed-v0", ["undocumented", "not-reproducible"]),
        ("walk/Remembers-v0", ["undocumented", "history-dependent"]),
    ],
)
def test_rules_on_the_record(catalog, id, rules):
    assert {found.rule for found in findings(catalog, catalog.find(id))} == set(rules)


def test_a_spec_may_declare_itself_nondeterministic(catalog):
    env = catalog.find("walk/IgnoresSeed-v0")
    declared = env.model_copy(update={"spec": env.spec.model_copy(update={"nondeterministic": True})})
    assert [found.rule for found in findings(catalog, declared)] == ["undocumented"]


@pytest.mark.parametrize(
    ("markdown", "statement"),
    [
        (f"{ACTION}The action space is a `Box(-1, 1, (2,), float32)`.", "the action is Box(-1, 1, (2,), float32)"),
        (f"{ACTION}There are three discrete actions:", "the action is one of three actions"),
        (f"{ACTION}The action is a `ndarray` with shape `(1,)`.", "the action is of shape (1,)"),
        (f"{ACTION}The action space is continuous.", "the action is continuous"),
        (f"{OBSERVATION}The state is an 8-dimensional vector.", "the observation is a 8-dimensional vector"),
        (f"{OBSERVATION}The state is a vector of six floats.", "the observation is a vector of six floats"),
        (f"{BOUNDS}| 1 | Angle | ~ -0.416 rad | 0.419 |", "the minimum of observation 1 is ~ -0.416 rad"),
        (f"{DEFAULTS}| `inflow` | `0.5` |", "inflow defaults to 0.5"),
        ("The default duration of an episode is 1,000 timesteps.", "the time limit is 1,000 steps"),
        ("The reward threshold is -9.", "the reward threshold is -9"),
        ("Each step lasts 0.02 seconds.", "a step lasts 0.02 s"),
        (f"{INFO}- `p`: the probability.", "info has the key 'p'"),
        ("Call `gymnasium.make('doc/Tank-v7')`.", "gym.make takes 'doc/Tank-v7'"),
    ],
)
def test_a_version_1_baseline_still_excuses_its_statement(catalog, folder, markdown, statement):
    env = documented(catalog, markdown)
    (found,) = judge(catalog, env)
    entry = {"rule": found.rule, "subject": env.id, "suite": env.suite, "statement": statement}
    folder.write("envdoc-baseline.json", {"format": "envdoc-baseline", "version": 1, "findings": [entry]})
    alone = catalog.model_copy(update={"envs": [env], "datasets": []})
    report = gate.run(alone, Project(root=folder.path, sections=[]))
    assert (report.findings, report.baselined) == ([], 1)
