"""`init` and `note`."""

from pathlib import Path
from typing import Any

import click

from envdoc.cli import options
from envdoc.cli.gate import write_lock
from envdoc.errors import EnvdocError

_NO_SOURCE = (
    "This envdoc came from no address that CI can reach. In both workflows, set ENVDOC_SOURCE to "
    "git+https://HOST/OWNER/envdoc. Until then they read the repository variable of that name."
)


@click.command()
@click.option(
    "--source", metavar="URL", help="Where CI installs envdoc from. Default: its git URL, or the remote of its clone."
)
@options.sources
def init(source: str | None, **flags: Any) -> None:
    """Set up a suite's repository: config, lock, and workflows for CI and hosting."""
    from envdoc.cli.output import say
    from envdoc.collect import discovery, layout
    from envdoc.plumbing import wording
    from envdoc.publish import installation, scaffold

    project = options.project(flags)
    suites = project.suites or discovery.find_suites(project)
    specs = discovery.selected_specs(project, suites)  # a wrong suite is reported before anything is written
    source = installation.as_requirement(source) if source else installation.own_source()
    python = installation.python_version(project.root)
    oldest = f"3.{installation.OLDEST_MINOR}"

    config = {} if project.config_file else scaffold.config_file(project, suites, specs)
    workflows = scaffold.workflow_files(project.root, layout.find(project).site, source, python or oldest)
    is_new = scaffold.write_new(config | workflows)
    _report(is_new)
    if project.config_file and project.config_suites != suites:
        say(f"Kept {project.config_file}. Set its suites to {suites}.")
    if project.config_file and not project.documents and (pages := scaffold.documents(project, specs)):
        say(f"To show, sync and check {wording.listed(list(pages))}, add `documents` to {project.config_file}.")
    if not (project.root / project.lock).exists():
        _try_to_lock(flags | {"suites": suites})
    if any(map(is_new.get, workflows)):
        say(f"The workflows install envdoc from {source}." if source else _NO_SOURCE)
        if not python:
            say(f"Warning: they use Python {oldest}, the oldest that envdoc runs on. The project does not allow it.")
    say("Next: `envdoc check --write-baseline`, then `envdoc build`.")


def _try_to_lock(flags: dict[str, Any]) -> None:
    """Write a first lock. All else works without one, so a failure does not fail `init`."""
    from envdoc.cli.output import say

    try:
        write_lock(flags)
    except EnvdocError as error:
        say(f"No lock yet; `envdoc lock` writes one. {error}")


@click.command()
@click.argument("ids", nargs=-1)
@options.sources
def note(ids: tuple[str, ...], **flags: Any) -> None:
    """Draft a note from what is known, for IDS or for each undocumented env."""
    from envdoc.cli import progress
    from envdoc.cli.output import say
    from envdoc.collect import layout
    from envdoc.publish import scaffold
    from envdoc.written import docstring

    project = options.project(flags)
    envs = progress.gather(project, only=ids).catalog.envs
    wanted = envs if ids else [env for env in envs if env.env_class and not env.notes and not docstring.texts(env)]
    if wanted:
        _report(scaffold.write_new(scaffold.note_drafts(wanted, layout.folder_for_new_notes(project))))
    else:
        say("Every env has a docstring or a note.")


def _report(is_new: dict[Path, bool]) -> None:
    from envdoc.cli.output import say
    from envdoc.plumbing import files

    for path, written in is_new.items():
        say(f"Wrote {files.shown(path)}." if written else f"Kept {files.shown(path)}, which exists.")
