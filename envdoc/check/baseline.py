"""The baseline: findings that a project has accepted for now."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Final, Literal

from envdoc.model.base import Record
from envdoc.model.findings import Finding
from envdoc.plumbing import files
from envdoc.plumbing.ordering import natural

FORMAT: Final = "envdoc-baseline"
VERSION: Final = 1


class Entry(Record):
    """It holds no line number, so moving a statement does not disturb it."""

    rule: str
    subject: str
    suite: str | None = None
    statement: str = ""

    @classmethod
    def of(cls, finding: Finding) -> "Entry":
        return cls(rule=finding.rule, subject=finding.subject, suite=finding.suite, statement=finding.key)


class Baseline(Record):
    format: Literal["envdoc-baseline"]
    version: Literal[1]
    findings: list[Entry] = []


def read(path: Path) -> list[Entry]:
    return files.read_stored(path, Baseline, FORMAT, VERSION).findings if path.exists() else []


def write(path: Path, findings: Iterable[Finding], was_checked: Callable[[Entry], bool]) -> None:
    """Entries that this run did not look at stay."""
    entries = {entry for entry in read(path) if not was_checked(entry)} | set(map(Entry.of, findings))
    ordered = sorted(
        entries,
        key=lambda entry: (entry.suite or "", natural(entry.subject), entry.subject, entry.rule, entry.statement),
    )
    baseline = Baseline(format=FORMAT, version=VERSION, findings=ordered)
    files.write_whole(path, files.diffable_json(baseline.model_dump_json(exclude_defaults=True)))
