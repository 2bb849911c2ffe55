"""Linear policies: which envs one can play, and the action that it takes.

`templates/snippets/learned.py.jinja` does the same sums in the same order, so that a reader gets the page's score.
"""

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from envdoc.model.scores import LinearPolicy
from envdoc.study.play import actions
from envdoc.study.play.events import Event
from envdoc.study.play.spaces import MISSHAPEN
from envdoc.study.play.subject import Policy, Subject
from envdoc.study.values import number

MAX_WEIGHTS = 10_000  # a page prints them all
Floats = NDArray[np.float64]


class Unreadable(Exception):
    """An observation does not fit its space, or is not finite."""


def why_none_fits(subject: Subject) -> str | None:
    """For an env whose actions are plain numbers."""
    space, sample = subject.env.action_space, subject.draft.sample
    if not subject.observed or not all(leaf.feature.low and not leaf.feature.within for leaf in subject.observed):
        return "its observation is not a fixed set of numbers"
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return "its action is not one number or array"
    if sample and sample.masked and not isinstance(space, spaces.Discrete):
        return "its mask covers several numbers"
    if math.prod(shape(subject)) > MAX_WEIGHTS:
        return f"a linear one would need over {MAX_WEIGHTS:,} weights"
    if subject.adapter.costly_seeding:
        return "training needs many seeded resets, and those are slow here"
    return None


def shape(subject: Subject) -> tuple[int, int]:
    """A policy's outputs, and its inputs with one more for the bias."""
    space = subject.env.action_space
    outputs = int(space.n) if isinstance(space, spaces.Discrete) else math.prod(space.shape or ())
    return outputs, spaces.flatdim(subject.env.observation_space) + 1


def flattened(space: actions.AnySpace, observation: Any) -> Any:
    """An observation as one vector, in which each discrete value is a 1 among zeros."""
    if type(space) is spaces.Box and type(observation) is np.ndarray and observation.dtype == space.dtype:
        return observation.flatten()  # the usual case, on every step of training
    try:
        return spaces.flatten(space, observation)
    except MISSHAPEN as error:
        raise Unreadable from error


class Family:
    """The linear policies for one env. With parameters of about 1, outputs span the action's range."""

    def __init__(self, subject: Subject, inputs: list[Any]) -> None:
        """`inputs` are flattened observations, which set the scale of each."""
        self._observation_space, self._space = subject.env.observation_space, subject.env.action_space
        self.shape = shape(subject)
        if any(np.shape(one) != (self.shape[1] - 1,) for one in inputs):
            raise Unreadable
        seen = np.array(inputs, float)
        scale = np.maximum(seen.std(0), np.ptp(seen, axis=0) / 6)  # a flag that is seldom set has a small std
        self._mean, self._scale = _shortened(seen.mean(0), 6), _shortened(np.where(scale > 1e-8, scale, 1), 4)
        self._low, self._high, self._decimals = np.empty(0), np.empty(0), 0
        if not isinstance(self._space, spaces.Discrete):
            dtype = np.dtype(self._space.dtype)
            ends = ([number(end) for end in side.astype(dtype).flat] for side in actions.finite_bounds(self._space))
            self._low, self._high = (np.array(side, float) for side in ends)
            spans = (self._high - self._low)[self._high > self._low]
            if dtype.kind == "f" and spans.size:  # a few hundred levels, which keep a run short to write
                self._decimals = 2 - math.floor(math.log10(spans.min() / 2))

    def policy(self, parameters: Floats) -> Policy:
        (weights, bias), space = self._weights_and_bias(parameters), self._space

        def act(event: Event) -> Any:
            observed = flattened(self._observation_space, event.observation)
            if observed.shape != self._mean.shape:
                raise Unreadable
            outputs = weights @ ((observed - self._mean) / self._scale) + bias
            if not math.isfinite(outputs[0]):
                raise Unreadable
            if isinstance(space, spaces.Discrete):
                legal = outputs if event.mask is None else np.where(event.mask, outputs, -np.inf)
                return space.start + legal.argmax()
            clipped = np.minimum(np.maximum(outputs.round(self._decimals), self._low), self._high)
            return clipped.astype(space.dtype).reshape(space.shape or ())

        return act

    def record(self, parameters: Floats, steps: int) -> LinearPolicy:
        weights, bias = self._weights_and_bias(parameters)
        arrays = {"mean": self._mean, "scale": self._scale, "weights": weights, "bias": bias}
        lists = {name: array.tolist() for name, array in (arrays | {"low": self._low, "high": self._high}).items()}
        return LinearPolicy.model_validate(lists | {"decimals": self._decimals, "steps": steps})

    def _weights_and_bias(self, parameters: Floats) -> tuple[Floats, Floats]:
        """In the action's own units, and with the few digits that a page prints."""
        table = parameters.reshape(self.shape).round(3)
        if self._low.size:
            table = table * (self._high - self._low)[:, None] / 2
            table[:, -1] += (self._high + self._low) / 2
            table = table.round(self._decimals + 2)
        return np.ascontiguousarray(table[:, :-1]), table[:, -1]


def _shortened(values: Floats, digits: int) -> Floats:
    return np.array([float(f"{value:.{digits}g}") for value in values])
