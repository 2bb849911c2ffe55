"""Statements as people phrase them, against hand-made records: false ones, true ones, and those that can't be told."""

import math

import pytest
from claim_records import (
    ACTION,
    ARGUMENTS,
    ARM,
    END,
    OBSERVATION,
    OVEN,
    REWARDS,
    RUNS,
    START,
    box,
    catalog_of,
    claims,
    documented,
    findings,
)
from hypothesis import given
from hypothesis import strategies as st

from envdoc.check import gate
from envdoc.config import Project
from envdoc.model.base import Location, Text
from envdoc.model.code import Code
from envdoc.model.envs import Preview, Registration
from envdoc.model.features import Stats
from envdoc.model.runs import Ending, Fault, Reached

# By env and rule: a statement with a gap, what is true there, and what is false.
STATEMENTS = [
    (OVEN, "wrong-space", ACTION + "The action space is discrete with {} actions: left, right.", "4", "5"),
    (OVEN, "wrong-space", ACTION + "The action space is therefore a discrete space of size {}.", "4", "2"),
    (OVEN, "wrong-space", ACTION + "The agent can choose from {} actions.", "four", "three"),
    (OVEN, "wrong-space", OBSERVATION + "The state is a {}D vector: whether it is hot or not, and more.", "3", "8"),
    (OVEN, "wrong-space", ACTION + "- 0: Off\n- {}: Hot", "3", "4"),
    (OVEN, "wrong-space", "| | |\n|---|---|\n| Action Space | `Discrete({})` |", "4", "3"),
    (OVEN, "wrong-space", "Actions:\n    Type: Discrete({})", "4", "2"),
    (OVEN, "wrong-space", OBSERVATION + "The observation is {}-dimensional and contains:", "3", "6"),
    (OVEN, "wrong-space", OBSERVATION + "The observation is a vector of length {}.", "3", "4"),
    (OVEN, "wrong-space", OBSERVATION + "An array of shape ({},): heat, fan and door.", "3", "5"),
    (OVEN, "wrong-space", OBSERVATION + "The observation is an array with dtype {}.", "float32", "float64"),
    (
        OVEN,
        "wrong-space",
        OBSERVATION + "The observation space is of the type `Box(0, 300, (3,), {})`.",
        "float32",
        "int8",
    ),
    (ARM, "wrong-space", ACTION + "The action space is continuous and consists of {} values: [x, y].", "two", "six"),
    (ARM, "wrong-space", OBSERVATION + "The observation is a dictionary with {} keys:", "2", "3"),
    (ARM, "wrong-space", OBSERVATION + "* `goal`: its value is an `ndarray` of shape `({},)`.", "3", "7"),
    (ARM, "wrong-space", OBSERVATION + "- `camera`: A top-down {} RGB image.", "64x48", "96x96"),
    (OVEN, "wrong-bound", OBSERVATION + "`Box([20. 0. 0.], [{}. 1. 1.], (3,), float32)`", "300", "250"),
    (OVEN, "wrong-bound", ACTION + "The action is an integer in the range `{{0, {}}}`.", "3", "5"),
    (OVEN, "wrong-bound", OBSERVATION + "The observation is a vector with values in [0, {}].", "300", "100"),
    (ARM, "wrong-bound", ACTION + "Actions are speeds in the [-1, {}] range for each of the joints.", "1", "2"),
    (ARM, "wrong-bound", ACTION + "The input of the actions is set to a range between -1 and {}.", "1", "2"),
    (ARM, "wrong-bound", ACTION + "Two numbers, each between {} and 1.", "-1", "0"),
    (ARM, "wrong-bound", ACTION + "The action space is `Box(low={}, high=1, shape=(2,))`.", "-1.0", "-np.pi"),
    (OVEN, "wrong-default", "The weight is `noise` (default is ${}\\times10^{{-4}}$).", "5", "2"),
    (OVEN, "wrong-default", ARGUMENTS + "* `mode`: (str) How it heats. Default is `{}`.", "fan", "grill"),
    (OVEN, "wrong-default", ARGUMENTS + "- window (tuple, default={}): The span.", "(1, 2)", "(1, 3)"),
    (OVEN, "wrong-default", ARGUMENTS + "The default value is `target = {}`.", "180", "100"),
    (OVEN, "wrong-default", ARGUMENTS + "Set the `max_episode_steps` argument. The default value is {}.", "90", "50"),
    (OVEN, "wrong-default", "```\ngym.make('Oven-v0', target=9)  # default target={}", "180", "18"),
    (OVEN, "wrong-default", ARGUMENTS + "- `mode='fan'`: How.\n- `target={}`: How hot.", "180", "200"),
    (OVEN, "wrong-default", ARGUMENTS + "- `mode='fan'`: How.\n- `target={}` dictates the heat.", "180", "200"),
    (OVEN, "wrong-default", ":param target: How hot, defaults to {}", "180.0", "1"),
    (OVEN, "wrong-limit", "The episode ends after MAX_TS={} steps", "90", "200"),
    (OVEN, "wrong-limit", "Each episode lasts {} timesteps.", "90", "50"),
    (OVEN, "wrong-limit", "An episode has at most {} steps.", "90", "50"),
    (OVEN, "wrong-limit", END + "It ends if:\n- the oven is hot;\n- {} steps have passed.", "90", "100"),
    (OVEN, "wrong-limit", "- **Max steps**: {}", "90", "100"),
    (OVEN, "wrong-limit", "If `mode='fan'`, the episode is truncated after {} steps.", "90", "10"),
    (OVEN, "wrong-dt", "The control frequency of the robot is of `f = {} Hz`.", "25", "20"),
    (OVEN, "wrong-reward", REWARDS + "Rewards lie in the range [-1, {}].", "25", "1"),
    (OVEN, "wrong-reward", REWARDS + "The reward is between {} and 25.", "-1", "0"),
    (OVEN, "wrong-reward", "| | |\n|---|---|\n| Reward range | (-1, {}) |", "25", "10"),
    (OVEN, "wrong-reward", REWARDS + "The maximum reward is {}.", "25", "zero"),
    (OVEN, "wrong-reward", REWARDS + "- Heating: -1\n- Done: {}", "+25", "+20"),
    (OVEN, "wrong-reward", REWARDS + "| Event | Reward |\n|---|---|\n| Step | -1 |\n| Hot | {} |", "26", "30"),
    (OVEN, "wrong-reward", REWARDS + "The reward is {} if the oven is hot, and -1 otherwise.", "25", "1"),
    (OVEN, "wrong-reward", REWARDS + "A reward of {} is given for every step.", "-1", "+1"),
    (OVEN, "wrong-reward", REWARDS + "Each step costs {}, and reaching the goal pays 25.", "1", "2"),
    (OVEN, "wrong-reward", REWARDS + "Each step costs 1, and reaching the goal pays {}.", "25", "10"),
    (OVEN, "wrong-reward", REWARDS + "Heat results in termination with a reward of {}.", "25", "100"),
    (OVEN, "wrong-reward", REWARDS + "The last step pays {}.", "25", "0"),
    (ARM, "wrong-reward", REWARDS + "The reward is a {}D vector.", "2", "3"),
    (ARM, "wrong-reward", REWARDS + "- a\n- b\nIf mode is 'fan', the reward is {}-dimensional.", "2", "3"),
    (OVEN, "wrong-space", OBSERVATION + "The observation is discrete and consists of {} elements:", "3", "4"),
    (ARM, "wrong-reward", REWARDS + "- time: {} for each time step\n- the treasure's value", "-1", "-2"),
    (OVEN, "wrong-start", START + "The temperature is drawn uniformly from [60, {}].", "80", "70"),
    (OVEN, "wrong-start", START + "The starting fan speed is always assigned to {}.", "0", "1"),
    (OVEN, "wrong-start", START + "All observations are assigned a random value in `(0, {})`", "80", "50"),
    (OVEN, "wrong-start", START + "| Num | Name | Min | Max |\n|-|-|-|-|\n| 0 | Heat | {} | 80 |", "60", "70"),
    (OVEN, "unknown-argument", "Args:\n    {} (float): How hot.", "target", "goal"),
    (OVEN, "unknown-argument", ARGUMENTS + "| Name | Type | Use |\n|-|-|-|\n| `{}` | int | Heat |", "heat", "warmth"),
    (OVEN, "unknown-argument", "```\ngym.make('Oven-v0', window=dict(a=1),\n  {}=3, ...)", "target", "tagret"),
    (OVEN, "unknown-argument", "`env.reset(seed=1, options={{'{}': {{'a': 1}}}})`", "heat", "target"),
    (OVEN, "unknown-info-key", 'It is returned in `info` with the key `"{}"`.', "ready", "hot"),
    (OVEN, "unknown-info-key", "The `info` dict contains `{}`.", "ready", "hot"),
]
NO_VERDICT_OR_TRUE = [
    (OVEN, OBSERVATION + "The observation consists of 2 values for the fan, and one for the heat."),
    (OVEN, OBSERVATION + "The observation contains a 2-dimensional vector and the door."),
    (OVEN, OBSERVATION + "Discrete positions are not used."),
    (OVEN, OBSERVATION + "If `mode` is set to `camera`, the observation is a 96x96 image. It is a `Box(0, 9, (4,))`."),
    (OVEN, OBSERVATION + "The observation is a vector in [0, 50] for the fan and [0, 9] for the door."),
    (OVEN, ACTION + "If continuous there are 3 actions:\n- 0: a\n- 7: b"),
    (OVEN, ACTION + "The action can take values {-1, 0, 1, 2}."),
    (OVEN, ACTION + "| Num | Name | Use |\n|-|-|-|\n| 0 | a | b |\n| 3 | a | b |\n| 6 | done | Unused |"),
    (ARM, ACTION + "The action is a target, which is scaled to the range [0, 512]."),
    (OVEN, "The episode ends after 10 steps if the door stays open."),
    (OVEN, "The episode terminates after 5 steps in the red zone."),
    (OVEN, REWARDS + "The forward reward is in [0, 1]."),
    (OVEN, REWARDS + "The reward is in [-1, 0]. An additional bonus comes at the end."),
    (OVEN, REWARDS + "The maximum reward of an episode is 13."),
    (OVEN, REWARDS + "The reward has three components."),
    (OVEN, REWARDS + "The agent loses a point as time passes. It also gets:\n- Burning: -100\n- Done: +25"),
    (OVEN, REWARDS + "+1 for every step that the door is open."),
    (OVEN, REWARDS + "A crash ends the episode with a reward of -50."),
    (OVEN, REWARDS + "- +5 for each loaf\n- -1 per step"),
    (OVEN, REWARDS + "### Dense\nRewards lie in [0, 1]."),
    (OVEN, END + "It never terminates early."),
    (OVEN, END + "The episode does not terminate when the door opens."),
    (OVEN, END + "With `endless=True`, it never terminates."),
    (OVEN, START + "An offset is drawn from [-1, 1] and added to the temperature."),
    (OVEN, START + "The temperature is between 140 and 176 degrees Fahrenheit."),
    (OVEN, START + "The initial state is in [-0.1, 0.1]."),
    (OVEN, ARGUMENTS + "- `door`: an attribute.\n  - `wide`: one of its values."),
    (OVEN, ARGUMENTS + "`mode` can be one of:\n- `grill`: from above."),
    (OVEN, ARGUMENTS + "`target=250` makes the task harder."),
    (OVEN, "## Registered Configurations\n- size: of the map"),
    (OVEN, "Compare `gym.make('other/Kiln-v0', clay=1).reset(options={'glaze': 1})`."),
]


