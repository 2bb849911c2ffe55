"""What each episode's own statistics tell: which stand still or lie far, and where the quantiles of all can be."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from envdoc.datasets.lengths import MAD_TO_STD
from envdoc.datasets.part import Batch
from envdoc.model.datasets import BOOKKEEPING, MAX_UNUSUAL, Unusual
from envdoc.model.features import Stats

MOVING = {"action": ("action",), "state": ("observation.state", "state")}  # groups of columns, by how their keys start
STILL = 0.01  # of the median episode's movement
FAR = 6  # spreads from the median episode's mean
MAX_DIMENSIONS = 256  # a wider column is no joint or pose
SAMPLE = 1024
TAIL, SAMPLED_TAIL = 0.01, 0.03  # of the frames; a sample of the episodes must show more, to leave no doubt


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


class QuantileLimits:
    """Episodes that lie wholly below a value, and hold over 1% of the frames, put q01 below it. So too for q99."""

    def __init__(self) -> None:
        self._ranges: dict[str, _EvenSample] = {}  # by column: each episode's count, minima and maxima

    def add(self, batches: dict[str, Batch]) -> None:
        for key, batch in batches.items():
            is_known = {"count", "min", "max"} <= batch.keys()
            if is_known and key not in BOOKKEEPING and batch["min"].shape[1] <= MAX_DIMENSIONS:
                rows = np.hstack([batch["count"][:, :1], batch["min"], batch["max"]])
                self._ranges.setdefault(key, _EvenSample()).keep(rows[np.isfinite(rows).all(axis=1)])

    def limits(self) -> dict[str, Stats]:
        """By column, the highest q01 and the lowest q99 that there can be."""
        found = {}
        for key, ranges in self._ranges.items():
            if total := (counts := ranges.sample[:, 0]).sum():
                minima, maxima = np.hsplit(ranges.sample[:, 1:], 2)
                tail = total * (TAIL if ranges.stride == 1 else SAMPLED_TAIL)
                highest, lowest = _past_tail(maxima, counts, tail), -_past_tail(-minima, counts, tail)
                found[key] = Stats(q01=highest.tolist(), q99=lowest.tolist())
        return found


def _past_tail(values: Any, counts: Any, tail: float) -> Any:
    """For each dimension, the least value at which the episodes up to it hold more than `tail` frames."""
    order = np.argsort(values, axis=0)
    first = (counts[order].cumsum(axis=0) > tail).argmax(axis=0)
    return np.take_along_axis(values, order, 0)[first, np.arange(values.shape[1])]


class _EvenSample:
    """Every so many rows of a table with a row per episode."""

    def __init__(self) -> None:
        self.sample: Any = None
        self.stride, self._seen = 1, 0

    def keep(self, rows: Any) -> None:
        chosen = rows[-self._seen % self.stride :: self.stride]
        self.sample = chosen if self.sample is None else np.vstack([self.sample, chosen])
        self._seen += len(rows)
        while len(self.sample) > SAMPLE:
            self.sample, self.stride = self.sample[::2], 2 * self.stride


class _Digest(_EvenSample):
    """An even sample of the episodes, and the extremes of each dimension."""

    def __init__(self) -> None:
        super().__init__()
        self._values: Any = None
        self._indices: Any = None  # the episode of each value

    def add(self, indices: Any, rows: Any) -> None:
        if self.sample is None:
            self._values, self._indices = rows[:0], np.empty(rows[:0].shape, np.int64)
        is_finite = np.isfinite(rows).all(axis=1)
        indices, rows = indices[is_finite], rows[is_finite]
        self.keep(rows)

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
