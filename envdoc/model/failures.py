"""How the work on an env ended, and why it failed."""

from typing import Literal

from envdoc.model.base import Location, Record

Status = Literal["ok", "missing-dependency", "error", "crashed", "timeout"]


class Failure(Record):
    cause: str
    during: str
    place: Location | None = None
    install: str | None = None

    def __str__(self) -> str:
        return f"{self.cause} (in {self.during}{f', at {self.place}' if self.place else ''})"
