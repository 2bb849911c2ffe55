"""Returns to rarely seen states and explores from them, as in Go-Explore's first phase (arXiv 2004.12919).

States are sorted into coarse cells, and the archive keeps one place in each. A trait is one value of one dimension.
A state with a trait that no state had before goes first, as in width-based search. Among exact states the nearest goes
first, which finds short runs.
"""

import contextlib
import heapq
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envdoc.study.play.events import Event
from envdoc.study.play.spaces import MISSHAPEN, Leaf
from envdoc.study.play.subject import Subject
from envdoc.study.search.player import Place, Player
from envdoc.study.values import digest

BINS = {1: 24, 2: 12, 3: 8, 4: 6, 5: 4, 6: 4}  # over the sample's range, by the number of continuous dimensions
BINS_OF_MANY = 8
MAX_TRAITS = 128
MAX_WHOLE_SPAN = 256
SHADES = 16  # of a pixel, that count as one
MAX_STATES = 10_000
BURST_STEPS = 12  # past the last new state
HOLDS = (1, 1, 4, 12)  # how long a burst keeps an action, on average
PATIENCE = 1500  # steps with no new state, after which the archive is exhausted
PLAIN_VISITS = 3  # a state with a new trait gets this many visits for each that another gets


class Cells:
    """Sorts states into cells, so that the search can tell a new one from one that it has seen."""

    def __init__(self, subject: Subject, sampled: dict[str, NDArray[np.float64]]) -> None:
        """`sampled` has the values that the sample met, for each feature whose cells are measured one by one."""
        self._subject = subject
        observed = subject.observed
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
        """The state's cell, and its traits.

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


@dataclass(slots=True)
class KnownState:
    place: Place
    is_novel: bool
    visits: int = 0


class Archive:
    def __init__(self, player: Player, cells: Cells) -> None:
        self._player, self._cells = player, cells
        self._states: dict[Hashable, KnownState] = {}
        self._traits: set[Hashable] = set()
        self._queue: list[tuple[int, int, int, KnownState]] = []
        self._queued = 0
        self._news = 0
        self._last_found = player.steps

    def consider(self, event: Event) -> bool:
        """Keeps the place where the env now is, if it is new or was reached sooner. Whether it is new."""
        if event.ended or event.seed is None or len(self._states) >= MAX_STATES:
            return False
        cell, traits = self._cells.of(event)
        news, self._news = self._news, self._player.subject.best_runs.news
        is_novel = not self._traits.issuperset(traits) or news < self._news
        self._traits.update(traits)
        if cell is None and not is_novel:
            return False
        known = self._states.get(cell)
        if known and not is_novel:
            if event.age < known.place.event.age:
                known.place = self._player.bookmark(event)
                if self._cells.are_exact and known.visits:  # what lies beyond it is nearer too
                    known.visits = 0
                    self._enqueue(known)
            return False
        state = KnownState(self._player.bookmark(event), is_novel)
        self._states[len(self._states) if cell is None or known else cell] = state
        self._enqueue(state)
        self._last_found = self._player.steps
        return True

    def explore(self, seed: int, is_done: Callable[[], object], horizon: float = float("inf")) -> None:
        """Explores until it is done or finds nothing new, in runs of at most `horizon` steps."""
        self.consider(self._player.start(seed))
        self._last_found = self._player.steps
        beyond = []
        try:
            while self._queue and not is_done() and self._player.steps - self._last_found < PATIENCE:
                state = heapq.heappop(self._queue)[-1]
                if state.place.event.age >= horizon:
                    beyond.append(state)
                    continue
                state.visits += 1
                self._enqueue(state)
                self._visit(state, horizon)
        finally:
            for state in beyond:
                self._enqueue(state)

    @property
    def is_exhausted(self) -> bool:
        """Whether every state that it can tell apart has had each action tried, and there was room for all."""
        are_visited = all(state.visits for state in self._states.values())
        return self._cells.are_exact and are_visited and len(self._states) < MAX_STATES

    def _enqueue(self, state: KnownState) -> None:
        self._queued += 1
        if self._cells.are_exact:
            turn, order = 2 * state.visits + (not state.is_novel), state.place.event.age
        else:
            turn, order = state.visits if state.is_novel else PLAIN_VISITS * state.visits + 1, -self._queued
        heapq.heappush(self._queue, (turn, order, self._queued, state))

    def _visit(self, state: KnownState, horizon: float) -> None:
        player, place = self._player, state.place
        # A replay is paid for with a longer burst.
        patience = BURST_STEPS if player.can_restore else max(BURST_STEPS, place.event.age)
        event = player.return_to(place)
        each_action = player.repertoire.each(event.mask) if self._cells.are_exact and state.visits == 1 else []
        if not each_action:
            self._burst(event, patience, horizon)
        adapter, inner = player.subject.adapter, event.env.unwrapped
        for index, action in enumerate([action for action in each_action if adapter.is_worth_trying(inner, action)]):
            start = player.return_to(place) if index else event
            if not start.ended:
                self.consider(player.step(start, action))

    def _burst(self, event: Event, patience: int, horizon: float) -> None:
        """Random actions, each held for a while, until they stop finding new states."""
        repertoire = self._player.repertoire
        hold, action, last_news = repertoire.chance.choice(HOLDS) * repertoire.least_hold, None, event.age
        while not event.ended and event.age < min(horizon, last_news + patience):
            keeps_action = action is not None and repertoire.chance.random() * hold >= 1
            action = repertoire.legal(action if keeps_action else None, event.mask)
            event = self._player.step(event, action)
            if self.consider(event):
                last_news = event.age
