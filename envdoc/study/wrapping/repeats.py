"""Counts the steps that each layer of a wrapped env takes for one of the agent's."""

from collections.abc import Callable
from typing import Any

from envdoc.study.policies import random_policy
from envdoc.study.source import stack
from envdoc.study.source.timing import Repeats
from envdoc.study.subject import Subject

STEPS = 24
PLAIN_STEPS = 5  # enough where nothing repeats
SEED = 0


def measure(subject: Subject) -> Repeats | None:
    """Plays a few steps, and leaves its counters on the copy. None if every step ended an episode."""
    layers = list(stack.layers(subject.env))
    counts = [0] * len(layers)
    for index, layer in enumerate(layers):
        layer.step = _counted(layer.step, counts, index)
    seen = []
    for event in subject.play(SEED, STEPS, random_policy(subject.env.action_space, SEED)):
        if not event.is_reset and not event.ended:  # an ending cuts the repeats short
            seen.append(list(counts))
            if len(seen) == PLAIN_STEPS and all(count == 1 for row in seen for count in row):
                break
        counts[:] = [0] * len(layers)
    return [(min(column), max(column)) if min(column) else None for column in zip(*seen, strict=True)] or None


def _counted(step: Callable[..., Any], counts: list[int], index: int) -> Callable[..., Any]:
    def counted_step(*arguments: Any, **options: Any) -> Any:
        counts[index] += 1
        return step(*arguments, **options)

    return counted_step
