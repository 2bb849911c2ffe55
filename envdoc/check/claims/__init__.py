"""Reads what a text states about an env, as data.

A text is split into `sentences`. A rule's reader, in `check.rules`, looks there for the phrasings that it knows, and
gives a `Claim` for each. The rule's judge then holds the claim against an env's record, and gives a `Verdict`.

A false alarm costs more than a miss, since it fails the user's CI. So a reader passes over what is said of another
setting, an example or the past, and a judge gives no verdict where the record cannot tell. Nothing in a text is run.

A claim is certain where it has a structure, such as a table, code or a labelled entry, or where the reader understood
its whole clause. Any other is a guess, and a false one is only a warning.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Claim:
    """One value that a text states."""

    about: str  # what kind of value it is, such as `shape` or `default`
    part: str  # what has it, such as a space or an argument; empty for the env itself
    stated: str  # the value as it is written
    line: int  # within its text
    value: Any = None  # the value as data, where the judge needs more than `stated`
    scope: str | None = None  # the version or id that it names
    exceptions: tuple[str, ...] = ()  # those for which its sentence gives another value
    setting: tuple[str, str] | None = None  # the argument and value that it is stated for
    hedged: bool = False  # the text may mean less than this, so it takes more to refute
    tentative: bool = False  # it is one reading of several, and no claim unless the env is of a kind to judge it
    is_guess: bool = False  # its sentence has words that the reader did not understand

    @property
    def key(self) -> str:
        """What a baseline knows the claim by: `limit=50`, `shape:action=(1,)`."""
        subject = f"{self.about}:{self.part}" if self.part else self.about
        return f"{subject}={''.join(self.stated.split())}"


class Verdict(NamedTuple):
    holds: bool | None
    truth: str = ""  # completes "..., but"
    is_guess: bool = False  # the claim may be about something else than what it was held against


UNCONFIRMED = Verdict(None)  # no run contradicts the claim, and none shows it either
