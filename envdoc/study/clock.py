"""Keeps each stage of a study within its share of the time budget."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterator

MIN_STEPS = 5
STAGE_SHARE = 0.5  # of the budget, for a stage after the sample
OVERTIME = 3  # times the budget, for work that can finish in it; what the clock cuts differs from run to run
FULL_EFFORT_PACE = 0.25  # an env that got through this share of its sample gets all the steps of later stages


class Clock:
    def __init__(self, budget: float, effort: dict[str, int] | None = None) -> None:
        """With the `effort` that an earlier study recorded, it cuts where that one did, and never reads the time."""
        self._budget, self._recorded = budget, effort
        self.effort: dict[str, int] = {}  # by timer, the test at which it first said that time was up
        self.pace = 1.0  # the share of its steps that the sample had time for
        self._stage, self._timers = "sample", 0
        self._paused_seconds = 0.0

    @property
    def cut_short(self) -> bool:
        return bool(self.effort)

    def begin(self, stage: str) -> None:
        """Names the timers that follow."""
        self._stage, self._timers = stage, 0

    def timer(self, share: float = STAGE_SHARE) -> Callable[[], bool]:
        """A test of whether a stage has used its share of the budget. A yes marks the study as cut short."""
        self._timers += 1
        name, tests = f"{self._stage} {self._timers}", itertools.count(1)
        is_late = _stopwatch(self._budget * share, lambda: time.process_time() - self._paused_seconds)

        def spent() -> bool:
            test = next(tests)
            if name not in self.effort and (is_late() if self._recorded is None else test == self._recorded.get(name)):
                self.effort[name] = test
            return name in self.effort

        return spent

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Leaves envdoc's own work out of the processor time. The limit on wall time still holds."""
        start = time.perf_counter()
        yield
        self._paused_seconds += time.perf_counter() - start

    def rounds(self, count: int, least: int = 1) -> Iterator[int]:
        """Counts up to `count`, and stops after `least` rounds if the stage's time is spent."""
        spent = self.timer(STAGE_SHARE * (OVERTIME if self.pace == 1 else 1))
        for index in range(count):
            if index >= least and spent():
                return
            yield index

    def scaled(self, steps: int) -> int:
        """As many of `steps` as an env of this pace has time for."""
        affordable = round(steps * self.pace / FULL_EFFORT_PACE)
        return max(MIN_STEPS, min(steps, affordable))


def _stopwatch(seconds: float, processor_time: Callable[[], float]) -> Callable[[], bool]:
    # Processor time does not depend on the machine's load; wall time stops an env that waits.
    processor, wall = processor_time() + seconds, time.monotonic() + 3 * seconds
    earliest = time.monotonic() + seconds / 2

    def is_late() -> bool:
        now = time.monotonic()
        return now > earliest and (now > wall or processor_time() > processor)

    return is_late
