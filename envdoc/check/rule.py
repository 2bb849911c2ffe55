"""What a rule is: its name, its explanation, its severity, what it needs, and the function that applies it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.ids import Ids
from envdoc.config import Project
from envdoc.model.base import Location
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env
from envdoc.model.findings import Severity


class Breach(NamedTuple):
    """What a rule's function reports. The gate adds the rule, the subject and the severity to make a finding."""

    message: str
    key: str = ""  # see `Finding.key`
    location: Location | None = None  # the subject's own place if none is given


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A rule. One with no function is applied elsewhere: by the lock, the regions or the gate itself."""

    name: str
    explanation: str  # Markdown that completes "Fires when", without a full stop
    severity: Severity = "error"
    needs: Literal["spec", "run"] = "spec"  # without a run, the silence of a rule that needs one means nothing


@dataclass(frozen=True, kw_only=True)
class EnvRule(Rule):
    """A rule that reads one env's record."""

    find: Callable[[Env, Project], Iterable[Breach]]
    covers_variants: bool = False


@dataclass(frozen=True, kw_only=True)
class DatasetRule(Rule):
    """A rule that reads one dataset's record."""

    find: Callable[[Dataset, Catalog], Iterable[Breach]]


@dataclass(frozen=True, kw_only=True)
class ClaimRule(Rule):
    """A rule that holds what the docs state against the env."""

    read: Callable[[str], Iterable[Claim]]  # from Markdown
    judge: Callable[[Claim, Env, Ids], Verdict | None]  # None where the record can't tell
    wording: Mapping[str, str]  # by `Claim.about`: completes "It says that", with {part} and {stated}
