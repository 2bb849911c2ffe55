"""Running statistics per column, in memory that does not grow with the steps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from envdoc.model.features import Stats
from envdoc.study.values import number

BATCH_VALUES = 2**16
BATCH_PIXELS = 2**20
KEPT_VALUES = 2**20  # quantiles are exact up to this many values, and from an even sample beyond
QUANTILES = (0.01, 0.99)


class Moments:
    """Statistics of any numbers, merged batch by batch."""

    def __init__(self, columns: int, dtype: str = "float64") -> None:
        self._dtype = np.dtype(dtype)
        self._waiting: list[NDArray[np.float64]] = []
        self._waiting_values = self._count = 0
        self._min, self._max = np.full(columns, np.nan), np.full(columns, np.nan)
        self._mean, self._squares = np.zeros(columns), np.zeros(columns)
        self._kept, self._kept_share = np.empty((0, columns)), 1.0

    def add(self, rows: Any) -> None:
        self._waiting.append(np.array(rows, np.float64, ndmin=2))
        self._waiting_values += max(self._waiting[-1].size, 16)
        if self._waiting_values > BATCH_VALUES:
            self._merge()

    def kept(self) -> NDArray[np.float64]:
        self._merge()
        return self._kept

    def result(self) -> Stats | None:
        self._merge()
        if not self._count:
            return None
        quantiles = np.quantile(self._kept, QUANTILES, axis=0)
        std = np.sqrt(self._squares / self._count)
        return _stats(self._min, self._max, self._mean, std, quantiles, self._count, self._dtype)

    def _merge(self) -> None:
        if not self._waiting:
            return
        batch = np.concatenate(self._waiting)
        self._waiting, self._waiting_values = [], 0
        mean, total = batch.mean(0), self._count + len(batch)
        shift = mean - self._mean
        self._squares += ((batch - mean) ** 2).sum(0) + shift**2 * self._count * len(batch) / total
        self._mean += shift * len(batch) / total
        self._min, self._max = np.fmin(self._min, np.fmin.reduce(batch)), np.fmax(self._max, np.fmax.reduce(batch))
        self._count = total
        chance = np.random.default_rng(total)
        self._kept = np.concatenate([self._kept, batch[chance.random(len(batch)) < self._kept_share]])
        while self._kept.size > KEPT_VALUES:
            self._kept, self._kept_share = self._kept[chance.random(len(self._kept)) < 0.5], self._kept_share / 2


class PixelCounts:
    """Statistics of a uint8 image, from a count of each value: exact, and far quicker."""

    def __init__(self, columns: int) -> None:
        self._counts = np.zeros((columns, 256), np.int64)
        self._waiting: list[NDArray[np.uint8]] = []

    def add(self, rows: NDArray[Any]) -> None:
        self._waiting.append(rows.copy() if rows.dtype == np.uint8 else rows.clip(0, 255).astype(np.uint8))
        if len(self._waiting) * rows.size > BATCH_PIXELS:
            self._merge()

    def _merge(self) -> None:
        """Counts the first frame once for every frame, and corrects that by the few values that change."""
        if not self._waiting:
            return
        frames, self._waiting = self._waiting, []
        first = frames[0]
        self._counts += [len(frames) * np.bincount(channel, minlength=256) for channel in first.T]

        values = np.concatenate(frames).ravel()
        before, after = values[: -first.size], values[first.size :]
        changed = np.flatnonzero(before != after)
        later_frames = len(frames) - 1 - changed // first.size
        columns = changed % len(self._counts)
        np.add.at(self._counts.ravel(), 256 * columns + after[changed], later_frames)
        np.subtract.at(self._counts.ravel(), 256 * columns + before[changed], later_frames)

    def result(self) -> Stats | None:
        self._merge()
        if not (count := int(self._counts[0].sum())):
            return None
        levels, below = np.arange(256), self._counts.cumsum(1)
        mean = self._counts @ levels / count
        std = np.sqrt((self._counts * (levels - mean[:, None]) ** 2).sum(1) / count)
        low, high, *quantiles = ((below < rank).sum(1) for rank in (1, count, *(share * count for share in QUANTILES)))
        return _stats(low, high, mean, std, quantiles, count, np.dtype(np.uint8))


def _stats(low: Any, high: Any, mean: Any, std: Any, quantiles: Any, count: int, dtype: np.dtype[Any]) -> Stats:
    def seen(values: Any) -> list[int | float | None]:
        """In the space's own dtype, unless the env returned what that cannot hold."""
        return [number(cast if (cast := value.astype(dtype)) == value else value) for value in values]

    least, most = seen(low), seen(high)

    def derived(values: Any) -> list[int | float | None]:
        """Rounding must not carry a mean past the extremes."""
        ends = zip(_rounded(values), least, most, strict=True)
        return [None if value is None or a is None or b is None else min(max(value, a), b) for value, a, b in ends]

    spread = _rounded(np.where(low == high, 0.0, std))
    return Stats(
        min=least,
        max=most,
        mean=derived(mean),
        std=spread,
        q01=derived(quantiles[0]),
        q99=derived(quantiles[1]),
        count=count,
    )


def _rounded(values: Any) -> list[int | float | None]:
    return [number(float(f"{value:.7g}")) for value in values]
