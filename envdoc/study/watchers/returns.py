"""The whole episodes of one policy, summed up as its score."""

import math
from collections import Counter
from typing import Any

import numpy as np

from envdoc.model.runs import Run
from envdoc.model.scores import RANDOM, RANDOM_LEGAL, Score
from envdoc.study.best_runs import as_run, rounded
from envdoc.study.draft import Draft
from envdoc.study.play import actions
from envdoc.study.play.events import Event, Trajectory
from envdoc.study.play.subject import Subject
from envdoc.study.watchers.base import Watcher

KEPT_EPISODES = 21  # of which the typical one is chosen


class Returns(Watcher):
    def __init__(self, subject: Subject, policy: str | None = None, most: int | None = None, **details: Any) -> None:
        """With no `policy`, it is the sample's. It counts the first `most` episodes; `details` go into the score."""
        super().__init__(subject)
        self._policy, self._most, self._details = policy, most, details
        self._has_mask = False
        self._kept: list[Trajectory] = []
        self._unfinished = 0
        self.totals: list[tuple[float, ...]] = []
        self.steps = 0  # of the whole episodes
        self.was_given_up = False  # the last episode would not end

    @property
    def policy(self) -> str:
        return self._policy or (RANDOM_LEGAL if self._has_mask else RANDOM)

    @property
    def differing(self) -> int:
        """How many episodes did not have the commonest return."""
        return len(self.totals) - max(Counter(self.totals).values(), default=0)

    def add(self, event: Event) -> None:
        self._has_mask = self._has_mask or event.mask is not None
        self._unfinished = 0 if event.ended else event.age
        if not event.ended or len(self.totals) == self._most:
            return
        paid = [step.rewards for step in event.trajectory.steps()] if len(event.rewards) > 1 else None
        totals = map(sum, zip(*paid, strict=False)) if paid else [event.trajectory.total]
        self.totals.append(tuple(map(rounded, totals)))
        self.steps += event.age
        if len(self._kept) < KEPT_EPISODES and event.seed is not None:
            self._kept.append(event.trajectory)

    def report(self, draft: Draft) -> None:
        """Puts the score in the place of the policy's earlier one."""
        if not (self.totals or self._unfinished):
            return
        draft.scores = [*(score for score in draft.scores if score.policy != self.policy), self._score()]
        if self.policy not in (RANDOM, RANDOM_LEGAL) and (typical := self._typical()):
            draft.extras.typical_runs = draft.extras.typical_runs | {self.policy: typical}

    def _score(self) -> Score:
        count = len(self.totals)
        if not count:
            return Score(policy=self.policy, episodes=0, unfinished_steps=self._unfinished, **self._details)
        totals = np.array(self.totals)
        least, greatest = totals.min(0), totals.max(0)
        # Returns that were all 0 say that a reward is rare, and not that the mean is known to be 0.
        has_error = count > 1 and totals.any()
        stderr = np.where(least == greatest, 0, totals.std(0) / math.sqrt(max(1, count - 1)))
        return Score(
            policy=self.policy,
            mean=[rounded(mean) for mean in totals.mean(0)],
            stderr=[float(f"{error:.4g}") for error in stderr if has_error],
            episodes=count,
            least=least.tolist(),
            greatest=greatest.tolist(),
            differing=self.differing,
            unfinished_steps=self._unfinished if self.was_given_up else 0,
            **self._details,
        )

    def _typical(self) -> Run | None:
        """The episode with the median return. The best would show a lucky start."""
        space = self.subject.env.action_space
        if not self._kept or not actions.is_plain(space):
            return None
        return as_run(sorted(self._kept, key=lambda episode: episode.total)[len(self._kept) // 2], space)
