"""The `list` command."""

from typing import Any

import click

from envdoc.cli import options


@click.command("list")
@options.formats("table", "markdown", "csv", "json", "latex")
@click.option("--columns", metavar="COLUMNS", help="Only these columns, in this order, such as id,max_steps.")
@click.option("--sort", metavar="COLUMN", help="Sort by a column; -COLUMN sorts downwards.")
@click.option("--can", metavar="TAGS", help="Only envs whose tags are all among these, such as 1B,2A,3A,4A.")
@click.option("--pivot", metavar="COLUMNS", help="Counts and mean sizes per group of these columns.")
@click.option("--variants", is_flag=True, help="Add a row, ID@variant, for each variant that a note names.")
@options.sources
def list_(
    format: str, columns: str | None, sort: str | None, can: str | None, pivot: str | None, variants: bool, **flags: Any
) -> None:
    """Print one row per env id, or per dataset where only datasets are chosen."""
    from envdoc.cli import output, progress
    from envdoc.views import listing

    project = options.project(flags)
    # The flags are checked before any env is probed.
    wanted = listing.plan(project, columns=columns, sort=sort, can=can, pivot=pivot, variants=variants)

    collection = progress.gather(project, details=variants)
    subjects = wanted.subjects(collection.catalog)
    if format in ("table", "latex"):
        output.print_words(subjects, wanted.chosen or wanted.brief(collection.catalog), format)
    elif format == "markdown" and wanted.chosen:
        output.print_words(subjects, wanted.chosen, format)
    else:
        output.print_values(subjects, wanted.chosen or wanted.listed, format)
    progress.summarise(collection)
