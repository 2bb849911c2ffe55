"""Sums up the start of the sample, so that another interpreter can tell whether it plays the same."""

import hashlib
from collections.abc import Iterator

import numpy as np

from envdoc.model.behaviour import SAMPLE_SEED, Answer, Randomness, Witness
from envdoc.model.options import EchoPoint
from envdoc.study.events import Event
from envdoc.study.marks import Mark
from envdoc.study.policies import random_policy
from envdoc.study.subject import Found, Subject
from envdoc.study.values import digest
from envdoc.study.watchers.base import Watcher

CHECKPOINTS = (0, 1, 2, 5, 10, 20, 50, 100, 200)


class EchoWatch(Watcher):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.points: list[EchoPoint] = []
        self._actions, self._exact = hashlib.sha256(), hashlib.sha256()
        self._sum = self._slack = 0.0

    def add(self, event: Event) -> None:
        if event.step > CHECKPOINTS[-1] or event.seed is None:
            return
        mark = Mark.of(event)
        self._actions.update(digest(event.action))
        self._exact.update(mark.exact)
        is_finite = np.isfinite(mark.floats)
        weights = np.sin(np.arange(is_finite.sum()) + 1 + event.step)  # they tell one place from another
        self._sum += float(weights @ mark.floats[is_finite])
        self._slack += float(np.linalg.norm(mark.slack[is_finite]))
        if event.step in CHECKPOINTS and not (event.is_reset and event.step):
            actions, exact = self._actions.hexdigest()[:8], self._exact.hexdigest()[:8]
            self.points.append(
                EchoPoint(step=event.step, actions=actions, exact=exact, sum=self._sum, slack=self._slack)
            )

    def found(self, known: Found) -> Found:
        affordable = self.subject.clock.scaled(CHECKPOINTS[-1])
        return {"echo": [point for point in self.points if point.step <= affordable]}


def compare(subject: Subject) -> Iterator[Found]:
    """Plays the start of the sample again, and says so if it differs from the options' echo."""
    watcher, expected = EchoWatch(subject), subject.options.echo
    for event in subject.play(SAMPLE_SEED, expected[-1].step, random_policy(subject.env.action_space, SAMPLE_SEED)):
        watcher.add(event)
    for here, there in zip(watcher.points, expected, strict=False):
        if here.actions != there.actions:  # the space's own sampling differs, which is no fault of the env
            return
        if here.exact != there.exact or abs(here.sum - there.sum) > there.slack:
            reason = f"in two interpreters, seed {SAMPLE_SEED} and the same actions had differed by step {here.step}"
            witness = Witness(method="interpreters", seed=SAMPLE_SEED, step=here.step)
            yield {"randomness": Randomness(reproducible=Answer.measured(False, reason, witness))}
            return
