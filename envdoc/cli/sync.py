"""The `sync` command, and how a region's command is run: in this process, on one gathering, with no shell."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import io
import shlex
import sys
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from envdoc.cli import options, viewing
from envdoc.errors import EnvdocError

if TYPE_CHECKING:
    from envdoc.collect.gather import Collection
    from envdoc.collect.selection import Key
    from envdoc.config import Project
    from envdoc.model.findings import Finding
    from envdoc.publish.documents import Printer
    from envdoc.written.regions import Region

REGION_COMMANDS = {"list": viewing.list_, "show": viewing.show, "diff": viewing.diff}
# They choose what is printed. Any other flag would change what is measured, run code or write a file.
REGION_FLAGS = (
    "--include",
    "--exclude",
    "--columns",
    "--sort",
    "--can",
    "--pivot",
    "--variants",
    "--variant",
    "--section",
    "--dims",
    "--runs",
    "--fit",
)


@click.command()
@options.sources
def sync(**flags: Any) -> None:
    """Rewrite the marked regions of the config's documents."""
    from envdoc.cli import progress
    from envdoc.cli.output import say
    from envdoc.plumbing import files, wording
    from envdoc.publish import documents
    from envdoc.written.regions import CLOSER, OPENER

    project = options.project(flags)
    if not project.documents:
        raise EnvdocError('The config names no documents. Add `documents = ["README.md"]` to it.')
    marked = documents.read(project)
    if not marked:
        say(f"No document has a region. Mark one with the lines `{OPENER}` and `{CLOSER}`.")
        return
    # Gathered as `check` does, stopping each stage where the lock did, so that both see the same figures.
    collection = progress.gather(project, details=True, gate="sync")
    printer = _printer(project, collection)
    for file in marked:
        file.as_saved_now().stale(printer)  # all first, so that a bad command changes no file
    has_kept = False
    for file in (file.as_saved_now() for file in marked):  # it may have been saved since it was read
        stale, kept = file.stale(printer)
        if stale:
            file.rewrite(stale)
            say(f"Wrote {wording.count(len(stale), 'region')} of {files.shown(file.path)}.")
        for sentence in kept if stale or kept else [f"{files.shown(file.path)} is up to date."]:
            say(sentence)
        has_kept |= bool(kept)
    if has_kept:
        progress.summarise(collection)
        sys.exit(1)


def stale_regions(project: Project, collection: Collection) -> tuple[list[Finding], list[str]]:
    """The gate's findings on regions, and why any were not checked. `collection` is gathered with details."""
    from envdoc.cli import progress
    from envdoc.cli.output import say
    from envdoc.publish import documents

    is_left_out = project.rules.get("stale-region") == "off" or (project.shard and project.shard.number > 1)
    marked = [] if is_left_out else documents.read(project)
    if not marked:
        return [], []
    if _flags_changed_the_envs(project):
        return [], ["Regions were not checked: they show the config's envs, and flags chose others or another depth."]
    if project.shard:
        say("The first shard checks the regions too, and they need every env.")
        project = project.model_copy(update={"shard": None})
        collection = progress.gather(project, details=True, gate="sync")
    found, unchecked = [], []
    printer = _printer(project, collection)
    for file in marked:
        stale, kept = file.stale(printer)
        found += [documents.finding(project, file, region) for region in stale]
        unchecked += [f"Not checked: {sentence}" for sentence in kept]
    return found, unchecked


def _flags_changed_the_envs(project: Project) -> bool:
    from envdoc import config

    plain = config.load(project.root)
    narrowed = any(getattr(project, key) != getattr(plain, key) for key in ("include", "exclude", "depth", "episodes"))
    return project.other_sources or narrowed


def _printer(project: Project, collection: Collection) -> Printer:
    """Gives what a command prints as Markdown, of the envs and datasets in `collection`."""
    from envdoc import config
    from envdoc.collect.gaps import Gaps
    from envdoc.publish.documents import WouldBeWorse

    gaps = Gaps(project, collection)
    # An env's page quotes its documents, and a README should not repeat itself.
    envs = [env.model_copy(update={"documents": []}) for env in collection.catalog.envs]
    unquoted = dataclasses.replace(collection, catalog=collection.catalog.model_copy(update={"envs": envs}))

    @functools.cache
    def run(command: str) -> tuple[str, list[Key], str]:
        """What the command prints, the ids that it shows, and its name."""
        context = _parse(command, project)
        given, is_list = context.params, context.command is viewing.list_
        globs = config.load(project.root, include=given["include"], exclude=given["exclude"]) if is_list else None
        keys = gaps.shown_by([given[key] for key in ("target", "a", "b") if key in given], globs)
        if reason := gaps.left_out(keys):
            raise WouldBeWorse(reason)
        context.obj = unquoted if context.command is viewing.show else collection
        return _output(context), keys, context.command.name or ""

    def printed(region: Region) -> str:
        try:
            text, keys, name = run(region.command)
        except click.ClickException as error:
            raise EnvdocError(error.format_message()) from error
        if not region.holds(text) and (reason := gaps.worse(region, text, keys, name)):
            raise WouldBeWorse(reason)
        return text

    return printed


def _parse(text: str, project: Project) -> click.Context:
    """A region's command, ready to run."""
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise EnvdocError(f"The command cannot be read: {str(error).lower()}.") from error
    name, *arguments = (words[1:] if words[:1] == ["envdoc"] else words) or [""]
    if name not in REGION_COMMANDS:
        raise EnvdocError(f"A region's command is list, show or diff, and not '{name}'.")
    context = REGION_COMMANDS[name].make_context(name, ["--format", "markdown", *arguments], help_option_names=[])

    harmless = {"format": "markdown", "suites": tuple(project.suites)}  # these say what holds anyway
    for option in context.command.params:
        key, flag = option.name or "", option.opts[0]
        is_given = context.get_parameter_source(key) is ParameterSource.COMMANDLINE
        is_allowed = isinstance(option, click.Argument) or flag in REGION_FLAGS
        if is_given and not is_allowed and (key, context.params[key]) not in harmless.items():
            raise EnvdocError(
                f"A region cannot choose {flag}: it shows the config's envs, as Markdown. "
                "For other arguments or wrappers, name a variant in a note, and show ID@variant."
            )
    return context


def _output(context: click.Context) -> str:
    """What a command prints on stdout. Its closing summary is dropped, and so is the status that `diff` exits with."""
    stdout = io.StringIO()
    with context, contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(io.StringIO()):
        try:
            context.command.invoke(context)
        except SystemExit as stop:
            if stop.code not in (0, 1):  # Ctrl-C
                raise
    return stdout.getvalue()
