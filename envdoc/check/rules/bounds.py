"""`wrong-bound`: reads the bounds stated in tables of dimensions, in a `Box(...)` and in prose, and judges them."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from envdoc.check.claims import Claim, Verdict, header
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.subjects import PrintedSpace, predicates, read_space, role_of
from envdoc.check.claims.values import (
    INTERVAL,
    PRINTED_SPACE,
    Figure,
    Interval,
    any_case,
    as_figure,
    as_interval,
    either,
)
from envdoc.check.rule import ClaimRule, Ids, for_some_agent
from envdoc.check.rules.spaces import fits
from envdoc.model.envs import Env
from envdoc.model.features import Feature
from envdoc.plumbing import wording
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
_VALUE_WORD = either(
    "an?", "each", "all", "with", "of", "is", "are", "be", "must", "lies?", "takes?", "continuous", "discrete", "real",
    "values?", "numbers?", "floats?", "integers?", "vector", "(?:nd)?array", "shape", r"\d+",
)  # fmt: skip
_KIND_OF_VALUE = any_case(rf"\W*(?:{_VALUE_WORD}\b\W*)*")  # all that a certain claim says before its range
_NARROWED = re.compile(r" ?(for (?!each|all|every|both)|[a-z]+/[a-z]|(degrees|rad|radians|m|N|cm)\b|°|%)")


class Cell(NamedTuple):
    """A bound in a table, with what it takes to find the dimension that it is about."""

    figure: Figure
    row: int
    table: DimensionTable
    rivals: list[DimensionTable]  # the text's other tables


def _read(markdown: str) -> Iterator[Claim]:
    yield from _from_tables(markdown)
    for space, row in header.of_spaces(markdown, "values"):
        if (found := re.fullmatch(INTERVAL, row.cell)) and (interval := as_interval(found.groups())):
            yield Claim("values", space, row.cell, row.line, interval)
    for predicate in predicates(markdown):
        if not (found := predicate.match(PRINTED_SPACE)):
            yield from _from_prose(predicate.sentence, predicate.part, predicate.start, is_guess=predicate.is_guess)
        elif (box := read_space(found[1], found[2])).low and box.high:
            sentence, part = predicate.sentence, predicate.part
            yield sentence.claim("box", part, box.bounds_text, box, at=found[0], is_guess=predicate.is_guess)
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


def _from_prose(
    sentence: Sentence, part: str, start: int, is_vague: bool = False, is_guess: bool = False
) -> Iterator[Claim]:
    found = _RANGE.match(sentence.text, start)
    if not found or not sentence.is_plain_fact(*found.span(2)) or not (interval := as_interval(found.groups()[2:])):
        return
    after = sentence.text[found.end() :]
    hedged = is_vague or _OF_SOMETHING_ELSE.search(found[1]) or _NARROWED.match(after) or re.search(INTERVAL, after)
    ends = ", ".join(filter(None, found.groups()[2:]))
    stated = f"[{ends})" if found[2][0] + found[2][-1] == "[)" else f"[{ends}]"
    is_guess |= not sentence.ends_at(found.end()) or not _KIND_OF_VALUE.fullmatch(found[1])
    yield sentence.claim("range", part, stated, interval, at=found[2], hedged=bool(hedged), is_guess=is_guess)


def _judge(claim: Claim, env: Env, ids: Ids) -> Verdict | None:
    if claim.about == "values":
        bounded = ((who, leaf) for who, leaf in header.leaves(env, claim.part) if leaf.low)
        return header.for_all([(who, _judge_range(claim, leaf)) for who, leaf in bounded])
    return _judge_one(claim, env, ids)


@for_some_agent
def _judge_one(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    if claim.about in ("min", "max"):
        return _judge_cell(claim.value, claim.about == "max", env)
    leaves = [leaf for leaf in env.features if claim.part in (leaf.key, leaf.role) and leaf.low]
    if claim.about == "box":
        return _judge_box(claim.value, [leaf for leaf in leaves if fits(claim.value, leaf)])
    return _judge_range(claim, leaves[0]) if [leaf.key for leaf in leaves] == [claim.part] else None


def _judge_cell(cell: Cell, is_max: bool, env: Env) -> Verdict | None:
    feature, rows = cell.table.feature(env.features), cell.table.rows.keys()
    if not feature or feature.kind != "Box":
        return None
    others = [rival for rival in cell.rivals if rival.feature(env.features) is feature]
    if feature.cells and len(rows) == feature.cells.rows:
        feature = feature.cells
    # The rows of any other table about a larger array might be its cells, or lie along another axis.
    lists_the_columns = feature.layout in ("column", "row") and len(rows) == feature.rows and not feature.bounds_vary
    if feature.layout != "each" and not lists_the_columns:
        return None
    # Of several tables for one space, only the one that alone fits it is surely about it.
    if others and (rows != set(range(feature.rows)) or any(rival.rows.keys() == rows for rival in others)):
        return None
    first = 1 if rows == set(range(1, feature.rows + 1)) else 0
    if (
        max(rows) - first >= feature.rows
        or cell.row < 0
        or (actual := feature.bounds(cell.row - first)[is_max]) is None
    ):
        return None
    truth = f"the space's is {wording.number(actual, 6)}"
    if cell.figure.agrees(actual):
        return Verdict(True)
    if feature.role == "observation" and all(map(math.isinf, (*feature.low, *feature.high))):
        # The space declares no bound at all, so the table gives those of the values. Only a value refutes them.
        seen = feature.seen.at(cell.row - first)["max" if is_max else "min"] if feature.seen else None
        if seen is None or cell.figure.agrees(seen) or (seen > cell.figure.number) != is_max:
            return None
        truth += f", and play met {wording.number(seen, 6)}"
    return Verdict(False, truth)


def _judge_box(box: PrintedSpace, leaves: list[Feature]) -> Verdict | None:
    """A Box of another shape is `wrong-space`'s to report."""
    if not leaves or not box.low or not box.high:
        return None
    forms = [form for leaf in leaves for form in (leaf, leaf.finest)]
    holds = any(
        _agree(box.low, form.low, min(form.low)) and _agree(box.high, form.high, max(form.high)) for form in forms
    )
    return Verdict(holds, _first_difference(box.low, box.high, leaves[0]) or f"it is {leaves[0].text}")


