"""Prints the gate's report as text, JSON or GitHub's annotations."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import click

from envdoc import paths
from envdoc.check.gate import Report
from envdoc.cli import output
from envdoc.model.base import Location
from envdoc.model.findings import Finding
from envdoc.plumbing import escaping, files, wording
from envdoc.views.cells import Row

MAX_REPEATS = 4
MAX_SUMMARY_BYTES = 1_000_000  # GitHub drops a summary of over 1 MiB


def print_report(report: Report, format: str, root: Path, with_claims: bool = False) -> None:
    """In JSON, the claims take the place of the findings; otherwise they come before them."""
    rows = [_row(finding, root) for finding in report.findings]
    claims = list(_claim_rows(report, root)) if with_claims else []
    if format == "json":
        output.print_rows(claims if with_claims else rows, [], format)
    else:
        for row in claims:
            click.echo(_line(row, row["verdict"], row["claim"]))
        for row in _merged(rows):
            click.echo(_annotation(row) if format == "github" else _line(row, row["severity"], row["message"]))
    for sentence in _summary(report):
        output.say(sentence)
    if format == "github" and (job_summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with Path(job_summary).open("a", encoding="utf-8") as file:
            file.write(_job_summary(report, rows))


def _row(finding: Finding, root: Path) -> Row:
    shown = finding.model_dump(include={"rule", "subject", "suite", "severity", "message"})
    return shown | _place(finding.location, root)


def _alike(rows: list[Row]) -> list[list[Row]]:
    """The rows in groups that differ only in their subject."""
    groups: dict[object, list[Row]] = defaultdict(list)
    for row in rows:
        groups[tuple(value for key, value in row.items() if key != "subject")].append(row)
    return list(groups.values())


def _merged(rows: list[Row]) -> Iterator[Row]:
    """One fault in a text that many ids share takes one line."""
    for same in _alike(rows):
        if len(same) > MAX_REPEATS and same[0]["line"]:
            yield same[0] | {"subject": wording.listed([row["subject"] for row in same], most=1)}
        else:
            yield from same


def _claim_rows(report: Report, root: Path) -> Iterator[Row]:
    """A row for each claim and each env that it is about."""
    for judged in report.claims:
        place = _place(judged.text.locate(judged.claim.line), root)
        for env in judged.envs:
            yield {
                "rule": judged.rule.name,
                "subject": env.name,
                "suite": env.suite,
                "claim": judged.says,
                "verdict": judged.outcome_for(env),
                **place,
            }


def _place(location: Location | None, root: Path) -> Row:
    return {"file": location and files.shown(paths.find(location, root)), "line": location and location.line}


def _line(row: Row, label: str, words: str) -> str:
    place = "".join(f"{part}:" for part in (row["file"], row["line"]) if part)
    line = escaping.terminal(f"{place} {label}[{row['rule']}] {row['subject']}: {words}").strip()
    return line.lstrip(":")  # a CI log would take `::` for a command


def _annotation(row: Row) -> str:
    named = {"file": _in_repository(row["file"]), "line": row["line"], "title": f"envdoc {row['rule']}"}
    properties = ",".join(
        f"{name}={escaping.workflow_command(str(value), is_property=True)}" for name, value in named.items() if value
    )
    return f"::{row['severity']} {properties}::{escaping.workflow_command(row['subject'] + ': ' + row['message'])}"


def _in_repository(name: str | None) -> str | None:
    """A file's path from the top of the repository that GitHub checked out, if it lies there."""
    workspace, file = Path(os.environ.get("GITHUB_WORKSPACE", ".")).absolute(), Path(name or "").absolute()
    return file.relative_to(workspace).as_posix() if name and file.is_relative_to(workspace) else name


def _summary(report: Report) -> list[str]:
    found = []
    if report.envs:
        share, checked = 100 * report.documented // report.envs, report.documented - len(report.unread)
        documented = f"{report.documented:,} of {wording.count(report.envs, 'env')} documented ({share}%)"
        found.append(f"{documented}; {checked:,} with a statement that could be checked.")
    if report.claims:
        outcomes = Counter(judged.outcome for judged in report.claims)
        verdicts = f"{outcomes['true']:,} confirmed, {outcomes['false']:,} false, {outcomes['unsure']:,} unsure"
        found.append(f"{wording.count(len(report.claims), 'statement')} read: {verdicts}. Other text is not checked.")
    if report.unread:
        found.append(f"Nothing could be checked in the docs of {wording.listed(report.unread, most=8)}.")
    if report.datasets:
        found.append(f"{wording.count(report.datasets, 'dataset')} checked.")
    counts = wording.count(report.errors, "error"), wording.count(len(report.findings) - report.errors, "warning")
    ignored = f"; {report.ignored:,} ignored" if report.ignored else ""
    baselined = f"; {report.baselined:,} in the baseline" if report.baselined else ""
    return [*found, *report.advice, f"{', '.join(counts)}{ignored}{baselined}."]


def _job_summary(report: Report, rows: list[Row]) -> str:
    """The totals and every finding, errors first. GitHub shows only ten annotations for a step."""
    parts = ["## envdoc check", *map(escaping.markdown, _summary(report))]
    if rows:
        counts = Counter((row["rule"], row["severity"]) for row in rows).most_common()
        parts.append(output.markdown_table([["Rule", "Severity", "Findings"], *([*key, str(n)] for key, n in counts)]))
        groups = sorted(_alike(rows), key=lambda same: same[0]["severity"] != "error")
        lines = ["| Severity | Rule | About | Place | Finding |", "|---|---|---|---|---|", *map(_summary_line, groups)]
        fitting = wording.fitting(lines, MAX_SUMMARY_BYTES, size=lambda line: len(line.encode()) + 1)
        parts.append("\n".join(fitting))
        if left_out := sum(map(len, groups[len(fitting) - 2 :])):
            parts.append(f"GitHub's summary has no room for {wording.count(left_out, 'more finding')}. See the log.")
    return "\n\n".join(parts) + "\n"


def _summary_line(same: list[Row]) -> str:
    first, subjects = same[0], ", ".join(row["subject"] for row in same)
    place = ":".join(str(part) for part in (_in_repository(first["file"]), first["line"]) if part)
    cells = first["severity"], first["rule"], subjects, place, first["message"]
    return f"| {' | '.join(map(escaping.markdown, cells))} |"
