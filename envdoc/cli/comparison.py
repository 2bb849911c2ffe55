"""Picks the comparison that fits two targets, and prints it."""

import dataclasses

import click

from envdoc.cli import output
from envdoc.cli.targets import Target
from envdoc.errors import EnvdocError
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env
from envdoc.plumbing import wording
from envdoc.views import diff
from envdoc.views.diff import Line
from envdoc.views.fit import fit


def compare(a: Target, b: Target) -> list[Line]:
    match a, b:
        case Env() as first, Env() as second:
            return diff.envs(first, second)
        case Catalog() as old, Catalog() as new:
            return diff.catalogs(old, new)
        case [[one], [other]]:
            return diff.datasets(one, other)
        case [list() as before, list() as after]:
            return diff.dataset_lists(before, after)
        case [list() as datasets, Env() as env]:
            return _fit(datasets, env)
        case [Env() as env, list() as datasets]:
            return [dataclasses.replace(line, a=line.b, b=line.a) for line in _fit(datasets, env)]
    raise EnvdocError("A catalog can be compared only with another catalog.")


def print_lines(lines: list[Line], a: str, b: str, format: str, always_name: bool = False) -> None:
    """`always_name` says what each line is about, even where all are about one thing."""
    if format == "json":
        output.print_rows(list(map(dataclasses.asdict, lines)), [], format)
    elif lines:
        cells = _cells(lines, a, b, always_name)
        click.echo(output.markdown_table(cells) if format == "markdown" else output.aligned(cells))
    differences = sum(line.differs for line in lines)
    output.say(f"{wording.count(differences, 'difference')}." if differences else "No difference found.")


def _cells(lines: list[Line], a: str, b: str, always_name: bool) -> list[list[str]]:
    """The header and the rows. The subject and the verdict have a column only where they tell something."""
    columns = [
        ["fact", *(line.fact for line in lines)],
        [a, *(line.a or "absent" for line in lines)],
        [b, *(line.b or "absent" for line in lines)],
    ]
    subjects = [line.subject for line in lines]
    if len(set(subjects)) > 1 or always_name:
        columns.insert(0, ["subject", *subjects])
    if not all(line.differs for line in lines):
        columns.append(["fit", *map(_verdict, lines)])
    return [list(row) for row in zip(*columns, strict=True)]


def _fit(datasets: list[Dataset], env: Env) -> list[Line]:
    if not env.features:
        raise EnvdocError(f"{env.name} has no spaces to compare with: {env.failure}.")
    return [line for dataset in datasets for line in fit(dataset, env)]


def _verdict(line: Line) -> str:
    if line.differs:
        return "MISFIT"
    return "fits" if line.a and line.b else "one side only"
