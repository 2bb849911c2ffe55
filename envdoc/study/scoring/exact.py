"""Exact mean returns from a transition table, and the optimal policy, by dynamic programming."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from envdoc.model.scores import CONSTANT, OPTIMAL, RANDOM, Score
from envdoc.study.best_runs import rounded
from envdoc.study.play.events import Event
from envdoc.study.watchers.transitions import Table

MAX_WORK = 30_000_000  # sweeps times the table's outcomes; about a third of a second
MAX_SWEEPS = 20_000
MAX_SOLVED_STATES = 3000  # with no time limit, a policy's return takes one equation for each state
TOLERANCE = 1e-12  # of a value's size
Floats = NDArray[np.float64]


class Optimum(NamedTuple):
    values: Floats  # of each state, at the start of an episode
    actions: list[NDArray[np.intp]]  # of each state, with 1, 2, ... steps left. With more, the last still holds


class Planner:
    """A table as arrays. States and actions are counted from 0 here, whatever their spaces start at."""

    def __init__(self, table: Table, limit: int | None) -> None:
        self._limit = limit
        self._first_state = min(table)
        self._actions = sorted(table[self._first_state])
        self._shape = len(table), len(self._actions)
        outcomes = [
            (state - self._first_state, action - self._actions[0], to - self._first_state, chance, reward, not ends)
            for state, choices in table.items()
            for action, results in choices.items()
            for (to, reward, ends), chance in results.items()
        ]
        columns = map(np.array, zip(*outcomes, strict=True))
        self._state, self._action, self._to, self._chance, self._reward, self._goes_on = columns
        self._choice = self._state * len(self._actions) + self._action
        self._sweeps = min(MAX_SWEEPS, MAX_WORK // len(outcomes))
        self.optimum = self._optimum()

    def best_action(self, event: Event) -> Any:
        """The optimal policy. With a time limit, it depends on the steps that are left."""
        assert self.optimum
        by_steps_left = self.optimum.actions
        left = min(max(1, self._limit - event.age), len(by_steps_left)) if self._limit else len(by_steps_left)
        return np.int64(self._actions[by_steps_left[left - 1][int(event.observation) - self._first_state]])

    def scores(self, start_chances: dict[int, float]) -> Iterator[Score]:
        """Those of the uniform, the best constant and the optimal policy, as far as they can be worked out."""
        starts, count = np.zeros(self._shape[0]), len(self._actions)
        starts[np.array(list(start_chances)) - self._first_state] = list(start_chances.values())
        uniform = np.full(self._shape, 1 / count)
        sums = self._by_choice(self._chance)[self._reached(uniform, starts)]
        if not np.allclose(sums, 1, atol=1e-6):
            return

        if (mean := self._mean_return(uniform, starts)) is not None:
            yield _exact(RANDOM, mean)
        if self._limit and self._limit * count <= self._sweeps:
            means = [self._mean_return(self._always(action), starts) or 0 for action in range(count)]
            yield _exact(CONSTANT, max(means), action=self._actions[np.argmax(means)], actions_tried=count)
        if self.optimum:
            best = float(starts @ self.optimum.values)
            # With no limit, the values may rest on an episode that never ends.
            earned = best if self._limit else self._mean_return(self._always(self.optimum.actions[-1]), starts)
            if earned is not None and math.isclose(earned, best, rel_tol=1e-6, abs_tol=1e-9):
                yield _exact(OPTIMAL, earned)

    def _always(self, actions: int | NDArray[np.intp]) -> Floats:
        """The policy that takes these actions, as the chance of each action in each state."""
        policy = np.zeros(self._shape)
        policy[np.arange(len(policy)), actions] = 1
        return policy

    def _by_choice(self, amounts: Floats) -> Floats:
        """Sums an amount for each outcome into one for each state and action."""
        return np.bincount(self._choice, amounts, math.prod(self._shape)).reshape(self._shape).astype(float)

    def _action_values(self, values: Floats) -> Floats:
        return self._by_choice(self._chance * (self._reward + self._goes_on * values[self._to]))

    def _optimum(self) -> Optimum | None:
        """Backward induction, up to the time limit or until the values settle. None if that is too much work."""
        states = np.arange(self._shape[0])
        values, chosen, by_steps_left = np.zeros(len(states)), np.zeros(len(states), np.intp), []
        is_listed = self._by_choice(self._chance) > 0
        is_left_out = ~is_listed & is_listed.any(1, keepdims=True)  # a table may list nothing for an illegal action
        for steps_left in range(1, self._sweeps + 1):
            worth = np.where(is_left_out, -np.inf, self._action_values(values))
            best, slack = worth.max(1), TOLERANCE * (1 + np.abs(values))
            # Of equal actions it keeps the one that worked with less time, so that it does not dawdle.
            chosen = np.where(worth[states, chosen] >= best - slack, chosen, worth.argmax(1))
            by_steps_left.append(chosen)
            if steps_left == self._limit or (np.abs(best - values) <= slack).all():
                return Optimum(best, by_steps_left)
            values = best
        return None

    def _mean_return(self, policy: Floats, starts: Floats) -> float | None:
        """None if that is too much work, or if an episode may never end."""
        if not self._limit:
            return self._mean_return_with_no_limit(policy, starts)
        if self._limit > self._sweeps:
            return None
        values = np.zeros(len(starts))
        for _ in range(self._limit):
            values = (policy * self._action_values(values)).sum(1)
        return float(starts @ values)

    def _mean_return_with_no_limit(self, policy: Floats, starts: Floats) -> float | None:
        """It solves Bellman's equations, since a random walk may take millions of sweeps to settle."""
        if len(starts) > MAX_SOLVED_STATES:
            return None
        reached, moves = self._reached(policy, starts), np.zeros((len(starts), len(starts)))
        np.add.at(moves, (self._state, self._to), policy[self._state, self._action] * self._chance * self._goes_on)
        paid, ending = ((policy * self._by_choice(self._chance * one)).sum(1) for one in (self._reward, ~self._goes_on))
        with contextlib.suppress(np.linalg.LinAlgError):
            equations = np.eye(reached.sum()) - moves[np.ix_(reached, reached)]
            values, ends_at_last = np.linalg.solve(equations, np.column_stack([paid, ending])[reached]).T
            if np.allclose(ends_at_last, 1):
                return float(starts[reached] @ values)
        return None

    def _reached(self, policy: Floats, starts: Floats) -> NDArray[np.bool_]:
        """The states in which the policy may have to act."""
        reached, is_taken = starts > 0, self._goes_on & (policy[self._state, self._action] > 0)
        while not reached[following := self._to[is_taken & reached[self._state]]].all():
            reached[following] = True
        return reached


def _exact(policy: str, mean: float, **details: Any) -> Score:
    return Score(policy=policy, basis="exact", mean=[rounded(mean)], stderr=[0], **details)
