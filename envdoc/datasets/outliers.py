"""Finds the episodes that stand still or lie far from the rest, from each episode's own statistics."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from envdoc.datasets.part import Batch
from envdoc.model.datasets import MAX_UNUSUAL, Unusual

MOVING = {"action": ("action",), "state": ("observation.state", "state")}  # groups of columns, by how their keys start
STILL = 0.01  # of the median episode's movement
FAR = 6  # spreads from the median episode's mean
MAX_DIMENSIONS = 256  # a wider column is no joint or pose
SAMPLE = 1024
MAD_TO_STD = 1.4826


class Outliers:
    """Watches the actions and states of episodes as they stream by, in memory that does not grow with them."""

    def __init__(self) -> None:
        self._movements: dict[str, _Digest] = {}  # by group: the range of an episode, summed over the dimensions
        self._means: dict[str, _Digest] = {}  # by column
        self._stds: dict[str, _Digest] = {}

    def add(self, indices: Any, batches: dict[str, Batch]) -> None:
        for group, starts in MOVING.items():
            columns = {key: batch for key, batch in batches.items() if key.startswith(starts)}
            ranges = [batch["max"] - batch["min"] for batch in columns.values() if {"min", "max"} <= batch.keys()]
            if ranges:
                self._movements.setdefault(group, _Digest()).add(indices, np.hstack(ranges).sum(axis=1, keepdims=True))
            for key, batch in columns.items():
                if {"mean", "std"} <= batch.keys() and batch["mean"].shape[1] <= MAX_DIMENSIONS:
                    self._means.setdefault(key, _Digest()).add(indices, batch["mean"])
                    self._stds.setdefault(key, _Digest()).add(indices, batch["std"])

    def unusual(self) -> list[Unusual]:
        """The stillest episodes, then the farthest, each with the dimension where it lies farthest."""
        farthest: dict[int, Unusual] = {}
        for _, episode in sorted(self._far(), key=lambda found: (-found[0], found[1].index, found[1].column)):
            farthest.setdefault(episode.index, episode)
        return [*self._still(), *list(farthest.values())[:MAX_UNUSUAL]]

    def _still(self) -> Iterator[Unusual]:
        for group, movements in sorted(self._movements.items()):
            usual = float(movements.median()[0])
            for index, _, movement in movements.extremes():
                if movement <= STILL * usual:
                    yield Unusual(index=index, reason="still", column=group, value=movement, usual=usual)

    def _far(self) -> Iterator[tuple[float, Unusual]]:
        for key, means in self._means.items():
            if len(means.sample) < 3:  # of two, neither is the odd one
                continue
            usual = means.median()
            between = MAD_TO_STD * np.median(abs(means.sample - usual), axis=0)
            spread = np.hypot(between, self._stds[key].median())
            spread[spread <= 1e-4 * abs(usual)] = np.inf  # a constant dimension, whose float32 sums only drift
            for index, row, mean in means.extremes():
                if (distance := abs(mean - usual[row]) / spread[row]) > FAR:
                    yield (
                        distance,
                        Unusual(index=index, reason="far", column=key, row=row, value=mean, usual=usual[row]),
                    )


class _Digest:
    """Of a table with a row per episode: an even sample of the rows, and the extremes of each dimension."""

    def __init__(self) -> None:
        self.sample: Any = None
        self._values: Any = None
        self._indices: Any = None  # the episode of each value
        self._seen, self._stride = 0, 1

    def add(self, indices: Any, rows: Any) -> None:
        if self.sample is None:
            self.sample, self._values, self._indices = rows[:0], rows[:0], np.empty(rows[:0].shape, np.int64)
        is_finite = np.isfinite(rows).all(axis=1)
        indices, rows = indices[is_finite], rows[is_finite]
        self.sample = np.vstack([self.sample, rows[-self._seen % self._stride :: self._stride]])
        self._seen += len(rows)
        while len(self.sample) > SAMPLE:
            self.sample, self._stride = self.sample[::2], 2 * self._stride

        values = np.vstack([self._values, rows])
        owners = np.vstack([self._indices, np.broadcast_to(indices[:, np.newaxis], rows.shape)])
        order = np.argsort(values, axis=0, kind="stable")
        if len(order) > 2 * MAX_UNUSUAL:
            order = np.vstack([order[:MAX_UNUSUAL], order[-MAX_UNUSUAL:]])
        self._values, self._indices = np.take_along_axis(values, order, 0), np.take_along_axis(owners, order, 0)

    def median(self) -> Any:
        return np.median(self.sample, axis=0) if len(self.sample) else np.full(self.sample.shape[1], np.nan)

    def extremes(self) -> Iterator[tuple[int, int, float]]:
        """Each kept value, from the lowest up, after its episode and its dimension."""
        for (place, row), value in np.ndenumerate(self._values):
            yield int(self._indices[place, row]), row, float(value)
