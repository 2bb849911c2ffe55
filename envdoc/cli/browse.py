"""`list`, `show`, `diff` and `export`."""

import sys
from pathlib import Path
from typing import Any

import click

from envdoc.cli import options
from envdoc.errors import EnvdocError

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
_VARIANT = click.option("--variant", metavar="NAME", help="A variant that a note names, in place of the default.")


@click.command("list")
@options.formats(*options.TABLE_FORMATS)
@click.option("--sort", metavar="COLUMN", help="Sort by a column; -COLUMN sorts downwards.")
@click.option("--can", metavar="TAGS", help="Only envs whose tags are all among these, such as 1B,2A,3A,4A.")
@click.option("--pivot", metavar="COLUMNS", help="Counts and mean sizes per group of these columns.")
@options.sources
def list_(format: str, sort: str | None, can: str | None, pivot: str | None, **flags: Any) -> None:
    """Print one row per env id, or per dataset where only datasets are chosen."""
    from envdoc import table, wording
    from envdoc.cli import output, progress

    project, abilities = options.project(flags), None if can is None else table.parse_abilities(can)
    groups = list(dict.fromkeys(pivot.replace(",", " ").split())) if pivot else []
    sorted_by = [sort.removeprefix("-")] if sort else []
    of_datasets = bool(project.datasets) and not (project.suites or project.catalogs or can or pivot)
    columns = table.pivot_columns(groups) if groups else list(table.DATASET_COLUMNS if of_datasets else table.COLUMNS)
    table.require_columns(groups, table.COLUMNS)
    table.require_columns(sorted_by, columns)

    collection = progress.gather(project)
    rows = (
        list(map(table.dataset_row, collection.catalog.datasets))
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


@click.command()
@click.argument("target")
@click.option("--dims", is_flag=True, help="One row per dimension.")
@_VARIANT
@options.formats(*options.TABLE_FORMATS)
@options.sources
def show(target: str, dims: bool, variant: str | None, format: str, **flags: Any) -> None:
    """Describe one env id, or the datasets at a path."""
    from envdoc.cli import describe, targets

    (found,) = targets.resolve([target], options.project(flags), details=not dims or bool(variant))
    subjects = targets.subjects(found, variant)
    (describe.print_dimensions if dims else describe.print_facts)(subjects, format)


@click.command()
@click.argument("a")
@click.argument("b")
@options.formats("text", "markdown", "json")
@options.sources
def diff(a: str, b: str, format: str, **flags: Any) -> None:
    """Compare two ids, two catalogs, two datasets, or a dataset and an env."""
    from envdoc.cli import comparison, targets

    lines = comparison.compare(*targets.resolve([a, b], options.project(flags)))
    comparison.print_lines(lines, a, b, format)
    sys.exit(int(any(line.differs for line in lines)))


@click.command()
@click.argument("id")
@click.option("--to", "format", type=click.Choice(["lerobot", "gr00t", "openvla"]), required=True)
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), required=True, metavar="DIR")
@click.option("--overwrite", is_flag=True, help="Replace files that exist.")
@_VARIANT
@options.sources
def export(id: str, format: str, output: Path, overwrite: bool, variant: str | None, **flags: Any) -> None:
    """Write an env's features and measured statistics in a dataset format."""
    from envdoc import export as formats
    from envdoc import files
    from envdoc.cli import progress, targets
    from envdoc.cli.output import say

    env = targets.variant_of(
        progress.gather(options.project(flags), only=[id], details=bool(variant)).catalog.envs[0], variant
    )
    written = {output / name: text for name, text in formats.files_for(env, format).items()}
    if not overwrite and (present := [str(path) for path in written if path.exists() or path.is_symlink()]):
        raise EnvdocError(f"Nothing was written, because of {', '.join(present)}. Use --overwrite, or another folder.")
    for path, text in written.items():
        files.write_whole(path, text)
    for line in [f"Wrote {', '.join(map(str, written))}.", *formats.provenance(env, format)]:
        say(line)
