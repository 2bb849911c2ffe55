"""Reads the table that opens a PettingZoo page: rows such as `Agents`, `Parallel API` and `Observation Shape`.

One cell speaks for all agents, and may list several shapes or spaces in any order.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from envdoc.check.claims import Verdict
from envdoc.check.claims.values import any_case
from envdoc.model.envs import Env
from envdoc.model.features import Feature
from envdoc.plumbing import wording
from envdoc.views import agents
from envdoc.written.docstring import Table, plain, sections

OF_A_SPACE = any_case(r"(observation|action|state) (shape|values)")
_MARKS_IT = any_case("agents", "agent count", "parallel api")


class Row(NamedTuple):
    line: int
    label: str  # in lower case
    cell: str


def is_header(table: Table) -> bool:
    return len(table.header) == 2 and any(_MARKS_IT.fullmatch(plain(cells[0])) for _, cells in table.rows)


def rows(markdown: str) -> Iterator[Row]:
    for table in (table for section in sections(markdown) if section.is_current for table in section.tables):
        for line, cells in [(table.line, table.header), *table.rows] if is_header(table) else []:
            yield Row(line, plain(cells[0]).lower(), plain(cells[1]))


def of_spaces(markdown: str, what: str) -> Iterator[tuple[str, Row]]:
    """The rows on the `shape` or the `values` of a space, each with its role. A cell with a condition is left out."""
    for row in rows(markdown):
        if (
            (found := OF_A_SPACE.fullmatch(row.label))
            and found[2] == what
            and not re.search(r"\b(if|when)\b", row.cell)
        ):
            yield found[1], row


def leaves(env: Env, role: str) -> list[tuple[str, Feature]]:
    """What such a row is about, for each group: its one array, apart from a mask. Nothing if a group has more."""
    views = [agents.GroupView("", env)] if role == "state" else agents.groups(env)
    each = [(view.label, agents.without_mask(view.env).leaves(role) or env.leaves(role)) for view in views]
    return [(who, found[0]) for who, found in each] if all(len(found) == 1 for _, found in each) else []


def for_all(verdicts: list[tuple[str, Verdict | None]]) -> Verdict | None:
    """A cell is false if it leaves out any group."""
    if refuted := [(who, verdict) for who, verdict in verdicts if verdict and verdict.holds is False]:
        truths = [f"for {who} {verdict.truth}" if verdicts[1:] else verdict.truth for who, verdict in refuted]
        return Verdict(False, wording.listed(truths))
    return Verdict(True) if verdicts and all(verdict and verdict.holds for _, verdict in verdicts) else None
