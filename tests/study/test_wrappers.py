"""What a wrapped env's record says, from the study through to the names."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from studies import record_of

CART = ["Cart Position", "Cart Velocity", "Pole Angle", "Pole Angular Velocity"]


def record(make, depth="full"):
    timers = ("recordings", "fresh replays", "reseeded replays", "openings", "long episode", "random runs")
    return record_of(make, "Test-v0", "test", depth=depth, steps=60, search=0, cutoffs=dict.fromkeys(timers, 1))


def wrapped(id, *layers, depth="full", **kwargs):
    def make():
        env = gym.make(id, **kwargs)
        for layer in layers:
            env = layer(env)
        return env

    return record(make, depth)


def names(env, key="observation"):
    (feature,) = (feature for feature in env.features if feature.key == key)
    found = feature.meanings or feature.labels
    return [found[index].name if index in found else None for index in feature.values or range(feature.rows)]


class Repeat(gym.Wrapper):
    """Its loop says nothing to a reader of source."""

    def __init__(self, env, times=lambda env: 3):
        super().__init__(env)
        self.times = times

    def step(self, action):
        left = self.times(self)
        while left:
            result = self.env.step(action)
            left = 0 if result[2] or result[3] else left - 1
        return result


def skip(env):
    return wrappers.MaxAndSkipObservation(env, 4)


@pytest.mark.parametrize("depth", ["spec", "full"])
@pytest.mark.parametrize(
    ("layers", "steps", "dt", "repeat"),
    [
        ([skip], 50, 0.2, 4),
        ([skip, skip], 13, 0.8, 16),
        ([skip, lambda env: wrappers.TimeLimit(env, 30)], 30, 0.2, 4),
        ([lambda env: wrappers.TimeLimit(env, 30), skip], 8, 0.2, 4),
        ([wrappers.ClipAction], 200, 0.05, 1),
    ],
)
def test_the_limit_and_dt_count_the_agents_steps(layers, steps, dt, repeat, depth):
    env = wrapped("Pendulum-v1", *layers, depth=depth)
    assert (env.limit.steps, env.dt, env.action_repeat) == (steps, dt, repeat)


def test_any_wrappers_repeats_are_measured_and_are_unknown_without_a_step():
    env = wrapped("Pendulum-v1", Repeat, wrappers.ClipAction)
    assert (env.limit.steps, env.dt, env.repeated_by) == (67, 0.15, ["Repeat"])
    assert "repeated 3 times by Repeat" in env.limit.source
    unplayed = wrapped("Pendulum-v1", Repeat, depth="spec")
    assert (unplayed.limit, unplayed.dt) == (None, None)


def test_repeats_that_vary_give_a_range_of_limits_and_no_dt():
    env = wrapped("Pendulum-v1", lambda env: Repeat(env, lambda wrapper: wrapper.np_random.integers(2, 5)))
    assert (env.limit.shortest, env.limit.steps, env.limit.origin, env.dt) == (50, 100, "measured", None)


def test_an_envs_own_limit_and_an_adapters_are_divided_too():
    assert wrapped("minigrid:MiniGrid-Empty-5x5-v0", Repeat).limit.steps == 34
    assert wrapped("ale_py:ALE/Pong-v5", skip, frameskip=1, depth="spec").limit.steps == 27_000


def test_names_follow_a_stack_and_its_flattening():
    env = wrapped("CartPole-v1", lambda env: wrappers.FrameStackObservation(env, 3), wrappers.FlattenObservation)
    assert names(env) == [f"{name} ({when})" for when in ("2 steps ago", "1 step ago", "now") for name in CART]
    assert names(env, "action") == ["Push cart to the left", "Push cart to the right"]


def transformed(function, size=4):
    return lambda env: wrappers.TransformObservation(env, function, gym.spaces.Box(-np.inf, np.inf, (size,)))


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (transformed(lambda x: x[::-1]), CART[::-1]),
        (transformed(lambda x: x[[0, 2]], 2), CART[::2]),
        (transformed(lambda x: x + np.float32([x[1] / 100, 0, 0, 0])), [None, *CART[1:]]),
        (transformed(lambda x: x[[2, 2]], 2), ["Pole Angle #1", "Pole Angle #2"]),
        (wrappers.NormalizeObservation, [f"{name} (transformed)" for name in CART]),
        (wrappers.TimeAwareObservation, [*CART, "matches the steps so far"]),
        (lambda env: wrappers.DelayObservation(env, 2), [f"{name} (2 steps ago)" for name in CART]),
        (wrappers.RecordEpisodeStatistics, CART),
    ],
)
def test_a_name_is_kept_only_where_its_dimension_can_be_followed(layer, expected):
    assert names(wrapped("CartPole-v1", layer)) == expected


def test_without_a_step_a_changed_observation_has_no_names():
    env = wrapped("CartPole-v1", transformed(lambda x: x[::-1]), depth="spec")
    assert names(env) == [None] * 4 and all(names(env, "action"))


def test_wrappers_that_change_nothing_leave_no_trace():
    assert wrapped("Blackjack-v1", wrappers.RecordEpisodeStatistics).inner is None


def test_the_flags_of_a_one_hot_code_are_not_named_as_its_number():
    assert not any(names(wrapped("Blackjack-v1", wrappers.FlattenObservation))[:-2])


def test_names_follow_actions():
    def swapped(env):
        return wrappers.TransformAction(env, lambda action: 1 - action, env.action_space)

    assert names(wrapped("CartPole-v1", swapped), "action") == ["Push cart to the right", "Push cart to the left"]
    assert names(wrapped("Pendulum-v1", lambda env: wrappers.RescaleAction(env, -1, 1)), "action") == [
        "Torque (transformed)"
    ]
    assert names(wrapped("Pendulum-v1", lambda env: wrappers.StickyAction(env, 0.25)), "action") == ["Torque"]


def test_an_adapters_names_follow_a_filter():
    from minigrid.wrappers import ImgObsWrapper, RGBImgPartialObsWrapper

    id = "minigrid:MiniGrid-Empty-5x5-v0"
    assert names(wrapped(id, ImgObsWrapper)) == ["object index", "colour index", "state"]
    assert names(wrapped(id, RGBImgPartialObsWrapper, ImgObsWrapper)) == [None] * 3


class Reaching(gym.Env):
    observation_space = gym.spaces.Dict({key: gym.spaces.Box(-9, 9, (2,)) for key in ("arm", "goal", "noise")})
    action_space = gym.spaces.Discrete(2)
    dt = 0.002

    def __init__(self):
        self.frame_skip = 5

    def reset(self, *, seed=None, options=None):
        self.time = 0.0
        return {key: np.zeros(2, np.float32) for key in self.observation_space}, {}

    def step(self, action):
        self.time += 0.01
        return {key: np.zeros(2, np.float32) for key in self.observation_space}, 0, False, False, {}


def test_a_flattened_dict_is_named_by_its_parts_even_where_they_never_vary():
    env = record(lambda: wrappers.FlattenObservation(wrappers.FilterObservation(Reaching(), ["arm", "goal"])))
    assert names(env) == ["arm[0]", "arm[1]", "goal[0]", "goal[1]"]


def test_a_simulators_clock_settles_what_the_source_leaves_open():
    assert (record(Reaching, "spec").dt, record(Reaching).dt) == (None, 0.01)


def test_a_wrapper_that_fails_the_experiment_loses_only_its_names():
    def check(observation):
        assert np.isclose(np.hypot(*observation[:2]), 1)
        return observation

    env = wrapped("Pendulum-v1", transformed(check, 3))
    assert env.sample.steps == 60 and names(env) == [None] * 3
