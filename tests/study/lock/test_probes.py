"""The lock's runs reach every line and clause that they can, and the rest is named."""

import inspect
import runpy

import gymnasium as gym
import pytest
from gymnasium.envs.classic_control import cartpole
from studies import findings_against, locked

from envdoc.check.lock import unguarded

DIAL = '''
import functools
import gymnasium as gym


JACKPOT = 100


def prize(streak):
    if streak > 5000:
        return JACKPOT
    return bonus(streak) if streak < 99 else 101


@functools.cache
def bonus(streak):
    return 10


class Lamp:
    def glow(self, streak):
        if streak < 0:
            return 2
        return 1


class Dial(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(99), gym.spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.streak, self.lamps = 0, [Lamp()]
        return 0, {}

    def step(self, action):
        """Turns the dial."""
        if action > 2:
            message = "no such action"
            raise ValueError(message)
        reward = 0
        self.streak = self.streak + 1 if action == 1 else 0
        if action == 2:
            reward = prize(
                self.streak,
            )
        if self.streak == 25:
            self.lamps = []
        if self.streak < 0:
            print("impossible")
        if self.render_mode == "human":
            self.frames = self.sparkle()
        if not self.lamps and self.streak == 77:
            self.password = "hunter2"
            reward = 5
        return sum(lamp.glow(self.streak) for lamp in self.lamps) + self.streak, reward, False, False, {}

    def sparkle(self):
        return "a dial"

    def unused(self):
        return "not step code"
'''


def dial(folder, old="", new=""):
    assert old in DIAL
    (folder / "dial.py").write_text(DIAL.replace(old, new), "utf-8")
    kind = runpy.run_path(folder / "dial.py")["Dial"]
    return lambda: gym.wrappers.TimeLimit(kind(), 40)


def line_of(text):
    return next(number for number, line in enumerate(DIAL.split("\n"), 1) if text in line)


@pytest.fixture(scope="module")
def locked_dial(tmp_path_factory):
    return locked(dial(tmp_path_factory.mktemp("dial")))


def findings(stored, make):
    return [
        (found.rule, found.location and found.location.line) for found in findings_against(stored[1], stored[0], make)
    ]


def test_lock_names_what_no_run_reached_but_not_what_renders_reports_or_raises(locked_dial):
    lines, comparisons = unguarded.sentences([locked_dial[0]])
    last = line_of("reward = 5")
    assert lines.endswith(f"reached dial.py:{line_of('return JACKPOT')}, {line_of('return 2')}, {last - 1}-{last}.")
    assert comparisons.endswith(
        f"dial.py:{line_of('> 5000')}, {line_of('else 101')}, {line_of('< 0')}, {line_of('== 77')}."
    )


def test_a_line_that_one_id_reaches_is_not_named_for_another(locked_dial):
    env = locked_dial[0]
    sites = [site.model_copy(update={"is_reached": True}) for site in env.replays.sites]
    other = env.model_copy(update={"replays": env.replays.model_copy(update={"sites": sites})})
    assert list(unguarded.sentences([env, other])) == []
    assert list(unguarded.sentences([env, env.model_copy()])) == list(unguarded.sentences([env]))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("reward = 5", "reward = 500"),
        ("else 101", "else 10"),
        ("return 2", "return 3"),
        ("== 77", "== 78"),
        ("> 5000", ">= 5000"),
    ],
)
def test_an_edit_that_no_run_verifies_is_pointed_out_on_its_line_alone(locked_dial, tmp_path, old, new):
    assert findings(locked_dial, dial(tmp_path, old, new)) == [("unverified-edit", line_of(old))]


def test_so_is_a_line_whose_constant_was_edited(locked_dial, tmp_path):
    assert findings(locked_dial, dial(tmp_path, "= 100", "= 10")) == [("unverified-edit", line_of("return JACKPOT"))]


def test_so_it_is_beside_a_change_that_a_baseline_may_excuse(locked_dial, tmp_path):
    found = findings(locked_dial, dial(tmp_path, "return 2\n        return 1", "return 3\n        return 4"))
    assert found == [("changed", None), ("unverified-edit", line_of("return 2"))]


def test_removing_an_unreached_line_is_pointed_out(locked_dial, tmp_path):
    assert [rule for rule, _ in findings(locked_dial, dial(tmp_path, "            reward = 5\n"))] == [
        "unverified-edit"
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("reward = 0", "reward = 1 - 1"),
        ("reward = 5", "reward = (  # a bonus\n5)"),
        ("import gymnasium as gym", "import gymnasium as gym\n\n\n"),
        ("not step code", "unused"),
        ("hunter2", "swordfish"),
    ],
    ids=["reached", "layout", "moved", "not step code", "a secret"],
)
def test_other_edits_pass_in_silence(locked_dial, tmp_path, old, new):
    assert findings(locked_dial, dial(tmp_path, old, new)) == []


def test_a_line_that_only_a_long_streak_reaches_is_guarded(locked_dial, tmp_path):
    assert findings(locked_dial, dial(tmp_path, "self.lamps = []", "pass"))[0][0] == "changed"


def test_the_envs_functions_get_their_own_code_back(tmp_path):
    make = dial(tmp_path)
    code = type(make().unwrapped).step.__code__
    locked(make, steps=20, search=20)
    assert type(make().unwrapped).step.__code__ is code


@pytest.fixture(scope="module")
def cart_pole():
    return locked(lambda: gym.make("CartPole-v1"), steps=2000, search=30_000)


@pytest.mark.parametrize(
    "clause", ["x < -self.x_", "x > self.x_", "theta < -self.theta_threshold_", "theta > self.theta_threshold_"]
)
def test_each_clause_of_the_end_condition_is_guarded(cart_pole, tmp_path, clause):
    source = inspect.getsource(cartpole)
    assert clause in source
    (tmp_path / "cart.py").write_text(source.replace(clause, clause.replace("self", "1.01 * self")), "utf-8")
    kind = runpy.run_path(tmp_path / "cart.py")["CartPoleEnv"]
    assert findings(cart_pole, lambda: gym.wrappers.TimeLimit(kind(), 500))[0][0] == "changed"
