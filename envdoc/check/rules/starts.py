"""`wrong-start`: reads what a text gives for the first observation, and judges it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from envdoc.check.claims import UNCONFIRMED, Claim, Verdict
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.values import INTERVAL, NUMBER, Figure, Interval, any_case, as_figure, as_interval, either
from envdoc.check.rule import ClaimRule, Ids, for_some_agent
from envdoc.model.code import CODE_VARIABLES
from envdoc.model.envs import Env
from envdoc.model.features import Feature
from envdoc.model.runs import StartRange
from envdoc.plumbing import wording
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

# For telling which dimension a name means.
_IDLE_WORDS = {"the", "of", "a", "an", "s", "starting", "initial"}
_DERIVED = {"cos", "sin", "cosine", "sine", "normalized", "normalised", "scaled", "relative", "distance"}


class StatedStart(NamedTuple):
    """The range of some dimensions at reset. With no row and no name, it is that of all."""

    interval: Interval
    row: int | None = None
    name: str | None = None
    rows: int | None = None  # how many the observation must have, for the row to be one of its own


def _read(markdown: str) -> Iterator[Claim]:
    for section in sections(markdown):
        if section.topic == "start" and not section.nested and len(section.tables) == 1:
            yield from _from_table(section.tables[0])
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
            start = StatedStart(interval, row=int(first[:9])) if is_numbered else StatedStart(interval, name=first)
            yield Claim("start", f"observation[{first}]" if is_numbered else first, f"[{', '.join(ends)}]", line, start)


def _from_sentence(sentence: Sentence) -> Iterator[Claim]:
    text = sentence.text
    if (point := _AT_POINT.search(text)) and sentence.is_plain_fact(*point.span()):
        values, is_guess = re.split(", ?", point["stated"]), not sentence.says_only(*point.span())
        for row, value in enumerate(values):
            if figure := as_figure(value):
                start = StatedStart(Interval(figure, figure), row=row, rows=len(values))
                yield sentence.claim("start-value", f"observation[{row}]", value, start, is_guess=is_guess)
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
    at = found["stated"]
    if is_state or _WHOLE.fullmatch(name):
        is_guess = is_state or not sentence.says_only(*found.span())
        yield sentence.claim(
            about, "observation", stated, StatedStart(interval), at, hedged=is_state, is_guess=is_guess
        )
    else:  # which dimension the name means is a guess
        yield sentence.claim(about, name, stated, StatedStart(interval, name=name), at, tentative=True, is_guess=True)


def _judge(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    start: StatedStart = claim.value
    leaves = env.leaves("observation")
    if not env.starts or len(leaves) != 1:
        return None
    leaf, seen = leaves[0], env.starts.features.get(leaves[0].key)
    rows = _rows(start, leaf)
    if not seen or not rows or (start.name and not _can_hold(leaf, rows[0], start.interval)):
        return None
    outside = [found for row in rows if (found := _outside(leaf, seen, row, start.interval))]
    if not outside:
        met = [
            value for row in rows for value in (*seen.min[row : row + 1], *seen.max[row : row + 1]) if value is not None
        ]
        return Verdict(True) if met and start.interval.is_filled_by(min(met), max(met)) else UNCONFIRMED
    return None if claim.hedged and len(outside) < len(rows) else Verdict(False, outside[0])


def _rows(start: StatedStart, leaf: Feature) -> list[int]:
    """The dimensions that the statement is surely about."""
    if leaf.layout != "each" and (start.name or start.row is not None):  # it may be about one cell of a row
        return []
    if start.name:
        wanted = _words(start.name)
        names = {row: _words(label.name) for row, label in leaf.labels.items() if label.source != CODE_VARIABLES}
        named = [row for row, words in names.items() if wanted <= words and _DERIVED.isdisjoint(words - wanted)]
        return [row for row in named if names[row] == wanted or len(named) == 1] if wanted else []
    if start.row is None:
        return list(range(leaf.rows))
    return [start.row] if start.row < leaf.rows and start.rows in (None, leaf.rows) else []


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+\d*", name.lower())) - _IDLE_WORDS


def _can_hold(leaf: Feature, row: int, stated: Interval) -> bool:
    """A range that the dimension's bounds don't reach is in other units."""
    low, high = leaf.bounds(row)
    if low is None or high is None or stated.low == stated.high:
        return True
    space = Interval(Figure(low), Figure(high))
    return space.contains(stated.low.number) or space.contains(stated.high.number)


def _outside(leaf: Feature, seen: StartRange, row: int, stated: Interval) -> str | None:
    for values, seeds in ((seen.min, seen.min_seeds), (seen.max, seen.max_seeds)):
        value = values[row] if row < len(values) else None
        if value is not None and not stated.contains(value):
            reset = f"reset(seed={seeds[row]})" if row < len(seeds) else "a reset"
            return f"{reset} gave {wording.number(value, 6)} for observation{leaf.subscript(row)}"
    return None


WRONG_START = ClaimRule(
    name="wrong-start",
    explanation="A first observation lies outside what the text gives for the start",
    needs="run",
    read=_read,
    judge=for_some_agent(_judge),
    wording={"start": "the {part} starts in {stated}", "start-value": "the {part} starts at {stated}"},
)
