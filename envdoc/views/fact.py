"""What a fact is: the one record from which the terminal, pages, tables, comparisons and the reference word it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from envdoc.model.behaviour import Answer
from envdoc.plumbing.ids import natural
from envdoc.plumbing.wording import UNKNOWN
from envdoc.views.cells import Row, plain_text

Subject = TypeVar("Subject")  # an env, a dataset, or a group of envs
# A range's value is [least, greatest], and weights are numbers by name.
Kind = Literal["text", "number", "yes-no", "list", "range", "weights"]


class Phrase(NamedTuple):
    """A fact in plain words, such as `up to 100 steps`, and what qualifies it."""

    text: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.text}; {self.detail}" if self.detail else self.text


@dataclass(frozen=True)
class Replies:
    """The words for each `Answer` to a question."""

    yes: str = "yes"
    no: str = "no"  # as the env or a note states it
    not_seen: str = "not seen"  # a no from runs, which cannot show that something never happens
    too_few_steps: str = "too few steps"

    def to(self, answer: Answer) -> str | None:
        if answer.value is None:
            return None
        if answer.value:
            return self.yes
        return self.not_seen if answer.origin == "measured" else self.no


@dataclass(frozen=True)
class Fact(Generic[Subject]):
    """One thing that can be said of each env, or of each dataset. Only the first five fields are needed."""

    key: str  # in JSON, CSV, flags and the site's addresses
    heading: str
    meaning: str  # for the reference, and a column's tooltip
    kind: Kind
    getter: Callable[[Subject], Any]  # gives the value, where None is unknown, or an `Answer` that holds it

    # Its words, where the plain value says too little. Each function gives None where it has nothing to say.
    words: Callable[[Subject], str | None] | None = None  # short enough for a cell
    replies: Replies = Replies()  # for an `Answer`
    phrase: Callable[[Subject], Phrase | None] | None = None  # for a page and `show`, which have more room
    compared: Callable[[Subject], str | None] | None = None  # for a comparison, where a cell would hide a difference
    page_heading: str = ""
    show_heading: str = ""

    # As a column.
    order: Callable[[Subject], Any] | None = None  # what it sorts by, where that is not the value
    beside: str | None = None  # a column that holds the rest of what the words say, for the site's CSV
    width: float = 7  # on the site, in em
    listed: bool = True  # False keeps it out of `list` until `--columns` names it

    @property
    def title(self) -> str:
        """Its heading on a page."""
        return self.page_heading or self.heading

    @property
    def csv_keys(self) -> list[str]:
        """The headers of its cells in CSV."""
        return [f"{self.key}_min", f"{self.key}_max"] if self.kind == "range" else [self.key]

    def get(self, subject: Subject) -> Any:
        """The value, as programs get it."""
        found = self.getter(subject)
        return found.value if isinstance(found, Answer) else found

    def known(self, subject: Subject) -> str | None:
        """Its short words, or None where it is unknown."""
        if self.words:
            return self.words(subject)
        found = self.getter(subject)
        if isinstance(found, Answer):
            return self.replies.to(found)
        return None if found is None else plain_text(found)

    def text(self, subject: Subject) -> str:
        """Its cell in a table for readers."""
        if (known := self.known(subject)) is not None:
            return known
        found = self.getter(subject)
        return self.replies.too_few_steps if isinstance(found, Answer) and found.too_few_steps else UNKNOWN

    def in_full(self, subject: Subject) -> Phrase | None:
        """What a page or `show` says of it, if there is anything to say."""
        if self.phrase:
            return self.phrase(subject)
        known = self.known(subject)
        return Phrase(known) if known and self.get(subject) is not None else None

    def in_comparison(self, subject: Subject) -> str | None:
        return (self.compared or self.known)(subject)

    def sort_key(self, subject: Subject) -> Any:
        """What its column sorts by, or None where that is unknown."""
        value = (self.order or self.get)(subject)
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return None
        return natural(plain_text(value) if isinstance(value, dict) else value)


def by_key(*facts: Fact[Subject]) -> dict[str, Fact[Subject]]:
    return {fact.key: fact for fact in facts}


def row_of(subject: Subject, facts: Iterable[Fact[Subject]]) -> Row:
    return {fact.key: fact.get(subject) for fact in facts}
