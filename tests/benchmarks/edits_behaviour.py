"""Decides whether an edit changes an env's behaviour, by long runs that owe nothing to the lock or its search."""

import itertools

import gymnasium as gym
import numpy as np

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


def outcome(observation, *rest):
    """What the agent gets from a reset or a step. Of `info`, only the keys count."""
    return digest([observation, *rest[:-1], sorted(rest[-1])])


def record(env):
    """Episodes of several policies in turn, each as its seed, its actions and their outcomes."""
    chance, steps = np.random.default_rng(1), 0
    env.action_space.seed(1)
    is_vector = isinstance(env.observation_space, gym.spaces.Box) and env.observation_space.dtype.kind == "f"
    for seed in itertools.count(1_000_000):
        result = env.reset(seed=seed)
        hold = (1, 2, 1, 5, 30, None if is_vector else 1)[seed % 6]
        policy = holding(env.action_space, chance, hold) if hold else reacting(env.action_space, chance)
        actions, outcomes = [], [outcome(*result)]
        while len(actions) < LONGEST_EPISODE and not any(result[2:4]):
            actions.append(policy(result[0]))
            result = env.step(actions[-1])
            outcomes.append(outcome(*result))
        yield seed, actions, outcomes
        steps += len(actions)
        if steps >= STEPS:
            return


def first_difference(env, episodes):
    """How many steps in all it takes for an env to depart from the episodes. None if it never does."""
    steps = 0
    for seed, actions, outcomes in episodes:
        if outcome(*env.reset(seed=seed)) != outcomes[0]:
            return steps
        for action, expected in zip(actions, outcomes[1:], strict=True):
            steps += 1
            if outcome(*env.step(action)) != expected:
                return steps
    return None
