"""The `show` command."""

from typing import Any

import click

from envdoc.cli import options


@click.command()
@click.argument("target")
@click.option("--dims", is_flag=True, help="One row per dimension.")
@options.variant
@options.formats(*options.TABLE_FORMATS)
@options.sources
def show(target: str, dims: bool, variant: str | None, format: str, **flags: Any) -> None:
    """Describe one env id, or the datasets at a path."""
    from envdoc.cli import describe, targets

    (found,) = targets.resolve([target], options.project(flags), details=not dims or bool(variant))
    subjects = targets.subjects(found, variant)
    (describe.print_dimensions if dims else describe.print_facts)(subjects, format)
