"""Keeps each stage of a study within its share of the time budget."""

import time
from collections.abc import Callable, Iterator

MIN_STEPS = 5
STAGE_SHARE = 0.5  # of the budget, for a stage after the sample
OVERTIME = 3  # times the budget, for work that can finish in it; what the clock cuts differs from run to run
FULL_EFFORT_PACE = 0.25  # an env that got through this share of its sample gets all the steps of later stages


class Clock:
    def __init__(self, budget: float) -> None:
        self._budget = budget
        self.cut_short = False
        self.pace = 1.0  # the share of its steps that the sample had time for

    def timer(self, share: float = STAGE_SHARE) -> Callable[[], bool]:
        """A test of whether a stage has used its share of the budget. A yes marks the study as cut short."""
        seconds = self._budget * share
        # Processor time does not depend on the machine's load; wall time stops an env that waits.
        processor, wall = time.process_time() + seconds, time.monotonic() + 3 * seconds
        earliest = time.monotonic() + seconds / 2

        def spent() -> bool:
            now = time.monotonic()
            over = now > earliest and (now > wall or time.process_time() > processor)
            self.cut_short |= over
            return over

        return spent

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
