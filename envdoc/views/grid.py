"""A small table of finished text, which each flavour of page draws in its own way."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Verbatim(str):
    """Text that is shown as code."""


class Grid(NamedTuple):
    headings: list[str]
    rows: list[list[str]]


def grid(rows: Iterable[Mapping[str, str | None]]) -> Grid:
    """A table from rows that map headings to cells. A column with nothing in it is left out."""
    listed = list(rows)
    headings = [heading for heading in listed[0] if any(row[heading] for row in listed)] if listed else []
    return Grid(headings, [[row[heading] or "" for heading in headings] for row in listed])
