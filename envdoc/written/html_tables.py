"""Reads the rows of a table that is written in HTML."""

import re

from bs4 import BeautifulSoup, Tag

MAX_SPAN = 64


def rows(html: str) -> list[list[tuple[int, list[str]]]]:
    """For each table, its rows: the line within the text, and the cells as inline Markdown.

    The first row is the header, and is empty where the table has none. A cell that spans rows is empty in the later
    ones, as people write it in Markdown.
    """
    tables: dict[int, list[Tag]] = {}
    for row in BeautifulSoup(html, "html.parser").find_all("tr"):
        tables.setdefault(id(row.find_parent("table")), []).append(row)
    return [found for table in tables.values() if (found := _table(table))]


def _table(tags: list[Tag]) -> list[tuple[int, list[str]]]:
    has_header = tags[0].find_parent("thead") or not tags[0].find("td")
    found = []
    covered: set[tuple[int, int]] = set()
    for at, row in enumerate(tags):
        cells: list[str] = []
        own = [cell for cell in row.find_all(("td", "th")) if cell.find_parent("tr") is row]
        for cell in [cell.extract() for cell in own]:  # one that is not closed would hold the next
            while (at, len(cells)) in covered:
                cells.append("")
            covered |= {(at + below, len(cells)) for below in range(1, _span(cell, "rowspan"))}
            cells += [_markdown(cell), *[""] * (_span(cell, "colspan") - 1)]
        found.append(((row.sourceline or 1) - 1, cells))
    if not has_header:
        found.insert(0, (found[0][0], []))
    width = max(len(cells) for _, cells in found)
    return [(line, cells + [""] * (width - len(cells))) for line, cells in found] if width else []


def _span(cell: Tag, name: str) -> int:
    given = str(cell.get(name, ""))
    return min(int(given), MAX_SPAN) if re.fullmatch("[1-9][0-9]?", given) else 1


def _markdown(cell: Tag) -> str:
    for code in cell.find_all(("code", "tt")):
        code.replace_with(f"`{code.get_text().strip()}`")
    for gap in cell.find_all(("br", "p", "li")):
        gap.insert_before(" ")
    return " ".join(cell.get_text().split())
