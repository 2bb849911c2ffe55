"""What `diff --fit` prints."""

import dataclasses

import click

from envdoc.cli import output
from envdoc.cli.targets import Target, require_spaces
from envdoc.errors import EnvdocError
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env
from envdoc.plumbing import escaping, wording
from envdoc.views.mixing import obstacles
from envdoc.views.mixing.vectors import Obstacle

_HEADINGS = {True: "In the way:", False: "Not known from the files:"}


def compare(a: str, first: Target, b: str, second: Target) -> list[Obstacle]:
    """What stands in the way of using two targets together. `a` and `b` are what the user typed."""
    match _one(a, first), _one(b, second):
        case Dataset() as one, Dataset() as other:
            names = (a, b) if one.name == other.name else (one.name, other.name)
            return obstacles.of_datasets((names[0], one), (names[1], other))
        case (Dataset() as dataset, Env() as env) | (Env() as env, Dataset() as dataset):
            require_spaces(env)
            return list(obstacles.with_env((dataset.name, dataset), env))
    raise EnvdocError("--fit needs a dataset or a checkpoint's statistics on one side, and one or an env on the other.")


def _one(typed: str, target: Target) -> object:
    if not isinstance(target, list):
        return target
    if len(target) > 1:
        raise EnvdocError(
            f"{typed} holds {len(target):,} datasets: {wording.listed([one.name for one in target])}. "
            f"Write the name of one in its place, and add --dataset {typed}."
        )
    for file in target[0].damaged_files:
        output.say(f"Warning: {file.cause}")
    return target[0]


def print_obstacles(found: list[Obstacle], format: str) -> None:
    if format == "json":
        output.print_rows(list(map(dataclasses.asdict, found)), [], format)
    elif found:
        escaped, gap = (escaping.markdown, "\n") if format == "markdown" else (escaping.terminal, "")
        parts = [
            "\n".join([heading + gap, *(f"- {escaped(one.message)}" for one in some)])
            for known, heading in _HEADINGS.items()
            if (some := [one for one in found if one.known == known])
        ]
        click.echo("\n\n".join(parts))
    sure = sum(one.known for one in found)
    unknown = f" The files leave {wording.count(len(found) - sure, 'question')} open." if len(found) > sure else ""
    output.say((f"{wording.count(sure, 'obstacle')}." if sure else "No obstacle found.") + unknown)
