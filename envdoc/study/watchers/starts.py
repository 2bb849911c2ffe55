"""The first observations: whether they differ between seeds, and the range of each dimension."""

import contextlib
from typing import Any

import numpy as np

from envdoc.model.behaviour import Answer, Witness
from envdoc.model.runs import StartRange, Starts
from envdoc.plumbing import wording
from envdoc.study.events import Event
from envdoc.study.spaces import MISSHAPEN, Leaf
from envdoc.study.subject import Found, Subject
from envdoc.study.watchers.base import Watcher

MAX_ROWS_WITH_SEEDS = 32


class StartWatch(Watcher):
    stages = ("sample", "openings", "search")

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._digests: dict[int, bytes] = {}  # by seed
        self._on_fresh_envs: set[int] = set()
        self._last_env: object = None
        listed = [leaf for leaf in subject.leaves if leaf.feature.layout == "each" and leaf.feature.low]
        self._ranges = [
            _Range(leaf) for leaf in listed if leaf.feature.role == "observation" and not leaf.feature.within
        ]

    def add(self, event: Event) -> None:
        if not event.is_reset or event.seed is None or event.seed in self._digests:
            return
        self._digests[event.seed] = event.observation_digest
        if event.env is not self._last_env:
            self._on_fresh_envs.add(event.seed)
        self._last_env = event.env
        for seen in self._ranges:
            seen.add(event.seed, event.observation)

    def found(self, known: Found) -> Found:
        ranges = {seen.key: seen.result() for seen in self._ranges}
        found: Found = {"starts": Starts(resets=len(self._digests), features=ranges)}
        randomness, seeds = known["randomness"], list(self._digests)
        if randomness.history_dependent.value:  # on a reused env, starts may differ for another reason than the seed
            seeds = [seed for seed in seeds if seed in self._on_fresh_envs]
        if len(seeds) > 1:
            found["randomness"] = randomness.model_copy(update={"random_start": self._random_start(seeds)})
        return found

    def _random_start(self, seeds: list[int]) -> Answer:
        first = seeds[0]
        other = next((seed for seed in seeds if self._digests[seed] != self._digests[first]), None)
        if other is None:
            return Answer.measured(False, f"not seen in {wording.count(len(seeds), 'seed')}")
        witness = Witness(method="start", seed=first, other_seed=other)
        return Answer.measured(True, f"seeds {first} and {other} gave different first observations", witness)


class _Range:
    """The least and greatest first value of each row of one feature, with the seed that gave it."""

    def __init__(self, leaf: Leaf) -> None:
        self._leaf, self.key = leaf, leaf.feature.key
        self._least, self._greatest = np.full(leaf.feature.rows, np.inf), np.full(leaf.feature.rows, -np.inf)
        self._least_seeds, self._greatest_seeds = np.zeros((2, leaf.feature.rows), int)

    def add(self, seed: int, observation: Any) -> None:
        with contextlib.suppress(*MISSHAPEN):
            for value in self._leaf.pick(observation):
                (row,) = self._leaf.table(value)
                self._least_seeds[row < self._least] = self._greatest_seeds[row > self._greatest] = seed
                self._least, self._greatest = np.fmin(self._least, row), np.fmax(self._greatest, row)

    def result(self) -> StartRange:
        is_small = self._leaf.feature.rows <= MAX_ROWS_WITH_SEEDS
        return StartRange(
            min=list(map(_short, self._least)),
            max=list(map(_short, self._greatest)),
            min_seeds=self._least_seeds.tolist() if is_small else [],
            max_seeds=self._greatest_seeds.tolist() if is_small else [],
        )


def _short(value: np.float64) -> float | None:
    if not np.isfinite(value):
        return None
    return int(value) if value.is_integer() else float(f"{value:.6g}")
