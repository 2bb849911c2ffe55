"""The `export` command."""

from pathlib import Path
from typing import Any

import click

from envdoc.cli import options
from envdoc.datasets.export import FORMATS
from envdoc.errors import EnvdocError


@click.command()
@click.argument("target")
@click.option("--to", "format", type=click.Choice(FORMATS), required=True)
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), required=True, metavar="DIR")
@click.option("--overwrite", is_flag=True, help="Replace files that exist.")
@options.changes
@options.sources
def export(
    target: str,
    format: str,
    output: Path,
    overwrite: bool,
    kwargs: tuple[str, ...],
    wrappers: tuple[str, ...],
    variant: str | None,
    **flags: Any,
) -> None:
    """Write the features and measured statistics of an env (ID, ID@variant or FILE.py:Name) in a dataset format."""
    from envdoc.cli import targets
    from envdoc.cli.output import say
    from envdoc.datasets.export.files import prepare
    from envdoc.plumbing import files

    env, _ = targets.one_env(target, options.project(flags), variant, kwargs, wrappers)
    prepared = prepare(env, format)
    written = {output / name: text for name, text in prepared.files.items()}
    if not overwrite and (present := [str(path) for path in written if path.exists() or path.is_symlink()]):
        raise EnvdocError(f"Nothing was written, because of {', '.join(present)}. Use --overwrite, or another folder.")
    for path, text in written.items():
        files.write_whole(path, text)
    for line in [f"Wrote {', '.join(map(str, written))}.", *prepared.provenance]:
        say(line)
