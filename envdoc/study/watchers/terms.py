"""Whether the reward is a weighted sum of numbers in `info`, and which keys `info` has at all."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from envdoc.study.draft import Draft
from envdoc.study.play.events import Event, info_items
from envdoc.study.play.subject import Subject
from envdoc.study.watchers.base import EVERY_STAGE, Watcher

MAX_KEYS = 200
MAX_TERMS = 40
TOLERANCE = 1e-5  # of the terms' size; envs mix float32 into their sums
SPARE_ROWS = 3  # beyond one for each weight, or any numbers would fit
_NAMED_AS_REWARD = re.compile(r"reward|rew\b|cost|penalt|bonus", re.IGNORECASE)
_NUMBERS = (float, int, np.floating, np.integer, np.bool_)
Table = NDArray[np.float64]


class TermWatch(Watcher):
    stages = EVERY_STAGE

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._keys: set[str] = set()
        self._columns: dict[str, int] = {}
        self._rows: list[dict[int, float]] = []
        self._rewards: list[float] = []

    def add(self, event: Event) -> None:
        row = {}
        for key, value in info_items(event.info):
            if len(self._keys) < MAX_KEYS:
                self._keys.add(key)
            if isinstance(value, _NUMBERS) and (key in self._columns or len(self._columns) < MAX_TERMS):
                row[self._columns.setdefault(key, len(self._columns))] = float(value)
        if len(event.rewards) == 1 and math.isfinite(event.rewards[0]):
            self._rows.append(row)
            self._rewards.append(event.rewards[0])

    def report(self, draft: Draft) -> None:
        draft.reached.info_keys, draft.reached.terms = sorted(self._keys), self._weights()

    def _weights(self) -> dict[str, float] | None:
        rewards = np.array(self._rewards)
        if not self._columns or not rewards.any():
            return None
        # A key that a step leaves out counts as 0 there.
        columns = {key: np.array([row.get(at, 0) for row in self._rows]) for key, at in self._columns.items()}
        usable = {key: column for key, column in columns.items() if _can_be_a_term(key, column)}
        preferred = sorted(usable, key=lambda key: not _NAMED_AS_REWARD.search(key))
        parts = [key for key in preferred if not np.array_equal(usable[key], rewards)]
        named_parts = [key for key in parts if _NAMED_AS_REWARD.search(key)]
        named = [key for key in preferred if _NAMED_AS_REWARD.search(key)]
        for keys in (named_parts, parts, named, preferred):  # a key that repeats the reward says least
            weights = _fit({key: usable[key] for key in keys}, rewards)
            if weights and not _hides_a_constant({key: usable[key] for key in weights}):
                return weights
        return None


def _can_be_a_term(key: str, column: Table) -> bool:
    """A constant would fit as any offset, so it counts only if its name says that it is a reward."""
    return bool(np.isfinite(column).all() and column.any() and (np.ptp(column) or _NAMED_AS_REWARD.search(key)))


def _hides_a_constant(columns: dict[str, Table]) -> bool:
    """Whether some of the columns only cancel out to a constant, which says nothing of how the reward is made."""
    varying = {key: column for key, column in columns.items() if np.ptp(column)}
    if all(_NAMED_AS_REWARD.search(key) for key in varying):
        return False
    ones = np.ones_like(next(iter(varying.values())))
    return len(_independent(varying | {"": ones})) == len(varying)


def _fit(columns: dict[str, Table], rewards: Table) -> dict[str, float] | None:
    """The roundest weights that give every reward, using a column only if those before it can't stand in for it."""
    keys = _independent(columns)
    if not keys:
        return None
    table = np.column_stack([columns[key] for key in keys])
    if len(keys) > 1 and len(np.unique(table, axis=0)) < len(keys) + SPARE_ROWS:
        keys = [key for key in keys if _NAMED_AS_REWARD.search(key)] or keys[:1]
        table = np.column_stack([columns[key] for key in keys])
    sizes = np.abs(table).max(0)
    exact = np.linalg.lstsq(table / sizes, rewards, rcond=None)[0] / sizes
    exact[np.abs(exact) * sizes < TOLERANCE * np.abs(rewards).max()] = 0
    for digits in (1, 2, 3, 4, 6, 8):
        weights = np.array([float(f"{weight:.{digits}g}") for weight in exact])
        if (np.abs(table @ weights - rewards) <= TOLERANCE * (np.abs(table) @ np.abs(weights)) + 1e-12).all():
            return {key: float(weight) for key, weight in zip(keys, weights, strict=True) if weight}
    return None


def _independent(columns: dict[str, Table]) -> list[str]:
    """The keys whose column is no weighted sum of those before it."""
    keys, basis = [], list[Table]()
    for key, column in columns.items():
        rest = column / np.linalg.norm(column)
        for direction in basis:
            rest = rest - (rest @ direction) * direction
        if (size := np.linalg.norm(rest)) > TOLERANCE:
            keys.append(key)
            basis.append(rest / size)
    return keys
