"""Statistics and names for each dimension of the observation and the action."""

import contextlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envdoc.model.features import Feature, Layout
from envdoc.study.draft import Draft
from envdoc.study.play.events import Event
from envdoc.study.play.spaces import MISSHAPEN, Leaf
from envdoc.study.play.subject import Subject
from envdoc.study.watchers.base import Watcher
from envdoc.study.watchers.statistics import Moments, PixelCounts


class Dimensions(Watcher):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        numeric = [leaf for leaf in subject.leaves if leaf.feature.low]
        numeric += [leaf.finest for leaf in numeric if leaf.feature.cells]
        self._columns = {_name(leaf.feature): _accumulator(leaf.feature) for leaf in numeric}
        self._observed = [leaf for leaf in numeric if leaf.feature.role == "observation"]
        self._acted = [leaf for leaf in numeric if leaf.feature.role == "action"]
        self._was_reset = False

    def add(self, event: Event) -> None:
        self._was_reset = True
        self._measure(self._observed, event.observation)
        if not event.is_reset:
            self._measure(self._acted, event.action)
        self.subject.adapter.watch(event.env.unwrapped, event.observation, event.action)

    def report(self, draft: Draft) -> None:
        if self._was_reset:  # an adapter can name nothing before that
            draft.features = list(map(self._described, draft.features))

    def sampled(self) -> dict[str, NDArray[np.float64]]:
        """The values that were observed, for each feature whose cells are measured one by one."""
        keys = [leaf.feature.key for leaf in self._observed if leaf.feature.layout == "each"]
        kept = {key: columns.kept() for key in keys if isinstance(columns := self._columns[key, "each"], Moments)}
        return {key: values for key, values in kept.items() if values.size}

    def _measure(self, leaves: list[Leaf], whole: Any) -> None:
        for leaf in leaves:
            with contextlib.suppress(*MISSHAPEN):  # reported as outside its space
                for value in leaf.pick(whole):
                    self._columns[_name(leaf.feature)].add(leaf.table(value))

    def _described(self, feature: Feature) -> Feature:
        columns, cells = self._columns.get(_name(feature)), feature.cells and self._described(feature.cells)
        measured = feature.model_copy(update={"stats": columns and columns.result(), "cells": cells})
        return self.subject.adapter.name_dimensions(self.subject.env.unwrapped, measured)


def _name(feature: Feature) -> tuple[str, Layout]:
    return feature.key, feature.layout


def _accumulator(feature: Feature) -> Moments | PixelCounts:
    if feature.finest.layout != "each" and feature.dtype == "uint8":
        return PixelCounts(feature.rows)
    return Moments(feature.rows, feature.dtype or "float64")
