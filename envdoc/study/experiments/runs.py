"""The runs that the last experiments of a study play again, and how many steps those can afford."""

from collections.abc import Callable, Iterator
from functools import cached_property

from envdoc.model.behaviour import SAMPLE_SEED
from envdoc.model.runs import Run
from envdoc.study.best_runs import ORDER
from envdoc.study.clock import STAGE_SHARE
from envdoc.study.experiments.experiment import Recording
from envdoc.study.play import actions
from envdoc.study.play.subject import Subject

SHORT_STEPS, LONG_STEPS = 30, 240
KEPT_STEPS = 450  # of the search's runs, all together
SLOW_SHARE = 1 / 3  # of these steps, for a native simulator; and again, for an env that draws its observation
PICTURE_SIZE = 10_000  # values


class Runs:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._recorded: dict[int, Recording] = {}
        kept = (run for run in subject.draft.reached.runs if run.steps and "fault" not in run.shows)
        # Those that reach an end or a rare reward come first.
        self.kept = sorted(kept, key=lambda run: (not run.terminated, min(map(ORDER.index, run.shows)), run.steps))

    def affordable(self, steps: int) -> int:
        adapter = self._subject.adapter
        draws = not adapter.costly_seeding and any(
            (one.feature.size or 0) > PICTURE_SIZE for one in self._subject.observed
        )
        return self._subject.clock.scaled(round(steps * SLOW_SHARE ** (bool(adapter.search_share) + draws)))

    def timer(self, name: str) -> Callable[[], bool]:
        clock = self._subject.clock
        return clock.timer(name, STAGE_SHARE if clock.cut_short else 1)

    @staticmethod
    def reuse(subject: Subject) -> None:
        """Keeps the last copy for the next run, unless it remembers earlier ones."""
        if subject.needs_fresh_envs or not subject.draft.randomness.can_replay:
            subject.fresh()

    @cached_property
    def short(self) -> Recording:
        """A little random play."""
        self._subject.fresh()
        return Recording(SAMPLE_SEED).at_random(self._subject, self._subject.clock.scaled(SHORT_STEPS))

    def recorded(self) -> Iterator[Recording]:
        """The kept runs that there is room for, and longer random play. Each is recorded when it is first needed."""
        subject = self._subject
        for index, run in enumerate([*self._within_reach, None]):
            if index not in self._recorded:
                self.reuse(subject)
                self._recorded[index] = self._record(run)
            yield self._recorded[index]

    def _record(self, run: Run | None) -> Recording:
        subject = self._subject
        if not run:
            return Recording(SAMPLE_SEED + SHORT_STEPS).at_random(subject, self.affordable(LONG_STEPS))
        policy = actions.following(run, subject.env.action_space)
        return Recording(run.seed).of(subject.episode(run.seed, run.steps, policy))

    @cached_property
    def _within_reach(self) -> list[Run]:
        left, found = 0 if self._subject.adapter.costly_seeding else self.affordable(KEPT_STEPS), []
        for run in self.kept:
            if run.steps <= left:
                found.append(run)
                left -= run.steps
        return found
