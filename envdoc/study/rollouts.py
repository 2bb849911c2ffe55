"""Short random rollouts, which `diff` and the lock compare, reduced to a few numbers that hold across machines."""

import contextlib
import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envdoc.model.behaviour import Rollout
from envdoc.study.policies import portable_policy
from envdoc.study.spaces import Leaf
from envdoc.study.subject import Subject

# Locks hold these numbers, so what this file computes may not change without a new lock version.
SEEDS = (11, 2011, 4011)
CHECKPOINTS = (0, 1, 2, 5, 10, 20)
EXACT_CHECKPOINTS = (*CHECKPOINTS, 50, 100, 200)  # whole numbers don't drift, so they can be followed for longer
MAX_EXACT_BYTES = 1024
ASINH_OF_BYTES = np.arcsinh(np.arange(256.0))


def record(subject: Subject, needs_fresh_envs: bool) -> list[Rollout]:
    observed = sorted(
        (leaf for leaf in subject.leaves if leaf.feature.role == "observation"), key=lambda leaf: leaf.feature.key
    )
    is_exact = not any(str(leaf.feature.dtype).startswith("float") for leaf in observed)
    is_small = sum(leaf.feature.bytes or 0 for leaf in observed) <= MAX_EXACT_BYTES
    checkpoints = EXACT_CHECKPOINTS if is_exact and is_small else CHECKPOINTS
    count = 1 if subject.adapter.costly_seeding else len(SEEDS)
    rollouts = []
    for index in subject.clock.rounds(count):
        if needs_fresh_envs or not subject.adapter.costly_seeding:
            subject.fresh()
        rollouts.append(_rollout(subject, SEEDS[index], observed, checkpoints))
    return rollouts


def _rollout(subject: Subject, seed: int, leaves: list[Leaf], checkpoints: tuple[int, ...]) -> Rollout:
    rows: list[tuple[int, float, float, int]] = []
    reward, observation, episodes = 0.0, 0.0, 0
    spent = subject.clock.timer(share=1)
    policy = portable_policy(subject.env.action_space, seed)
    for event in subject.play(seed, checkpoints[-1] if policy else 0, policy or (lambda _: None)):
        observation += _signature(leaves, event.observation, event.step)
        if not event.is_reset:
            reward += sum(value * (1 + index / 8) for index, value in enumerate(event.rewards))
            episodes += event.ended
        is_later_reset = event.is_reset and event.step
        if event.step in checkpoints and not is_later_reset:
            rows.append((event.step, _stored(reward), _stored(observation), episodes))
            reward, observation, episodes = 0.0, 0.0, 0
            if 0 < event.step < checkpoints[-1] and spent():
                break
    steps, rewards, observations, endings = map(list, zip(*rows, strict=True))
    return Rollout(seed=seed, steps=steps, reward=rewards, observation=observations, episodes=endings)


def _signature(leaves: list[Leaf], observation: Any, step: int) -> float:
    """A weighted sum. asinh keeps a large value from drowning the others, and the weights tell places apart."""
    total = 0.0
    for place, leaf in enumerate(leaves):
        with contextlib.suppress(TypeError, ValueError, LookupError, AttributeError):
            for value in leaf.pick(observation):
                if isinstance(value, str):
                    total += zlib.crc32(value.encode(errors="replace")) / 2**32
                elif leaf.feature.low:
                    flat = _asinh(np.asarray(value).ravel())
                    weights = np.resize(np.sin(np.arange(min(flat.size, 1009)) + 1 + place + step / 7), flat.size)
                    # One pixel may differ between machines, so an image counts by its mean.
                    total += float(weights @ flat) / (flat.size if flat.size > MAX_EXACT_BYTES else 1)
    return total


def _asinh(values: NDArray[Any]) -> Any:
    if values.dtype == np.uint8:  # a table gives the same numbers far sooner
        return ASINH_OF_BYTES.take(values)
    return np.arcsinh(np.nan_to_num(values.astype(np.float64)))


def _stored(value: float) -> float:
    return 0.0 if math.isnan(value) else round(value, 6) + 0.0
