"""Decides whether an edit changes an env's behaviour, by the search's runs and by long ones of its own."""

import copy
import itertools
import math

import gymnasium as gym
import numpy as np

from envdoc.study.play import actions
from envdoc.study.values import digest

STEPS = 30_000
LONGEST_EPISODE = 1000


def holding(space, chance, steps):
    """Random actions, each kept for about this many steps."""
    action = space.sample()

    def choose(observation):
        nonlocal action
        if chance.random() < 1 / steps:
            action = space.sample()
        return action

    return choose


def reacting(space, chance):
    """Chooses between two extreme actions by the sign of one dimension, which pumps a swing or a car."""
    ends = [space.low, space.high] if isinstance(space, gym.spaces.Box) else [0, int(space.n) - 1]
    dimension, is_flipped = chance.integers(100), chance.random() < 0.5
    return lambda observation: ends[int(observation[dimension % len(observation)] > 0) ^ is_flipped]


def outcome(result):
    """A digest of all that a reset or a step gave, with each float as precise as a float32."""
    return digest(_rounded(result))


def _rounded(value):
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_rounded, value))
    is_floats = isinstance(value, float | np.floating) or (isinstance(value, np.ndarray) and value.dtype.kind == "f")
    return np.asarray(value, np.float64).round(12).astype(np.float32) if is_floats else value


def record(env, runs):
    """The search's runs, and episodes of several policies in turn. Each is its seed, its actions and their outcomes."""
    episodes = [_episode(env, run.seed, actions.following(run, env.action_space), run.steps) for run in runs]
    chance, steps = np.random.default_rng(1), 0
    env.action_space.seed(1)
    is_vector = isinstance(env.observation_space, gym.spaces.Box) and env.observation_space.dtype.kind == "f"
    for seed in itertools.count(1_000_000):
        hold = (1, 2, 1, 5, 30, None if is_vector and len(env.observation_space.shape) == 1 else 1)[seed % 6]
        policy = holding(env.action_space, chance, hold) if hold else reacting(env.action_space, chance)
        episodes.append(_episode(env, seed, policy, LONGEST_EPISODE))
        steps += len(episodes[-1][1])
        if steps >= STEPS:
            break
    return episodes


def _episode(env, seed, policy, steps):
    result = env.reset(seed=seed)
    taken, outcomes = [], [outcome(result)]
    while len(taken) < steps and not any(result[2:4]):
        taken.append(policy(result[0]))
        result = env.step(copy.copy(taken[-1]))
        outcomes.append(outcome(result))
    return seed, taken, outcomes


def differs(env, episodes, most_steps=math.inf):
    """Whether an env departs from the episodes."""
    for seed, taken, outcomes in episodes:
        if outcome(env.reset(seed=seed)) != outcomes[0]:
            return True
        if any(outcome(env.step(copy.copy(action))) != was for action, was in zip(taken, outcomes[1:], strict=True)):
            return True
        if (most_steps := most_steps - len(taken)) < 0:
            break
    return False
