"""A statement that can be held against an env."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from envdoc.model.envs import Env


class Verdict(NamedTuple):
    holds: bool
    truth: str  # completes "..., but"


@dataclass(frozen=True)
class Claim:
    rule: str
    line: int  # within its text
    says: str
    judge: Callable[[Env], Verdict | None]  # None where the record can't tell
    scope: str | None = None  # the version or id that it names
    exceptions: tuple[str, ...] = ()  # those for which its sentence gives another value
