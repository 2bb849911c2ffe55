import importlib.util
import sys
import textwrap

import gymnasium as gym
import numpy as np
import pytest
from studies import record_of

MODULE = """
import collections, math
import gymnasium as gym
import numpy as np
from gymnasium.spaces import *

Point = collections.namedtuple("Point", "x y")

class Arm:
    def __init__(self, angle):
        self.angle, self.load = angle, 2 * angle
    def observe(self):
        return np.array([self.angle, self.load])
    def get_obs(self, parts):
        return np.array([part for part in parts])
    def __getattr__(self, name):
        if name != "native":
            raise AttributeError(name)
        Arm.reads += 1
        return np.ones(2)
    reads = 0

class Base(gym.Env):
    action_space = Discrete(2)
    observation_space = {space}
    width, scale, is_full = 8, np.array([2.0, 4.0]), False
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.left, self.right = Arm(0), Arm(0)
        self.observation_space.seed(0)
        return self.observation_space.sample(), {{}}
    def halved(self, obs):
        return obs / 2
    def draw(self, size):
        return self.np_random.random(size)
    def step(self, action):
        self.x, self.vx, self.theta = self.draw(3)
        self.pos, self._vel, self.goal, self.tip = self.draw(2), self.draw(3), np.array([5, 6]), Point(*self.draw(2))
        self.left.angle, self.right.angle = self.draw(2)
        speed, height = self.draw(2)
        self.state = (speed, height)
        return self._get_obs(), 0.0, False, False, {{}}

class Env(Base):
    def _get_obs(self):
{body}
"""


@pytest.fixture
def made(tmp_path):
    def make(body, space):
        space = f"Box(-99, 99, ({space},), float)" if isinstance(space, int) else space
        (path := tmp_path / "observing.py").write_text(MODULE.format(space=space, body=textwrap.indent(body, " " * 8)))
        spec = importlib.util.spec_from_file_location("observing", path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        return module.Env

    return make


def names(make):
    leaves = record_of(lambda: gym.wrappers.TimeLimit(make(), 20), steps=50, search=0).leaves("observation")
    return "; ".join(
        leaf.labels[row].name if row in leaf.labels else "-" for leaf in leaves for row in range(leaf.rows)
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return np.array([self.x, self.vx, self.goal[0]], dtype=np.float32)", "x; vx; goal[0]"),
        ("return np.array([self.x])", "x"),
        ("return np.concatenate([self.pos, self._vel]).astype(float)", "pos[0]; pos[1]; vel[0]; vel[1]; vel[2]"),
        ("return np.hstack((self._vel[1:], [float(self.x)], self.tip.y))", "vel[1]; vel[2]; x; tip.y"),
        ("return np.array([*self.pos, 0.0])", "pos[0]; pos[1]; -"),
        ("return np.array([self.x] + list(self.pos))", "x; pos[0]; pos[1]"),
        ("return np.append(self.pos, self.x)", "pos[0]; pos[1]; x"),
        ("theta = self.theta\nreturn np.array([np.cos(theta), self.x / self.width])", "cos(theta); x / width"),
        ("return np.array([self.x, self.vx]) / self.scale", "x / scale[0]; vx / scale[1]"),
        ("return np.array(self.state)", "speed; height"),
        (
            "wind = self.draw(2)\ngap = self.goal - self.pos\nreturn np.r_[wind, gap]",
            "wind[0]; wind[1]; gap[0]; gap[1]",
        ),
        ("obs = np.array([self.x, self.vx, self.theta])\nobs = obs[::-2]\nreturn obs", "theta; x"),
        ("obs = [self.x]\nobs.append(self.vx)\nobs.extend(self.pos)\nreturn np.array(obs)", "x; vx; pos[0]; pos[1]"),
        ("obs = np.zeros(4)\nobs[0] = self.x\nobs[2:] = self.pos\nreturn obs", "x; -; pos[0]; pos[1]"),
        ("if self.is_full:\n    return np.array([self.x, self.vx])\nreturn np.array([self.vx, self.x])", "vx; x"),
        ("return np.array([self.x, 1.0 if self.vx > 0.5 else 0.0])", "x; 1.0 if vx > 0.5 else 0.0"),
        ("return np.concatenate([self.left.observe(), [self.right.angle]])", "left: angle; left: load; right.angle"),
        ("return np.array([self.halved(self.x), self.halved(self.vx)])", "halved(x); halved(vx)"),
        ("return self.halved(np.array([self.x, self.vx]))", "x / 2; vx / 2"),
        ("return np.clip([self.x, self.vx], 0, 0.5)", "x, clipped; vx, clipped"),
        ("self.pos = np.clip(self.pos + self.goal, 0, 9)\nreturn np.append(self.pos, self.x)", "pos[0]; pos[1]; x"),
        ("arm_obs = np.array([self.x / 2, self.vx])\nreturn np.append(arm_obs, self.x)", "x / 2; vx; x"),
        # Positions are not certain, or the values belie the code.
        ("return np.concatenate([[self.x], self.left.native, [self.vx], self.left.native])", "x; -; -; -; -; -"),
        ("obs = [self.x]\nfor part in self.pos:\n    obs.append(part)\nreturn np.array(obs)", "x; -; -"),
        ("obs = np.array([self.x, self.vx, self.width])\nobs.sort()\nobs *= -1\nreturn obs", "-; -; -"),
        ("obs = np.array([self.x, self.width, self.goal[0]])\nself.np_random.shuffle(obs)\nreturn obs", "-; -; -"),
        ("obs = np.array([self.x, self.vx])\nobs[1] *= 2\nreturn obs", "-; -"),
        ("return np.array([self.x, self.vx] if self.theta > 0.5 else [self.vx, self.x])", "-; -"),
        ("if self.theta > 0.5:\n    return np.array([self.x, self.vx])\nreturn np.array([self.x, self.theta])", "x; -"),
        ("return self.left.get_obs(self.pos)", "-; -"),
        ("obs = np.array([self.x, self.vx])\nobs.sort()\nreturn np.clip(obs / 2, 0, 1)", "-; -"),
        ("obs = self.draw(2)\nreturn obs", "-; -"),
    ],
)
def test_dimensions_are_named_after_what_they_were_seen_to_be_built_from(made, body, expected):
    assert names(made(body, expected.count(";") + 1)) == expected
    assert sys.gettrace() is None


