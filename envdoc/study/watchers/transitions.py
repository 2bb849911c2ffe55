"""Exact facts from a transition table `P[state][action] = [(probability, next state, reward, terminated)]`."""

import math
from collections import Counter, defaultdict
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
MAX_SURPRISE = 4  # about as many standard deviations, of the root of the chi-squared sum
Transition = tuple[int, float, bool]  # the next state, the reward, and whether it terminates
Table = dict[int, dict[int, dict[Transition, float]]]  # by state and action, the chance of each transition


def from_table(value: bool, reason: str) -> Answer:
    return Answer(value=value, origin="declared", reason=f"by its transition table P, {reason}")


class TransitionTable(Watcher):
    """Reads the table, and trusts it only for as long as every sampled step agrees with it."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.results = _read(subject.env)  # empty once a step has disagreed
        self._declared_starts = _start_chances(optional(subject.env.unwrapped, "initial_state_distrib"))
        self._starts: set[int] = set()
        self._state = 0
        self._taken: dict[tuple[int, int], Counter[Transition]] = defaultdict(Counter)  # by state and action

    def add(self, event: Event) -> None:
        if not self.results:
            return
        try:
            before, self._state = self._state, int(event.observation)
            if event.is_reset:
                self._starts.add(self._state)
            else:
                result = self._state, float(event.reward or 0), event.terminated
                self._taken[before, int(event.action)][result] += 1
            is_listed = event.is_reset or result in self.results[before][int(event.action)]
            if self._state not in self.results or not is_listed:
                self.results = {}
        except (TypeError, ValueError, KeyError):
            self.results = {}

    def report(self, draft: Draft) -> None:
        draft.transitions = self._walk()

    @property
    def chances_hold(self) -> bool:
        """Whether every step was in the table, and came about as often as it says, by a chi-squared test."""
        if not self.results:
            return False
        misfits = []
        for (state, action), seen in self._taken.items():
            likeliest, chance = max(self.results[state][action].items(), key=lambda item: item[1])
            if (variance := seen.total() * chance * (1 - chance)) >= 1:
                misfits.append((seen[likeliest] - seen.total() * chance) ** 2 / variance)
        return math.sqrt(sum(misfits)) <= math.sqrt(len(misfits)) + MAX_SURPRISE

    def start_chances(self) -> dict[int, float]:
        """The chance of each first state, where the seed makes no difference or the env declares them."""
        if self.subject.draft.randomness.random_start.value is False and len(self._starts) == 1:
            return dict.fromkeys(self._starts, 1)
        declared = self._declared_starts
        is_whole = self._starts <= declared.keys() <= self.results.keys() and math.isclose(sum(declared.values()), 1)
        return declared if is_whole else {}

    def _walk(self) -> Transitions | None:
        """Visits every state that can be reached, nearest first."""
        starts = self._starts | self._declared_starts.keys()
        if not self.results or not starts <= self.results.keys():
            return None
        reached, frontier, terminal = set(starts), set(starts), set[int]()
        rewards, early_rewards = set[float](), set[float]()
        stochastic, first_end, step = False, None, 0
        while frontier:
            step += 1
            choices = [results for state in frontier for results in self.results[state].values()]
            stochastic |= any(len(results) > 1 for results in choices)
            results = set[Transition]().union(*choices)
            rewards |= {reward for _, reward, _ in results}
            early_rewards = set(rewards) if step <= OPENING_STEPS else early_rewards
            terminal |= {state for state, _, ends in results if ends}
            first_end = first_end or (step if terminal else None)
            frontier = {state for state, _, ends in results if not ends} - reached
            reached |= frontier
        return Transitions(
            states=len(self.results),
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
        choices = (results for state in sorted(states) for results in self.results[state].values() if len(results) > 1)
        found = Counter(tuple(sorted((round(one, 4) for one in each.values()), reverse=True)) for each in choices)
        return list(found.most_common(1)[0][0])


def _start_chances(declared: Any) -> dict[int, float]:
    try:
        return {state: chance for state, chance in enumerate(np.ravel(declared).astype(float).tolist()) if chance > 0}
    except (TypeError, ValueError):
        return {}


def _chances(outcomes: Any) -> dict[Transition, float]:
    """A table may list one transition twice."""
    chances: dict[Transition, float] = defaultdict(float)
    for chance, to, reward, ends in outcomes:
        if chance > 0:
            chances[int(to), float(reward), bool(ends)] += float(chance)
    return dict(chances)


def _read(env: AnyEnv) -> Table:
    states, actions = env.observation_space, env.action_space
    table: Any = optional(env.unwrapped, "P")
    if table is None or not (isinstance(states, spaces.Discrete) and isinstance(actions, spaces.Discrete)):
        return {}
    if int(states.n) * int(actions.n) > MAX_ENTRIES:
        return {}
    try:
        found = {
            state: {
                action: _chances(table[state][action]) for action in range(actions.start, actions.start + actions.n)
            }
            for state in range(states.start, states.start + states.n)
        }
    except (TypeError, ValueError, LookupError):
        return {}  # some other thing called P
    closed = all(to in found for choices in found.values() for results in choices.values() for to, _, _ in results)
    return found if closed else {}
