"""Turns the statistics of single episodes, from JSON Lines or Parquet, into those of the whole dataset.

Episodes come in batches, and none is kept. What is pooled so far joins the next batch as one more episode, weighted by
its count, so the minimum, maximum, mean and std are those of all frames together.
"""

import numpy as np

from envdoc.datasets.lengths import Lengths
from envdoc.datasets.outliers import Outliers, QuantileLimits
from envdoc.datasets.part import Batch, Part, is_per_channel
from envdoc.model.features import Stats

POOLED = ("min", "max", "mean", "std", "count")


class EpisodeStats:
    """Takes a batch of episodes at a time, and keeps none of them."""

    def __init__(self) -> None:
        self._pooled: dict[str, PooledStats] = {}
        self._images: set[str] = set()
        self._outliers, self._limits = Outliers(), QuantileLimits()
        self._lengths, self._count = Lengths(), 0

    def add(self, indices: list[int], columns: dict[str, Batch]) -> None:
        """`columns` holds, by feature and statistic, an array whose first axis is the episodes."""
        batches = {}
        for key, arrays in sorted(columns.items()):
            if any(is_per_channel(values.shape[1:]) for values in arrays.values()):
                self._images.add(key)
            batches[key] = {name: values.reshape(len(indices), -1) for name, values in arrays.items()}
            self._pooled.setdefault(key, PooledStats(key)).add(batches[key])
        vectors = {key: batch for key, batch in batches.items() if key not in self._images}  # images are sampled
        if counts := [batch["count"][:, 0] for batch in vectors.values() if "count" in batch]:
            self._lengths.add(indices, map(int, np.max(counts, axis=0)))
        with np.errstate(all="ignore"):
            self._outliers.add(np.array(indices), vectors)
        self._limits.add(vectors)
        self._count += len(indices)

    def part(self, format: str) -> Part:
        listed = self._lengths.summary()
        with np.errstate(all="ignore"):
            outliers = self._outliers.unusual()
        fields = {
            "episodes": self._count,
            "frames": listed and listed.frames,
            "listed": listed,
            "episodes_with_stats": self._count,
            "outliers": outliers,
            "quantile_limits": self._limits.limits(),
        }
        stats = {key: stats for key, pooled in self._pooled.items() if (stats := pooled.stats()).columns()}
        return Part("episode stats", format, fields=fields, stats=stats, images=self._images)


class PooledStats:
    """One feature's statistics so far. Quantiles can't be pooled, so only a lone episode keeps them."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._pooled: Batch = {}
        self._is_empty = True

    def add(self, batch: Batch) -> None:
        if len({rows.shape[1] for name, rows in (*batch.items(), *self._pooled.items()) if name != "count"}) > 1:
            raise ValueError(f"the statistics of {self._key} differ in size")
        if "count" in batch:
            counts = batch["count"][:, :1]
            if not counts.size or not (np.isfinite(counts) & (counts >= 0)).all():
                raise ValueError(f"a count of {self._key} is not a number of frames")
            if not counts.any():
                return
            batch = {name: rows[counts[:, 0] > 0] for name, rows in (batch | {"count": counts}).items()}
        if not self._is_empty:  # what is pooled so far joins as one more episode
            batch = {
                name: np.vstack([self._pooled[name], rows]) for name, rows in batch.items() if name in self._pooled
            }
        with np.errstate(all="ignore"):
            self._pooled = batch if all(len(rows) == 1 for rows in batch.values()) else pool(batch)
        self._is_empty = False

    def stats(self) -> Stats:
        found = {name: rows[0].tolist() for name, rows in self._pooled.items()}
        return Stats.model_validate(found | {"count": int(found["count"][0]) if "count" in found else None})


def pool(batch: Batch) -> Batch:
    """The statistics of all the episodes' frames, as one row. A count is for each episode, or each dimension of it."""
    found: Batch = {name: getattr(batch[name], name)(axis=0) for name in ("min", "max") if name in batch}
    if "count" in batch:
        found["count"] = batch["count"].sum(axis=0)
        shares = batch["count"] / np.maximum(found["count"], 1)
        if "mean" in batch:
            found["mean"] = (shares * batch["mean"]).sum(axis=0)
            if "std" in batch:
                found["std"] = np.sqrt(
                    (shares * (batch["std"] ** 2 + (batch["mean"] - found["mean"]) ** 2)).sum(axis=0)
                )
    return {name: row[np.newaxis] for name, row in found.items()}
