import functools
import importlib
import math
from importlib import metadata
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import TAXI
from packaging.version import Version

from envdoc.study.source import slicing
from envdoc.study.source.excerpts import code_of
from envdoc.study.source.slicing import INFO, OBSERVATION, RESET_INFO, RESET_OBSERVATION, REWARD, TERMINATED, TRUNCATED

ROOT = Path(__file__).parent
PRIZE = 7


class Base(gym.Env):
    observation_space = gym.spaces.Box(-9, 9, (1,))
    action_space = gym.spaces.Discrete(2)
    x = 0.0


def shaped(distance, scale=1.0):
    return -scale * distance


class Walker(Base):
    def __init__(self):
        self.weight, self.token, self.mode = 0.25, "hunter", "dense"

    def step(self, action):
        push = 2 * action - 1
        self.x += push
        self.x *= 0.9
        unrelated = push * 3
        arrived = self.x > 5
        reward = 123
        reward = shaped(abs(self.x), scale=self.weight) - self.effort
        if self.mode == "sparse":
            unrelated = 0
        elif arrived:
            reward += PRIZE
        else:
            reward -= len(self.token)
        return np.array([self.x]), reward, arrived, False, {"unrelated": unrelated, "height": self.height()}

    @property
    def effort(self):
        return 0.5

    def height(self):
        return 4.5

    def render(self):
        return "a picture"


class Climber(Walker):
    def step(self, action):
        observation, _, *flags, info = super().step(action)
        return observation, info["height"], *flags, info


class Quiet(Walker):
    def step(self, action):
        observation, reward, terminated, truncated, info = Walker.step(self, action)
        return observation * 2, reward, terminated, truncated, info


class Tallied(Base):
    def step(self, action):
        self.score = 0
        if action:
            prize = 3.5
            self.award(prize)
        if self.x > 8:
            self.award(-2)
        return np.array([self.x]), self.score, False, False, {}

    def award(self, amount):
        self.score += amount
        self.x += 1


class Weighted(Base):
    def __init__(self):
        self.config = {"speed_reward": 2, "lanes": 4, **{f"other{index}": index for index in range(9)}}

    def step(self, action):
        speed = action / 8
        terms = {"speed_reward": speed}
        return 0, sum(self.config[name] * term for name, term in terms.items()), False, False, {}


class Arithmetic(Base):
    def step(self, action):
        return 0, math.sqrt(action) if action else np.tanh(action), False, False, {}


def passes_through(method):
    @functools.wraps(method)
    def wrapper(self, action):
        return method(self, action)

    return wrapper


class Odd(Base):
    @passes_through
    def step(self, action):
        match action:
            case 0:
                reward = 11
            case _:
                try:
                    reward = 12 / action
                except ZeroDivisionError:
                    reward = 13
        if (bonus := self.fall(action)) > 1:
            reward += bonus
        return 0, reward, False, False, {}

    def fall(self, depth):
        return self.fall(depth - 1) + 14 if depth else 0

    @property
    def dangerous(self):
        raise SystemExit


class Relay(Walker):
    def step(self, action):
        observation, *rest = super().step(action)
        return observation * 2, *rest


class Timed(Walker):
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x = self.np_random.normal()
        self.clock, self.is_late = 0, False
        return np.array([self.x]), {"clock": self.clock}

    def step(self, action):
        observation, reward, terminated, _, info = super().step(action)
        self.tick()
        return observation, reward, terminated, not terminated and self.is_late, info

    def tick(self):
        self.clock += 1
        if self.clock > 20:
            self.is_late = True


class Player:
    def __init__(self):
        self.reward = self.age = 0

    def eat(self):
        self.reward += 21
        self.age += 22

    def penalty(self):
        return 23


class Team(Base):
    def __init__(self):
        self.players = [Player(), Player()]

    def step(self, action):
        for player in self.players:
            player.age = 24
            if action:
                player.reward = 25
                continue
            player.eat()
        return 0, sum(player.reward - player.penalty() for player in self.players), False, False, {}


