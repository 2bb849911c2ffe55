"""The `diff` command."""

import sys
from typing import Any

import click

from envdoc.cli import options


@click.command()
@click.argument("a")
@click.argument("b")
@options.formats("text", "markdown", "json")
@options.sources
def diff(a: str, b: str, format: str, **flags: Any) -> None:
    """Compare two ids or variants, two catalogs, two datasets, or a dataset and an env."""
    from envdoc.cli import comparison, targets
    from envdoc.model.catalog import Catalog

    first, second = targets.resolve([a, b], options.project(flags))
    lines = comparison.compare(first, second)
    comparison.print_lines(lines, a, b, format, always_name=isinstance(first, Catalog))
    sys.exit(int(any(line.differs for line in lines)))
