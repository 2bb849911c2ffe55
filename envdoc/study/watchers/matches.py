"""Gives a nameless dimension a first meaning: the value of `info`, the points or the action that it followed."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envdoc.model.features import MATCH, Feature, Label
from envdoc.study.draft import Draft
from envdoc.study.play.events import Event, info_items
from envdoc.study.play.spaces import MISSHAPEN
from envdoc.study.play.subject import Subject
from envdoc.study.watchers.base import Watcher

MAX_ROWS, MAX_SIGNALS, MAX_STEPS = 512, 100, 1000
MAX_ITEMS = 32  # of an action, or of an array in `info`
MIN_CHANGES = 2  # many things change once, on the same step
MIN_LEVELS = 5  # for a match up to a factor and an offset; any two levels would fit
STEPS = "the steps so far"
Table = NDArray[np.float64]


class Matches(Watcher):
    """It reports after the watchers that find names, and names only what they left."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        listed = (leaf for leaf in subject.observed if leaf.feature.layout == "each" and not leaf.feature.within)
        self._leaves = [leaf for leaf in listed if leaf.feature.low and 0 < leaf.feature.rows <= MAX_ROWS]
        self._seen: dict[str, list[Any]] = defaultdict(list)  # by feature
        self._signals: dict[str, list[float]] = defaultdict(list)
        self._steps, self._won, self._lost = 0, 0.0, 0.0

    def add(self, event: Event) -> None:
        if event.is_reset:
            self._won = self._lost = 0
        elif self._leaves and self._steps < MAX_STEPS:
            self._steps += 1
            self._won, self._lost = self._won + max(sum(event.rewards), 0), self._lost - min(sum(event.rewards), 0)
            for leaf in self._leaves:
                with contextlib.suppress(*MISSHAPEN):
                    self._seen[leaf.feature.key].append(
                        np.array(leaf.only(event.observation), float).reshape(leaf.feature.rows)
                    )
            for name, value in self._signals_of(event):
                if name in self._signals or len(self._signals) < MAX_SIGNALS:
                    self._signals[name].append(value)

    def report(self, draft: Draft) -> None:
        signals = {
            name: np.array(values, float) for name, values in self._signals.items() if len(values) == self._steps
        }
        signals = {name: values for name, values in signals.items() if np.count_nonzero(np.diff(values)) >= MIN_CHANGES}
        tables = {key: np.array(rows) for key, rows in self._seen.items() if len(rows) == self._steps}
        found = {key: dict(_matches(table, signals)) for key, table in tables.items()}
        of_steps = {STEPS: signals[STEPS]} if STEPS in signals else {}
        draft.reached.shows_time = any(any(_matches(table, of_steps)) for table in tables.values())
        draft.features = [_named(feature, found.get(feature.key, {})) for feature in draft.features]

    def _signals_of(self, event: Event) -> Iterator[tuple[str, float]]:
        for key, value in info_items(event.info):
            yield from _numbers(f"info[{json.dumps(key)}]", value)
        yield from _numbers("the last action", event.action, of_item="the last action's dimension {}")
        yield STEPS, event.age
        yield "the points so far", event.trajectory.total
        yield "the points won so far", self._won
        yield "the points lost so far", self._lost


def _numbers(name: str, value: Any, of_item: str = "") -> Iterator[tuple[str, float]]:
    if isinstance(value, int | float | np.integer | np.floating | np.bool_):
        yield name, float(value)
    elif isinstance(value, np.ndarray) and value.ndim == 1 and value.size <= MAX_ITEMS and value.dtype.kind in "biuf":
        for index, item in enumerate(value.tolist()):
            yield of_item.format(index) or f"{name}[{index}]", item


def _matches(table: Table, signals: dict[str, Table]) -> Iterator[tuple[int, str]]:
    """Each column that follows a signal, with words for how. One that it equals is preferred."""
    if not signals:
        return
    names, values = list(signals), np.column_stack(list(signals.values()))
    with np.errstate(all="ignore"):
        in_step = np.abs(_unit(table).T @ _unit(values)) > 1 - 1e-9
    for row in np.flatnonzero(in_step.any(1)).tolist():
        candidates = np.flatnonzero(in_step[row])
        if equal := [at for at in candidates if np.allclose(table[:, row], values[:, at], rtol=1e-5, atol=1e-7)]:
            yield row, f"matches {names[equal[0]]}"
        elif len(np.unique(table[:, row])) >= MIN_LEVELS:
            yield row, f"matches {names[candidates[0]]}, scaled or shifted"


def _unit(columns: Table) -> Any:
    centred = columns - columns.mean(0)
    return centred / np.linalg.norm(centred, axis=0)


def _named(feature: Feature, names: dict[int, str]) -> Feature:
    """Names such as `ram[0]`, `ram[1]` and so on say less than a match."""
    matches = {row: Label(name=name, source=MATCH) for row, name in names.items()}
    arrays = {label.name.removesuffix(f"[{row}]") for row, label in feature.labels.items()}
    labels = feature.labels | matches if len(arrays) == 1 < len(feature.labels) else matches | feature.labels
    return feature.model_copy(update={"labels": dict(sorted(labels.items()))}) if names else feature
