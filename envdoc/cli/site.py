"""`build` and `serve`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from envdoc.cli import options
from envdoc.errors import EnvdocError

_NO_PREVIEWS = click.option("--no-previews", is_flag=True, help="Render no env.")


@click.command()
@click.option("--no-html", is_flag=True, help="Write the Markdown and the catalog, and stop.")
@_NO_PREVIEWS
@click.option("--strict", is_flag=True, help="Fail if MkDocs warns, of a broken link for example.")
@options.sources
def build(no_html: bool, no_previews: bool, strict: bool, **flags: Any) -> None:
    """Write a page per env and dataset, and build the site."""
    _build(flags, with_html=not no_html, previews=not no_previews, strict=strict)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@_NO_PREVIEWS
@options.sources
def serve(port: int, no_previews: bool, **flags: Any) -> None:
    """Build the site, then serve it on loopback."""
    from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

    from envdoc.cli.output import say

    try:  # before the build, which may be long
        server = ThreadingHTTPServer(("127.0.0.1", port), SimpleHTTPRequestHandler)
    except OSError as error:
        raise EnvdocError(f"Port {port} cannot be used: {error.strerror}. Choose another with --port.") from error
    with server:
        folder = _build(flags, with_html=True, previews=not no_previews, strict=False)
        server.RequestHandlerClass = partial(SimpleHTTPRequestHandler, directory=str(folder))
        say(f"Serving at http://127.0.0.1:{server.server_port}/ until Ctrl-C.")
        server.serve_forever()


def _build(flags: dict[str, Any], **choices: bool) -> Path:
    """Build, say how it went, and return the folder that holds the result."""
    from envdoc.cli import progress
    from envdoc.cli.output import say
    from envdoc.plumbing import files
    from envdoc.publish.build import build as build_site

    with progress.shown() as report:
        collection, folder = build_site(options.project(flags), report, **choices)
    for warning in collection.warnings:
        say(f"Warning: {warning}")
    progress.summarise(collection)
    say(f"Wrote {files.shown(folder)}.")
    return folder
