"""Keeps the best run for each thing that a run can show, such as the greatest reward or one kind of ending.

Each such thing is an `Aim`. A watcher offers the `Moment` that it is looking at, with a score. The best offer stays.
A moment from a restored state is only a lead, since restoring may go wrong. A moment becomes a `Run` of the record
only once a replay on a fresh env has confirmed it.
"""

import math
from collections.abc import Hashable
from typing import Any, NamedTuple, Self

from envdoc.model.runs import Run, Shows, as_moves
from envdoc.study.play import actions
from envdoc.study.play.events import Event, Trajectory

# In this order, since a slow env has no time to confirm them all. Those after the essential ones serve the lock.
ESSENTIAL: tuple[Shows, ...] = ("fault", "best-return", "reward-max", "reward-min", "termination")
ORDER: tuple[Shows | None, ...] = (*ESSENTIAL, None, "policy", "truncation", "reward-value", "observation-extreme")
MAX_FURTHER_BYTES = 2500


class Aim(NamedTuple):
    """One thing to find the best moment for. With no `shows`, it is confirmed but not kept as a run."""

    shows: Shows | None
    detail: Hashable = None


BEST_RETURN, LEAST_REWARD, GREATEST_REWARD = Aim("best-return"), Aim("reward-min"), Aim("reward-max")
NOT_FLAT = Aim(None, "not flat")  # the reward changes, or the episode terminates, within the opening's steps


class Moment(NamedTuple):
    """The last step of a trajectory, as a candidate for an aim."""

    score: float
    trajectory: Trajectory
    is_confirmed: bool
    note: Any  # what the watcher wants to remember of it
    restored_outcome: bytes | None  # of a lead: what its replay has to come to

    @classmethod
    def of(cls, event: Event, score: float = 0, note: Any = None) -> Self:
        return cls(score, event.trajectory, event.is_confirmed, note, event.outcome if event.is_restored else None)

    @property
    def merit(self) -> tuple[float, int, int]:
        """Of equal scores, the run that is shortest to play and then to write."""
        return self.score, -self.trajectory.age, -self.trajectory.changes

    @property
    def standing(self) -> tuple[bool, int, int]:
        """What another moment of the same score has to beat."""
        return self.is_confirmed, -self.trajectory.age, -self.trajectory.changes


class BestRuns:
    def __init__(self) -> None:
        self.seen: dict[Aim, Moment] = {}
        self._leads: dict[Aim, Moment] = {}  # from restored states, so not to be believed until replayed
        self.replayed: set[Trajectory] = set()  # to their end, on a fresh env
        self.news = 0  # counts the new aims and better scores
        self.run_index: dict[Aim, int] = {}

    def __contains__(self, aim: Aim) -> bool:
        """Whether any moment was offered for the aim, believed or not."""
        return aim in self.seen or aim in self._leads

    def score(self, aim: Aim) -> float:
        """The best score that was offered for the aim, believed or not."""
        return max((moments[aim].score for moments in (self.seen, self._leads) if aim in moments), default=-math.inf)

    def offer(self, aim: Aim, score: float, event: Event, note: Any = None) -> None:
        moments = self._leads if event.is_restored else self.seen
        best = moments.get(aim)
        if not best or score > best.score:
            self.news += 1
        elif score < best.score or (event.is_confirmed, -event.age, -event.trajectory.changes) <= best.standing:
            return
        moments[aim] = Moment.of(event, score, note)

    def forget(self, aim: Aim) -> None:
        self.seen.pop(aim, None)
        self._leads.pop(aim, None)

    def awaits_replay(self, aim: Aim) -> bool:
        """Whether only a restored state has shown the aim, and no replay has told yet if that was right."""
        return aim not in self.seen and aim in self._leads and self._leads[aim].trajectory not in self.replayed

    def best(self, aim: Aim) -> Moment | None:
        """The best moment that a seed can repeat, believed or not."""
        found = (moments[aim] for moments in (self.seen, self._leads) if aim in moments)
        return max((m for m in found if m.trajectory.seed is not None), key=lambda moment: moment.merit, default=None)

    def aims(self) -> list[Aim]:
        return sorted(self.seen | self._leads, key=lambda aim: ORDER.index(aim.shows))

    def runs(self, space: actions.AnySpace) -> list[Run]:
        """A run for each confirmed aim, as far as there is room. Aims that share their actions share a run."""
        runs: dict[str, Run] = {}  # by their own text
        room, self.run_index = MAX_FURTHER_BYTES, {}
        for aim in self.aims():
            moment = self.seen.get(aim)
            if not (aim.shows and moment and moment.is_confirmed):
                continue
            run = as_run(moment.trajectory, space)
            if (key := run.model_dump_json()) not in runs and aim.shows not in ESSENTIAL:
                if len(run.moves) > room:
                    continue
                room -= len(run.moves)
            shows = runs.get(key, run).shows
            runs[key] = run.model_copy(update={"shows": list(dict.fromkeys([*shows, aim.shows]))})
            self.run_index[aim] = list(runs).index(key)
        return list(runs.values())


def as_run(trajectory: Trajectory, space: actions.AnySpace) -> Run:
    assert trajectory.seed is not None
    steps = trajectory.steps()
    draws = actions.as_draws(space, trajectory.actions(), trajectory.seed)
    paid = [step.rewards for step in steps if step.rewards]
    return Run(
        seed=trajectory.seed,
        moves="" if draws else as_moves(actions.to_json(step.action) for step in steps),
        draws=draws,
        reward=trajectory.rewards,
        total=[rounded(sum(component)) for component in zip(*paid, strict=False)],
        terminated=trajectory.terminated,
        truncated=trajectory.truncated,
    )


def rounded(total: float) -> float:
    """A sum without the noise of adding floats."""
    return float(f"{total:.12g}")
