"""Pools per-episode statistics exactly, a batch of episodes at a time."""

from typing import Any

import numpy as np

from envdoc.model.features import Stats

Batch = dict[str, Any]  # by statistic, an array with a row per episode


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
            self._pooled = batch if all(len(rows) == 1 for rows in batch.values()) else _pool(batch)
        self._is_empty = False

    def stats(self) -> Stats:
        found = {name: rows[0].tolist() for name, rows in self._pooled.items()}
        return Stats.model_validate(found | {"count": int(found["count"][0]) if "count" in found else None})


def _pool(batch: Batch) -> Batch:
    found: Batch = {name: getattr(batch[name], name)(axis=0) for name in ("min", "max") if name in batch}
    if "count" in batch:
        found["count"] = batch["count"].sum(axis=0)
        shares = batch["count"] / found["count"]
        if "mean" in batch:
            found["mean"] = (shares * batch["mean"]).sum(axis=0)
            if "std" in batch:
                found["std"] = np.sqrt(
                    (shares * (batch["std"] ** 2 + (batch["mean"] - found["mean"]) ** 2)).sum(axis=0)
                )
    return {name: row[np.newaxis] for name, row in found.items()}
