"""Docs as third-party suites write them: tables, code and examples. And which findings are certain enough to fail."""

from pathlib import Path

import pytest
from claim_records import ACTION, ARM, END, OBSERVATION, OVEN, REWARDS, box, catalog_of, claims, documented, findings

from envdoc.check import baseline, gate
from envdoc.check.statements import Caveat
from envdoc.config import Project
from envdoc.model.base import Failure, Location, Text
from envdoc.model.code import Code
from envdoc.model.envs import Registration
from envdoc.model.features import Inner, Label, Space
from envdoc.model.runs import Reached, RewardValue
from envdoc.written.names import with_written_names

HEATS = {at: Label(name=name, source="action enum") for at, name in enumerate(["OFF", "WARM", "HOT", "GRILL"])}
NAMED = OVEN.model_copy(
    update={"features": [OVEN.features[0], OVEN.features[1].model_copy(update={"meanings": HEATS})]}
)
BOARD = OVEN.model_copy(update={"features": [box("observation", [0], [1], [4, 4, 16]), OVEN.features[1]]})
GAUGES = OVEN.model_copy(update={"features": [box("observation", [-1], [1], [14]), OVEN.features[1]]})
TYPED = OVEN.model_copy(update={"defaults": {"kind": "numpy.float32"}, "code": Code(settings={"size": "5"})})
SUMMARY = "| Item | Details |\n|---|---|\n"
HTML = "<table>\n<tr>\n<td>{}</td>\n<td><code>{}</code></td>\n</tr>\n</table>"


def code(text):
    return f"```python\n{text}\n```"