def _first_difference(low: list[Figure], high: list[Figure], leaf: Feature) -> str | None:
    """For bounds that are given one by one, where the space's text shows only the widest."""
    if leaf.rows < 2 or not len(low) == len(high) == leaf.rows:
        return None
    for at, stated in enumerate(map(Interval, low, high)):
        least, most = leaf.bounds(at)
        if least is not None and most is not None and not stated.agrees(least, most):
            return f"{leaf.key}[{at}] lies in [{wording.number(least, 6)}, {wording.number(most, 6)}]"
    return None


def _agree(stated: list[Figure], actual: list[float], widest: float) -> bool:
    if len(stated) == 1:  # old Gym printed the widest bound for all
        return stated[0].agrees(widest)
    each = actual * len(stated) if len(actual) == 1 else actual
    return len(each) == len(stated) and all(map(Figure.agrees, stated, each))


def _judge_range(claim: Claim, leaf: Feature) -> Verdict | None:
    """A range in prose may be that of some dimensions, or of the values that occur in a wider space."""
    stated: Interval = claim.value
    low, high = min(leaf.low), max(leaf.high)
    pairs = {(low, high), *map(leaf.bounds, range(leaf.rows))}
    if any(least is not None and most is not None and stated.agrees(least, most) for least, most in pairs):
        return Verdict(True)
    if claim.hedged or leaf.kind not in ("Box", "Discrete"):
        return None
    if leaf.values and _may_name_values(claim, leaf.values):
        return None
    space = Interval(Figure(low), Figure(high))
    if leaf.role == "action" or not (space.contains(stated.low.number) and space.contains(stated.high.number)):
        return Verdict(False, f"it is {leaf.text}")
    seen = [value for value in (*leaf.seen.min, *leaf.seen.max) if value is not None] if leaf.seen else []
    if outside := [value for value in seen if not stated.contains(value)]:
        return Verdict(False, f"it is {leaf.text}, and play met {wording.number(outside[0], 6)}")
    return None


def _may_name_values(claim: Claim, values: range) -> bool:
    """Whether it leaves out its end, or gives what the actions stand for, such as the forces -1 to 1."""
    stated: Interval = claim.value
    is_half_open = claim.stated.endswith(")") and stated.agrees(values.start, values.stop)
    return is_half_open or stated.low.number < values.start


WRONG_BOUND = ClaimRule(
    name="wrong-bound",
    explanation="A bound in a table of dimensions, in a `Box(...)` or in prose is not the space's",
    read=_read,
    judge=_judge,
    wording={
        "min": "the minimum of {part} is {stated}",
        "max": "the maximum of {part} is {stated}",
        "box": "the bounds of the {part} are {stated}",
        "range": "the {part} lies in {stated}",
        "values": "the {part} lies in {stated}",
    },
)
