"""The baseline: findings that a project has accepted for now."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Final, Literal, NamedTuple

from envdoc.model import older
from envdoc.model.base import Record
from envdoc.model.findings import Finding
from envdoc.plumbing import files
from envdoc.plumbing.ids import natural

FORMAT: Final = "envdoc-baseline"
VERSION: Final = 2


class FindingId(NamedTuple):
    """What tells a finding from all others. Moving a statement or rewording a message does not change it."""

    rule: str
    subject: str
    suite: str | None = None
    key: str = ""

    @classmethod
    def of(cls, finding: Finding) -> "FindingId":
        return cls(finding.rule, finding.subject, finding.suite, finding.key)


class StoredFinding(Record):
    rule: str
    subject: str
    suite: str | None = None
    key: str = ""
    statement: str = ""  # version 1 has this in place of a key


class Baseline(Record):
    format: Literal["envdoc-baseline"]
    version: Literal[1, 2]
    findings: list[StoredFinding] = []


def read(path: Path) -> list[FindingId]:
    """The accepted findings, each with a key, whichever version the file has."""
    stored = files.read_stored(path, Baseline, FORMAT, VERSION).findings if path.exists() else []
    keyed = [(entry, entry.key or older.finding_key(entry.rule, entry.statement)) for entry in stored]
    return [FindingId(older.finding_rule(entry.rule, key), entry.subject, entry.suite, key) for entry, key in keyed]


def write(path: Path, findings: Iterable[Finding], was_checked: Callable[[FindingId], bool]) -> None:
    """Accept the findings. Entries that this run did not look at stay."""
    entries = {entry for entry in read(path) if not was_checked(entry)} | set(map(FindingId.of, findings))
    ordered = sorted(entries, key=lambda entry: (entry.suite or "", natural(entry.subject), entry.subject, entry))
    baseline = Baseline(
        format=FORMAT, version=VERSION, findings=[StoredFinding(**entry._asdict()) for entry in ordered]
    )
    files.write_whole(path, files.diffable_json(baseline.model_dump_json(exclude_defaults=True)))
