"""The `lock` command."""

from typing import Any

import click

from envdoc.cli import options
from envdoc.errors import EnvdocError


@click.command()
@options.sources
def lock(**flags: Any) -> None:
    """Record each id's spec and behaviour, so that check sees a change."""
    write_lock(flags)


def write_lock(flags: dict[str, Any]) -> None:
    from envdoc.check import lock as locks
    from envdoc.cli import output, progress
    from envdoc.plumbing import files

    project = options.project(flags)
    old = locks.read(project.root / project.lock)
    collection = progress.gather(project)
    if not collection.catalog.envs:
        raise EnvdocError("A lock records envs, and none is selected.")
    files.write_whole(project.root / project.lock, locks.to_json(locks.updated(old, collection.catalog, project)))
    progress.summarise(collection)
    output.say(f"Wrote {project.lock}.")
