"""Rows on stdout, as a table, Markdown, LaTeX, CSV or JSON. Everything else goes to stderr."""

import csv
import json
import math
import re
import sys
from collections.abc import Sequence
from typing import Any

import click
from rich.cells import cell_len

from envdoc.plumbing import escaping
from envdoc.views.cells import Row, plain_text, strict
from envdoc.views.fact import Fact, Subject, row_of

PARAGRAPH_WIDTH = 18  # a column that is this wide on the site holds sentences, which LaTeX must be told to wrap


def say(message: str) -> None:
    click.echo(escaping.terminal(message), err=True)


def print_values(subjects: Sequence[Subject], columns: Sequence[Fact[Subject]], format: str) -> None:
    """Print a table for programs: values, under the columns' keys."""
    rows = [row_of(subject, columns) for subject in subjects]
    keys = [column.key for column in columns]
    if format == "csv":  # a range takes two cells
        rows = [_with_ends(row, columns) for row in rows]
        keys = list(dict.fromkeys(key for column in columns for key in column.csv_keys))
    print_rows(rows, keys, format)


def print_words(subjects: Sequence[Subject], columns: Sequence[Fact[Subject]], format: str) -> None:
    """Print a table for readers. A terminal's has the keys over it, since its reader types them."""
    header = [column.key if format == "table" else column.heading for column in columns]
    cells = [header, *([column.text(subject) for column in columns] for subject in subjects)]
    if format == "latex":
        click.echo(latex_table(cells, columns))
    else:
        print_cells(cells, format)


def print_rows(rows: list[Row], columns: Sequence[str], format: str) -> None:
    """Print these keys of the rows. JSON has all their keys."""
    if format == "json":
        click.echo(json.dumps(strict(rows), indent=2, allow_nan=False))
    elif format == "csv":
        lines = [columns, *([_spreadsheet_cell(row.get(name)) for name in columns] for row in rows)]
        csv.writer(sys.stdout, lineterminator="\n").writerows(lines)
    else:
        cells = [list(columns), *([plain_text(row.get(name)) for name in columns] for row in rows)]
        print_cells(cells, format)


def print_cells(cells: list[list[str]], format: str) -> None:
    """Print a header and rows of text, as Markdown or for a terminal."""
    click.echo(markdown_table(cells) if format == "markdown" else aligned(cells))


def markdown_table(cells: Sequence[Sequence[str]]) -> str:
    header, *body = (f"| {' | '.join(map(escaping.markdown, line))} |" for line in cells)
    return "\n".join([header, "|---" * len(cells[0]) + "|", *body])


def latex_table(cells: Sequence[Sequence[str]], columns: Sequence[Fact[Any]]) -> str:
    header, *body = (" & ".join(map(_latex_cell, line, columns)) + r" \\" for line in cells)
    layout = "".join(map(_latex_layout, columns))
    opening = [r"% Needs \usepackage{booktabs}", rf"\begin{{tabular}}{{{layout}}}", r"\toprule"]
    return "\n".join([*opening, header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"])


def aligned(cells: list[list[str]]) -> str:
    """The cells in columns, for a terminal."""
    safe = [[escaping.terminal(cell) for cell in line] for line in cells]
    widths = [max(map(cell_len, column)) for column in zip(*safe, strict=True)]
    padded = (
        (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)) for line in safe
    )
    return "\n".join("  ".join(line).rstrip() for line in padded)


def _latex_layout(column: Fact[Any]) -> str:
    if column.width >= PARAGRAPH_WIDTH:
        return r"p{0.4\linewidth}"
    return "r" if column.kind == "number" else "l"


def _latex_cell(text: str, column: Fact[Any]) -> str:
    escaped = escaping.latex(text)
    has_numbers = column.kind in ("number", "range")
    return re.sub(r"(?<!\S)-(?=\w)", "$-$", escaped) if has_numbers else escaped  # a minus, not a hyphen


def _with_ends(row: Row, columns: Sequence[Fact[Any]]) -> Row:
    ranges = (column for column in columns if column.kind == "range" and row[column.key])
    return row | {key: end for column in ranges for key, end in zip(column.csv_keys, row[column.key], strict=True)}


def _spreadsheet_cell(value: Any) -> Any:
    if isinstance(value, dict):
        return json.dumps(strict(value))
    if isinstance(value, str | list):
        return escaping.spreadsheet(plain_text(value))
    if isinstance(value, float) and not math.isfinite(value):
        return strict(value)
    return json.dumps(value) if isinstance(value, bool) else value
