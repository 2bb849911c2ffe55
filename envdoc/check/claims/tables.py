"""Reads a table as a list of short statements, such as "Time limit: 200"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from envdoc.check.claims import header
from envdoc.check.claims.values import any_case
from envdoc.written.docstring import Prose, Section, Table, plain

Statement = tuple[Prose, str | None]  # with the name of the env that it is about, if its row or column gives one

_FACT = any_case(r"\b(obs|observations?|actions?|steps|limit|horizon|episode length|threshold|reward range|dt)\b")
_PLAIN_VALUES = any_case(r"(values?|details?|space|spec(ification)?|type)?")
_NUMBERED = re.compile(r"^(\d+[.)]|[-*•]) ")
# In a table of the parts of a space, the words for each column.
_OF_A_PART = {r"shape|dim(ension)?s?|size": "shape", r"(d|data )?type|space": "", r"range|bounds|values": "in range"}


def statements(table: Table, section: Section) -> Iterator[Statement]:
    if section.topic in ("observation", "action") and table.column(r"key|name|field|component|observation") == 0:
        yield from _of_parts(table)
    if header.is_header(table):  # its rows on spaces have a reader of their own
        table = replace(table, rows=[row for row in table.rows if not header.OF_A_SPACE.fullmatch(plain(row[1][0]))])
    if len(table.header) == 2:
        yield from _of_summary(table)
    if len(table.header) >= 2:
        yield from _of_several_envs(table)


def _of_summary(table: Table) -> Iterator[Statement]:
    """Each row is a name and a value. A row with no name goes on with the one above, as an item under it."""
    header_is_a_row = _FACT.search(table.header[0]) and re.search(r"\d", table.header[1])
    for line, (name, value) in [(table.line, table.header), *table.rows] if header_is_a_row else table.rows:
        if name:
            yield _item(line, f"{_label(name)}: {value}"), None
        else:
            yield Prose(line, _NUMBERED.sub("", value), 2, opens_item=True), None


def _of_several_envs(table: Table) -> Iterator[Statement]:
    """Each row is an env and each column a fact, or the other way round."""
    for line, (first, *cells) in table.rows:
        for heading, cell in zip(table.header[1:], cells, strict=False):
            if not re.search(r"\d", cell) or plain(first).isdecimal():
                continue
            if _FACT.search(heading):
                yield _item(line, f"{_label(heading)}: {cell}"), plain(first)
            elif _FACT.search(first) and len(cells) > 1:
                is_of_any_env = _PLAIN_VALUES.fullmatch(plain(heading))
                yield _item(line, f"{_label(first)}: {cell}"), None if is_of_any_env else plain(heading)


def _of_parts(table: Table) -> Iterator[Statement]:
    """Each row is a key of a Dict."""
    for pattern, words in _OF_A_PART.items():
        column = table.column(pattern)
        for line, cells in table.rows if column and (words or len(table.header) > 2) else []:
            value = plain(cells[column or 0])
            shape = f"({value},)" if words == "shape" and value.isdecimal() else value
            key = plain(cells[0]).strip("\"'")
            yield _item(line, f"`{key}`: {words} `{shape}`"), None


def _label(cell: str) -> str:
    return re.sub(r":(?=\**$)", "", cell)


def _item(line: int, text: str) -> Prose:
    return Prose(line, text, 1, opens_item=True)
