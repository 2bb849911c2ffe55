"""`check` and `lock`."""

from __future__ import annotations

import contextlib
import io
import sys
from typing import TYPE_CHECKING, Any

import click

from envdoc.cli import options
from envdoc.errors import EnvdocError

if TYPE_CHECKING:
    from envdoc.collect.gather import Collection
    from envdoc.collect.verdicts import Verdict
    from envdoc.config import Project


@click.command()
@options.formats("text", "json", "github")
@click.option("--write-baseline", is_flag=True, help="Accept today's findings, so that only new ones fail.")
@click.option("--claims", is_flag=True, help="List each statement that was read in the docs, with its verdict.")
@options.shard
@options.sources
def check(format: str, write_baseline: bool, claims: bool, **flags: Any) -> None:
    """Fail on undocumented envs, false docs and silent changes."""
    from envdoc.collect.verdicts import LastVerdict

    project = options.project(flags)
    only_prints = not write_baseline and format != "github"  # that writes the job's summary too
    last = LastVerdict(project, (format, claims)) if only_prints and not project.shard else None
    if not (verdict := last and last.get()):
        verdict, collection = _judge(project, format, write_baseline, claims)
        if last and not collection.warnings:
            last.put(verdict, collection.inputs)
    click.echo(verdict.stdout, nl=False)
    click.echo(verdict.stderr, nl=False, err=True)
    sys.exit(verdict.status)


def _judge(project: Project, format: str, write_baseline: bool, with_claims: bool) -> tuple[Verdict, Collection]:
    from envdoc.check import baseline, gate
    from envdoc.check import lock as locks
    from envdoc.cli import findings, output, progress, sync
    from envdoc.collect import layout, other_shards
    from envdoc.collect.verdicts import Verdict
    from envdoc.workers.runner import cache

    locks.read(project.root / project.lock)  # a damaged file is reported before the long work
    baseline.read(project.root / project.baseline)
    collection = progress.gather(project, details=True, gate="check")
    others = []
    if project.shard and not project.has_only_datasets:
        with progress.shown() as shown:
            others = other_shards.needed_for(collection.catalog, project, shown)
    stale, unchecked = sync.stale_regions(project, collection)
    with contextlib.redirect_stdout(io.StringIO()) as stdout, contextlib.redirect_stderr(io.StringIO()) as stderr:
        if warning := layout.ignored_notes(project, collection.catalog.envs):
            output.say(f"Warning: {warning}")
        for sentence in unchecked:
            output.say(sentence)
        with cache.turn(project.root, "write") if write_baseline else contextlib.nullcontext():
            report = gate.run(collection.catalog, project, write_baseline, stale, others)
        findings.print_report(report, format, project.root, with_claims)
        if write_baseline:
            output.say(f"Wrote {project.baseline}.")
    status = int(report.errors > 0 and not write_baseline)
    return Verdict(stdout=stdout.getvalue(), stderr=stderr.getvalue(), status=status), collection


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
