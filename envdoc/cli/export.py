"""The `export` command."""

from pathlib import Path
from typing import Any

import click

from envdoc.cli import options
from envdoc.datasets.export import FORMATS


@click.command()
@click.argument("target")
@click.option("--to", "format", type=click.Choice(FORMATS), required=True)
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), required=True, metavar="DIR")
@click.option("--overwrite", is_flag=True, help="Replace an earlier export.")
@click.option("--statistics", is_flag=True, help="Write the random policy's statistics too. openvla always does.")
@options.changes
@options.sources
def export(
    target: str,
    format: str,
    output: Path,
    overwrite: bool,
    statistics: bool,
    kwargs: tuple[str, ...],
    wrappers: tuple[str, ...],
    variant: str | None,
    **flags: Any,
) -> None:
    """Write the features of an env (ID, ID@variant or FILE.py:Name) in a dataset format."""
    from envdoc.cli import targets
    from envdoc.cli.output import say
    from envdoc.datasets.export import folder

    env, _ = targets.one_env(target, options.project(flags), variant, kwargs, wrappers)
    prepared = folder.prepare(env, format, statistics)
    written = folder.write(prepared, output, overwrite)
    for line in [f"Wrote {', '.join(map(str, written))}.", *prepared.provenance]:
        say(line)
