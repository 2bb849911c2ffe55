"""Progress on long work, and the summary that closes it."""

import contextlib
import sys
import time
from collections.abc import Iterator
from typing import Any

import click

from envdoc.cli.output import say
from envdoc.collect import summary
from envdoc.collect.gather import Collection, collect
from envdoc.collect.measure import Progress
from envdoc.config import Project

LOG_SECONDS = 10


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
    for line in summary.lines(collection):
        say(line)


def _logger() -> Progress:
    last = time.monotonic()

    def log(stage: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > LOG_SECONDS:
            last = time.monotonic()
            say(f"{stage}: {done:,} of {total:,}" if done else stage)

    return log
