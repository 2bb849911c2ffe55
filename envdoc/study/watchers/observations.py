"""Where the observation lies: at the start of an episode, at its extremes, and where it never moves."""

import contextlib
import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from envdoc.model.base import Number
from envdoc.model.behaviour import Answer, Witness
from envdoc.model.code import CODE_VARIABLES
from envdoc.model.features import Feature, Label, Stats
from envdoc.model.runs import StartRange, Starts
from envdoc.plumbing import wording
from envdoc.study.best_runs import Aim
from envdoc.study.draft import Draft
from envdoc.study.play.events import Event
from envdoc.study.play.spaces import MISSHAPEN, Leaf
from envdoc.study.play.subject import Subject
from envdoc.study.source.functions import attempt
from envdoc.study.source.state import Attributes
from envdoc.study.values import number
from envdoc.study.watchers.base import EVERY_STAGE, Watcher

MAX_ROWS_WITH_SEEDS = 32
MAX_DIMENSIONS = 8
MAX_CONSTANT_ROWS = 32


class StartWatch(Watcher):
    """The first observations: whether they differ between seeds, and the range of each dimension."""

    stages = ("sample", "openings", "search")

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._digests: dict[int, bytes] = {}  # by seed
        self._on_fresh_envs: set[int] = set()
        self._last_env: object = None
        self._ranges = list(map(_Range, _listed(subject)))

    def add(self, event: Event) -> None:
        if not event.is_reset or event.seed is None or event.seed in self._digests:
            return
        self._digests[event.seed] = event.observation_digest
        if event.env is not self._last_env:
            self._on_fresh_envs.add(event.seed)
        self._last_env = event.env
        for seen in self._ranges:
            seen.add(event.seed, event.observation)

    def report(self, draft: Draft) -> None:
        seeds = list(self._digests)
        if self.subject.needs_fresh_envs:  # on a reused env, starts may differ for another reason than the seed
            seeds = [seed for seed in seeds if seed in self._on_fresh_envs]
        answer = self._random_start(seeds) if len(seeds) > 1 else Answer()
        varies_with_history = answer.value is False and len(set(self._digests.values())) > 1
        if varies_with_history:
            fresh = f"fresh envs gave one first observation for {wording.count(len(seeds), 'seed')}"
            answer = Answer.measured(False, f"{fresh}, though it varied between the episodes of a reused env")
        # Only where the seed decides the start does a seed tell how to see it again.
        follows_seed = not self.subject.needs_fresh_envs and draft.randomness.can_replay
        ranges = {seen.key: seen.result(follows_seed) for seen in self._ranges}
        draft.starts = Starts(resets=len(self._digests), varies_with_history=varies_with_history, features=ranges)
        draft.randomness.random_start = answer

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
                table = self._leaf.table(value)
                least, greatest = np.fmin.reduce(table), np.fmax.reduce(table)
                self._least_seeds[least < self._least] = self._greatest_seeds[greatest > self._greatest] = seed
                self._least, self._greatest = np.fmin(self._least, least), np.fmax(self._greatest, greatest)

    def result(self, follows_seed: bool) -> StartRange:
        has_seeds = follows_seed and self._leaf.feature.rows <= MAX_ROWS_WITH_SEEDS
        return StartRange(
            min=list(map(_short, self._least)),
            max=list(map(_short, self._greatest)),
            min_seeds=self._least_seeds.tolist() if has_seeds else [],
            max_seeds=self._greatest_seeds.tolist() if has_seeds else [],
        )


class RangeWatch(Watcher):
    """The least and greatest value of each dimension of the observation, where other play passes the sample's."""

    stages = ("openings", "search", "scores", "replay")

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._leaves = {leaf.feature.key: leaf for leaf in _listed(subject)}
        self._ends = {key: np.full((2, leaf.feature.size or 0), np.nan) for key, leaf in self._leaves.items()}

    def add(self, event: Event) -> None:
        for key, (least, greatest) in self._ends.items():
            try:  # `suppress` takes longer than the rest
                for values in map(np.ravel, self._leaves[key].pick(event.observation)):
                    if values.size == least.size:
                        np.fmin(least, values, out=least)
                        np.fmax(greatest, values, out=greatest)
            except MISSHAPEN:
                continue

    def report(self, draft: Draft) -> None:
        draft.features = [self._widened(one) if one.key in self._leaves else one for one in draft.features]

    def _widened(self, feature: Feature) -> Feature:
        if not (stats := feature.stats):
            return feature
        leaf = replace(self._leaves[feature.key], feature=feature)
        least, greatest = (leaf.table(cells) for cells in self._ends[feature.key])
        low = list(map(partial(_further, min), stats.min, np.fmin.reduce(least)))
        high = list(map(partial(_further, max), stats.max, np.fmax.reduce(greatest)))
        reached = None if (low, high) == (stats.min, stats.max) else Stats(min=low, max=high)
        return feature.model_copy(update={"reached": reached, "cells": feature.cells and self._widened(feature.cells)})