@pytest.mark.parametrize(("env", "rule", "markdown", "true", "false"), STATEMENTS, ids=[row[2] for row in STATEMENTS])
def test_a_statement_is_judged_either_way(env, rule, markdown, true, false):
    verdicts = {(judged.rule.name, judged.outcome) for judged in claims(documented(env, markdown.format(true)))}
    assert (rule, "true") in verdicts and "false" not in dict(map(reversed, verdicts))
    assert {finding.rule for finding in findings(documented(env, markdown.format(false)))} == {rule}


@pytest.mark.parametrize(("env", "markdown"), NO_VERDICT_OR_TRUE, ids=[row[1] for row in NO_VERDICT_OR_TRUE])
def test_what_only_looks_false_is_left_alone(env, markdown):
    assert findings(documented(env, markdown)) == []


@pytest.mark.parametrize("words", ["It never terminates.", "The episode is never `terminated` since it is endless."])
def test_never_terminates(words):
    assert [judged.outcome for judged in claims(documented(ARM, END + words))] == ["unsure"]  # no run can show it
    (found,) = findings(documented(OVEN, END + words))
    assert found.rule == "wrong-ending" and "(step 13 from seed 3; actions: 1 ×12, 0)" in found.message


def test_a_time_limit_that_terminates():
    words = END + "It is truncated after 90 steps."
    assert {judged.outcome for judged in claims(documented(OVEN, words))} == {"true"}
    timed = Ending(terminated=True, truncated=True, fewest_steps=90, most_steps=90)
    (found,) = findings(documented(OVEN, words, reached=Reached(endings=[timed])))
    assert (found.rule, found.key) == ("wrong-ending", "truncation=90")