class Playable(Base):
    def __init__(self):
        self.food_reward = 29

    def step(self, action):
        return 0, self.food_reward, False, False, {}

    def play(self):
        self.food_reward = 30
        self.step(0)


def judge(env):
    return env.distance


class Judged(Base):
    def step(self, action):
        self.distance = 26 * action
        moves = (self.left, self.right)
        return 0, judge(self) + moves[action](3), False, False, {}

    def left(self, size):
        return 27 * size

    def right(self, size):
        return 28 * size


def text_of(env, result=REWARD):
    found = code_of(gym.make(env) if isinstance(env, str) else env, result, ROOT)
    return "\n".join(line.strip() for excerpt in found.excerpts for _, line in excerpt.lines)


def test_it_shows_the_formula_with_its_conditions_and_helpers_and_nothing_else():
    assert text_of(Walker()).splitlines() == [
        "def step(self, action):",
        "arrived = self.x > 5",
        "reward = shaped(abs(self.x), scale=self.weight) - self.effort",
        'if self.mode == "sparse":',
        "elif arrived:",
        "reward += PRIZE",
        "else:",
        "reward -= len(self.token)",
        'return np.array([self.x]), reward, arrived, False, {"unrelated": unrelated, "height": self.height()}',
        "def shaped(distance, scale=1.0):",
        "return -scale * distance",
        "def effort(self):",
        "return 0.5",
    ]


def test_each_line_has_its_file_and_number():
    source = Path(__file__).read_text("utf-8").splitlines()
    excerpts = code_of(Walker(), REWARD, ROOT).excerpts
    assert [excerpt.function for excerpt in excerpts] == ["Walker.step", "shaped", "Walker.effort"]
    for excerpt in excerpts:
        assert (excerpt.location.path, excerpt.location.line) == ("test_results.py", excerpt.lines[0][0])
        assert all(source[number - 1] == line for number, line in excerpt.lines)


def test_settings_are_given_but_neither_state_nor_free_text():
    assert code_of(Walker(), REWARD, ROOT).settings == {"PRIZE": "7", "self.mode": "'dense'", "self.weight": "0.25"}
    assert code_of(Weighted(), REWARD, ROOT).settings == {"self.config['speed_reward']": "2"}


@pytest.mark.parametrize(
    ("env", "shown", "hidden"),
    [
        (Climber(), ["return 4.5"], ["PRIZE", "shaped"]),
        (Quiet(), ["reward += PRIZE"], ["observation * 2"]),
        (Relay(), ["reward += PRIZE"], ["self.x += push"]),
        (Tallied(), ["self.score += amount", "if action:", "prize = 3.5", "self.x > 8", "award(-2)"], ["self.x += 1"]),
        (Weighted(), ["speed = action / 8"], []),
        (Team(), ["+= 21", "return 23", "if action:", "= 25", "continue"], ["22", "24", "self.age = 0"]),
        (Judged(), ["26 * action", "moves = (", "27 * size", "28 * size"], []),
        (Odd(), ["case 0:", "= 11", "case _:", "= 12", "except Zero", "= 13", "+ 14"], []),
        ("Pendulum-v1", ["costs = angle_normalize(th)", "def angle_normalize"], ["newthdot", "render"]),
        ("CartPole-v1", ["x < -self.x_threshold", "if not terminated"], ["thetaacc", "warn"]),
        ("MountainCarContinuous-v0", ["reward = 100.0", "math.pow(action[0], 2)"], ["self.power"]),
        ("CliffWalking", ["-100, False", "new_state, -1"], ["initial_state_distrib"]),
        ("FrozenLake-v1", ["update_probability_matrix"], ["generate_random_map"]),
        ("CarRacing-v3", ["self.reward -= 0.1", "self.env.reward += 1000.0"], ["steer"]),
        ("Hopper-v5", ["def control_cost", "def is_healthy", "x_position_after - x_position_before"], ["reward_ctrl"]),
        ("minigrid:MiniGrid-Empty-5x5-v0", ["1 - 0.9 *", 'fwd_cell.type == "goal"'], ["carrying"]),
    ],
)
def test_it_follows_the_reward_wherever_it_is_computed(env, shown, hidden):
    text = text_of(env)
    assert [part for part in shown if part not in text] == []
    assert [part for part in hidden if part in text] == []


