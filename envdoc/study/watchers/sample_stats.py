"""Sums up a sample: its rewards, its episodes, the keys of its `info`, and how long a step lasts."""

import functools
import math
from collections import Counter
from typing import Any

import numpy as np

from envdoc.model.behaviour import SAMPLE_SEED, Answer, Bin, Rewards, Sample, Witness
from envdoc.plumbing import wording
from envdoc.study.draft import Draft
from envdoc.study.play.events import Event, info_items
from envdoc.study.play.subject import Subject
from envdoc.study.values import optional, positive
from envdoc.study.watchers.base import Watcher
from envdoc.study.watchers.rewards import FEW_VALUES
from envdoc.study.watchers.statistics import Moments

BINS = 20
MAX_INFO_KEYS = 200
CLOCKS = ("data.time", "sim.data.time", "physics.data.time", "sim_time", "time", "t")
CLOCK_STEPS = 8


class SampleStats(Watcher):
    def __init__(self, subject: Subject, policy: str = "random") -> None:
        super().__init__(subject)
        self._policy = policy
        self._rewards: _RewardStats | None = None
        self._lengths = Moments(1, "int64")
        self._endings: Counter[str] = Counter()
        self._info_keys: Counter[str] = Counter()
        self._masked = False
        self._outside: Answer | None = None
        self._steps = self._unfinished = 0

    def add(self, event: Event) -> None:
        for key, _ in info_items(event.info):
            if key in self._info_keys or len(self._info_keys) < MAX_INFO_KEYS:
                self._info_keys[key] += 1
        self._masked = self._masked or event.mask is not None
        if not self._outside and (reason := self.subject.containment.why_outside(event)):
            self._outside = Answer.measured(True, reason, Witness(method="outside", seed=SAMPLE_SEED, step=event.step))
        if event.is_reset:
            return
        self._rewards = self._rewards or _RewardStats(len(event.rewards))
        self._rewards.add(event)
        self._steps, self._unfinished = event.step, 0 if event.ended else event.age
        if event.ended:
            self._endings["terminated" if event.terminated else "truncated"] += 1
            self._lengths.add(event.age)

    def report(self, draft: Draft) -> None:
        if not self._rewards or not (rewards := self._rewards.result(self.subject.reward_keys)):
            return
        draft.sample = Sample(
            policy=self._policy,
            seed=SAMPLE_SEED,
            steps=self._steps,
            rewards=rewards,
            terminated=self._endings["terminated"],
            truncated=self._endings["truncated"],
            unfinished_steps=self._unfinished,
            returns=self._rewards.returns.result(),
            lengths=self._lengths.result(),
            info_keys=dict(sorted(self._info_keys.items())),
            masked=self._masked,
            outside=self._outside or self.subject.clock.not_seen(self._steps, wording.count(self._steps, "step")),
        )


class _RewardStats:
    def __init__(self, components: int) -> None:
        self.returns, self._rewards = Moments(components), Moments(components)
        self._return = np.zeros(components)
        self._values: list[Counter[float]] = [Counter() for _ in range(components)]
        self._terms: dict[str, Moments] = {}
        self._nonzero = 0

    def add(self, event: Event) -> None:
        reward = event.rewards
        if len(reward) != len(self._return):
            raise ValueError(f"step returned a reward of {len(reward)} components after one of {len(self._return)}")
        self._rewards.add(reward)
        self._nonzero += any(reward)
        self._return += reward
        for counts, value in zip(self._values, reward, strict=True):
            if len(counts) <= FEW_VALUES:
                counts[value] += 1
        if event.ended:
            self.returns.add(self._return)
            self._return[:] = 0
        for key, value in info_items(event.info):
            if "reward" in key.lower() and isinstance(value, float | int | np.number | np.bool_):
                if key not in self._terms and len(self._terms) < MAX_INFO_KEYS:
                    self._terms[key] = Moments(1)
                if key in self._terms:
                    self._terms[key].add(value)

    def result(self, keys: list[Any]) -> Rewards | None:
        if not (stats := self._rewards.result()):
            return None
        distribution = list(map(_distribution, self._values, self._rewards.kept().T))
        terms = {key: found for key, term in sorted(self._terms.items()) if (found := term.result())}
        return Rewards(
            stats=stats, names=list(map(str, keys)), nonzero=self._nonzero, distribution=distribution, terms=terms
        )


def _distribution(counts: Counter[float], values: Any) -> list[Bin]:
    """One bin for each value where they are few, and else a histogram."""
    if len(counts) <= FEW_VALUES:
        return [
            Bin(low=value, high=value, count=count) for value, count in sorted(counts.items()) if not np.isnan(value)
        ]
    if not len(finite := values[np.isfinite(values)]):
        return []
    edges = np.linspace(finite.min(), finite.max(), BINS + 1)
    heights = np.histogram(finite, edges)[0]
    return [
        Bin(low=float(f"{a:.6g}"), high=float(f"{b:.6g}"), count=int(n))
        for a, b, n in zip(edges, edges[1:], heights, strict=False)
    ]


class StepLength(Watcher):
    """Checks an env's `dt` against its simulator's clock, where it has one."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._dt = positive(optional(subject.env.unwrapped, "dt"))
        self._last: float | None = None
        self._advances: list[float] = []

    def add(self, event: Event) -> None:
        if not self._dt or event.step > CLOCK_STEPS:
            return
        readings = (functools.reduce(optional, clock.split("."), event.env.unwrapped) for clock in CLOCKS)
        now = next((reading for reading in readings if isinstance(reading, float)), None)
        if now is not None and self._last is not None and not event.is_reset and not event.ended:
            self._advances.append(now - self._last)
        self._last = now

    def report(self, draft: Draft) -> None:
        """Corrects `dt` to the clock's step, if it is steady and takes `dt` more often than the source showed."""
        if not self._dt or len(self._advances) < 2 or not 0 < self._advances[0] < math.inf:
            return
        substeps = round(self._advances[0] / self._dt)
        length = substeps * self._dt
        is_steady = all(math.isclose(advance, length, rel_tol=1e-6) for advance in self._advances)
        counts_steps = math.isclose(length, draft.action_repeat)  # it is no clock then
        if is_steady and length > (draft.dt or 0) and not counts_steps:
            draft.dt = positive(length)
