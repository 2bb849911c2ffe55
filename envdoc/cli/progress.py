"""Progress on long work, and the summary that closes it."""

import contextlib
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import click

from envdoc.cli.output import say
from envdoc.collect.gather import Collection, collect
from envdoc.collect.measure import Progress
from envdoc.config import Project
from envdoc.plumbing import wording

LOG_SECONDS = 10
MAX_CAUSES = 15


@contextlib.contextmanager
def shown() -> Iterator[Progress]:
    """Shows progress: as a bar in a terminal, and in a log as a line now and then."""
    if not sys.stderr.isatty():
        yield _logger()
        return
    from rich import console, progress  # late: slow to import

    columns = (
        progress.SpinnerColumn(),
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=min(done, total - 1), total=total
        )


def in_region() -> Collection | None:
    """What `sync` or `check` gathered, if this command is a document's region. A region never runs env code."""
    context = click.get_current_context(silent=True)
    return context.find_object(Collection) if context else None


def gather(project: Project, **options: Any) -> Collection:
    """`collect`, with progress and warnings. A region's command takes its envs from those already gathered."""
    if gathered := in_region():
        return gathered if options.get("only") else gathered.narrowed(project)
    with shown() as progress:
        collection = collect(project, progress, for_site=False, **options)
    for warning in collection.warnings:
        say(f"Warning: {warning}")
    return collection


def summarise(collection: Collection) -> None:
    """Says how many envs worked, and groups the others by cause."""
    envs, datasets = collection.catalog.envs, collection.catalog.datasets
    failed: dict[tuple[str, str], list[str]] = defaultdict(list)
    unrendered: dict[str, list[str]] = defaultdict(list)
    for env in envs:
        if env.failure:
            cause = f"Install: {env.failure.install}" if env.failure.install else env.failure.cause
            failed[env.status, cause].append(env.id)
        if env.preview and env.preview.problem:
            unrendered[env.preview.problem].append(env.id)
    broken = sum(map(len, failed.values()))
    if envs:
        say(
            f"{wording.count(len(envs), 'env')}: {len(envs) - broken:,} ok, {broken:,} failed. "
            f"Probes: {collection.ran:,} run, {collection.reused:,} cached."
        )
    causes = [(status, cause, ids) for (status, cause), ids in failed.items()]
    causes += [("no preview", problem, ids) for problem, ids in unrendered.items()]
    for label, cause, ids in sorted(causes, key=lambda found: -len(found[2]))[:MAX_CAUSES]:
        say(f"  {len(ids):,} {label} ({wording.listed(ids, most=3)}): {cause}")
    if len(causes) > MAX_CAUSES:
        say(f"  And {len(causes) - MAX_CAUSES} more causes. `envdoc list --format json` gives each env's error.")
    if datasets:
        say(f"{wording.count(len(datasets), 'dataset')}.")
    for dataset in datasets:
        for file in dataset.unreadable:
            say(f"  {dataset.name}: {file.cause}")
    for finding in collection.catalog.unmatched_notes:
        say(f"Warning: {finding.location}: {finding.message}")
    for remark in dict.fromkeys(remark for env in envs for remark in env.remarks):
        say(f"Warning: {remark}")


def _logger() -> Progress:
    last = time.monotonic()

    def log(stage: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > LOG_SECONDS:
            last = time.monotonic()
            say(f"{stage}: {done:,} of {total:,}" if done else stage)

    return log
