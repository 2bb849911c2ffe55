import importlib.util
import textwrap

import gymnasium as gym
import pytest
from studies import declared_by, record_of

MODULE = """
import dataclasses, enum, typing
import gymnasium as gym
import numpy as np
from gymnasium.spaces import *

class Move(enum.IntEnum):
    WAIT, NORTH, SOUTH = range(3)
class Trade(enum.Enum):
    Sell, Hold, Buy = 0, 1, 2
class Counted(enum.Enum):
    A, B, C = enum.auto(), enum.auto(), enum.auto()
@dataclasses.dataclass
class Mapping:
    drop: int = 2
    left: int = 0
    right: int = 1
class Keys(typing.NamedTuple):
    up: int = 0
    down: int = 1
    fire: int = 2

STAY = 0
HIT = 1
FOLD = 2
EMPTY, WALL, LIVES = 0, 1, 2
NUM_JOBS = 2
SECRET = 1
NUMBERS = {{"out": 0, "in": 1, "over": 2}}
NAMES = {{0: "out", 1: "in", 2: "over"}}
ACTION_NAMES = ["out", "in", "over"]
OPPOSITE_MOVE = ["in", "out", "under"]
COLOURS = ["red", "green", "blue"]
STEPS = {{STAY: 0, HIT: 1, FOLD: -1}}
VECTORS = {{Move.WAIT: 0, Move.NORTH: 1, Move.SOUTH: -1}}
ORDER = [2, 0, 1]

class Base(gym.Env):
    observation_space = Discrete(2)
    BACK, STOP, FORWARD = 0, 1, 2
    SPEEDS = {{BACK: -1, STOP: 0, FORWARD: 1}}
    def __init__(self, names=("a", "b", "c")):
        self.action_space = {space}
        self.mapping, self.keys, self.given_names = Mapping(), Keys(), names
        self.direction = {{Trade.Sell.value: -1, Trade.Hold.value: 0, Trade.Buy.value: 1}}
        self.moves = [Move.SOUTH, Move.WAIT, Move.NORTH]
        self.card_names = ["ace", "king", "queen"]
        self.good, self.bad, self.ugly = map(int, np.arange(3))
        self.first, self.second, self.third = 0, 1, 2
    def reset(self, *, seed=None, options=None):
        self.np_random.shuffle(self.card_names)
        self.first, self.second, self.lives = 1, 0, LIVES
        return 0, {{}}
    def step(self, action):
        return self.go(action)
    def go(self, choice):
        return choice == Move.NORTH
    def checked(self, choice):
        assert choice >= 0
        return int(choice)
    def _up(self): ...
    def _down(self): ...
    def _rest(self): ...

class Env(Base):
    def step(self, action):
{body}
"""
MOVE, TRADE, CARDS = "WAIT NORTH SOUTH", "Sell Hold Buy", "STAY HIT FOLD"


@pytest.fixture
def env_with(tmp_path):
    def make(body, space="Discrete(3)"):
        (path := tmp_path / "stepping.py").write_text(MODULE.format(space=space, body=textwrap.indent(body, " " * 8)))
        spec = importlib.util.spec_from_file_location("stepping", path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        return module.Env()

    return make


def words(labels):
    return " ".join(labels[index].name if index in labels else "-" for index in range(max(labels, default=-1) + 1))


def meanings(env):
    return [words(feature.meanings) for feature in declared_by(env).leaves("action")]


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("Move(int(action))", MOVE),
        ("action == Trade.Buy.value", TRADE),
        ("action = Trade(action)\naction is Trade.Buy", TRADE),
        ("if isinstance(action, np.ndarray):\n    action = action.item()\nMove.NORTH != action", MOVE),
        ("super().step(action)", MOVE),
        ("self.go(choice=self.checked(action))", MOVE),
        ("if action >= self.action_space.n:\n    action = 0\nself.go(action)", MOVE),
        ("match action:\n    case self.BACK | self.STOP: ...", "BACK STOP FORWARD"),
        ("action == HIT", CARDS),
        ("action in (HIT, FOLD)", CARDS),
        ("action == EMPTY or action == WALL", "EMPTY WALL"),
        ("action == self.mapping.left", "left right drop"),
        ("action == self.keys.fire", "up down fire"),
        ("action == NUMBERS['in']", "out in over"),
        ("NAMES.get(action)", "out in over"),
        ("ACTION_NAMES[int(action)]", "out in over"),
        ("move = ('out', 'in', 'over')[action]", "out in over"),
        ("STEPS[action]", CARDS),
        ("VECTORS[action]", MOVE),
        ("self.SPEEDS[action]", "BACK STOP FORWARD"),
        ("self.direction[action]", TRADE),
        ("self.moves[action] == Move.NORTH", "SOUTH WAIT NORTH"),
        ("move = list(Counted)[action]", "A B C"),
        ("options = (self._up, self._down, self._rest)\noptions[action]()", "up down rest"),
    ],
)
def test_values_take_the_names_that_the_code_ties_to_the_action(env_with, body, names):
    assert meanings(env_with(body)) == [names]


