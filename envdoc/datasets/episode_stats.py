"""Turns the statistics of single episodes, from JSON Lines or Parquet, into those of the whole dataset."""

from typing import Any

import numpy as np

from envdoc.datasets.lengths import Lengths
from envdoc.datasets.lerobot_info import FORMAT
from envdoc.datasets.outliers import Outliers
from envdoc.datasets.part import Part, is_per_channel
from envdoc.datasets.pooling import PooledStats

POOLED = ("min", "max", "mean", "std", "count")


class EpisodeStats:
    """Takes a batch of episodes at a time, and keeps none of them."""

    def __init__(self) -> None:
        self._pooled: dict[str, PooledStats] = {}
        self._images: set[str] = set()
        self._outliers, self._lengths, self._count = Outliers(), Lengths(), 0

    def add(self, indices: list[int], columns: dict[str, dict[str, Any]]) -> None:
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
        self._count += len(indices)

    def part(self) -> Part:
        listed = self._lengths.summary()
        with np.errstate(all="ignore"):
            outliers = self._outliers.unusual()
        fields = {
            "episodes": self._count,
            "frames": listed and listed.frames,
            "listed": listed,
            "episodes_with_stats": self._count,
            "outliers": outliers,
        }
        stats = {key: stats for key, pooled in self._pooled.items() if (stats := pooled.stats()).columns()}
        return Part("episode stats", FORMAT, fields=fields, stats=stats, images=self._images)
