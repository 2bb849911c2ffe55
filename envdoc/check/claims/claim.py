"""A statement of the docs as data, and the verdict on it."""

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
    hedged: bool = False  # the text may mean less than this, so it takes more to refute

    @property
    def key(self) -> str:
        return claim_key(self.about, self.part, self.stated)


class Verdict(NamedTuple):
    holds: bool
    truth: str = ""  # completes "..., but"


def claim_key(about: str, part: str, stated: str) -> str:
    """What a baseline knows a claim by: `limit=50`, `shape:action=(1,)`."""
    subject = f"{about}:{part}" if part else about
    return f"{subject}={''.join(stated.split())}"
