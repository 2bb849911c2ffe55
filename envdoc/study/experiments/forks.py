"""Returns to a state again and again, to take another step from it each time, and compares what the steps gave."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from envdoc.model.experiments import Dimension, Move
from envdoc.model.runs import Run
from envdoc.study.play import actions
from envdoc.study.play.events import Event
from envdoc.study.play.spaces import MISSHAPEN, Leaf
from envdoc.study.play.subject import Subject
from envdoc.study.search.player import SEED, Place, Player
from envdoc.study.values import digest
from envdoc.study.watchers.base import Watchers

MAX_MOVES = 8
MAX_AGE = 200  # of a state, where a snapshot leads back to it
MAX_REPLAYED_AGE = 6
RANDOM_EPISODES = 4
NOISE = 1e-6  # a smaller share of the strongest move is rounding
Numbers = NDArray[np.float64]


class Outcome(NamedTuple):
    """What one step gave."""

    numbers: Numbers  # one for each of `Forks.dimensions`
    observation: bytes
    rewards: tuple[float, ...]
    paid: bytes  # their digest, which is equal for NaN too
    end: tuple[bool, bool]

    @property
    def key(self) -> object:
        return self.observation, self.paid, self.end


class Fork(NamedTuple):
    """A state to step from."""

    place: Place
    before: Outcome

    @property
    def mask(self) -> Any:
        return self.place.event.mask


class Forks:
    def __init__(self, subject: Subject, may_restore: bool) -> None:
        self.subject, self._player = subject, Player(subject, Watchers([]))
        self.repertoire = self._player.repertoire
        self._may_restore = may_restore
        self._leaves = [leaf.finest if _is_listed(leaf.finest) else leaf for leaf in subject.observed]
        self.dimensions = [dimension for leaf in self._leaves for dimension in _dimensions(leaf)]
        is_random = subject.draft.randomness.random_step.value
        is_next_movers = bool(subject.team and subject.team.by_move)  # so a step does not add to the one before
        of_each = [leaf for leaf in self._leaves for _ in _dimensions(leaf)]
        # A Discrete only numbers its states. What a step adds to it says something, unless chance decides that.
        self.has_amount = np.array([_is_listed(leaf) and leaf.feature.kind != "Discrete" for leaf in of_each], bool)
        self._is_whole = [
            _is_listed(leaf)
            and "float" not in str(leaf.feature.dtype)
            and (has or not is_random)
            and not is_next_movers
            for leaf, has in zip(of_each, self.has_amount, strict=True)
        ]

    @contextlib.contextmanager
    def within(self, steps: int, out_of_time: Callable[[], bool]) -> Iterator[None]:
        """Ends the code inside once it has played `steps`."""
        with self._player.part(steps, out_of_time):
            if self._may_restore:
                self._player.try_restoring()
            yield

    @property
    def is_cheap(self) -> bool:
        """Whether a state is reached by a snapshot, and not by a replay."""
        return self._player.can_restore

    def at_random(self, stride: int) -> Iterator[Fork]:
        """Every so many states of a few random episodes, as far as they can be afforded."""
        for seed in range(SEED, SEED + RANDOM_EPISODES):
            ages = range(0, 6 * stride, stride) if self.is_cheap else [(seed - SEED) * 2 % (MAX_REPLAYED_AGE + 1)]
            yield from self._along(seed, lambda last: self.repertoire.draw(last.mask), ages)

    def of_runs(self, runs: Iterable[Run]) -> Iterator[Fork]:
        """The states of kept runs, each once. A run's last ones come first, since those are what it was kept for."""
        space, seen = self.subject.env.action_space, set[bytes]()
        for run in runs if self.is_cheap and not self.subject.adapter.costly_seeding else []:
            if run.steps <= MAX_AGE:
                for fork in self._along(run.seed, actions.following(run, space), range(run.steps))[::-1]:
                    if fork.before.observation not in seen:
                        seen.add(fork.before.observation)
                        yield fork

    def step(self, fork: Fork, action: Any, before_step: Callable[[], None] = lambda: None) -> Outcome | None:
        """None if the step raised."""
        event = self._player.return_to(fork.place)
        before_step()
        event = self._player.step(event, action)
        return None if event.error else self._outcome(event)

    def moves(self, amounts: Sequence[Numbers], moved: Sequence[Any], steps: Sequence[Numbers] = ()) -> dict[str, Any]:
        """The fields of an `Effect`. For each state: the amounts, which dimensions moved, and what the step added."""
        if not amounts:
            return {}
        table = np.nan_to_num(np.array(amounts), posinf=0, neginf=0) * self.has_amount
        mean, size = table.mean(0), np.abs(table).mean(0)
        states = np.sum(moved, 0)
        counts = (states > 0) & (~self.has_amount | (size > NOISE * size.max(initial=0)))
        noise = size / 20
        either_way = (table.max(0) > noise) & (table.min(0) < -noise)
        found = [
            Move(
                dimension=self.dimensions[at],
                change=float(f"{mean[at]:.3g}") if self.has_amount[at] else None,
                states=int(states[at]) if states[at] < len(moved) else None,
                either_way=bool(either_way[at]),
                usual=_usual([step[at] for step in steps]) if self._is_whole[at] else None,
            )
            for at in sorted(np.flatnonzero(counts), key=lambda at: -abs(mean[at]))
        ]
        return {"moves": found[:MAX_MOVES], "further_moves": len(found[MAX_MOVES:])}

    def _along(self, seed: int, policy: Callable[[Event], Any], ages: Sequence[int]) -> list[Fork]:
        event, found = self._player.start(seed), []
        while not event.ended and ages:
            if event.age in ages:
                found.append(Fork(self._player.bookmark(event), self._outcome(event)))
            if event.age >= ages[-1]:
                break
            event = self._player.step(event, policy(event))
        return found

    def _outcome(self, event: Event) -> Outcome:
        numbers = np.concatenate([[], *(_numbers(leaf, event.observation) for leaf in self._leaves)])
        rewards = tuple(event.rewards)
        return Outcome(numbers, event.observation_digest, rewards, digest(rewards), (event.terminated, event.truncated))


