"""The one shape of a watcher."""

from typing import ClassVar, Literal, get_args

from envdoc.study.draft import Draft
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Subject

Stage = Literal["sample", "openings", "search", "scores", "replay"]
EVERY_STAGE: tuple[Stage, ...] = get_args(Stage)


class Watcher:
    # Whose events it sees. The search jumps about, so there an event need not follow from the one before.
    stages: ClassVar[tuple[Stage, ...]] = ("sample",)

    def __init__(self, subject: Subject) -> None:
        self.subject = subject

    def add(self, event: Event) -> None:
        """Looks at one reset or step."""
        raise NotImplementedError

    def scout(self, event: Event) -> None:
        """Looks at an event from a restored state, which may be wrong.

        It may only offer the event to `subject.best_runs`. If that is replayed, `add` sees the replay.
        """

    def report(self, draft: Draft) -> None:
        """Writes down what it has learned so far."""


class Watchers:
    """Several watchers, as one."""

    def __init__(self, watchers: list[Watcher]) -> None:
        self._all = watchers
        self._by_stage = {stage: [one for one in watchers if stage in one.stages] for stage in EVERY_STAGE}

    def show(self, stage: Stage, event: Event) -> None:
        for watcher in self._by_stage[stage]:
            if event.is_restored:
                watcher.scout(event)
            else:
                watcher.add(event)

    def report(self, draft: Draft) -> None:
        for watcher in self._all:
            watcher.report(draft)