MINIGRID_LINES = 40 if Version(metadata.version("minigrid")) < Version("3.4") else 80  # its own code grew
MINIGRID = "minigrid:MiniGrid-DoorKey-5x5-v0"


@pytest.mark.parametrize(
    ("env", "result", "shown", "hidden", "most_lines"),
    [
        (Timed(), TERMINATED, ["arrived = self.x > 5"], ["self.x += push", "PRIZE", "clock"], 3),
        (Timed(), TRUNCATED, ["if self.clock > 20:", "self.clock += 1", "self.tick()"], ["PRIZE", "normal"], 11),
        (Timed(), OBSERVATION, ["push = 2 * action - 1", "self.x *= 0.9"], ["normal", "arrived = ", "clock"], 5),
        (Timed(), INFO, ["unrelated = push * 3", "return 4.5"], ["PRIZE", "clock"], 8),
        (Timed(), RESET_OBSERVATION, ["normal()"], ["push", "self.is_late"], 3),
        (Timed(), RESET_INFO, ["self.clock, self.is_late = 0, False"], ["normal", "+= 1"], 3),
        (Relay(), TERMINATED, ["arrived = self.x > 5"], ["PRIZE"], 6),
        ("CartPole-v1", TERMINATED, ["x < -self.x_threshold", "theta > self.theta_thr"], ["acc", "reward ="], 8),
        ("CartPole-v1", OBSERVATION, ["thetaacc = ", "self.state = np.array((x,"], ["uniform", "threshold"], 25),
        ("CartPole-v1", RESET_OBSERVATION, ["np_random.uniform(low=low", "-0.05"], ["thetaacc", "render"], 28),
        ("Hopper-v5", TERMINATED, ["not self.is_healthy", "min_z < z < max_z"], ["x_velocity", "cost"], 16),
        ("Hopper-v5", OBSERVATION, ["np.clip(self.data.qvel.flatten(), -10, 10)"], ["noise", "healthy"], 10),
        ("Hopper-v5", RESET_OBSERVATION, ["self.init_qpos + self.np_random", "def _get_obs"], ["healthy"], 30),
        ("Hopper-v5", RESET_INFO, ["z_distance_from_origin"], ["noise"], 13),
        ("LunarLander-v3", TERMINATED, ["lander.awake", "self.env.game_over = True"], ["shaping", "impulse"], 23),
        ("LunarLander-v3", RESET_OBSERVATION, ["position=(initial_x", "pos = self.lander"], ["shaping"], 47),
        ("FrozenLake-v1", TERMINATED, ['bytes(new_letter) in b"GH"'], ["reward = "], 35),
        (TAXI, INFO, ["def action_mask"], ["reward = "], 25),
        (MINIGRID, TERMINATED, ['fwd_cell.type == "goal"', 'fwd_cell.type == "lava"'], ["_reward", "max_steps"], 13),
        (MINIGRID, TRUNCATED, ["self.step_count += 1", ">= self.max_steps"], ["lava"], 8),
        (
            MINIGRID,
            RESET_OBSERVATION,
            ["def gen_obs", "self.agent_dir = self._rand_int"],
            ["self.actions"],
            MINIGRID_LINES,
        ),
    ],
)
def test_any_other_result_is_followed_and_stays_short(env, result, shown, hidden, most_lines):
    text = text_of(env, result)
    assert [part for part in shown if part not in text] == []
    assert [part for part in hidden if part in text] == []
    assert len(text.splitlines()) <= most_lines


