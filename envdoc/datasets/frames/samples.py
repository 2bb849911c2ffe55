"""What sums can't tell of the frames, from samples of a fixed size: quantiles, and how episodes start and move."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from envdoc.datasets.frames.blocks import Block
from envdoc.datasets.outliers import MAX_DIMENSIONS
from envdoc.model.datasets import ACTION_KEYS, BOOKKEEPING, MIN_JUDGED, STATE_KEYS, Motion
from envdoc.model.features import Stats

MAX_FRAMES, MIN_FRAMES, MAX_VALUES = 2**17, 2**11, 2**23  # of the sample of frames
EPISODES_PER_STRIDE = 64
EPISODE_TAIL = 0.05  # wider than 1%, since writers differ in how they take a short episode's quantile
MOTION_FRAMES, MIN_MOTION_FRAMES, MOTION_FRAMES_OF_ONE = 10_000, 100, 500
FOLLOWS_STATE, FOLLOWS_CHANGE = 0.9, 0.7  # correlations


class FrameSample:
    """All frames while they are few, and then a random sample. An even one could fall in step with the episodes."""

    def __init__(self, width: int) -> None:
        self._most = min(MAX_FRAMES, max(MIN_FRAMES, MAX_VALUES // max(width, 1)))
        self._random, self._chance = np.random.default_rng(0), 1.0
        self._draws = np.empty(0)
        self._columns: dict[str, list[Any]] = {}

    def __len__(self) -> int:
        return len(self._draws)

    def add(self, block: Block) -> None:
        draws = self._random.random(len(block))
        kept = np.flatnonzero(draws < self._chance)
        self._draws = np.concatenate([self._draws, draws[kept]])
        self._columns = {key: [*self._columns.get(key, []), values[kept]] for key, values in block.columns.items()}
        while len(self) > self._most:
            self._chance /= 2
            stays = self._draws < self._chance
            self._draws = self._draws[stays]
            self._columns = {key: [np.concatenate(pieces)[stays]] for key, pieces in self._columns.items()}

    def percentiles(self, key: str, rows: int) -> list[list[float]]:
        """For each dimension, the 0th to the 100th of its finite values, or nothing if it has none."""
        found = []
        for values in np.concatenate(self._columns[key]).reshape(-1, rows).T:
            finite = values[np.isfinite(values)].astype(np.float64)
            found.append(np.percentile(finite, np.arange(101)).tolist() if len(finite) else [])
        return found


class EpisodeSample:
    """Looks into the first episodes, and then into ever fewer, each of which stands for those passed over."""

    def __init__(self, rows: dict[str, int]) -> None:
        self._rows = {key: count for key, count in rows.items() if key not in BOOKKEEPING and count <= MAX_DIMENSIONS}
        self._seen = self._next = 0
        self._weights: list[int] = []
        self._tails: dict[str, list[Any]] = defaultdict(list)
        self._firsts: dict[str, list[Any]] = defaultdict(list)
        self.action = next((key for key in ACTION_KEYS if key in self._rows), "")
        self._state = next((key for key in STATE_KEYS if key in self._rows), "")
        self._moves: list[Any] = []  # of each episode: actions, the states before them, and those after

    def add(self, block: Block, starts: Any) -> None:
        ends = [*starts[1:], len(block)]
        while (at := self._next - self._seen) < len(starts):
            stride = 2 ** max(0, (self._next // EPISODES_PER_STRIDE).bit_length() - 1)
            self._look_into(block[starts[at] : ends[at]], stride)
            self._next += stride
        self._seen += len(starts)

    def _look_into(self, episode: Block, stride: int) -> None:
        self._weights.append(stride * len(episode))
        for key in self._rows.keys() & episode.columns.keys():
            values = episode.columns[key].reshape(-1, self._rows[key])
            inner = math.ceil(EPISODE_TAIL * (len(values) - 1))
            self._tails[key].append(np.sort(values, axis=0)[[inner, -1 - inner]])
            self._firsts[key].append(values[0].copy())  # a view would keep the whole block in memory
        is_wanted = sum(moves.shape[1] for moves in self._moves) < MOTION_FRAMES
        if is_wanted and {self.action, self._state} <= episode.columns.keys():
            size = min(self._rows[self.action], self._rows[self._state])
            action, state = (episode.columns[key][:MOTION_FRAMES_OF_ONE, :size] for key in (self.action, self._state))
            if len(action) > 1:
                self._moves.append(np.array([action[:-1], state[:-1], state[1:]], np.float64))

    def averaged(self, key: str) -> Stats | None:
        """The narrowest q01 and q99 that a writer gets by averaging the quantiles of the episodes."""
        if key not in self._tails:
            return None
        tails = np.array(self._tails[key], np.float64)
        low, high = np.average(tails, axis=0, weights=self._weights)
        is_sample = len(tails) < self._seen
        low_error, high_error = is_sample * 3 * tails.std(axis=0) / math.sqrt(2 * EPISODES_PER_STRIDE)
        return Stats(q01=(low + low_error).tolist(), q99=(high - high_error).tolist())

    def starts(self, key: str) -> list[tuple[float, float]]:
        if len(self._firsts.get(key, [])) < MIN_JUDGED:
            return []
        return list(map(tuple, np.quantile(np.array(self._firsts[key], np.float64), [0.1, 0.9], axis=0).T.tolist()))

    def motions(self) -> dict[int, Motion]:
        """The action's dimensions that follow the state's of the same index, or its change from frame to frame."""
        if sum(moves.shape[1] for moves in self._moves) < MIN_MOTION_FRAMES:
            return {}
        moves = np.concatenate(self._moves, axis=1)
        action, before, after = moves[:, np.isfinite(moves).all(axis=(0, 2))]
        if len(action) < MIN_MOTION_FRAMES:
            return {}
        with_state = np.fmax(_correlations(action, before), _correlations(action, after))
        with_change = _correlations(action, after - before)
        found: dict[int, Motion] = {}
        for row, (of_state, of_change) in enumerate(zip(with_state, with_change, strict=True)):
            if of_state > FOLLOWS_STATE and not of_change > of_state:
                found[row] = "absolute"
            elif of_change > max(FOLLOWS_CHANGE, of_state):
                found[row] = "delta"
        return found


def _correlations(one: Any, other: Any) -> Any:
    """For each dimension. That of a constant one is NaN."""
    moves = (np.ptp(one, axis=0) > 0) & (np.ptp(other, axis=0) > 0)
    covariance = ((one - one.mean(axis=0)) * (other - other.mean(axis=0))).mean(axis=0)
    return np.where(moves, covariance / (one.std(axis=0) * other.std(axis=0)), np.nan)
