"""What `show` and `diff` print. It stands apart from the commands, so that `--help` need not import it."""

import dataclasses
import json
import shutil
import sys
from collections.abc import Sequence

import click

from envdoc.cli import output, progress
from envdoc.cli.targets import Target, require_spaces
from envdoc.config import Project
from envdoc.errors import EnvdocError, suggest
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env
from envdoc.plumbing import escaping, wording
from envdoc.views import brief, diff, effects, runs, scores, spaces, table
from envdoc.views.cells import Grid, Row
from envdoc.views.diff import Line
from envdoc.views.fit import fit

MAX_WIDTH = 100  # longer lines are hard to read


def print_facts(env: Env, catalog: Catalog, format: str) -> None:
    if format != "table":
        _print_records([env], table.env_rows([env]), format)
        return
    click.echo(brief.as_text(env, catalog, _width()))
    if env.observation_space and sys.stdout.isatty():
        output.say(
            "More: --dims, --actions, --arguments, --runs, --scores, --section NAME, or --format markdown for all."
        )


def require_section(section: str, format: str) -> None:
    """Checks `--section` before any env is probed."""
    from envdoc.render.standalone import SECTIONS  # late: it imports Jinja

    if section not in SECTIONS:
        raise EnvdocError(f"'{section}' is not a section.{suggest(section, SECTIONS)} They are: {', '.join(SECTIONS)}.")
    if format not in ("table", "markdown"):
        raise EnvdocError(f"A section is Markdown, and cannot be {format}. Without --section, JSON has every fact.")


def print_page(env: Env, catalog: Catalog, project: Project, section: str | None) -> None:
    """The env's page or a section of it. In a region it has no findings, which move with the document's lines."""
    from envdoc.check import gate
    from envdoc.render import standalone

    findings = []
    if progress.in_region():
        env = env.model_copy(update={"documents": []})  # or the region would hold the file that holds it
    elif section is None:
        findings = gate.for_pages(catalog, project)
    click.echo(standalone.markdown(catalog, env, findings, section), nl=False)


def print_dimensions(env: Env, format: str) -> None:
    _print_dimensions(spaces.dimension_rows(env.name, env.features), format)


def print_runs(env: Env, format: str) -> None:
    rows = runs.rows(env)
    if format == "json":
        output.print_rows(rows, runs.KEYS, format)
    elif format == "csv":
        output.print_rows([row | {"actions": json.dumps(row["actions"])} for row in rows], runs.KEYS, format)
    elif rows:
        output.print_cells(runs.cells(env, _width()), format)
        output.say(f"Runs of {env.name}. 3*1 is action 1 for three steps; --format json gives every action.")
    if not rows:
        output.say(
            f"No run of {env.name} was kept: {_why_no_runs(env, otherwise='none could be confirmed by a replay')}."
        )


def print_scores(env: Env, format: str) -> None:
    _print_table(scores.rows(env), scores.KEYS, scores.table(env), format)
    if not env.sample:
        output.say(f"No policy of {env.name} was scored: {_why_no_runs(env, otherwise='it took no step')}.")
        return
    threshold = env.spec.reward_threshold
    solved = "" if threshold is None else f" The task counts as solved at {wording.number(threshold, 6)}."
    output.say(f"After ± stands the standard error. --episodes N and --depth deep buy more.{solved}")
    if env.why_not_learned:
        output.say(f"No policy was learned, since {env.why_not_learned}.")


def print_actions(env: Env, format: str) -> None:
    _print_table(effects.action_rows(env), effects.ACTION_KEYS, effects.actions(env), format)
    if env.experiments.actions:
        output.say(effects.how_actions_were_tried(env))
    else:
        too_many = "its actions are too many, or are not numbers, or the experiment failed"
        output.say(f"No action of {env.name} was tried: {_why_no_runs(env, otherwise=too_many)}.")


def print_arguments(env: Env, format: str) -> None:
    _print_table(effects.argument_rows(env), effects.ARGUMENT_KEYS, effects.arguments(env), format)
    if not env.arguments:
        output.say(f"{env.name} names no argument.")