def test_a_finding_gives_its_run():
    (reward,) = findings(documented(OVEN, REWARDS + "The maximum reward is 10."))
    assert reward.message.endswith("but a step paid 25 (step 13 from seed 3; actions: 1 ×12, 0).")
    (start,) = findings(documented(OVEN, START + "The temperature starts between 60 and 70."))
    assert "reset(seed=7) gave 79" in start.message


def test_a_space_with_no_bounds_leaves_a_table_to_the_values():
    unbounded = box("observation", [-math.inf], [math.inf], [1], stats=Stats(min=[-1], max=[3]))
    table = OBSERVATION + "| Num | Name | Min | Max |\n|-|-|-|-|\n| 0 | Door | -1 | 1 |"
    assert [found.key for found in findings(documented(OVEN, table, features=[unbounded]))] == ["max:observation[0]=1"]


def test_an_argument_is_not_judged_where_the_code_cannot_be_followed():
    words = "Args:\n    size: Of the map.\n\n`env.reset(options={'a': 1})`"
    assert len(findings(documented(OVEN, words))) == 2
    assert findings(documented(OVEN, words, code=Code(takes_any_kwarg=True))) == []


@pytest.mark.parametrize("stored", ["'***'", "'~/maps/a.txt'"])
def test_a_default_that_the_record_hides_is_not_judged(stored):
    env = documented(OVEN, "`source` defaults to `'/home/me/maps/a.txt'`.", defaults={"source": stored})
    assert [judged.outcome for judged in claims(env)] == ["unsure"]


