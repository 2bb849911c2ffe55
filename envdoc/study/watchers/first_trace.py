"""Remembers the start of the sample, which later stages replay."""

from envdoc.model.behaviour import SAMPLE_SEED
from envdoc.study import randomness
from envdoc.study.events import Event
from envdoc.study.subject import Subject
from envdoc.study.watchers.base import Watcher


class FirstTrace(Watcher):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.trace = randomness.Trace(SAMPLE_SEED)

    def add(self, event: Event) -> None:
        if event.seed is not None and event.step <= randomness.LONG_STEPS:
            self.trace.add(event)
