import gymnasium as gym
import pytest
from studies import declared_by


class Body(gym.Env):
    observation_space = action_space = gym.spaces.Discrete(2)
    dt, rate, bodies = 0.01, 10, 3

    def advance(self):
        self.x += self.dt


class Substeps(Body):
    def step(self, action):
        count = int(1 / (self.dt * self.rate))
        for _ in range(count):
            self.advance()


class Configured(Body):
    def __init__(self):
        self.config = {"substeps": 3}

    def step(self, action):
        for _ in range(self.config["substeps"]):
            self.advance()


class Divides(Body):
    def step(self, action):
        for _ in range(4):
            self.x += self.dt / 4


class EachBody(Body):
    def step(self, action):
        for index in range(self.bodies):
            self.x[index] += self.dt
        for body in self.others:
            body.move(self.dt)


class UntilAtRest(Body):
    def step(self, action):
        dt = self.dt
        while self.speed > 0:
            self.speed -= dt


class HandedToASimulator(Body):
    def step(self, action):
        for _ in range(self.rate):
            self.simulator.step()


class SkipsInASimulator(Body):
    def __init__(self):
        self.frame_skip = 5

    def step(self, action):
        self.simulator.run(self.frame_skip)


class WorksItOut(SkipsInASimulator):
    def __init__(self):
        super().__init__()
        self.dt = 0.002 * self.frame_skip


@pytest.mark.parametrize(
    ("env", "dt"),
    [
        (Substeps(), 0.1),
        (Configured(), 0.03),
        (Divides(), 0.01),
        (EachBody(), 0.01),
        (UntilAtRest(), None),
        (HandedToASimulator(), None),
        (SkipsInASimulator(), None),
        (WorksItOut(), 0.01),
        ("Pendulum-v1", 0.05),
        ("Acrobot-v1", 0.2),
        ("Hopper-v5", 0.008),
        ("CartPole-v1", None),
    ],
)
def test_dt_is_the_agents_step_or_unknown(env, dt):
    env = gym.make(env) if isinstance(env, str) else env
    assert declared_by(env).dt == dt
