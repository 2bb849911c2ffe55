"""What a column of a table is. The terminal, CSV, LaTeX, the site and the reference all read these records."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from envdoc.plumbing.ids import natural
from envdoc.views.cells import Row, plain_text

Subject = TypeVar("Subject")
# A range's value is [least, greatest], and weights are numbers by name.
Kind = Literal["text", "number", "yes-no", "list", "range", "weights"]


@dataclass(frozen=True)
class Column(Generic[Subject]):
    """One thing that a table says of each env, or of each dataset. A value of None is unknown."""

    key: str  # in JSON, CSV, flags and the site's addresses
    heading: str
    meaning: str
    kind: Kind
    get: Callable[[Subject], Any]
    words: Callable[[Subject], str] | None = None  # what a reader sees, where that says more than the value
    order: Callable[[Subject], Any] | None = None  # what it sorts by, where that is not the value
    beside: str | None = None  # a column that holds the rest of what the words say, for the site's CSV
    width: float = 7  # on the site, in em
    listed: bool = True  # False keeps it out of `list` until `--columns` names it

    @property
    def csv_keys(self) -> list[str]:
        """The headers of its cells in CSV."""
        return [f"{self.key}_min", f"{self.key}_max"] if self.kind == "range" else [self.key]

    def text(self, subject: Subject) -> str:
        """The cell as a reader sees it."""
        return self.words(subject) if self.words else plain_text(self.get(subject))

    def sort_key(self, subject: Subject) -> Any:
        """What the column sorts by, or None where that is unknown."""
        value = (self.order or self.get)(subject)
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return None
        return natural(plain_text(value) if isinstance(value, dict) else value)


def by_key(*columns: Column[Subject]) -> dict[str, Column[Subject]]:
    return {column.key: column for column in columns}


def row_of(subject: Subject, columns: Iterable[Column[Subject]]) -> Row:
    return {column.key: column.get(subject) for column in columns}
