"""Keeps each stage of a study within its share of the time budget.

A stage takes a named timer, and asks it from time to time whether to stop. The count of the question that first got a
yes is the timer's cutoff. Given those cutoffs, a later study stops at the same places on any machine. Locks store
them, so a timer keeps its name, and a stage keeps asking at the same places.
"""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterator

from envdoc.model.behaviour import ENOUGH_STEPS, Answer
from envdoc.model.scores import SCORE_TIMERS

MIN_STEPS = 5
STAGE_SHARE = 0.5  # of the budget, for a stage after the sample
OVERTIME = 3  # times the budget, for work that can finish in it; what the clock cuts differs from run to run
FOR_ENOUGH_STEPS = 6  # times the budget, for a sample that would else be too small to say anything
FULL_PACE = 0.25  # an env that got through this share of its sample gets all the steps of later stages


class Clock:
    def __init__(self, budget: float, cutoffs: dict[str, int] | None = None) -> None:
        """With the `cutoffs` of an earlier study, it cuts where that one did, and never reads the time."""
        self.budget, self._recorded = budget, cutoffs
        self.cutoffs: dict[str, int] = {}
        self.pace = 1.0  # the share of its steps that the sample had time for
        self._paused_seconds = 0.0

    @property
    def cut_short(self) -> bool:
        """Whether the env is too slow for its steps. That scoring took long says nothing of the other stages."""
        return bool(self.cutoffs.keys() - SCORE_TIMERS)

    def timer(self, name: str, share: float = STAGE_SHARE) -> Callable[[], bool]:
        """A function that says whether a stage has used its share of the budget. A yes cuts the study short."""
        questions = itertools.count(1)
        is_late = _stopwatch(self.budget * share, lambda: time.process_time() - self._paused_seconds)

        def spent() -> bool:
            asked = next(questions)
            if name not in self.cutoffs and (
                is_late() if self._recorded is None else asked == self._recorded.get(name)
            ):
                self.cutoffs[name] = asked
            return name in self.cutoffs

        return spent

    def search_timer(self, name: str) -> Callable[[], bool]:
        """A timer for the search or its replays. They get overtime, unless the study is cut short anyway."""
        return self.timer(name, STAGE_SHARE if self.cut_short else OVERTIME)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Leaves envdoc's own work out of the processor time. The limit on wall time still holds."""
        start = time.perf_counter()
        yield
        self._paused_seconds += time.perf_counter() - start

    def rounds(self, name: str, count: int, least: int = 1) -> Iterator[int]:
        """Counts up to `count`, and stops after `least` rounds if the stage's time is spent."""
        spent = self.timer(name, STAGE_SHARE * (OVERTIME if self.pace == 1 else 1))
        for index in range(count):
            if index >= least and spent():
                return
            yield index

    def scaled(self, steps: int) -> int:
        """As many of `steps` as an env of this pace has time for."""
        affordable = round(steps * self.pace / FULL_PACE)
        return max(MIN_STEPS, min(steps, affordable))

    def not_seen(self, steps: int, extent: str) -> Answer:
        """A measured no, unless the budget left too few steps to say that. `extent` has the steps in words."""
        return self.too_few(steps, extent) or Answer.measured(False, f"not seen in {extent}")

    def too_few(self, steps: int, extent: str) -> Answer | None:
        if steps >= ENOUGH_STEPS or not self.cut_short:
            return None
        advice = "raise `budget` in the config for a larger one"
        return Answer(reason=f"the sample of {extent} was too small to say; {advice}", too_few_steps=True)


def _stopwatch(seconds: float, processor_time: Callable[[], float]) -> Callable[[], bool]:
    # Processor time does not depend on the machine's load; wall time stops an env that waits.
    processor, wall = processor_time() + seconds, time.monotonic() + 3 * seconds
    earliest = time.monotonic() + seconds / 2

    def is_late() -> bool:
        now = time.monotonic()
        return now > earliest and (now > wall or processor_time() > processor)

    return is_late
