"""The one shape of a watcher."""

from typing import ClassVar, Literal, get_args

from envdoc.study.events import Event
from envdoc.study.subject import Found, Subject

Stage = Literal["sample", "openings", "search", "replay"]
EVERY_STAGE: tuple[Stage, ...] = get_args(Stage)


class Watcher:
    # Whose events it sees. The search jumps about, so there an event need not follow from the one before.
    stages: ClassVar[tuple[Stage, ...]] = ("sample",)

    def __init__(self, subject: Subject) -> None:
        self.subject = subject

    def add(self, event: Event) -> None:
        """Looks at one reset or step."""
        raise NotImplementedError

    def found(self, known: Found) -> Found:
        """What it has learned so far. It is asked after each stage, and `known` has all that was found before."""
        return {}
