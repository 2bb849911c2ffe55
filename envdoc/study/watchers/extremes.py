"""Both ends of each dimension of a small observation. Their runs take the lock to the env's walls and limits."""

import contextlib

import numpy as np

from envdoc.study.events import Event
from envdoc.study.highlights import Aim
from envdoc.study.spaces import MISSHAPEN
from envdoc.study.subject import Subject
from envdoc.study.watchers.base import Watcher

MAX_DIMENSIONS = 8


class ExtremeWatch(Watcher):
    stages = ("search", "replay")  # the sample's runs are long to write

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        leaves = [leaf for leaf in subject.leaves if leaf.feature.role == "observation" and leaf.feature.low]
        small = [leaf for leaf in leaves if leaf.feature.layout == "each" and leaf.feature.rows <= MAX_DIMENSIONS]
        self._leaves = [leaf for leaf in small if not leaf.feature.within]
        self._aims = [
            (Aim("observation-extreme", (row, "least")), Aim("observation-extreme", (row, "greatest")))
            for row in range(min(MAX_DIMENSIONS, sum(leaf.feature.rows for leaf in self._leaves)))
        ]

    def add(self, event: Event) -> None:
        offer = self.subject.highlights.offer
        with contextlib.suppress(*MISSHAPEN):
            parts = (part for leaf in self._leaves for part in leaf.pick(event.observation))
            values = [value for part in parts for value in np.ravel(part).tolist()]
            for (least, greatest), value in zip(self._aims, values, strict=False):
                if value == value:  # not NaN
                    offer(least, -value, event)
                    offer(greatest, value, event)