def test_a_wrapper_is_not_judged_by_the_docstring_inside():
    assert findings(documented(OVEN, "The time limit is 5.", own_wrappers=["Stack"])) == []


def test_a_statement_for_a_setting_is_held_against_the_variant():
    grill = OVEN.model_copy(update={"variant": "grill", "made_with": {"mode": "'grill'"}})
    env = documented(OVEN, "If `mode='grill'`, the time limit is 5.", variants={"grill": grill})
    assert [found.subject for found in findings(env)] == ["Oven-v0@grill"]


def test_a_document_for_several_ids_is_false_only_if_false_for_all():
    def with_readme(env, words):
        return env.model_copy(update={"documents": [Text(markdown=words, location=Location(path="README.md", line=1))]})

    kiln = OVEN.model_copy(update={"spec": Registration(id="Kiln-v0", name="Kiln"), "dt": 2})
    both = "Each step lasts 2 seconds.\n\n"
    marked = findings(with_readme(OVEN, both + "The time limit is 5."), with_readme(kiln, both))
    (found,) = (finding for finding in marked if finding.severity == "error")
    assert (found.subject, str(found.location), found.message[:12]) == ("Oven-v0", "README.md:3", "The document")


@pytest.mark.parametrize(
    ("kind", "rule", "key"),
    [
        ("observation-outside", "outside-space", ""),
        ("reward-outside", "outside-space", "reward"),
        ("not-finite", "not-finite", ""),
        ("aliased-output", "aliased-output", ""),
        ("raises", "cannot-play", "raises"),
    ],
)
def test_a_fault_is_reported_once_for_a_variant_too(kind, rule, key):
    faults = [Fault(kind=kind, reason="it went wrong", seed=3, step=13, run=1)] * 2
    faulty = OVEN.model_copy(update={"reached": Reached(faults=faults, runs=RUNS)})
    env = OVEN.model_copy(update={"variants": {"hot": faulty.model_copy(update={"variant": "hot"})}})
    (found,) = findings(env)
    assert (found.rule, found.subject, found.key) == (rule, "Oven-v0@hot", key)
    assert "it went wrong (step 13 from seed 3" in found.message
    assert findings(env, ignore=[{"rule": rule, "ids": "Oven-v0"}]) == []


