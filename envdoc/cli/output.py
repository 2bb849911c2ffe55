"""Rows on stdout, as a table, Markdown, CSV or JSON. Everything else goes to stderr."""

import csv
import json
import math
import sys
from collections.abc import Sequence
from typing import Any

import click
from rich.cells import cell_len

from envdoc.plumbing import escaping
from envdoc.views.columns import Row, plain_text
from envdoc.views.table import strict


def say(message: str) -> None:
    click.echo(escaping.terminal(message), err=True)


def print_rows(rows: list[Row], columns: Sequence[str], format: str) -> None:
    if format == "json":
        click.echo(json.dumps(strict(rows), indent=2, allow_nan=False))
    elif format == "csv":
        lines = [columns, *([_spreadsheet_cell(row.get(name)) for name in columns] for row in rows)]
        csv.writer(sys.stdout, lineterminator="\n").writerows(lines)
    else:
        cells = [list(columns), *([plain_text(row.get(name)) for name in columns] for row in rows)]
        click.echo(markdown_table(cells) if format == "markdown" else aligned(cells))


def markdown_table(cells: Sequence[Sequence[str]]) -> str:
    header, *body = (f"| {' | '.join(map(escaping.markdown, line))} |" for line in cells)
    return "\n".join([header, "|---" * len(cells[0]) + "|", *body])


def aligned(cells: list[list[str]]) -> str:
    safe = [[escaping.terminal(cell) for cell in line] for line in cells]
    widths = [max(map(cell_len, column)) for column in zip(*safe, strict=True)]
    padded = (
        (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)) for line in safe
    )
    return "\n".join("  ".join(line).rstrip() for line in padded)


def _spreadsheet_cell(value: Any) -> Any:
    if isinstance(value, str | list):
        return escaping.spreadsheet(plain_text(value))
    if isinstance(value, float) and not math.isfinite(value):
        return strict(value)
    return json.dumps(value) if isinstance(value, bool) else value