def _print_table(rows: list[Row], keys: Sequence[str], table: Grid, format: str) -> None:
    """The rows for a program, or the page's table for a reader."""
    if format == "json":
        output.print_rows(rows, keys, format)
    elif format == "csv":
        flat = [
            {key: json.dumps(value) if isinstance(value, list) else value for key, value in row.items()} for row in rows
        ]
        output.print_rows(flat, keys, format)
    elif table.rows:
        output.print_cells([table.headings, *table.rows], format)


def say_faults(env: Env) -> None:
    if env.failure:
        output.say(f"Warning: {env.name}: {env.status}: {env.failure}")
    for remark in env.remarks:
        output.say(f"Warning: {remark}")


def print_datasets(datasets: list[Dataset], format: str, dims: bool) -> None:
    from envdoc.views.datasets import dataset_dimension_rows, dataset_lines, dataset_row

    if dims:
        _print_dimensions([row for dataset in datasets for row in dataset_dimension_rows(dataset)], format)
    elif format in ("json", "csv"):
        _print_records(datasets, list(map(dataset_row, datasets)), format)
    else:
        for index, dataset in enumerate(datasets):
            if index:
                click.echo()
            output.print_rows(dataset_lines(dataset), ("fact", "value"), format)
    for file in (file for dataset in datasets for file in dataset.damaged_files):
        output.say(f"Warning: {file.cause}")


def _print_records(subjects: list[Env] | list[Dataset], rows: list[Row], format: str) -> None:
    """The rows of `list`. JSON has the whole record too, under `record`."""
    records = [json.loads(subject.model_dump_json()) for subject in subjects]
    whole = [row | {"record": record} for row, record in zip(rows, records, strict=True)]
    output.print_rows(whole, list(rows[0]), format)


def _print_dimensions(rows: list[Row], format: str) -> None:
    columns = list(rows[0]) if rows else ["subject", "feature", "index"]
    if format in ("table", "markdown"):
        columns = [name for name in columns if any(row[name] not in (None, []) for row in rows)] or columns
    output.print_rows(rows, columns, format)


def _why_no_runs(env: Env, otherwise: str) -> str:
    if env.failure:
        return "it failed"
    if env.held_back:
        return "it was held back"
    if env.depth == "spec":
        return "at --depth spec it is not run"
    if not env.randomness.can_replay:
        return "it is not reproducible, so no run could be repeated"
    return otherwise if env.reached else "its catalog is from before runs were kept"


def _width() -> int:
    """The terminal's. A pipe gets the same text on every machine."""
    return min(shutil.get_terminal_size().columns, MAX_WIDTH) if sys.stdout.isatty() else MAX_WIDTH


def compare(a: Target, b: Target) -> list[Line]:
    """The lines of the comparison that fits the two targets."""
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
        output.print_rows([line.row for line in lines], [], format)
    elif lines:
        output.print_cells(_cells(lines, a, b, always_name), format)
        sentences = [line.summary for line in lines if line.summary]
        escaped = escaping.markdown if format == "markdown" else escaping.terminal
        click.echo("".join(f"\n{escaped(sentence)}" for sentence in sentences), nl=bool(sentences))
    differences = sum(line.differs for line in lines)
    output.say(f"{wording.count(differences, 'difference')}." if differences else "No difference found.")


def _cells(lines: list[Line], a: str, b: str, always_name: bool) -> list[list[str]]:
    """The header and the rows. The subject and the verdict have a column only where they tell something."""
    columns = [
        ["fact", *(line.fact for line in lines)],
        [a, *(line.sides[0] for line in lines)],
        [b, *(line.sides[1] for line in lines)],
    ]
    subjects = [line.subject for line in lines]
    if len(set(subjects)) > 1 or always_name:
        columns.insert(0, ["subject", *subjects])
    if not all(line.differs for line in lines):
        columns.append(["fit", *(line.verdict for line in lines)])
    return [list(row) for row in zip(*columns, strict=True)]


def _fit(datasets: list[Dataset], env: Env) -> list[Line]:
    require_spaces(env)
    return [line for dataset in datasets for line in fit(dataset, env)]
