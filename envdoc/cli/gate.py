"""`check` and `lock`."""

import sys
from typing import Any

import click

from envdoc.cli import options
from envdoc.errors import EnvdocError


@click.command()
@options.formats("text", "json", "github")
@click.option("--write-baseline", is_flag=True, help="Accept today's findings, so that only new ones fail.")
@options.sources
def check(format: str, write_baseline: bool, **flags: Any) -> None:
    """Fail on undocumented envs, false docs and silent changes."""
    from envdoc.check import baseline, gate
    from envdoc.check import lock as locks
    from envdoc.cli import findings, output, progress

    project = options.project(flags)
    locks.read(project.root / project.lock)  # a damaged file is reported before the long work
    baseline.read(project.root / project.baseline)
    report = gate.run(progress.gather(project, details=True).catalog, project, write_baseline)
    findings.print_report(report, format, project.root)
    if write_baseline:
        output.say(f"Wrote {project.baseline}.")
    sys.exit(int(report.errors > 0 and not write_baseline))


@click.command()
@options.sources
def lock(**flags: Any) -> None:
    """Record each id's spec and behaviour, so that check sees a change."""
    write_lock(flags)


def write_lock(flags: dict[str, Any]) -> None:
    from envdoc import files
    from envdoc.check import lock as locks
    from envdoc.cli import output, progress

    project = options.project(flags)
    old = locks.read(project.root / project.lock)
    collection = progress.gather(project)
    if not collection.catalog.envs:
        raise EnvdocError("A lock records envs, and none is selected.")
    files.write_whole(project.root / project.lock, locks.to_json(locks.updated(old, collection.catalog, project)))
    progress.summarise(collection)
    output.say(f"Wrote {project.lock}.")
