"""Exact facts from a transition table `P[state][action] = [(probability, next state, reward, terminated)]`."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import Any

import numpy as np
from gymnasium import spaces

from envdoc.model.behaviour import OPENING_STEPS, Answer, Transitions
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.draft import Draft
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Subject
from envdoc.study.values import optional
from envdoc.study.watchers.base import Watcher

MAX_ENTRIES = 500_000
DISCOUNT = 0.98
MAX_SWEEPS = 60
MAX_UPDATES = 10_000
Transition = tuple[int, float, bool]  # the next state, the reward, and whether it terminates


def from_table(value: bool, reason: str) -> Answer:
    return Answer(value=value, origin="declared", reason=f"by its transition table P, {reason}")


class TransitionTable(Watcher):
    """Reads the table, and trusts it only for as long as every sampled step agrees with it."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._results = _read(subject.env)
        start_chances = optional(subject.env.unwrapped, "initial_state_distrib")
        self._declared_starts = set() if start_chances is None else set(np.flatnonzero(start_chances).tolist())
        self._starts: set[int] = set()
        self._state = 0

    def add(self, event: Event) -> None:
        if not self._results:
            return
        try:
            before, self._state = self._state, int(event.observation)
            result = self._state, float(event.reward or 0), event.terminated
            if event.is_reset:
                self._starts.add(self._state)
            is_listed = event.is_reset or result in self._results[before][int(event.action)]
            if self._state not in self._results or not is_listed:
                self._results = {}
        except (TypeError, ValueError, KeyError):
            self._results = {}

    def report(self, draft: Draft) -> None:
        draft.transitions = self._walk()

    def best_actions(self) -> dict[int, int]:
        """The action with the best discounted return in each state, taking its outcomes as equally likely."""
        worth, best = dict.fromkeys(self._results, 0.0), {}

        def expected(results: set[Transition]) -> float:
            return fmean(reward + (0 if ends else DISCOUNT * worth[to]) for to, reward, ends in sorted(results))

        for _ in range(min(MAX_SWEEPS, MAX_UPDATES // len(worth))):
            for state, choices in self._results.items():
                options = [(expected(results), action) for action, results in choices.items() if results]
                worth[state], best[state] = max(options, default=(0, 0))
        return best

    def _walk(self) -> Transitions | None:
        """Visits every state that can be reached, nearest first."""
        starts = self._starts | self._declared_starts
        if not self._results or not starts <= self._results.keys():
            return None
        reached, frontier, terminal = set(starts), set(starts), set[int]()
        rewards, early_rewards = set[float](), set[float]()
        stochastic, first_end, step = False, None, 0
        while frontier:
            step += 1
            choices = [results for state in frontier for results in self._results[state].values()]
            stochastic |= any(len(results) > 1 for results in choices)
            results = set[Transition]().union(*choices)
            rewards |= {reward for _, reward, _ in results}
            early_rewards = set(rewards) if step <= OPENING_STEPS else early_rewards
            terminal |= {state for state, _, ends in results if ends}
            first_end = first_end or (step if terminal else None)
            frontier = {state for state, _, ends in results if not ends} - reached
            reached |= frontier
        return Transitions(
            states=len(self._results),
            reachable=len(reached | terminal),
            starts=len(starts),
            terminal=len(terminal),
            stochastic=stochastic,
            chances=self._usual_chances(reached) if stochastic else [],
            rewards=sorted(rewards),
            fewest_steps_to_end=first_end,
            flat_opening=len(early_rewards) < 2 and not (first_end and first_end <= OPENING_STEPS),
        )

    def _usual_chances(self, states: set[int]) -> list[float]:
        table, found = optional(self.subject.env.unwrapped, "P"), Counter[tuple[float, ...]]()
        for state in sorted(states):
            for action in self._results[state]:
                chances: dict[Transition, float] = defaultdict(float)
                for chance, to, reward, ends in table[state][action]:
                    chances[int(to), float(reward), bool(ends)] += float(chance)
                found[tuple(sorted((round(chance, 4) for chance in chances.values() if chance), reverse=True))] += 1
        return list(next(chances for chances, _ in found.most_common() if len(chances) > 1))


def _read(env: AnyEnv) -> dict[int, dict[int, set[Transition]]]:
    states, actions = env.observation_space, env.action_space
    table: Any = optional(env.unwrapped, "P")
    if table is None or not (isinstance(states, spaces.Discrete) and isinstance(actions, spaces.Discrete)):
        return {}
    if int(states.n) * int(actions.n) > MAX_ENTRIES:
        return {}
    try:
        found = {
            state: {
                action: {
                    (int(to), float(reward), bool(ends))
                    for chance, to, reward, ends in table[state][action]
                    if chance > 0
                }
                for action in range(actions.start, actions.start + actions.n)
            }
            for state in range(states.start, states.start + states.n)
        }
    except (TypeError, ValueError, LookupError):
        return {}  # some other thing called P
    closed = all(to in found for choices in found.values() for results in choices.values() for to, _, _ in results)
    return found if closed else {}
