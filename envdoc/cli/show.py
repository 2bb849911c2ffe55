"""The `show` command."""

from typing import Any

import click

from envdoc.cli import options
from envdoc.errors import EnvdocError


@click.command()
@click.argument("target")
@click.option("--dims", is_flag=True, help="One row per dimension.")
@click.option("--runs", is_flag=True, help="The seeds and actions that reach the env's rewards and endings.")
@click.option("--section", metavar="NAME", help="One part of the env's page as Markdown, such as rewards.")
@options.changes
@options.formats(*options.TABLE_FORMATS)
@options.sources
def show(
    target: str,
    dims: bool,
    runs: bool,
    section: str | None,
    kwargs: tuple[str, ...],
    wrappers: tuple[str, ...],
    variant: str | None,
    format: str,
    **flags: Any,
) -> None:
    """Describe an env (ID, ID@variant, FILE.py:Name or MODULE:Name), or the datasets at a path."""
    from envdoc.cli import describe, targets
    from envdoc.model.catalog import Catalog

    if dims + runs + (section is not None) > 1:
        raise EnvdocError("Choose one of --dims, --runs and --section.")
    if section is not None:
        describe.require_section(section, format)
    project = options.project(flags)
    stored = targets.stored(target, project)
    if isinstance(stored, Catalog):
        raise EnvdocError("That is a catalog. Show one of its ids with `envdoc show ID --catalog FILE`.")
    if stored and (runs or section or kwargs or wrappers):
        raise EnvdocError(f"{target} is a dataset. --runs, --section, --kwarg and --wrapper are for an env.")
    if stored:
        describe.print_datasets(stored, format, dims)
        return

    env, catalog = targets.one_env(target, project, variant, kwargs, wrappers, details=not dims)
    if dims:
        describe.print_dimensions(env, format)
    elif runs:
        describe.print_runs(env, format)
    elif section or format == "markdown":
        describe.print_page(env, catalog, project, section)
    else:
        describe.print_facts(env, catalog, format)
    describe.say_faults(env)
