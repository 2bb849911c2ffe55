"""The exact min, max, mean and std of a column's frames, for each episode and for all, and its first NaN."""

from collections.abc import Callable
from typing import Any

import numpy as np

from envdoc.datasets.episode_stats import pool
from envdoc.datasets.part import Batch
from envdoc.model.datasets import NotFinite
from envdoc.model.features import Stats


class Sums:
    """One column's statistics so far."""

    def __init__(self, rows: int) -> None:
        self._rows = rows  # fewer than a frame has values, where the statistics run along the last axis
        self._pooled: Batch = {}
        self._broken = np.zeros(rows, np.int64)  # how many values of each dimension are not finite
        self._first_broken: NotFinite | None = None

    def add(self, values: Any, starts: Any, place: Callable[[int], tuple[int, int]]) -> Batch:
        """Adds a block, and gives the statistics of each episode. `place` gives a row's episode and frame."""
        per_frame = values.shape[1] // self._rows
        series = np.ascontiguousarray(values.reshape(-1, self._rows).T)  # NumPy reduces far faster along this axis
        starts = starts * per_frame
        lengths = np.diff(starts, append=series.shape[1])
        low, high = np.minimum.reduceat(series, starts, axis=1), np.maximum.reduceat(series, starts, axis=1)
        count = np.broadcast_to(lengths, low.shape)
        if np.isfinite(low).all() and np.isfinite(high).all():
            above = np.subtract(series, np.repeat(low, lengths, axis=1), dtype=np.float64)  # so sums keep their digits
        else:
            is_finite = np.isfinite(series)
            self._note_broken(series, is_finite, lambda at: place(at // per_frame))
            count = np.add.reduceat(is_finite, starts, axis=1, dtype=np.int64)
            low = np.minimum.reduceat(np.where(is_finite, series, np.inf), starts, axis=1)
            high = np.maximum.reduceat(np.where(is_finite, series, -np.inf), starts, axis=1)
            above = np.where(is_finite, np.subtract(series, np.repeat(low, lengths, axis=1), dtype=np.float64), 0)
        mean = np.add.reduceat(above, starts, axis=1) / count
        variance = np.add.reduceat(np.square(above, out=above), starts, axis=1) / count - mean**2
        found = {"min": low, "max": high, "mean": low + mean, "std": np.sqrt(np.maximum(variance, 0)), "count": count}
        episodes = {name: rows.T.astype(np.float64) for name, rows in found.items()}
        self._pool(episodes)
        return episodes

    def _pool(self, episodes: Batch) -> None:
        batch = episodes | {name: np.where(episodes["count"], episodes[name], 0) for name in ("mean", "std")}
        self._pooled = pool({name: np.vstack([*self._pooled.get(name, []), rows]) for name, rows in batch.items()})

    def _note_broken(self, series: Any, is_finite: Any, place: Callable[[int], tuple[int, int]]) -> None:
        self._broken += (~is_finite).sum(axis=1)
        if not self._first_broken:
            at = int(is_finite.all(axis=0).argmin())
            row = int(is_finite[:, at].argmin())
            episode, frame = place(at)
            value = float(series[row, at])
            self._first_broken = NotFinite(count=0, rows=[], episode=episode, frame=frame, row=row, value=value)

    def stats(self, frames: int) -> Stats:
        has_values = self._pooled["count"][0] > 0
        found = {name: np.ma.array(rows[0], mask=~has_values).tolist() for name, rows in self._pooled.items()}
        return Stats.model_validate(found | {"count": frames})

    def not_finite(self) -> NotFinite | None:
        totals = {"count": int(self._broken.sum()), "rows": np.flatnonzero(self._broken).tolist()}
        return self._first_broken and self._first_broken.model_copy(update=totals)