# A statement with a gap, what is true there, and what is false. The false one fails the gate.
CERTAIN = [
    (OVEN, "wrong-space", HTML.format("Action Space", "spaces.Discrete({})"), "4", "7"),
    (OVEN, "wrong-space", HTML.format("<b>Observation space:</b>", "Box(0, 300, shape=[{}])"), "3", "7"),
    (OVEN, "wrong-limit", "<table><tr><th>Id<th>Max steps</tr><tr><td>Oven-v0</td><td>{}</td></tr></table>", "90", "9"),
    (OVEN, "wrong-space", "| Action Space | Discrete({}) |\n|---|---|\n| Import | `oven` |", "4", "3"),
    (ARM, "wrong-space", SUMMARY + "| Observation Space | `Dict` containing {} fields: |", "two", "three"),
    (ARM, "wrong-space", SUMMARY + "| Observation Space | `Dict`: |\n| | 1. `goal`: `Box (-5, 5, ({},))` |", "3", "4"),
    (ARM, "wrong-bound", SUMMARY + "| Observation Space | `Dict`: |\n| | 1. `goal`: `Box (-5, {}, (3,))` |", "5", "4"),
    (ARM, "wrong-space", OBSERVATION + "`Dict('goal': Box(low=-5, high=5, shape=({},)), 'camera': Box)`", "3", "2"),
    (ARM, "wrong-space", OBSERVATION + "| Key | Shape | Use |\n|-|-|-|\n| `camera` | (48, {}, 3) | Eye |", "64", "48"),
    (ARM, "wrong-space", OBSERVATION + "| Key | Type | Use |\n|-|-|-|\n| `camera` | {} | Eye |", "uint8", "float32"),
    (OVEN, "wrong-space", "| Env | Observation | Action |\n|-|-|-|\n| Oven | Box(3,) | Discrete({}) |", "4", "5"),
    (OVEN, "wrong-space", "| | Oven | Kiln |\n|-|-|-|\n| Action space | Discrete({}) | Discrete(9) |", "4", "5"),
    (OVEN, "wrong-space", OBSERVATION + "- Shape: `({},)`", "3", "4"),
    (OVEN, "wrong-space", "<h2>Actions</h2>\n\n`Discrete({})`", "4", "2"),
    (OVEN, "wrong-space", "## Use\n\n**Rewards**\n\nSome.\n\n**Action space**\n\n`Discrete({})`", "4", "2"),
    (BOARD, "wrong-space", "The observation is a {}D `ndarray` that encodes the board.", "3", "2"),
    (OVEN, "wrong-space", ACTION + code("self.action_space = spaces.Discrete({})"), "4", "5"),
    (OVEN, "wrong-space", "## Usage\n" + code("env = gym.make('Oven-v0')\nenv.action_space  # Discrete({})"), "4", "5"),
    (OVEN, "wrong-space", ">>> env.observation_space.shape\n({},)", "3", "5"),
    (OVEN, "wrong-space", ACTION + code("class Heat(Enum):\n    OFF = 0\n    TOP = {}"), "3", "4"),
    (NAMED, "wrong-action", code("class Heat(IntEnum):\n  OFF = 0\n  WARM = 1\n  HOT = {}\n  GRILL = 3"), "2", "6"),
    (NAMED, "wrong-action", ACTION + "0. Off\n1. {}\n3. Grill", "Warm", "Hot"),
    (NAMED, "wrong-action", ACTION + "|Heat|Name|Use|\n|-|-|-|\n|0|off|a|\n|1|{}|b|\n|2|x|c|\n|3|y|d|", "warm", "hot"),
    (OVEN, "wrong-example", code("obs, reward, {}, info = env.step(action)"), "terminated, truncated", "done"),
    (OVEN, "wrong-example", code("oven = gym.make('Oven-v0')\n{} = oven.reset(seed=1)"), "obs, _", "obs, _, _"),
    (OVEN, "unknown-argument", code("register(id=name, entry_point='a.b:Oven', kwargs={{'{}': 3}})"), "target", "goal"),
    (OVEN, "unknown-argument", code("env = Oven({}=3)"), "target", "goal"),
    (TYPED, "wrong-default", "`kind` defaults to `np.{}`.", "float32", "float64"),
    (TYPED, "wrong-default", "## Reset parameters\n| Parameter | Default |\n|-|-|\n| size | {} |", "5", "6"),
    (ARM, "wrong-space", OBSERVATION + '- `"goal"`: where to go in metres, shape ({},)', "3", "2"),
    (OVEN, "wrong-default", "## Arguments\n- `mode (str)`: how, default is '{}', see above.", "fan", "grill"),
    (OVEN, "wrong-space", ACTION + 'In the "fan" mode, the action space is `Discrete({})`.', "4", "5"),
    (OVEN, "unknown-id", code("gym.make('mine:Oven-v{}')"), "0", "1"),
    (OVEN, "wrong-limit", "It is truncated after {} steps.", "90", "500"),
    (OVEN, "wrong-limit", "**state:** Heat.\n\n**termination:** {} timesteps elapse.", "90", "100"),
    (OVEN, "wrong-limit", END + "- Out of time. After {} steps.", "90", "100"),
    (BOARD, "wrong-space", "The observation is an `ndarray` with shape `(rows, columns, {})`.", "16", "3"),
    (BOARD, "wrong-space", "The observation is an `ndarray` with shape `(rows, {})`.", "columns, depth", "columns"),
    (GAUGES, "wrong-space", OBSERVATION + "`Box(low={} * [-1], high=1)`", "14", "13"),
    (GAUGES, "wrong-bound", OBSERVATION + "`Box(low=[-1] * 14, high=14 * [{}])`", "1", "2"),
]
GUESSES = [
    "A tabular task with $N = 9$ actions.",
    "Here, there are five directional movements available to the agent: up and so on.",
    "The cooks have the following continuous action space:",
    "Actions are off, warm, hot, ie: the heat.",
    ACTION + "Pick one:\n\nA={ Off, Keep Warm, Bake/Roast }",
    ACTION + "Turn the dial, for a total of 9 actions.",
    ACTION + "Turn up/down.",
    ACTION + "0. Off\n1. Warm\n2. Hot",
    ACTION + "The action space consists of a value for each hob, resulting in a 14-dimensional vector:",
    "The referee truncates a match after 5 steps.",
    OBSERVATION + "The state is an 8-dimensional vector.",
    OBSERVATION + "The observation contains 2 values indicating the heat.",
    OBSERVATION + "| Num | Name |\n|-|-|\n| 0 | Heat |\n| 3 | Smoke |",
    "Bake.\n\n## Pixels\nThe observation is a `Box(0, 255, (9, 9))`.",
    ACTION + "The action is a power for the grill in the range [0, 9].",
    code("state = env.reset()"),
    code("import gym\nobs, reward, done, info = env.step(0)"),
    code("gym.make('ENV_NAME')"),
]
NO_CLAIM = [
    ACTION + "In `grill` mode, the action space is `Discrete(9)`.",
    "There are 2 actions that heat it, and the first three actions are safe.",
    "Args:\n    **kwargs: Passed on.",
    END + "The episode ends after 3 steps into a wall.",
    END + "The episode ends after 3 steps spent near the door.",
    "The time limit is 3 minutes.",
    REWARDS + "-1 for all transitions unless the episode terminates.",
    "We can see that `Kiln-v0` has 9 actions.",
    ACTION + "Turn up/down.\n\nOr open the door.",
    code("env = DummyVecEnv([make])\nobs, rewards, dones, infos = env.step(actions)"),
    code("obs = env.reset()[0]"),
    "In old releases, `obs, reward, done, info = env.step(action)` was right.",
    code("class Side(Enum):\n    LEFT = 0\n    RIGHT = 7"),
    "## Usage\n"
    + code("env = gym.make('Oven-v0', wide=True)\nenv.action_space  # Discrete(9)").replace("wide", "mode"),
    "| Env | Actions |  Steps |\n|-|-|-|\n| Kiln | Discrete(9) | 4 |",
    "Bake.\n\n## Training\n### Parameters\n- `batch`: its size.\n\nEpisodes are truncated after 5 steps.",
    "Bake.\n\n## Wrappers\n### Observation\n`Box(0, 1, (9,))`",
]