def test_an_ending_comes_with_this_ids_values():
    env = gym.make("Hopper-v5", healthy_z_range=(0.5, 2.0))
    assert code_of(env, TERMINATED, ROOT).settings["self._healthy_z_range"] == "(0.5, 2.0)"
    assert code_of(gym.make(MINIGRID), TRUNCATED, ROOT).settings == {"self.max_steps": "250"}


def test_a_wrapper_is_shown_only_for_the_results_that_it_changes():
    env = gym.wrappers.TransformObservation(gym.wrappers.TimeLimit(Timed(), 5), lambda seen: seen / 99, None)
    results = [OBSERVATION, RESET_OBSERVATION, REWARD, TERMINATED, TRUNCATED, INFO, RESET_INFO]
    assert [result for result in results if "seen / 99" in text_of(env, result)] == [OBSERVATION, RESET_OBSERVATION]
    assert "normal()" in text_of(env, RESET_OBSERVATION)
    assert text_of(env, RESET_INFO) == text_of(Timed(), RESET_INFO)


def test_only_wrappers_that_change_the_reward_are_shown():
    env = gym.wrappers.TransformReward(gym.wrappers.TimeLimit(Walker(), 5), lambda reward: reward / 99)
    text = text_of(gym.wrappers.RecordEpisodeStatistics(gym.wrappers.FlattenObservation(env)))
    assert "reward / 99" in text and "reward += PRIZE" in text
    assert text.count("def step") == 2


def test_a_reward_from_native_code_is_said_to_be():
    assert code_of(gym.make("ale_py:ALE/Pong-v5"), REWARD, ROOT).native == "self.ale.act"
    assert code_of(gym.make("ale_py:ALE/Pong-v5"), TERMINATED, ROOT).native == "self.ale.game_over"
    assert code_of(Arithmetic(), REWARD, ROOT).native is None


def test_a_long_slice_keeps_what_is_nearest_and_says_so(monkeypatch):
    monkeypatch.setattr(slicing, "MAX_LINES", 4)
    assert code_of(Walker(), REWARD, ROOT).cut
    assert "reward += PRIZE" in text_of(Walker()) and "arrived = " not in text_of(Walker())


def test_a_class_without_source_gives_nothing():
    names = {"Base": Base, "__name__": "cell"}
    exec("class Cell(Base):\n    def step(self, action):\n        return 0, 1, False, False, {}", names)
    assert code_of(names["Cell"](), REWARD, ROOT) is None


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-8", "\r"), ("latin-1", "\n")])
def test_a_file_reads_the_same_however_it_was_saved(encoding, newline, tmp_path, monkeypatch):
    name = f"saved_{encoding.replace('-', '_')}"
    lines = ["import gymnasium", "\f", "class Env(gymnasium.Env):", "\tdef step(self, a):", "\t\treturn 0, 5  # é"]
    header = "# coding: latin-1" if encoding == "latin-1" else "#"
    (tmp_path / f"{name}.py").write_bytes(newline.join([header, *lines]).encode(encoding))
    monkeypatch.syspath_prepend(tmp_path)
    (excerpt,) = code_of(importlib.import_module(name).Env(), REWARD, tmp_path).excerpts
    assert excerpt.lines == [(5, "    def step(self, a):"), (6, "        return 0, 5  # é")]


class Shelves(Base):
    def step(self, action):
        reward = 0
        for shelf in range(3):
            if shelf != action:
                continue
            reward += 1
        return 0, reward, False, False, {}


def test_a_guard_that_skips_the_payment_is_shown():
    lines = [line.strip() for excerpt in code_of(Shelves(), REWARD, ROOT).excerpts for _, line in excerpt.lines]
    assert lines[3:6] == ["if shelf != action:", "continue", "reward += 1"]


def test_a_loop_for_human_play_is_no_part_of_a_step():
    text = text_of(Playable())
    assert "self.food_reward" in text and "30" not in text
