"""What fills a table: a value as text for readers or as strict JSON for programs, and small tables of text."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from envdoc.plumbing import wording

Row = dict[str, Any]  # values by key


class Verbatim(str):
    """Text that is shown as code."""


class RunNumber(str):
    """The number of a kept run, which a page links to the run."""


class Grid(NamedTuple):
    """A small table of finished text, which each flavour of page draws in its own way."""

    headings: list[str]
    rows: list[list[str]]


def grid(rows: Iterable[Mapping[str, str | None]]) -> Grid:
    """A table from rows that map headings to cells. A column with nothing in it is left out."""
    listed = list(rows)
    headings = [heading for heading in listed[0] if any(row[heading] for row in listed)] if listed else []
    return Grid(headings, [[row[heading] or "" for heading in headings] for row in listed])


def plain_text(value: Any) -> str:
    """Any value of a table as text."""
    if value is None or isinstance(value, bool):
        return wording.yes_no(value)
    if isinstance(value, int | float):
        return wording.measured(value)
    if isinstance(value, list):
        items = [plain_text(item) for item in value]
        return ("; " if any(" " in item for item in items) else " ").join(items)
    if isinstance(value, dict):
        return " + ".join(f"{wording.number(weight)} × {name}" for name, weight in value.items()).replace("+ -", "- ")
    return str(value)


def strict(value: Any) -> Any:
    """The value as strict JSON can hold it."""
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {math.inf: "Infinity", -math.inf: "-Infinity"}.get(value)  # NaN is unknown
    return value