@pytest.mark.parametrize(("env", "rule", "markdown", "true", "false"), CERTAIN, ids=[row[2] for row in CERTAIN])
def test_structure_is_read_with_confidence(env, rule, markdown, true, false):
    def read(value):
        text = markdown.format(value)
        return documented(env, text, features=with_written_names(env.features, text, "docstring", False))

    verdicts = {(judged.rule.name, judged.outcome) for judged in claims(read(true))}
    assert (rule, "true") in verdicts and not findings(read(true))
    (found,) = findings(read(false))
    assert (found.rule, found.severity) == (rule, "error")
    gap = markdown.replace("{{", "").partition("{}")[0].count("\n") + 1
    assert found.location.line == gap or "<td>" in markdown  # in HTML, it is the line of the row


def test_a_dictionary_is_told_from_an_array():
    def severities(env, kind):
        return [found.severity for found in findings(documented(env, f"Observations are provided as {kind}."))]

    assert (severities(ARM, "a dictionary"), severities(OVEN, "a dictionary")) == ([], ["error"])
    assert (severities(ARM, "an array"), severities(OVEN, "an array")) == (["warning"], [])


@pytest.mark.parametrize("markdown", GUESSES)
def test_a_guess_is_a_warning_whatever_the_config_says(markdown):
    (found,) = findings(documented(OVEN, markdown))
    (raised,) = findings(documented(OVEN, markdown), rules={found.rule: "error"})
    assert (found.severity, raised.severity) == ("warning", "warning") and "seems to say" in found.message


@pytest.mark.parametrize("markdown", NO_CLAIM)
def test_what_is_about_something_else_is_no_claim(markdown):
    of_examples = ("unknown-id", "unknown-argument") if "gym.make" in markdown else ()
    assert [judged.says for judged in claims(documented(OVEN, markdown)) if judged.rule.name not in of_examples] == []


def test_the_docstring_of_a_wrapped_env_is_judged_in_what_the_wrappers_leave_alone():
    text = ACTION + "`Discrete(9)`\n" + OBSERVATION + "`Box(9,)`\n" + END + "It is truncated after 5 steps.\n"
    text += "## Arguments\n- `target`: the heat. Defaults to 7."
    env = documented(OVEN, text, own_wrappers=["Flat"], inner=Inner(features=[], changed=["action"]))
    assert sorted(found.key for found in findings(env)) == ["default:target=7", "space:observation=Box(9,)"]


@pytest.mark.parametrize(("settled", "severities"), [("5", []), ("6", ["warning"]), ("None", ["warning"]), (None, [])])
def test_a_default_of_none_is_judged_by_what_the_env_made_of_it(settled, severities):
    changes = {"defaults": {"size": "None"}, "code": Code(settings={"size": settled} if settled else {})}
    env = documented(OVEN, "## Arguments\n- `size`: how wide. Defaults to 5.", **changes)
    assert [found.severity for found in findings(env)] == severities


@pytest.mark.parametrize(("parts", "outcome"), [(2, "true"), (3, "false")])
def test_a_printed_tuple_has_so_many_parts_and_is_about_the_id_made_last(parts, outcome):
    agents = [OVEN.features[1].model_copy(update={"key": f"action.{at}"}) for at in range(2)]
    made = code("env = gym.make('Oven-v0')")
    text = f"## Usage\n{made}\n\n" + code(f"env.action_space  # Tuple({', '.join(['Discrete(4)'] * parts)})")
    env = documented(OVEN, text, features=agents, action_space=Space(kind="Tuple", text="a Tuple"))
    (whole,) = (judged for judged in claims(env) if judged.claim.part == "action")
    assert (whole.claim.scope, whole.outcome) == ("Oven-v0", outcome)


