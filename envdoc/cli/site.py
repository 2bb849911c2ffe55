"""`build` and `serve`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from envdoc.cli import options
from envdoc.errors import EnvdocError

if TYPE_CHECKING:
    from envdoc.config import Project
    from envdoc.publish.build import Accept, Built

_NO_PREVIEWS = click.option("--no-previews", is_flag=True, help="Render no env.")


@click.command()
@click.option("--no-html", is_flag=True, help="Write the Markdown and the catalog, and stop.")
@click.option(
    "--sphinx",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write MyST pages under DIR/envs, for the Sphinx project there, in place of a site.",
)
@_NO_PREVIEWS
@click.option("--strict", is_flag=True, help="Fail if MkDocs warns, of a broken link for example.")
@options.shard
@options.sources
def build(no_html: bool, sphinx: Path | None, no_previews: bool, strict: bool, **flags: Any) -> None:
    """Write a page per env and dataset, and build the site."""
    from envdoc.publish.build import for_mkdocs, for_sphinx

    if sphinx and strict:
        raise EnvdocError("--strict is for MkDocs, which --sphinx does not run. Give -W to sphinx-build.")
    project = options.project(flags)
    if sphinx:
        _reported(for_sphinx, project, folder=sphinx, previews=not no_previews)
    else:
        _reported(for_mkdocs, project, with_html=not no_html, previews=not no_previews, strict=strict)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@_NO_PREVIEWS
@options.sources
def serve(port: int, no_previews: bool, **flags: Any) -> None:
    """Serve the site on loopback, and rebuild it when a file is saved."""
    from envdoc.cli.output import say
    from envdoc.publish.build import for_mkdocs
    from envdoc.publish.serve import Session

    def make(project: Project, accept: Accept) -> Built:
        return _reported(for_mkdocs, project, previews=not no_previews, accept=accept)

    Session(partial(options.project, flags), make, say).run(port)


def _reported(builder: Callable[..., Built], project: Project, **choices: Any) -> Built:
    """Run a build with its progress shown, and say how it went."""
    from envdoc.cli import progress
    from envdoc.cli.output import say
    from envdoc.plumbing import files

    with progress.shown() as report:
        built = builder(project, report, **choices)
    for warning in built.warnings:
        say(f"Warning: {warning}")
    for line in built.summary:
        say(line)
    say(f"Wrote {files.shown(built.folder)}.")
    return built