@pytest.mark.parametrize(("broken", "rules"), [(True, ["cannot-render"]), (False, [])])
def test_only_the_envs_own_failure_to_render_counts(broken, rules):
    env = OVEN.model_copy(
        update={"preview": Preview(problem="It raised.", broken=broken), "render_modes": ["rgb_array"]}
    )
    assert [found.rule for found in findings(env)] == rules


def test_an_env_that_only_a_datasets_files_name_is_not_gated(tmp_path):
    catalog = catalog_of(documented(OVEN, "The time limit is 5."))
    assert gate.run(catalog, Project(root=tmp_path, sections=[], datasets=["data"])).findings == []
    assert gate.run(catalog, Project(root=tmp_path, sections=[], datasets=["data"], suites=["mine"])).errors == 1


ODD_NUMBERS = ["0", "-0", "1e999", "9" * 400, "1,000", "٣"]
ODD_VALUES = [*ODD_NUMBERS, "inf", "-", "²", "0.0.1", "()", "'", "\\"]


@pytest.mark.parametrize("number", ODD_NUMBERS, ids=lambda number: number[:5])
def test_an_odd_number_is_read_and_judged(number):
    found = [
        judged for env, _, markdown, *_ in STATEMENTS for judged in claims(documented(env, markdown.format(number)))
    ]
    refuted = {judged.rule.name for judged in found if judged.claim.stated == number and judged.outcome == "false"}
    assert {"wrong-limit", "wrong-reward"} <= refuted


@given(st.lists(st.tuples(st.sampled_from(STATEMENTS), st.sampled_from(ODD_VALUES)), min_size=5, max_size=20))
def test_no_value_breaks_a_reader_or_hides_a_later_statement(chosen):
    odd = [row[2].format(value) for row, value in chosen]
    markdown = "\n\n".join([*odd, END + "The time limit is 5."])
    last_line = markdown.count("\n")
    for env in (OVEN, ARM):
        found = [(judged.claim.line, judged.says, judged.outcome) for judged in claims(documented(env, markdown))]
        assert (last_line, "the time limit is 5 steps", "false") in found
        assert all(0 <= line <= last_line and says for line, says, _ in found)
