"""Sorts states into coarse cells, so that the search can tell a new one from one that it has seen."""

import contextlib
import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envdoc.study.events import Event
from envdoc.study.spaces import MISSHAPEN, Leaf
from envdoc.study.subject import Subject
from envdoc.study.values import digest

BINS = {1: 24, 2: 12, 3: 8, 4: 6, 5: 4, 6: 4}  # over the sample's range, by the number of continuous dimensions
BINS_OF_MANY = 8
MAX_TRAITS = 128
MAX_WHOLE_SPAN = 256
SHADES = 16  # of a pixel, that count as one


class Cells:
    def __init__(self, subject: Subject, sampled: dict[str, NDArray[np.float64]]) -> None:
        """`sampled` has the values that the sample met, for each feature with a row per scalar."""
        self._subject = subject
        observed = [leaf for leaf in subject.leaves if leaf.feature.role == "observation"]
        self._numeric = [leaf for leaf in observed if leaf.feature.key in sampled and not leaf.feature.within]
        self._others = [leaf for leaf in observed if not any(leaf is numeric for numeric in self._numeric)]
        columns = [column for leaf in self._numeric for column in sampled[leaf.feature.key].T]
        spans = np.nan_to_num(np.array([np.ptp(column) for column in columns]), nan=1, posinf=1)
        is_whole = np.array([(column == column.round()).all() for column in columns], bool) & (spans <= MAX_WHOLE_SPAN)
        continuous = int((~is_whole).sum())
        self._widths = np.where(is_whole | (spans == 0), 1, spans / BINS.get(continuous, BINS_OF_MANY))
        self.are_exact = not continuous or subject.adapter.state_key(subject.env.unwrapped) is not None
        self._has_too_many = continuous not in (0, *BINS)

    def of(self, event: Event) -> tuple[Hashable, Sequence[Hashable]]:
        """The state's cell, and its traits: each is one value of one dimension.

        The cell is None where there are so many dimensions that every state would have its own.
        """
        if (key := self._subject.adapter.state_key(event.env.unwrapped)) is not None:
            return key, list(enumerate(key))
        with contextlib.suppress(*MISSHAPEN):
            values = [np.ravel(value) for leaf in self._numeric for value in leaf.pick(event.observation)]
            scaled = np.concatenate(values) / self._widths if values else self._widths
            bins = [round(value) if math.isfinite(value) else None for value in scaled.tolist()]
            traits = list(enumerate(bins[:MAX_TRAITS]))
            if self._has_too_many:
                return None, traits
            others = [_coarse(leaf, value) for leaf in self._others for value in leaf.pick(event.observation)]
            return (*bins, *others), traits
        return event.observation_digest, []


def _coarse(leaf: Leaf, value: Any) -> Hashable:
    is_picture = leaf.feature.dtype == "uint8" and (leaf.feature.size or 0) > 1024
    return hash((value // SHADES).tobytes()) if is_picture else digest(value)
