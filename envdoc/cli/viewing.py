"""The commands that only print: `list`, `show` and `diff`."""

import sys
from typing import Any

import click

from envdoc.cli import options
from envdoc.errors import EnvdocError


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
    from envdoc.views import table

    project = options.project(flags)
    # The flags are checked before any env is probed.
    wanted = table.plan(project, columns=columns, sort=sort, can=can, pivot=pivot, variants=variants)

    collection = progress.gather(project, details=variants)
    subjects = wanted.subjects(collection.catalog)
    if format in ("table", "latex"):
        output.print_words(subjects, wanted.chosen or wanted.brief(collection.catalog), format)
    elif format == "markdown" and wanted.chosen:
        output.print_words(subjects, wanted.chosen, format)
    else:
        output.print_values(subjects, wanted.chosen or wanted.listed, format)
    progress.summarise(collection)


@click.command()
@click.argument("target")
@click.option("--dims", is_flag=True, help="One row per dimension.")
@click.option("--runs", is_flag=True, help="The seeds and actions that reach the env's rewards and endings.")
@click.option("--scores", is_flag=True, help="Each policy's mean return, with its error.")
@click.option("--actions", is_flag=True, help="What each action moves, and which act alike.")
@click.option("--arguments", is_flag=True, help="What another value of each argument changes.")
@click.option("--section", metavar="NAME", help="One part of the env's page as Markdown, such as rewards.")
@options.changes
@options.formats(*options.TABLE_FORMATS)
@options.sources
def show(
    target: str,
    dims: bool,
    runs: bool,
    scores: bool,
    actions: bool,
    arguments: bool,
    section: str | None,
    kwargs: tuple[str, ...],
    wrappers: tuple[str, ...],
    variant: str | None,
    format: str,
    **flags: Any,
) -> None:
    """Describe an env (ID, ID@variant, FILE.py:Name or MODULE:Name), or the datasets at a path."""
    from envdoc.cli import reports, targets
    from envdoc.model.catalog import Catalog

    if dims + runs + scores + actions + arguments + (section is not None) > 1:
        raise EnvdocError("Choose one of --dims, --runs, --scores, --actions, --arguments and --section.")
    if section is not None:
        reports.require_section(section, format)
    project = options.project(flags)
    stored = targets.stored(target, project)
    if isinstance(stored, Catalog):
        raise EnvdocError("That is a catalog. Show one of its ids with `envdoc show ID --catalog FILE`.")
    if stored and (runs or scores or actions or arguments or section or kwargs or wrappers):
        raise EnvdocError(
            f"{target} is a dataset. "
            "--runs, --scores, --actions, --arguments, --section, --kwarg and --wrapper are for an env."
        )
    if stored:
        reports.print_datasets(stored, format, dims)
        return

    env, catalog = targets.one_env(target, project, variant, kwargs, wrappers, details=not dims)
    if dims:
        reports.print_dimensions(env, format)
    elif runs:
        reports.print_runs(env, format)
    elif scores:
        reports.print_scores(env, format)
    elif actions:
        reports.print_actions(env, format)
    elif arguments:
        reports.print_arguments(env, format)
    elif section or format == "markdown":
        reports.print_page(env, catalog, project, section)
    else:
        reports.print_facts(env, catalog, format)
    reports.say_faults(env)


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--fit", is_flag=True, help="Only what stands in the way of using a dataset with the other.")
@options.formats("text", "markdown", "json")
@options.sources
def diff(a: str, b: str, fit: bool, format: str, **flags: Any) -> None:
    """Compare two ids or variants, two catalogs, two datasets, or a dataset and an env."""
    from envdoc.cli import output, reports, targets
    from envdoc.model.catalog import Catalog

    first, second = targets.resolve([a, b], options.project(flags))
    if fit:
        from envdoc.cli import mixing

        obstacles = mixing.compare(a, first, b, second)
        mixing.print_obstacles(obstacles, format)
        sys.exit(int(any(one.known for one in obstacles)))
    lines = reports.compare(first, second)
    reports.print_lines(lines, a, b, format, always_name=isinstance(first, Catalog))
    if lines and isinstance(first, list) and isinstance(second, list):
        output.say("--fit gives only what stands in the way of using them together.")
    sys.exit(int(any(line.differs for line in lines)))
