"""`check` and `lock`."""

import contextlib
import sys
from typing import Any

import click

from envdoc.cli import options
from envdoc.errors import EnvdocError


@click.command()
@options.formats("text", "json", "github")
@click.option("--write-baseline", is_flag=True, help="Accept today's findings, so that only new ones fail.")
@click.option("--claims", is_flag=True, help="List each statement that was read in the docs, with its verdict.")
@options.sources
def check(format: str, write_baseline: bool, claims: bool, **flags: Any) -> None:
    """Fail on undocumented envs, false docs and silent changes."""
    from envdoc.check import baseline, gate
    from envdoc.check import lock as locks
    from envdoc.cli import findings, output, progress, sync
    from envdoc.collect import layout
    from envdoc.workers.runner import cache

    project = options.project(flags)
    locks.read(project.root / project.lock)  # a damaged file is reported before the long work
    baseline.read(project.root / project.baseline)
    collection = progress.gather(project, details=True, gate="check")
    if warning := layout.ignored_notes(project, collection.catalog.envs):
        output.say(f"Warning: {warning}")
    stale = sync.stale_regions(project, collection)
    with cache.turn(project.root, "write") if write_baseline else contextlib.nullcontext():
        report = gate.run(collection.catalog, project, write_baseline, extra=stale)
    findings.print_report(report, format, project.root, with_claims=claims)
    if write_baseline:
        output.say(f"Wrote {project.baseline}.")
    sys.exit(int(report.errors > 0 and not write_baseline))


@click.command()
@options.sources
def lock(**flags: Any) -> None:
    """Record each id's spec and behaviour, so that check sees a change."""
    write_lock(flags)


def write_lock(flags: dict[str, Any]) -> None:
    from envdoc.check import lock as locks
    from envdoc.check.lock import unguarded
    from envdoc.cli import output, progress
    from envdoc.plumbing import files
    from envdoc.workers.runner import cache

    project = options.project(flags)
    path = project.root / project.lock
    locks.read(path)  # a damaged file is reported before the long work
    collection = progress.gather(project, details=True, gate="lock")
    if not collection.catalog.envs:
        raise EnvdocError("A lock records envs, and none is selected.")
    with cache.turn(project.root, "write"):  # another run may have locked other ids meanwhile
        files.write_whole(path, locks.to_json(locks.updated(locks.read(path), collection.catalog, project)))
    for sentence in unguarded.sentences([env for base in collection.catalog.envs for env in base.with_variants]):
        output.say(sentence)
    progress.summarise(collection)
    output.say(f"Wrote {project.lock}.")