def test_axes_and_elements_are_told_apart():
    def verdict(env, words):
        return [(judged.says, judged.outcome) for judged in claims(documented(env, f"The observation is {words}."))]

    assert verdict(BOARD, "a 3D `ndarray`") == [("the observation has 3 axes", "true")]
    assert verdict(OVEN, "`Box(0, 300, (n,))`")[0][1] == "unsure"
    assert verdict(OVEN, "a 3D array") == [("the observation has 3 axes", "unsure")]
    assert verdict(BOARD, "a 3-dimensional space") == [("the observation has 3 elements", "unsure")]


@pytest.mark.parametrize(
    ("words", "outcome"),
    [
        ("The reward is 1 if the bread is done, and 0 otherwise.", "unsure"),
        ("- Baking: 0\n- Burning: -5", "unsure"),
        ("Rewards lie in [0, 1].", "unsure"),
        ("The maximum reward is 1.", "unsure"),
        ("The minimum reward is 0.", "true"),
    ],
)
def test_a_statement_of_rewards_is_true_only_if_a_run_confirmed_it(words, outcome):
    unpaid = Reached(reward_min=[0], reward_max=[0], values=[RewardValue(value=[0], ongoing=True)])
    assert [judged.outcome for judged in claims(documented(OVEN, REWARDS + words, reached=unpaid))] == [outcome]


def preset(name, text, **changes):
    spec = Registration(id=f"{name}-v0", name=name, entry_point=f"mine:{name}")
    return documented(OVEN, text, spec=spec, env_class=f"mine.{name}", documented_by="mine.Oven", **changes)


def test_a_preset_is_judged_with_its_own_values():
    text = "Each step lasts 0.04 seconds."
    (found,) = findings(documented(OVEN, text), preset("Slow", text, dt=2))
    assert (found.subject, found.severity) == ("Slow-v0", "warning") and "parent's docstring" in found.message
    assert [found.severity for found in findings(preset("Slow", text, dt=2), preset("Fast", text, dt=1))] == [
        "error"
    ] * 2
    (default,) = findings(preset("Slow", "`target` defaults to 100."))  # as it may, in the parent
    assert default.severity == "warning"


def with_readme(env, words):
    return env.model_copy(update={"documents": [Text(markdown=words, location=Location(path="README.md", line=1))]})


def test_what_holds_only_for_another_id_is_marked_on_the_page_and_passes_the_gate(tmp_path):
    kiln = OVEN.model_copy(update={"spec": Registration(id="Kiln-v0", name="Kiln"), "dt": 2})
    envs = [with_readme(env, "Each step lasts 2 seconds.") for env in (OVEN, kiln)]
    (marked,) = findings(*envs)
    assert isinstance(marked, Caveat) and marked.subject == "Oven-v0" and "for this one dt is 0.04 s" in marked.message
    assert gate.run(catalog_of(*envs), Project(root=tmp_path, sections=[])).findings == []


@pytest.mark.parametrize(("its_version", "severity"), [("The time limit is 5.", "warning"), ("\nA kiln.", "error")])
def test_an_id_that_fails_casts_doubt_only_on_what_it_shares(its_version, severity):
    failure = Failure(cause="No clay", during="make")
    update = {"spec": Registration(id="Kiln-v0", name="Kiln"), "observation_space": None, "failure": failure}
    envs = with_readme(OVEN, "The time limit is 5."), with_readme(OVEN.model_copy(update=update), its_version)
    assert [found.severity for found in findings(*envs) if found.rule == "wrong-limit"] == [severity]


@pytest.mark.parametrize(
    ("during", "rule"), [("step", "cannot-play"), ("reset", "cannot-play"), ("make", "cannot-make")]
)
def test_a_failure_is_named_for_its_call(during, rule):
    (found,) = findings(OVEN.model_copy(update={"status": "error", "failure": Failure(cause="Oops", during=during)}))
    assert found.rule == rule and during in found.message


def test_a_baseline_still_excuses_a_step_that_raises(tmp_path):
    entry = '{"rule": "cannot-make", "subject": "Oven-v0", "suite": "mine", "key": "raises"}'
    file = Path(tmp_path, "baseline.json")
    file.write_text(f'{{"format": "envdoc-baseline", "version": 2, "findings": [{entry}]}}')
    assert baseline.read(file) == [("cannot-play", "Oven-v0", "mine", "raises")]


def test_a_missing_section_is_a_warning_and_a_row_of_a_table_fills_it():
    env = documented(OVEN, "Bake.\n\n" + SUMMARY + "| Action Space | Discrete(4) |")
    found = gate.for_pages(catalog_of(env), Project(root=Path(), sections=["action", "rewards"]))
    assert [(each.key, each.severity) for each in found] == [("rewards", "warning")]
