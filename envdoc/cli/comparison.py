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


def print_lines(lines: list[Line], a: str, b: str, format: str) -> None:
    differences = sum(line.differs for line in lines)
    if format == "json":
        output.print_rows(list(map(dataclasses.asdict, lines)), [], format)
    elif lines:
        several, only_differences = len({line.subject for line in lines}) > 1, differences == len(lines)
        header = ["subject"] * several + ["fact", a, b] + ["fit"] * (not only_differences)
        body = [
            [line.subject] * several
            + [line.fact, line.a or "absent", line.b or "absent"]
            + [_verdict(line)] * (not only_differences)
            for line in lines
        ]
        click.echo((output.markdown_table if format == "markdown" else output.aligned)([header, *body]))
    output.say(f"{wording.count(differences, 'difference')}." if differences else "No difference found.")


def _fit(datasets: list[Dataset], env: Env) -> list[Line]:
    if not env.features:
        raise EnvdocError(f"{env.id} has no spaces to compare with: {env.failure}.")
    return [line for dataset in datasets for line in fit(dataset, env)]


def _verdict(line: Line) -> str:
    return "MISFIT" if line.differs else "fits" if line.a and line.b else "one side only"
