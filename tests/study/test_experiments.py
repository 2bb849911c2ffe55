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
from envdoc.study.play.subject import Setting, Subject
from envdoc.study.search.player import Player
from envdoc.study.watchers.base import Watchers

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
        "another action showed at step {step}", before_step=lambda _, last, action: action ^ (last.step == 3)
    )

    assert randomness.FRESH.difference(subject, first) is None
    found = other_push.difference(subject, first)
    assert (found.kind, found.step, found.row) == ("value", 4, 1)  # the cart's velocity
    assert abs(found.now - found.was) == pytest.approx(2 * 0.195, abs=0.01)
    assert other_push.answer(True, first.seed, found).reason == "another action showed at step 4"


def test_a_difference_counts_only_if_the_run_repeats_without_the_change():
    subject = subject_of(lambda **kwargs: gym.make("FrozenLake-v1", **kwargs))
    first = recorded(subject, 60)
    turned = Experiment("step {step} differed", before_step=lambda _, __, action: (action + 2) % 4)
    on_firm_ice = replace(turned, prepare=lambda subject: subject.fresh(is_slippery=False))

    assert turned.ask(subject, first).value is True
    assert on_firm_ice.ask(subject, first).value is None
    assert randomness.FRESH.ask(subject, first).reason == "not seen in 60 steps"


def showing(observe, space):
    return gym.wrappers.TransformObservation(gym.make("CartPole-v1"), lambda _: observe(), space)


def test_a_coarse_part_hides_no_difference_in_a_fine_one():
    fine, space = [0.5], spaces.Tuple([spaces.Box(0, 1, (1,), np.float16), spaces.Box(0, 1, (1,), np.float64)])
    subject = subject_of(lambda: showing(lambda: (np.ones(1, np.float16), np.array(fine)), space))
    first = recorded(subject, 5)
    fine[0] += 0.005
    assert randomness.FRESH.difference(subject, first).row == 1


def test_rounding_in_rewards_that_cancel_is_no_difference():
    paid = np.array([1125, -1000], np.float32)
    subject = subject_of(lambda: gym.wrappers.TransformReward(gym.make("CartPole-v1"), lambda _: paid.copy()))
    first = recorded(subject, 5)
    paid[0] = np.nextafter(paid[0], np.float32(2000))
    assert (randomness.FRESH.difference(subject, first), first.rounding > 0) == (None, True)


def test_nan_in_the_observation_does_not_keep_the_search_from_restoring():
    subject = subject_of(lambda: showing(lambda: np.array([np.nan]), spaces.Box(0, 1, (1,), np.float64)))
    player = Player(subject, Watchers([]))
    player.try_restoring()
    assert player.can_restore


@pytest.mark.parametrize(("place", "change"), [((41, 43), [1 / 255]), ((41, slice(42, 44)), [-0.25, 0.25])])
def test_one_changed_or_moved_pixel_of_a_large_observation_is_seen(place, change):
    picture = np.full((100, 100), 0.5, np.float32)
    subject = subject_of(lambda: showing(picture.copy, spaces.Box(0, 1, picture.shape, np.float32)))
    first = recorded(subject, 5)
    picture[place] += np.squeeze(change)
    assert randomness.FRESH.difference(subject, first).part == "observation"


@pytest.mark.parametrize("id", ["FrozenLake-v1", "doc/Tank-v0", "far/Terms-v0"])
def test_the_order_of_the_watchers_changes_no_fact(id, monkeypatch):
    usual = record_of(maker(id))
    monkeypatch.setattr(stages, "WATCHERS", stages.WATCHERS[::-1])
    monkeypatch.setattr(stages, "SAMPLE_WATCHERS", stages.SAMPLE_WATCHERS[::-1])
    assert record_of(maker(id)) == usual