def in_turn(*sources: Iterable[Fork]) -> Iterator[Fork]:
    """One from each source, then the next from each."""
    return (fork for forks in itertools.zip_longest(*sources) for fork in forks if fork)


def differing(states: Sequence[Sequence[Outcome]]) -> dict[str, Any]:
    """The fields of an `Effect` for the reward and the ending, from the outcomes in each state."""
    return {
        "changes_reward": any(len({one.paid for one in outcomes}) > 1 for outcomes in states),
        "changes_ending": any(len({one.end for one in outcomes}) > 1 for outcomes in states),
    }


def _usual(steps: list[float]) -> int | None:
    changes = [step for step in steps if step and np.isfinite(step)]
    return next((int(step) for step in set(changes) if changes.count(step) > len(changes) / 2), None)


def _is_listed(leaf: Leaf) -> bool:
    """Whether the amount by which each of its numbers moves says something. In a picture or on a board it does not."""
    feature = leaf.feature
    is_board = len(feature.shape or ()) > 1 and not str(feature.dtype).startswith("float")
    return bool(feature.low) and feature.layout == "each" and not feature.within and not is_board


def _dimensions(leaf: Leaf) -> list[Dimension]:
    has_rows = _is_listed(leaf) and leaf.feature.shape
    rows = range(leaf.feature.rows) if has_rows else [None]
    return [Dimension(feature=leaf.feature.key, row=row) for row in rows]


def _numbers(leaf: Leaf, observation: Any) -> Numbers:
    """A part that is not listed stands as one number, which differs where the part does."""
    with contextlib.suppress(*MISSHAPEN):
        if _is_listed(leaf):
            return np.asarray(leaf.only(observation), np.float64).reshape(leaf.feature.rows)
        return np.array([int.from_bytes(digest(list(leaf.pick(observation)))[:6])], np.float64)
    return np.zeros(len(_dimensions(leaf)))
