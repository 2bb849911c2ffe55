"""Each flaw of behaviour or design gives its own finding, and no other."""

import pytest
from helpers import trolley

MOVE, PAY, START = "self.place += self.speed", "else -self.fee", "self.np_random.integers(3)"
END, MADE, DRAW = "arrived or derailed, self.age >= 30", "self.config, self.fee,", "return np.arange"
SEEDED = "super().reset(seed=seed)"
LATE = END, "arrived or derailed or self.age >= 30, False"
NO_WEAR = "self.wear = abs(self.place)", "self.worn = abs(self.place)"
FOURTH_ACTION = "Discrete(3)", "Discrete(4)"
NO_FEE = PAY, "else -0.25"
LINE = "\n        "

FLAWS = {
    "not-reproducible": (START, "np.random.default_rng(seed).integers(3)"),
    "seed-ignored": (MADE, f"self.own = np.random.default_rng(0){LINE}{MADE}", START, "self.own.integers(3)"),
    "shared-state": (
        "    def observe",
        "    place = property(lambda _: Config.at, lambda _, to: setattr(Config, 'at', to))\n    def observe",
    ),
    "render-changes-state": (DRAW, f"self.np_random.random(){LINE}{DRAW}"),
    "action-mutated": (
        *("Discrete(3)", "Box(0, 2, (1,))"),
        *("self.speed = 0.0\n", f"self.speed, given, action = 0.0, action, round(action[0]){LINE}given *= 0.5\n"),
    ),
    "api-violation: a flag": ("self.age >= 30, {}", "int(self.age >= 30), {}"),
    "api-violation: the last info": ("30, {}", "30, None if arrived else {}"),
    "api-violation: a frame": ("dtype=np.uint8", "dtype=float"),
    "api-violation: check_env": (SEEDED, "super().reset(seed=seed and 7)"),
    "api-violation: close": ("    def render", "    def close(self): raise OSError('busy')\n    def render"),
    "unused-argument": NO_FEE,
    "unused-argument: a field": ("prize: float", "grip: float = 0.5\n    prize: float"),
    "dead-action": FOURTH_ACTION,
    "constant-observation": NO_WEAR,
    "limit-terminates": LATE,
    "starts-solved": (START, "self.np_random.integers(10)"),
    "reward-loop": (PAY, "else self.fee * 4 * (self.speed > 0)"),
}


def found(folder):
    return [(one["rule"], one["severity"]) for one in folder.json("check", status=None)]


def rules(folder, *edits, docs="A trolley."):
    return [rule for rule, *_ in found(trolley(folder, *edits, docs=docs))]


def test_the_sound_env_has_no_finding(folder):
    assert rules(folder) == []


@pytest.mark.parametrize("flaw", FLAWS)
def test_one_cause_gives_one_finding(folder, flaw):
    assert rules(folder, *FLAWS[flaw]) == [flaw.partition(":")[0]]


HARMLESS = {
    "NumPy's flags": ("self.age >= 30, {}", "np.bool_(self.age >= 30), {}"),
    "a time in info": ("30, {}", "30, {'took': __import__('time').perf_counter()}"),
    "a reward of two components": ("(), reward,", "(), np.array([reward, 0]),"),
    "a limit that the observation shows": (*LATE, "abs(self.place)", "self.age + 1.0"),
    "an argument that matters only where no run went": (PAY, "else -self.fee if self.place > 50 else -0.25"),
    "a dimension that only a rare event changes": ("abs(self.place)", "float(self.place > 50)"),
}


@pytest.mark.parametrize("case", HARMLESS)
def test_what_only_looks_like_a_flaw(folder, case):
    assert rules(folder, *HARMLESS[case]) == []


@pytest.mark.parametrize(
    ("edits", "docs"),
    [
        (FOURTH_ACTION, "## Actions\n- 0: Back\n- 1: Wait\n- 2: Ahead\n- 3: Unused"),
        (
            FOURTH_ACTION,
            "## Actions\n| Num | Action |\n|---|---|\n| 0 | Back |\n| 1 | Wait |\n| 2 | Ahead |\n| 3 | - |",
        ),
        (FOURTH_ACTION, "It has 4 actions, some of which are the same as no-op."),
        (NO_WEAR, "## Observations\nThe wear is always 0."),
    ],
)
def test_the_docs_may_say_that_it_is_meant(folder, edits, docs):
    assert rules(folder, *edits, docs=docs) == []


@pytest.mark.parametrize(("docs", "severity"), [("A trolley.", "warning"), ("It pays `fee` for a step.", "error")])
def test_an_unused_argument_is_an_error_where_the_docs_describe_it(folder, docs, severity):
    assert found(trolley(folder, *NO_FEE, docs=docs)) == [("unused-argument", severity)]


@pytest.mark.parametrize(
    ("edits", "docs", "rule"),
    [
        ((END, "derailed, arrived or self.age >= 30"), "## Episode End\nIt terminates at the goal.", "wrong-ending"),
        (LATE, "## Episode End\nIt is truncated after 30 steps.", "wrong-ending"),
        ((), "## Actions\n- 0: Unused\n- 1: Wait\n- 2: Ahead", "wrong-action"),
        ((), "## Rewards\nThe maximum return is 2.", "wrong-reward"),
        (
            ("prize if arrived", "prize * 0 if arrived"),
            "## Rewards\n- 5 at the goal\n- -0.25 for a move\n- 0 else",
            "unpaid-reward",
        ),
    ],
)
def test_docs_that_a_run_belies(folder, edits, docs, rule):
    assert rules(folder, *edits, docs=docs) == [rule]


def test_an_env_that_is_not_reproducible_gets_no_other_finding_that_compares_runs(folder):
    edits = START, "np.random.default_rng().integers(3)", *FLAWS["shared-state"], *FLAWS["render-changes-state"]
    assert rules(folder, *edits, *FOURTH_ACTION) == ["not-reproducible"]


def test_plain_resets_that_differ_leave_the_seeded_runs_locked(folder):
    trolley(folder, *FLAWS["not-reproducible"], docs="A trolley.").run("lock")
    folder.edit("trolley.py", "derailed = self.place <= -4", "derailed = self.place <= -3")
    assert [rule for rule, *_ in found(folder)] == ["changed", "not-reproducible"]


def test_a_picture_that_is_never_drawn_is_reported(folder):
    blank = "np.zeros((64, 64, 3), np.uint8)"
    folder.write(
        "dark.py",
        f"""
        import gymnasium as gym, numpy as np
        class Dark(gym.Env):
            observation_space, action_space = gym.spaces.Box(0, 255, (64, 64, 3), np.uint8), gym.spaces.Discrete(2)
            def reset(self, *, seed=None, options=None): super().reset(seed=seed); return {blank}, {{}}
            def step(self, action): return {blank}, float(action), False, False, {{}}
        gym.register("Dark-v0", Dark, max_episode_steps=20)
        """,
    )
    folder.write("envdoc.toml", "suites = ['dark']\nsteps = 100\nsearch = 100")
    assert ("constant-observation", "Dark-v0") in folder.findings()