@pytest.mark.parametrize(
    "body",
    [
        "self.lives == Move.NORTH",
        "Counted(action + 1)",
        "action = ORDER[action]\naction == Move.NORTH",
        "action += 1\naction == HIT",
        "if self.lives:\n    action = 2 - action\nself.go(action)",
        "if action == 2:\n    action = 0\nself.go(action)",
        "super().step((action + 1) % 3)",
        "action = np.clip(action, 0, 1)\nMove(action)",
        "for action in range(3):\n    Move(action)",
        "[Move(action) for action in ORDER]",
        "(lambda action: Move(action))(1)",
        "action == SECRET or action == NUM_JOBS",
        "action == self.good or action == self.bad",
        "action == self.first or action == self.second",
        "Move(action) if self.lives else Trade(action)",
        "COLOURS[action]",
        "OPPOSITE_MOVE[action]",
        "self.card_names[action]",
        "self.given_names[action]",
        "[FOLD, STAY, HIT][action]",
    ],
)
def test_no_name_is_given_without_that_tie(env_with, body):
    assert meanings(env_with(body)) == [""]


def test_an_offered_enum_does_not_name_an_action_that_is_changed_on_its_way_there(env_with):
    env = env_with("super().step(ORDER[action])")
    env.actions = type(env.moves[0])
    assert meanings(env) == [""]


PAIR = "Tuple([Discrete(3)] * 2)"


@pytest.mark.parametrize(
    ("body", "space", "names"),
    [
        ("action = [Move(a) if p else Move.WAIT for p, a in zip(ORDER, action)]", PAIR, [MOVE, MOVE]),
        ("for index, one in enumerate(action):\n    self.go(one)", PAIR, [MOVE, MOVE]),
        ("Move(action[0]), Trade(action[1])", PAIR, [MOVE, TRADE]),
        ("for index in range(len(action)):\n    self.go(action[index])", "MultiDiscrete([3, 3])", [MOVE]),
        ("for index in range(1):\n    self.go(action[index])", "MultiDiscrete([3, 3])", [""]),
        ("match action:\n    case (Move.NORTH, Trade.Buy): ...", PAIR, ["", ""]),
        ("Move(action[0])", "MultiDiscrete([3, 3])", [""]),
        ("Trade(action['deal'])", "Dict(deal=Discrete(3), size=Discrete(3))", [TRADE, ""]),
        ("for one in action.values():\n    Trade(one)", "Dict(a=Discrete(3), b=Discrete(3))", [TRADE, TRADE]),
    ],
)
def test_each_part_of_an_action_has_its_own_names(env_with, body, space, names):
    assert meanings(env_with(body, space)) == names


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("steer, gas, _ = action", "steer gas"),
        ("action = np.clip(action, -1, 1).astype(float)\nself.thrust = float(action[-1])", "- - thrust"),
        ("shift, grip = action[:2], action[2]", "shift[0] shift[1] grip"),
        ("turn, x = action[0], self.x + action[1]", "turn"),
        ("steer, gas, brake = action[::-1]", "brake gas steer"),
        ("action = self.rotation @ action\nx, y, z = action", ""),
        ("action[0] = action[1]\nsteer = action[0]", ""),
        ("a0, a1, self.last_push = action\nforces = action", ""),
        ("if self.flies:\n    lift = action[0]\nelse:\n    gas = action[0]", ""),
    ],
)
def test_dimensions_take_the_names_of_the_variables_that_they_are_put_in(env_with, body, names):
    (action,) = declared_by(env_with(body, "Box(-1, 1, (3,))")).leaves("action")
    assert words(action.labels) == names


def test_names_are_followed_through_a_wrapper_that_changes_the_action(env_with):
    def make():
        env = env_with("Move(action)\nreturn 0, 0.0, False, False, {}")
        return gym.wrappers.TransformAction(env, lambda action: 2 - action, env.action_space)

    assert words(record_of(make, search=0).leaves("action")[0].meanings) == "SOUTH NORTH WAIT"
