"""Reads what a text gives for the first observation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from envdoc.check.claims.claim import Claim
from envdoc.check.claims.phrases import INTERVAL, NUMBER, any_case, either
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.values import Interval, as_figure, as_interval
from envdoc.written.docstring import Table, plain, sections
from envdoc.written.names import INDEX, MAXIMUM, MINIMUM

_NAME = r"(?P<name>[a-z][\w-]*(?: [\w'-]+){0,6}?)"
_FIRST = either("starting ", "initial ", "start ", "first ")
_VERB = either("is", "are", "starts?", "begins?", "lies?")
_CHOSEN = either("always", "assigned", "initiali[sz]ed", "set", "reset", "drawn", "sampled", "chosen", "placed")
_RANDOM = either("an?", "uniform(?:ly)?", "random(?:ly)?", "value", "distribution", "at", "to", "with", "from", "over")
_WITHIN = either("in", "within", "the", "range", "interval", "of")
_LEAD = rf"(?:^|, |\band )(?:the |all |each |every )?{_FIRST}?{_NAME} {_VERB}(?: {either(_CHOSEN, _RANDOM, _WITHIN)})*?"
_IN_RANGE = any_case(rf"{_LEAD} (?P<stated>{INTERVAL})")
_RANDOM_IN_RANGE = any_case(rf"\ban? random {_NAME} (?:in |(?=between))(?P<stated>{INTERVAL})")
_EXACTLY = any_case(rf"{_LEAD} (?P<stated>{NUMBER}|zero)(?=\.?$|,| and )")
_POINT = rf"[\[(](?P<stated>{NUMBER}(?:, ?{NUMBER})*)[\])]"
_AT_POINT = any_case(
    rf"(?:\bstarts? (?:with [\w ]+ )?in state|\b{_FIRST}(?:state|observation) is(?: always)?(?: the same:)?) {_POINT}"
)
_IS_A_RANGE = any_case(r"\b(in|within|range|interval|between|from|over)\b")
_NOT_THE_VALUE = any_case(r"\b(offset|noise|add(s|ed)?|plus|perturb\w*|scaled|relative|then|if|when|unless|or)\b")
_OTHER_UNIT = re.compile(r" ?(°|%|deg|cm\b|mm\b|km)")
_WHOLE = any_case(r"observations?( values?| elements?)?", r"(elements?|values?|components?) of the observation")
_STATE = any_case(r"states?( variables?| values?)?")


class Start(NamedTuple):
    """The range of some dimensions at reset. With no row and no name, it is that of all."""

    interval: Interval
    row: int | None = None
    name: str | None = None
    rows: int | None = None  # how many the observation must have, for the row to be one of its own


def read(markdown: str) -> Iterator[Claim]:
    for section in sections(markdown):
        tables = [block for block in section.blocks if isinstance(block, Table)]
        if section.topic == "start" and not section.nested and len(tables) == 1:
            yield from _from_table(tables[0])
    for sentence in sentences(markdown):
        if sentence.section.topic == "start" and not sentence.section.nested:
            yield from _from_sentence(sentence) if not _NOT_THE_VALUE.search(sentence.text) else []


def _from_table(table: Table) -> Iterator[Claim]:
    low, high = table.column(MINIMUM), table.column(MAXIMUM)
    if low is None or high is None:
        return
    for line, cells in table.rows:
        first, ends = plain(cells[0]), [plain(cells[low]), plain(cells[high])]
        if all(ends) and (interval := as_interval(ends)):
            is_numbered = table.column(INDEX) == 0 and first.isdecimal()
            start = Start(interval, row=int(first[:9])) if is_numbered else Start(interval, name=first)
            yield Claim("start", f"observation[{first}]" if is_numbered else first, f"[{', '.join(ends)}]", line, start)


def _from_sentence(sentence: Sentence) -> Iterator[Claim]:
    text = sentence.text
    if (point := _AT_POINT.search(text)) and sentence.is_plain_fact(*point.span()):
        values = re.split(", ?", point["stated"])
        for row, value in enumerate(values):
            if figure := as_figure(value):
                start = Start(Interval(figure, figure), row=row, rows=len(values))
                yield sentence.claim("start-value", f"observation[{row}]", value, start)
        return
    for found in (*_IN_RANGE.finditer(text), *_RANDOM_IN_RANGE.finditer(text)):
        ends = found.groups()[2:]
        if _IS_A_RANGE.search(found[0]) and (interval := as_interval(ends)):
            yield from _claim(sentence, found, "start", f"[{', '.join(filter(None, ends))}]", interval)
    for found in _EXACTLY.finditer(text):
        stated = found["stated"].lower().replace("zero", "0")
        if figure := as_figure(stated):
            yield from _claim(sentence, found, "start-value", stated, Interval(figure, figure))


def _claim(sentence: Sentence, found: re.Match[str], about: str, stated: str, interval: Interval) -> Iterator[Claim]:
    if _OTHER_UNIT.match(sentence.text, found.end()) or not sentence.is_plain_fact(*found.span()):
        return
    name, is_state = found["name"].lower(), bool(_STATE.fullmatch(found["name"]))  # a state may not be what is observed
    if is_state or _WHOLE.fullmatch(name):
        yield sentence.claim(about, "observation", stated, Start(interval), at=found["stated"], hedged=is_state)
    else:
        yield sentence.claim(about, name, stated, Start(interval, name=name), at=found["stated"], tentative=True)
