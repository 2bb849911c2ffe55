"""The options that every command which reads envs takes."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from envdoc.config import Project
    from envdoc.model.base import Shard

Command = TypeVar("Command", bound=Callable[..., None])
TABLE_FORMATS = ("table", "markdown", "csv", "json")
_SHARED = (
    click.option(
        "--suite",
        "suites",
        multiple=True,
        metavar="MODULE[:function]",
        help="Read the ids that this registers. Repeatable.",
    ),
    click.option("--include", multiple=True, metavar="GLOB", help="Only ids that match. Repeatable."),
    click.option("--exclude", multiple=True, metavar="GLOB", help="No ids that match. Repeatable."),
    click.option(
        "--dataset",
        "datasets",
        multiple=True,
        metavar="PATH",
        help="A dataset's folder, or a metadata file. Repeatable.",
    ),
    click.option(
        "--catalog",
        "catalogs",
        multiple=True,
        metavar="FILE",
        help="Read a saved catalog instead of probing. Repeatable.",
    ),
    click.option(
        "--depth",
        type=click.Choice(["spec", "full", "deep"]),
        help="spec only makes each env, and reads no frames; full also runs it; deep searches and trains for minutes. "
        "Default: full, but spec for one that reaches outside.",
    ),
    click.option(
        "--episodes", type=int, metavar="N", help="Play this many episodes for each measured score, however slow."
    ),
    click.option("--jobs", type=int, metavar="N", help="Envs to probe at once. Default: the usable cores."),
    click.option("--timeout", type=float, metavar="SECONDS", help="The limit on one call into an env. Default: 60."),
    click.option("--no-cache", is_flag=True, help="Neither read nor write cached results."),
)
variant = click.option("--variant", metavar="NAME", help="A variant that a note names; the same as ID@NAME.")
_CHANGES = (
    click.option(
        "--kwarg",
        "kwargs",
        multiple=True,
        metavar="NAME=VALUE",
        help="Make the env with this: a Python literal, or else text. Repeatable.",
    ),
    click.option(
        "--wrapper",
        "wrappers",
        multiple=True,
        metavar="'MODULE:Class(ARGS)'",
        help="Wrap the env in this. Repeatable, innermost first.",
    ),
    variant,
)


def changes(command: Command) -> Command:
    """Adds the options that change how one env is made. The command gets `kwargs`, `wrappers` and `variant`."""
    for option in reversed(_CHANGES):
        command = option(command)
    return command


def sources(command: Command) -> Command:
    """Adds the options that choose envs and datasets. `project` reads them."""
    for option in reversed(_SHARED):
        command = option(command)
    return command


def _read_shard(_: click.Context, __: click.Parameter, text: str | None) -> Shard | None:
    if text is None:
        return None
    from envdoc.model.base import Shard

    found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter(f"'{text}' is not K/N with K from 1 to N. The first of four shards is 1/4.")
    return Shard(number=int(found[1]), total=int(found[2]))


shard = click.option(
    "--shard", metavar="K/N", callback=_read_shard, help="Split the ids into N even parts, and take the Kth, from 1."
)


def formats(*choices: str) -> Callable[[Command], Command]:
    return click.option("--format", "format", type=click.Choice(choices), default=choices[0], show_default=True)


def project(flags: dict[str, Any]) -> Project:
    """The config of the working folder's project, with the flags of `sources` laid over it."""
    from envdoc import config

    settings = {name: value for name, value in flags.items() if name not in ("no_cache", "shard")}
    loaded = config.load(Path.cwd(), **settings, cache=False if flags["no_cache"] else None)
    return loaded.model_copy(update={"shard": flags.get("shard")})
