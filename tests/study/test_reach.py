import sys
from pathlib import Path

import gymnasium as gym

from envdoc.study.reach import Reach

SOURCE = Path(__file__).read_text("utf-8").splitlines()


def prize(streak):
    if streak > 50:
        return 100
    return 10


class Dial(gym.Env):
    observation_space = action_space = gym.spaces.Discrete(3)
    streak = 0

    def step(self, action):
        """Turns the dial."""
        if action > 2:
            message = "no such action"
            raise ValueError(message)
        reward = 0
        if action == 1:
            self.streak += 1
        elif action == 2:
            reward = prize(
                self.streak,
            )
        if self.streak < 0:
            print("impossible")
        if self.render_mode == "human":
            self.frames = self.sparkle()
        return 0, reward, False, False, {}

    def sparkle(self):
        return "a dial"

    def unused(self):
        return "not step code"


def unreached_after(*runs):
    reach = Reach(gym.wrappers.TimeLimit(Dial(), 99), Path(__file__).parent)
    for actions in runs:
        env = Dial()
        with reach.tracing():
            for action in actions:
                env.step(action)
    found = reach.unreached()
    assert found.keys() <= {"test_reach.py"}
    return [SOURCE[line - 1].strip() for line in found.get("test_reach.py", [])]


def test_it_lists_the_step_and_reward_lines_that_no_run_reached():
    assert unreached_after([0, 1]) == ["if streak > 50:", "return 100", "return 10", "reward = prize("]
    assert unreached_after([0, 1], [2]) == ["return 100"]


def test_code_that_renders_reports_or_raises_need_not_be_reached():
    assert unreached_after([2], [1] * 51 + [2]) == []


def test_an_earlier_tracer_is_put_back():
    earlier = sys.gettrace()
    unreached_after([0])
    assert sys.gettrace() is earlier
