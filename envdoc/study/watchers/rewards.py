"""The rewards that play reached, and whether the reward is a weighted sum of numbers in `info`."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from envdoc.model.runs import RewardValue
from envdoc.study.best_runs import BEST_RETURN, GREATEST_REWARD, LEAST_REWARD, Aim, rounded
from envdoc.study.draft import Draft
from envdoc.study.play.events import Event, info_items
from envdoc.study.play.subject import Subject
from envdoc.study.watchers.base import EVERY_STAGE, Watcher

FEW_VALUES = 12
_KINDS_OF_STEP = ("ongoing", "terminated", "truncated")
MAX_KEYS = 200
MAX_SCOUTED_KEYS = 20  # each may cost a replay
MAX_TERMS = 40
TOLERANCE = 1e-5  # of the terms' size; envs mix float32 into their sums
NOISE = 1e-12
SPARE_ROWS = 3  # beyond one for each weight, or any numbers would fit
_NAMED_AS_REWARD = re.compile(r"reward|rew\b|cost|penalt|bonus", re.IGNORECASE)
_NUMBERS = (float, int, np.floating, np.integer, np.bool_)
Table = NDArray[np.float64]
NOT_THE_SUM = Aim(None, "not the sum")  # the weights that fitted the sample give another reward


class RewardWatch(Watcher):
    """The least and greatest rewards, the best return, and each reward of an env that has few."""

    stages = EVERY_STAGE

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._components = 0
        self._earliest: dict[tuple[float, ...], int] = {}
        self._values: set[tuple[float, ...]] = set()
        self._scouted: set[tuple[float, ...]] = set()  # further values, from restored states

    def add(self, event: Event) -> None:
        if not self._offer_extremes(event):
            return
        self._components = len(event.rewards)
        if len(self._values) <= FEW_VALUES:
            self._offer_value(event, self._values)
            if len(self._values) > FEW_VALUES:
                self._forget_values()

    def scout(self, event: Event) -> None:
        if self._offer_extremes(event) and len(self._values | self._scouted) <= FEW_VALUES:
            self._offer_value(event, self._scouted)

    def report(self, draft: Draft) -> None:
        best, reached = self.subject.best_runs.seen.get(BEST_RETURN), draft.reached
        reached.reward_min = self._extremes("least", (False, True))
        reached.reward_max = self._extremes("greatest", (False, True))
        reached.ongoing_min = self._extremes("least", (False,))
        reached.ongoing_max = self._extremes("greatest", (False,))
        reached.best_return = rounded(best.score) if best else None
        reached.values = self._few_values()

    def _offer_extremes(self, event: Event) -> bool:
        """Offers the step for the best return and the ends of the range. Whether its reward may be news."""
        rewards, offer = event.rewards, self.subject.best_runs.offer
        if not rewards or not math.isfinite(sum(rewards)):
            return False
        if event.ended and len(rewards) == 1 and math.isfinite(event.trajectory.total):
            offer(BEST_RETURN, event.trajectory.total, event)
        if self._is_old_news(event):
            return False
        offer(LEAST_REWARD, -min(rewards), event)
        offer(GREATEST_REWARD, max(rewards), event)
        for component, reward in enumerate(rewards):
            offer(Aim("reward-value", ("least", component, event.terminated)), -reward, event)
            offer(Aim("reward-value", ("greatest", component, event.terminated)), reward, event)
        return True

    def _offer_value(self, event: Event, values: set[tuple[float, ...]]) -> None:
        values.add(value := tuple(event.rewards))
        self.subject.best_runs.offer(_value_aim(value, _kind_of_step(event)), 0, event)

    def _is_old_news(self, event: Event) -> bool:
        """Whether a step like this was offered before, and no later. Most steps are, and offers take time."""
        kind = (
            *event.rewards,
            event.terminated,
            event.truncated,
            event.is_restored,
            event.is_confirmed,
            event.seed is None,
        )
        if self._earliest.get(kind, math.inf) < event.age:
            return True
        if len(self._values | self._scouted) <= FEW_VALUES:
            self._earliest[kind] = event.age
        return False

    def _extremes(self, side: str, terminated: tuple[bool, ...]) -> list[float]:
        """One side of the range of each component, over the steps with these values of `terminated`."""
        seen, found = self.subject.best_runs.seen, []
        for component in range(self._components):
            aims = [Aim("reward-value", (side, component, flag)) for flag in terminated]
            if scores := [seen[aim].score for aim in aims if aim in seen]:
                found.append((max(scores) if side == "greatest" else -max(scores)) + 0.0)
        return found

    def _few_values(self) -> list[RewardValue]:
        best_runs, found = self.subject.best_runs, []
        in_doubt = {
            value
            for value in self._scouted
            if any(best_runs.awaits_replay(_value_aim(value, kind)) for kind in _KINDS_OF_STEP)
        }
        for value in sorted(self._values) if len(self._values | in_doubt) <= FEW_VALUES else []:
            aims = {kind: aim for kind in _KINDS_OF_STEP if (aim := _value_aim(value, kind)) in best_runs.seen}
            runs = [best_runs.run_index[aim] for aim in aims.values() if aim in best_runs.run_index]
            if aims:
                flags = dict.fromkeys(aims, True)
                found.append(RewardValue(value=list(value), run=next(iter(runs), None), **flags))
        return found

    def _forget_values(self) -> None:
        for value in self._values | self._scouted:
            for kind in _KINDS_OF_STEP:
                self.subject.best_runs.forget(_value_aim(value, kind))


def _kind_of_step(event: Event) -> str:
    if event.terminated:
        return "terminated"
    return "truncated" if event.truncated else "ongoing"


def _value_aim(value: tuple[float, ...], kind_of_step: str) -> Aim:
    # A truncation pays what any step does, and its run would be long.
    return Aim("truncation" if kind_of_step == "truncated" else "reward-value", (value, kind_of_step))


class TermWatch(Watcher):
    """Which keys `info` has, and the weights by which its numbers add up to the reward."""

    stages = EVERY_STAGE

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._keys: set[str] = set()
        self._scouted_keys: set[str] = set()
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

    def scout(self, event: Event) -> None:
        info, offer = dict(info_items(event.info)), self.subject.best_runs.offer
        for key in sorted(info.keys() - self._keys):
            if key in self._scouted_keys or len(self._scouted_keys) < MAX_SCOUTED_KEYS:
                self._scouted_keys.add(key)
                offer(Aim(None, ("info", key)), 0, event)
        weights = self.subject.draft.reached.terms
        if weights and len(event.rewards) == 1:
            given = [key for key in weights if isinstance(info.get(key), _NUMBERS)]
            terms = [weights[key] * float(info[key]) for key in given]
            if abs(sum(terms) - event.rewards[0]) > TOLERANCE * sum(map(abs, terms)) + NOISE:
                offer(NOT_THE_SUM, 0, event)

    def report(self, draft: Draft) -> None:
        is_in_doubt = self.subject.best_runs.awaits_replay(NOT_THE_SUM)
        draft.reached.info_keys, draft.reached.terms = sorted(self._keys), None if is_in_doubt else self._weights()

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
        if (np.abs(table @ weights - rewards) <= TOLERANCE * (np.abs(table) @ np.abs(weights)) + NOISE).all():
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
