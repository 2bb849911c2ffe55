"""Sums up the episodes that a dataset lists: how long they are, and which are unusually so."""

from array import array
from typing import Any

import numpy as np

from envdoc.model.behaviour import Bin
from envdoc.model.datasets import MAX_UNUSUAL, MIN_JUDGED, Episodes, Unusual

BINS = 10
FENCE = 1.5  # Tukey's, in interquartile ranges of the logarithm of the length
MAD_TO_STD = 1.4826
FAR = 3.5  # standard deviations, as the median deviation estimates them
LEAST_RATIO = 2  # to the median, so that equal lengths don't make every other one unusual


class Lengths:
    """The index and the length of each episode, in 16 bytes apiece."""

    def __init__(self) -> None:
        self._indices, self._lengths = array("q"), array("q")

    def add(self, indices: Any, lengths: Any) -> None:
        self._indices.extend(indices)
        self._lengths.extend(lengths)

    def by_index(self) -> dict[int, int]:
        return dict(zip(self._indices, self._lengths, strict=True))

    def summary(self, *, drop_copies: bool = False) -> Episodes | None:
        """`drop_copies` counts a line that was pasted twice once."""
        if not self._indices:
            return None
        pairs = np.column_stack([self._indices, self._lengths])
        indices, lengths = (np.unique(pairs, axis=0) if drop_copies else pairs).T
        distinct, times = np.unique(indices, return_counts=True)
        is_unusual = _is_unusual(lengths)
        usual = lengths[~is_unusual]
        return Episodes(
            count=len(indices),
            frames=int(lengths.sum(dtype=object)),
            last_index=int(distinct[-1]),
            repeated=distinct[times > 1][:MAX_UNUSUAL].tolist(),
            empty=int((lengths == 0).sum()),
            shortest=int(lengths.min()),
            median=float(np.median(lengths)),
            longest=int(lengths.max()),
            usual=(int(usual.min()), int(usual.max())) if usual.size else None,
            distribution=_distribution(lengths, is_unusual),
            unusual=_most_unusual(indices[is_unusual], lengths[is_unusual], float(np.median(lengths))),
        )


def _is_unusual(lengths: Any) -> Any:
    """Which lengths are zero, or far from the others. Logarithms make half as long count like twice as long."""
    is_empty = lengths == 0
    if (~is_empty).sum() < MIN_JUDGED:
        return is_empty
    logs = np.log(np.maximum(lengths, 1))
    lower, median, upper = np.quantile(logs[~is_empty], [0.25, 0.5, 0.75])
    reach, deviations = FENCE * (upper - lower), abs(logs - median)
    is_apart = ~is_empty & (deviations > np.log(LEAST_RATIO))
    is_fenced_out = is_apart & ((logs < lower - reach) | (logs > upper + reach))
    # Over a quarter of odd lengths move the fences, but not the median deviation. Over a third are a second kind.
    is_far = is_apart & (deviations > FAR * MAD_TO_STD * np.median(deviations[~is_empty]))
    return is_empty | is_fenced_out | (is_far & (is_far.mean() <= 1 / 3))


def _most_unusual(indices: Any, lengths: Any, median: float) -> list[Unusual]:
    distances = abs(np.log((lengths + 1e-9) / max(median, 1)))
    found = []
    for at in np.argsort(-distances, kind="stable")[:MAX_UNUSUAL]:
        index, length = int(indices[at]), int(lengths[at])
        if length:
            found.append(Unusual(index=index, reason="long" if length > median else "short", value=length))
        else:
            found.append(Unusual(index=index, reason="empty"))
    return found


def _distribution(lengths: Any, is_unusual: Any) -> list[Bin]:
    """Even bins over the usual lengths. The unusual ones get a bin at either end, so that they squeeze no other."""
    values, counts = np.unique(lengths, return_counts=True)
    if len(values) <= BINS:
        return [Bin(low=int(value), high=int(value), count=count) for value, count in zip(values, counts, strict=True)]
    least, most = int(lengths[~is_unusual].min()), int(lengths[~is_unusual].max())
    width = (most - least) // BINS + 1
    spans = [(low, min(low + width - 1, most)) for low in range(least, most + 1, width)]
    if (below := values[values < least]).size:
        spans.insert(0, (int(below[0]), int(below[-1])))
    if (above := values[values > most]).size:
        spans.append((int(above[0]), int(above[-1])))
    return [Bin(low=low, high=high, count=counts[(low <= values) & (values <= high)].sum()) for low, high in spans]
