"""Returns to rarely seen states and explores from them, as in Go-Explore's first phase (arXiv 2004.12919).

A state with a trait that no state had before goes first, as in width-based search. Among exact states the nearest goes
first, which finds short runs.
"""

import heapq
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from envdoc.study.events import Event
from envdoc.study.search.cells import Cells
from envdoc.study.search.player import Place, Player

MAX_ENTRIES = 10_000
BURST_STEPS = 12  # past the last new state
HOLDS = (1, 1, 4, 12)  # how long a burst keeps an action, on average
PATIENCE = 1500  # steps with no new state, after which the archive is exhausted
PLAIN_VISITS = 3  # a state with a new trait gets this many visits for each that another gets


@dataclass(slots=True)
class Entry:
    place: Place
    is_novel: bool
    visits: int = 0


class Archive:
    def __init__(self, player: Player, cells: Cells) -> None:
        self._player, self._cells = player, cells
        self._entries: dict[Hashable, Entry] = {}
        self._traits: set[Hashable] = set()
        self._queue: list[tuple[int, int, int, Entry]] = []
        self._queued = 0
        self._news = 0
        self._last_found = player.steps

    def consider(self, event: Event) -> bool:
        """Keeps the place where the env now is, if it is new or was reached sooner. Whether it is new."""
        if event.ended or event.seed is None or len(self._entries) >= MAX_ENTRIES:
            return False
        cell, traits = self._cells.of(event)
        news, self._news = self._news, self._player.subject.highlights.news
        is_novel = not self._traits.issuperset(traits) or news < self._news
        self._traits.update(traits)
        if cell is None and not is_novel:
            return False
        known = self._entries.get(cell)
        if known and not is_novel:
            if event.age < known.place.event.age:
                known.place = self._player.bookmark(event)
                if self._cells.are_exact and known.visits:  # what lies beyond it is nearer too
                    known.visits = 0
                    self._enqueue(known)
            return False
        entry = Entry(self._player.bookmark(event), is_novel)
        self._entries[len(self._entries) if cell is None or known else cell] = entry
        self._enqueue(entry)
        self._last_found = self._player.steps
        return True

    def explore(self, seed: int, is_done: Callable[[], object], horizon: float = float("inf")) -> None:
        """Explores until it is done or finds nothing new, in runs of at most `horizon` steps."""
        self.consider(self._player.start(seed))
        self._last_found = self._player.steps
        beyond = []
        try:
            while self._queue and not is_done() and self._player.steps - self._last_found < PATIENCE:
                entry = heapq.heappop(self._queue)[-1]
                if entry.place.event.age >= horizon:
                    beyond.append(entry)
                    continue
                entry.visits += 1
                self._enqueue(entry)
                self._visit(entry, horizon)
        finally:
            for entry in beyond:
                self._enqueue(entry)

    def _enqueue(self, entry: Entry) -> None:
        self._queued += 1
        if self._cells.are_exact:
            turn, order = 2 * entry.visits + (not entry.is_novel), entry.place.event.age
        else:
            turn, order = entry.visits if entry.is_novel else PLAIN_VISITS * entry.visits + 1, -self._queued
        heapq.heappush(self._queue, (turn, order, self._queued, entry))

    def _visit(self, entry: Entry, horizon: float) -> None:
        player, place = self._player, entry.place
        # A replay is paid for with a longer burst.
        patience = BURST_STEPS if player.can_restore else max(BURST_STEPS, place.event.age)
        event = player.return_to(place)
        each_action = player.repertoire.each(event.mask) if self._cells.are_exact and entry.visits == 1 else []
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
            if action is None or repertoire.chance.random() * hold < 1 or not repertoire.allows(action, event.mask):
                action = repertoire.draw(event.mask)
            event = self._player.step(event, action)
            if self.consider(event):
                last_news = event.age
