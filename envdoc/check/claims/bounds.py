"""Reads the stated bounds of spaces: in tables of dimensions, in a `Box(...)` and in prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from envdoc.check.claims import literals
from envdoc.check.claims.claim import Claim
from envdoc.check.claims.phrases import INTERVAL, any_case, either
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.subjects import LITERAL, predicates, role_of
from envdoc.check.claims.values import Figure, as_figure, as_interval
from envdoc.written.docstring import plain
from envdoc.written.names import MAXIMUM, MINIMUM, DimensionTable, dimension_tables

_WITHIN = either(
    r"\b(?:with)?in (?:the )?(?:(?:range|interval)(?: of)? )?", r"\bvalues (?=\{)", "(?=between|from|range)"
)
_RANGE = any_case(rf"([^:;]{{0,90}}?){_WITHIN}({INTERVAL})")
_THE_VALUES = any_case(r"(?:the|all|each) (?:values?|elements?|components?) (?=are|is|lies?|ranges?)")
_ACTION_LIES = any_case(r"(?:the |each |all )?(?:action|observation)s?(?: values?)? (?=lies?|ranges?|must be|takes?)")
_ACTION_IS_HELD = any_case(r"the (?:input of the )?(?:control )?actions? (?:is|are) (?:set|limited|restricted) to ")
_OF_SOMETHING_ELSE = any_case(
    r"scal|\bmap|clip|clamp|convert|multipl|\b(where|whose|noise|first|second|last|if|when|or|and (an?|the))\b"
)
_NARROWED = re.compile(r" ?(for (?!each|all|every|both)|[a-z]+/[a-z]|(degrees|rad|radians|m|N|cm)\b|°|%)")


class Cell(NamedTuple):
    """A bound in a table, with what it takes to find the dimension that it is about."""

    figure: Figure
    row: int
    table: DimensionTable
    rivals: list[DimensionTable]  # the text's other tables


def read(markdown: str) -> Iterator[Claim]:
    yield from _from_tables(markdown)
    for predicate in predicates(markdown):
        if not (found := predicate.match(LITERAL)):
            yield from _from_prose(predicate.sentence, predicate.part, predicate.start)
        elif (box := literals.read(found[1], found[2])).low and box.high:
            yield predicate.sentence.claim("box", predicate.part, box.bounds_text, box, at=found[0])
    for sentence in sentences(markdown):
        if not (role := role_of(sentence)) or sentence.in_list:
            continue
        if subject := _ACTION_LIES.match(sentence.text) or (role == "action" and _ACTION_IS_HELD.match(sentence.text)):
            yield from _from_prose(sentence, role, subject.end())
        elif subject := _THE_VALUES.match(sentence.text):  # of an observation, they may be those of one part
            yield from _from_prose(sentence, role, subject.end(), is_vague=role == "observation")


def _from_tables(markdown: str) -> Iterator[Claim]:
    tables = list(dimension_tables(markdown))
    for found in tables:
        rivals = [other for other in tables if other is not found]
        for side, heading in (("min", MINIMUM), ("max", MAXIMUM)):
            if (column := found.table.column(heading)) is None:
                continue
            for index, (line, cells) in found.rows.items():
                stated = plain(cells[column])
                if figure := as_figure(stated):
                    yield Claim(side, f"{found.role}[{index}]", stated, line, Cell(figure, index, found, rivals))


def _from_prose(sentence: Sentence, part: str, start: int, is_vague: bool = False) -> Iterator[Claim]:
    found = _RANGE.match(sentence.text, start)
    if not found or not sentence.is_plain_fact(*found.span(2)) or not (interval := as_interval(found.groups()[2:])):
        return
    after = sentence.text[found.end() :]
    hedged = is_vague or _OF_SOMETHING_ELSE.search(found[1]) or _NARROWED.match(after) or re.search(INTERVAL, after)
    ends = ", ".join(filter(None, found.groups()[2:]))
    stated = f"[{ends})" if found[2][0] + found[2][-1] == "[)" else f"[{ends}]"
    yield sentence.claim("range", part, stated, interval, at=found[2], hedged=bool(hedged))
