"""Reads the Min and Max cells of tables of dimensions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from envdoc.check.claims.claim import Claim
from envdoc.check.claims.phrases import NUMBER
from envdoc.check.claims.values import as_number, evaluate, last_digit
from envdoc.written.docstring import plain
from envdoc.written.names import MAXIMUM, MINIMUM, DimensionTable, dimension_tables


class Cell(NamedTuple):
    """A bound in a table, with what it takes to find the dimension that it is about."""

    number: float
    slack: float
    row: int
    table: DimensionTable
    rivals: list[DimensionTable]  # the text's other tables


def read(markdown: str) -> Iterator[Claim]:
    tables = list(dimension_tables(markdown))
    for found in tables:
        rivals = [other for other in tables if other is not found]
        for side, heading in (("min", MINIMUM), ("max", MAXIMUM)):
            if (column := found.table.column(heading)) is None:
                continue
            for index, (line, cells) in found.rows.items():
                stated = plain(cells[column])
                if number := _read(stated):
                    yield Claim(side, f"{found.role}[{index}]", stated, line, Cell(*number, index, found, rivals))


def _read(cell: str) -> tuple[float, float] | None:
    """The value, and how far off it may be."""
    text = re.sub(r"\s+\(.*\)$", "", cell.replace("$", "")).strip()
    bare = re.sub(r"^[~≈]\s*|\s*(rad|m)(/s)?$", "", text)
    if re.fullmatch(NUMBER, bare):
        is_exact = bare.lstrip("+-−").isdigit() and text[0] not in "~≈"
        return as_number(bare), last_digit(bare) * (0.499 if is_exact else 0.999)
    try:
        value = evaluate(bare)
    except ValueError:
        return None
    return (value, 0) if isinstance(value, float) else None
