"""One pass over a dataset's frames."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from envdoc.datasets.frames.blocks import TASK, Block, FrameFiles
from envdoc.datasets.frames.reading import Reading, Source
from envdoc.datasets.frames.samples import EpisodeSample, FrameSample
from envdoc.datasets.frames.sums import Sums
from envdoc.datasets.lengths import Lengths
from envdoc.datasets.outliers import MAX_DIMENSIONS, Outliers, QuantileLimits
from envdoc.model.datasets import BOOKKEEPING, Column, Frames
from envdoc.model.features import Stats

DIGITS = 7  # float32 holds no more


def measure(source: Source, progress: Callable[[int], None]) -> Reading:
    """Reads every frame. `progress` is told how many are done."""
    files, tally = FrameFiles(source.paths, source.shapes, source.root), _Tally(source)
    with np.errstate(all="ignore"):
        for block in files.blocks():
            tally.add(block)
            progress(tally.frames)
        return tally.reading(files)


class _Tally:
    def __init__(self, source: Source) -> None:
        self.frames, self._rows = 0, source.rows
        self._sums = {key: Sums(rows) for key, rows in source.rows.items()}
        self._sample = FrameSample(sum(map(math.prod, source.shapes.values())))
        self._episodes = EpisodeSample(source.rows)
        self._outliers, self._limits = Outliers(), QuantileLimits()
        self._lengths, self._runs = Counter[int](), 0
        self._tasks: dict[int, int] = {}

    def add(self, block: Block) -> None:
        starts = block.starts()
        indices = block.episodes[starts]

        def place(row: int) -> tuple[int, int]:
            episode = int(block.episodes[row])
            return episode, self._lengths[episode] + int((block.episodes[:row] == episode).sum())

        batches = {key: self._sums[key].add(values, starts, place) for key, values in block.columns.items()}
        self._outliers.add(indices, batches)
        self._limits.add(batches)
        self._sample.add(block)
        self._episodes.add(block, starts)
        if TASK in block.columns:
            self._note_tasks(block.columns[TASK][:, 0], block.episodes)
        for index, length in zip(indices.tolist(), np.diff(starts, append=len(block)).tolist(), strict=True):
            self._lengths[index] += length
        self._runs += len(starts)
        self.frames += len(block)

    def _note_tasks(self, tasks: Any, episodes: Any) -> None:
        changes = np.flatnonzero(np.concatenate([[True], tasks[1:] != tasks[:-1]]) & np.isfinite(tasks))
        for task, episode in zip(tasks[changes].tolist(), episodes[changes].tolist(), strict=True):
            self._tasks.setdefault(int(task), episode)

    def reading(self, files: FrameFiles) -> Reading:
        lengths = dict(self._lengths) if files.are_episodes_known else {}
        listing = Lengths()
        listing.add(lengths.keys(), lengths.values())
        has_episodes = self._runs == len(lengths)  # or they came in pieces
        keys = [key for key in self._rows if key not in files.misshapen and self.frames]
        limits = self._limits.limits()
        frames = Frames(
            files=files.read,
            unreadable=files.unreadable,
            count=self.frames,
            sampled=len(self._sample),
            episodes=listing.summary(),
            outliers=self._outliers.unusual() if has_episodes and not files.misshapen.keys() - BOOKKEEPING else None,
            columns={key: self._column(key, limits.get(key), has_episodes) for key in keys},
            misshapen=files.misshapen,
        )
        return Reading(frames=frames, lengths=lengths, tasks=self._tasks)

    def _column(self, key: str, limits: Stats | None, has_episodes: bool) -> Column:
        rows, sums = self._rows[key], self._sums[key]
        percentiles = self._sample.percentiles(key, rows)
        quantiles = {name: [one[at] if one else None for one in percentiles] for name, at in (("q01", 1), ("q99", 99))}
        is_kept = key not in BOOKKEEPING and rows <= MAX_DIMENSIONS
        return Column(
            stats=sums.stats(self.frames).model_copy(update=quantiles),
            percentiles=[[float(f"{value:.{DIGITS}g}") for value in one] for one in percentiles if is_kept],
            quantile_limits=limits,
            averaged=self._episodes.averaged(key),
            starts=self._episodes.starts(key) if has_episodes else [],
            motions=self._episodes.motions() if has_episodes and key == self._episodes.action else {},
            not_finite=sums.not_finite(),
        )
