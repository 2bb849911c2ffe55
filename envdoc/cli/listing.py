"""The `list` command."""

from typing import Any

import click

from envdoc.cli import options

_FITS_A_TERMINAL = (
    "id",
    "status",
    "observation_space",
    "action_space",
    "max_steps",
    "reward_min",
    "reward_max",
    "reward_threshold",
    "tags",
)
_TERMINAL_SPACE_WIDTH = 48


@click.command("list")
@options.formats(*options.TABLE_FORMATS)
@click.option("--sort", metavar="COLUMN", help="Sort by a column; -COLUMN sorts downwards.")
@click.option("--can", metavar="TAGS", help="Only envs whose tags are all among these, such as 1B,2A,3A,4A.")
@click.option("--pivot", metavar="COLUMNS", help="Counts and mean sizes per group of these columns.")
@options.sources
def list_(format: str, sort: str | None, can: str | None, pivot: str | None, **flags: Any) -> None:
    """Print one row per env id, or per dataset where only datasets are chosen."""
    from envdoc.cli import output, progress
    from envdoc.plumbing import wording
    from envdoc.views import datasets, table

    project, abilities = options.project(flags), None if can is None else table.parse_abilities(can)
    groups = list(dict.fromkeys(pivot.replace(",", " ").split())) if pivot else []
    sorted_by = [sort.removeprefix("-")] if sort else []
    of_datasets = bool(project.datasets) and not (project.suites or project.catalogs or can or pivot)
    columns = (
        table.pivot_columns(groups) if groups else list(datasets.DATASET_COLUMNS if of_datasets else table.COLUMNS)
    )
    table.require_columns(groups, table.COLUMNS)
    table.require_columns(sorted_by, columns)

    collection = progress.gather(project)
    rows = (
        list(map(datasets.dataset_row, collection.catalog.datasets))
        if of_datasets
        else table.env_rows(collection.catalog.envs, abilities)
    )
    rows = table.pivot(rows, groups) if groups else rows
    rows = table.sort(rows, sort) if sort else rows
    if format == "table" and of_datasets:
        columns = [name for name in columns if name not in ("cameras", "features")]
    elif format == "table" and not groups:
        several = ["suite"] * (len(collection.catalog.suites) > 1)
        columns = list(dict.fromkeys(["id", *several, *_FITS_A_TERMINAL, *sorted_by]))
        for row in rows:
            row |= {
                name: wording.shorten(row[name], _TERMINAL_SPACE_WIDTH)
                for name in ("observation_space", "action_space")
                if row[name]
            }
    output.print_rows(rows, columns, format)
    progress.summarise(collection)