def _further(choose: Callable[..., Number], sampled: Number | None, later: np.float64) -> Number | None:
    """The later value as the env gave it, if it lies beyond the sample's."""
    value = number(narrow if (narrow := later.astype(np.float32)) == later else later)
    if value is None or sampled is None or math.isclose(value, sampled, rel_tol=1e-7):
        return sampled
    return choose(sampled, int(value) if isinstance(sampled, int) and float(value).is_integer() else value)


class ExtremeWatch(Watcher):
    """Both ends of each dimension of a small observation. Their runs take the lock to the env's walls and limits."""

    stages = ("search", "replay")  # the runs of the sample and of a learned policy are long to write

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._leaves = [leaf.finest for leaf in _listed(subject) if leaf.feature.finest.rows <= MAX_DIMENSIONS]
        self._aims = [
            (Aim("observation-extreme", (row, "least")), Aim("observation-extreme", (row, "greatest")))
            for row in range(min(MAX_DIMENSIONS, sum(leaf.feature.rows for leaf in self._leaves)))
        ]

    def add(self, event: Event) -> None:
        offer = self.subject.best_runs.offer
        with contextlib.suppress(*MISSHAPEN):
            parts = (leaf.only(event.observation) for leaf in self._leaves)
            values = [value for part in parts for value in np.ravel(part).tolist()]
            for (least, greatest), value in zip(self._aims, values, strict=False):
                if value == value:  # not NaN
                    offer(least, -value, event)
                    offer(greatest, value, event)

    scout = add


class ConstantWatch(Watcher):
    """The dimensions of a small observation that nothing changed."""

    stages = EVERY_STAGE

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        small = (leaf for leaf in _listed(subject) if leaf.feature.size == leaf.feature.rows <= MAX_CONSTANT_ROWS)
        self._first: dict[str, tuple[Leaf, dict[int, Any] | None]] = {leaf.feature.key: (leaf, None) for leaf in small}

    def add(self, event: Event) -> None:
        for key, (leaf, first) in list(self._first.items()):
            same: dict[int, Any] | None = {}
            with contextlib.suppress(*MISSHAPEN):
                held = first
                for values in (np.ravel(part).tolist() for part in leaf.pick(event.observation)):
                    rows = dict(enumerate(values)) if held is None else held
                    held = {row: value for row, value in rows.items() if values[row] == value}
                same = held
            if same != {}:
                self._first[key] = leaf, same
            else:
                del self._first[key]

    scout = add

    def report(self, draft: Draft) -> None:
        """What a step's code writes may only need a rare event to change."""
        features = {feature.key: feature for feature in draft.features}
        attributes = Attributes(self.subject.env.unwrapped)

        def is_written(label: Label | None) -> bool:
            words = re.findall(r"[A-Za-z_]\w*", label.name) if label and label.source == CODE_VARIABLES else []
            names = (name for word in words for name in (f".{word}", f"._{word}"))
            return any(attempt(attributes.written_in, "step", name) for name in names)

        rows = {
            key: [row for row in first or {} if not is_written(features[key].labels.get(row))]
            for key, (_, first) in self._first.items()
        }
        draft.reached.constant = {key: found for key, found in rows.items() if found}


def _listed(subject: Subject) -> list[Leaf]:
    """The parts of the observation that always have the same numbers, and are no pictures."""
    return [
        leaf
        for leaf in subject.observed
        if leaf.feature.finest.layout == "each" and leaf.feature.low and not leaf.feature.within
    ]


def _short(value: np.float64) -> float | None:
    if not np.isfinite(value):
        return None
    return int(value) if value.is_integer() else float(f"{value:.6g}")
