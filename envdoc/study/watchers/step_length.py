"""Checks an env's `dt` against its simulator's clock, where it has one."""

import functools
import math

from envdoc.study.declared import optional, positive
from envdoc.study.events import Event
from envdoc.study.subject import Found, Subject
from envdoc.study.watchers.base import Watcher

CLOCKS = ("data.time", "sim.data.time", "physics.data.time", "sim_time", "time", "t")
STEPS = 8


class StepLength(Watcher):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._dt = positive(optional(subject.env.unwrapped, "dt"))
        self._last: float | None = None
        self._advances: list[float] = []

    def add(self, event: Event) -> None:
        if not self._dt or event.step > STEPS:
            return
        readings = (functools.reduce(optional, clock.split("."), event.env.unwrapped) for clock in CLOCKS)
        now = next((reading for reading in readings if isinstance(reading, float)), None)
        if now is not None and self._last is not None and not event.is_reset and not event.ended:
            self._advances.append(now - self._last)
        self._last = now

    def found(self, known: Found) -> Found:
        """The clock's step, if it is steady and takes `dt` more often than the source showed."""
        if not self._dt or len(self._advances) < 2 or not 0 < self._advances[0] < math.inf:
            return {}
        substeps = round(self._advances[0] / self._dt)
        length = substeps * self._dt
        is_steady = all(math.isclose(advance, length, rel_tol=1e-6) for advance in self._advances)
        counts_steps = math.isclose(length, known.get("action_repeat", 1))  # it is no clock then
        is_news = length > (known.get("dt") or 0)
        return {"dt": positive(length)} if is_steady and is_news and not counts_steps else {}