@pytest.mark.parametrize(
    ("body", "space", "expected"),
    [
        ("return {'b': np.array([self.x]), 'a': self.pos}", "Dict(a={two}, b={one})", "pos[0]; pos[1]; x"),
        ("obs = {}\nobs['a'] = self.tip\nreturn obs", "Dict(a={two})", "tip[0]; tip[1]"),
        ("return dict(pos=self.pos)", "Dict(pos={two})", "-; -"),
        ("return self.width, self.pos.copy()", "Tuple([Discrete(9), {two}])", "width; pos[0]; pos[1]"),
    ],
)
def test_the_parts_of_a_dict_or_a_tuple_are_named_apart(made, body, space, expected):
    assert names(made(body, space.format(one="Box(0, 1, (1,), float)", two="Box(0, 1, (2,), float)"))) == expected


def test_a_long_chain_of_arrays_is_not_read_to_its_end(made):
    chain = "s = np.array([s[0] + s[1], s[0] - s[1]])\n" * 40
    assert names(made(f"s = self.pos / 1e9\n{chain}return np.concatenate([[self.x], s])", 3)) == "x; -; -"


def test_names_are_followed_through_wrappers(made):
    env = made("return np.array([self.x, self.vx])", 2)
    space = env.observation_space
    assert names(lambda: gym.wrappers.TransformObservation(env(), np.flip, space)) == "vx; x"


def test_reading_runs_none_of_the_envs_code(made):
    env = made("type(self).calls += 1\nreturn np.concatenate([[self.x], self.left.native])", 3)
    env.calls = 0
    assert names(env) == "x; -; -"
    assert env.step.__globals__["Arm"].reads == env.calls


def test_a_long_array_is_not_named_after_its_own_places(made):
    assert names(made("return self.pos", 2)) == "pos[0]; pos[1]"
    assert set(names(made("self.ram = self.draw(20)\nreturn self.ram", 20)).split("; ")) == {"-"}
