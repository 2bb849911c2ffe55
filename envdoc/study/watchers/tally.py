"""Sums up a sample: its rewards, its episodes and the keys of its `info`."""

from collections import Counter
from typing import Any

import numpy as np

from envdoc.model.behaviour import SAMPLE_SEED, Answer, Bin, Rewards, Sample, Witness
from envdoc.plumbing import wording
from envdoc.study.events import Event, info_items
from envdoc.study.evidence import not_seen
from envdoc.study.subject import Found, Subject
from envdoc.study.watchers.base import Watcher
from envdoc.study.watchers.rewards import FEW_VALUES
from envdoc.study.watchers.statistics import Moments

BINS = 20
MAX_INFO_KEYS = 200


class Tally(Watcher):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._rewards: RewardTally | None = None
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
        self._rewards = self._rewards or RewardTally(len(event.rewards))
        self._rewards.add(event)
        self._steps, self._unfinished = event.step, 0 if event.ended else event.age
        if event.ended:
            self._endings["terminated" if event.terminated else "truncated"] += 1
            self._lengths.add(event.age)

    def found(self, known: Found) -> Found:
        return {"sample": known.get("sample") or self.sample("random")}

    def sample(self, policy: str) -> Sample | None:
        if not self._rewards or not (rewards := self._rewards.result()):
            return None
        return Sample(
            policy=policy,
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
            outside=self._outside or not_seen(self.subject, self._steps, wording.count(self._steps, "step")),
        )


class RewardTally:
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

    def result(self) -> Rewards | None:
        if not (stats := self._rewards.result()):
            return None
        distribution = list(map(_distribution, self._values, self._rewards.kept().T))
        terms = {key: found for key, term in sorted(self._terms.items()) if (found := term.result())}
        return Rewards(stats=stats, nonzero=self._nonzero, distribution=distribution, terms=terms)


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
