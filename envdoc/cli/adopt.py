"""`init` and `note`."""

from pathlib import Path
from typing import Any

import click

from envdoc.cli import options
from envdoc.cli.lock import write_lock


@click.command()
@click.option("--source", metavar="URL", help="Where CI installs envdoc from. Default: the git URL that it came from.")
@options.sources
def init(source: str | None, **flags: Any) -> None:
    """Set up a suite's repository: config, lock, and workflows for CI and hosting."""
    import contextlib

    from envdoc.cli.output import say
    from envdoc.collect import discovery, layout
    from envdoc.probe.prober import Prober
    from envdoc.publish import scaffold

    project = options.project(flags)
    suites, source = project.suites or discovery.find_suites(project), source or scaffold.own_source()
    with contextlib.closing(Prober(project)) as prober:
        prober.list_suites(suites)  # a wrong suite is reported before anything is written
    _report(scaffold.write_new(scaffold.adoption_files(project, suites, source, layout.find(project).site)))
    if project.config_file and project.config_suites != suites:
        say(f"Kept {project.config_file}. Set its suites to {suites}.")
    if not (project.root / project.lock).exists():
        write_lock(flags | {"suites": suites})
    if not source:
        say("The workflows install envdoc from the repository variable ENVDOC_SOURCE. Set it to git+URL of envdoc.")
    say("Next: `envdoc check --write-baseline`, then `envdoc build`.")


@click.command()
@click.argument("ids", nargs=-1)
@options.sources
def note(ids: tuple[str, ...], **flags: Any) -> None:
    """Write a note to start from, for IDS or for each undocumented env."""
    from envdoc.cli import progress
    from envdoc.cli.output import say
    from envdoc.collect import layout
    from envdoc.publish import scaffold
    from envdoc.written import docstring

    project = options.project(flags)
    envs = progress.gather(project, only=ids).catalog.envs
    wanted = envs if ids else [env for env in envs if env.env_class and not env.notes and not docstring.texts(env)]
    _report(scaffold.write_new(scaffold.note_stubs(wanted, layout.find(project).notes)))
    if not wanted:
        say("Every env has a docstring or a note.")


def _report(is_new: dict[Path, bool]) -> None:
    from envdoc.cli.output import say
    from envdoc.plumbing import files

    for path, written in is_new.items():
        say(f"Wrote {files.shown(path)}." if written else f"Kept {files.shown(path)}, which exists.")
