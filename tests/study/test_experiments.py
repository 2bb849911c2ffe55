"""The parts that later facts build on: fingerprints, experiments, watchers and the class for each API."""

from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st
from studies import maker, record_of

from envdoc.model.envs import Registration
from envdoc.model.fingerprints import Checkpoint, Tolerance, differences, thinned
from envdoc.study import stages
from envdoc.study.clock import Clock
from envdoc.study.draft import Draft
from envdoc.study.experiments import randomness
from envdoc.study.experiments.experiment import Experiment, Recording
from envdoc.study.play import apis
from envdoc.study.play.subject import Setting, Subject

STEPS = (0, 1, 2, 5, 10, 20)
RUN = [Checkpoint(step, signature=step / 3, total=1, digest=str(step)) for step in range(21)]
CLOSE = Tolerance(1e-6, 1e-6)


def subject_of(make):
    return Subject(make, Draft(suite="mine", spec=Registration(id="Mine-v0", name="Mine")), Clock(4, {}), Setting())


def recorded(subject, steps):
    return Recording(seed=1).of(subject.play(1, steps, subject.random_policy(1)))


@given(st.integers(0, 20), st.sampled_from([("signature", -1), ("total", 2), ("endings", 1), ("digest", "other")]))
def test_a_change_at_any_step_shows_in_a_thinned_fingerprint(step, change):
    field, value = change
    changed = [replace(one, **{field: value}) if one.step == step else one for one in RUN]
    (found,) = differences(thinned(RUN, STEPS), thinned(changed, STEPS), CLOSE)
    assert found.kind == field
    assert found.first_step <= step <= found.step


def test_a_run_that_stops_short_differs_only_in_its_end():
    short = [*RUN[:7], replace(RUN[7], end="terminated", endings=1)]
    (found,) = differences(thinned(RUN, STEPS), thinned(short, STEPS), CLOSE)
    assert (found.part, found.step, found.was, found.now) == ("ending", 7, None, "terminated")


def test_an_experiment_gives_the_step_the_dimension_and_both_values():
    subject = subject_of(lambda: gym.make("CartPole-v1"))
    first = recorded(subject, 8)
    other_push = Experiment(
        "another action showed at step {step}", before_step=lambda last, action: action ^ (last.step == 3)
    )

    assert randomness.FRESH.difference(subject, first) is None
    found = other_push.difference(subject, first)
    assert (found.kind, found.step, found.row) == ("value", 4, 1)  # the cart's velocity
    assert abs(found.now - found.was) == pytest.approx(2 * 0.195, abs=0.01)
    assert other_push.answer(True, first.seed, found).reason == "another action showed at step 4"


def test_one_changed_number_of_a_large_observation_is_seen():
    def make():
        space = spaces.Box(0, 1, (100, 100), np.float32)
        return gym.wrappers.TransformObservation(gym.make("CartPole-v1"), lambda _: picture.copy(), space)

    picture, subject = np.full((100, 100), 0.5, np.float32), subject_of(make)
    first = recorded(subject, 5)
    picture[41, 43] += 1 / 255
    assert randomness.FRESH.difference(subject, first).part == "observation"


@pytest.mark.parametrize("id", ["FrozenLake-v1", "doc/Tank-v0", "far/Terms-v0"])
def test_the_order_of_the_watchers_changes_no_fact(id, monkeypatch):
    usual = record_of(maker(id))
    monkeypatch.setattr(stages, "WATCHERS", stages.WATCHERS[::-1])
    monkeypatch.setattr(stages, "SAMPLE_WATCHERS", stages.SAMPLE_WATCHERS[::-1])
    assert record_of(maker(id)) == usual


class Nim:
    """Two players take turns to take matches: the first up to two, and the second up to three."""

    def __init__(self):
        self.unwrapped = self


class Turns(apis.Gymnasium):
    agents = ("first", "second")

    def __init__(self, env):
        self.env = env

    @staticmethod
    def fits(env):
        return isinstance(env, Nim)

    def action_space(self, agent=None):
        return spaces.Discrete(2 if agent == "first" else 3, start=1)

    def reset(self, seed):
        self.matches, self.mover = 40, 0
        return apis.Turn(self.matches, {}, agent="first")

    def step(self, action):
        self.matches, self.mover = self.matches - action, 1 - self.mover
        rewards = np.roll([-1, 1], self.mover) * (self.matches <= 0)
        return apis.Turn(self.matches, {}, None, self.agents[self.mover], rewards, terminated=self.matches <= 0)


def test_an_api_with_turns_is_played_and_compared_like_any_other(monkeypatch):
    monkeypatch.setattr(apis, "APIS", [Turns])
    subject = subject_of(Nim)
    events = list(subject.episode(1, 100, subject.random_policy(1)))

    assert [event.agent for event in events[:3]] == ["first", "second", "first"]
    assert ({event.action for event in events[1::2]}, {event.action for event in events[2::2]}) == ({1, 2}, {1, 2, 3})
    assert sorted(events[-1].rewards) == [-1, 1]
    assert randomness.FRESH.difference(subject, Recording(seed=1).of(events)) is None
