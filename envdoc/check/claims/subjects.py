"""What the readers of spaces and of bounds share: where a sentence says what a space is, and a space in print."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from envdoc.check.claims import examples
from envdoc.check.claims.examples import Member
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.values import (
    DTYPE,
    PRINTED_SPACE,
    SHAPE,
    Figure,
    any_case,
    as_figure,
    as_shape,
    either,
    evaluate,
)
from envdoc.written.docstring import plain
from envdoc.written.names import dimension_tables

ROLES = ("observation", "action")
_OPENING = either("^", ", ", r"\b(?:the|an|each|every|its|and) ")
_DELIVERED = either("returned", "given", "provided", "represented")
_IS = either(" is", " are", " will be", f" (?:is|are) {_DELIVERED} (?:as|by)", ":", " =")
_HAS = either(" has", " have", " consists? of", " contains?", " comprises?")
_ADVERB = either("then ", "now ", "simply ", "therefore ", "thus ", "of (?:the )?type ")
_FILLER = rf"{_ADVERB}?(?:an? |the )?"
_NOUN = r"(observation|obs|action|state)s?\.?(?:[ _]space| vector| array)?(?:'s)?"
_MEASURE = r"( shape| size| dim(?:ension)?s?)?"
_SUBJECT = any_case(rf"{_OPENING}{_NOUN}{_MEASURE}(?:{_IS}(?! {_DELIVERED})|({_HAS})) {_FILLER}")
_PRONOUN = any_case(rf"(?:^|: |, |environment )(?:it|this|(?:its|the) value|the space) is {_FILLER}")
_NO_SUBJECT = any_case(rf"(?:type: )?{_FILLER}")
_OF_THE_WHOLE = ("type", "space", "shape", "size", "range", "dtype")  # labels that are no keys
_INTRODUCES_A_SPACE = any_case(r"(?:the )?(observation|action)s?(?: space)?\b[^:]*:")
_PART = re.compile(r"""[\s({\[,]*(?:["']?(\w+)["']? ?[:=] ?)?""")
_NUMBERED = re.compile(r"(-?\d{1,9})\s*[:=–—-]\s+(?!(?i:unused|not used))(.*)")

_ABOUT_THE_ENV = any_case(
    r"^(the )?env(ironment)?( details)?$", r"^spec(ification)?s?$", r"^(details|spaces|interface)$"
)
_CONDITION = any_case(r"\b(if|when|unless|depend\w*|either|or|per (?!sec)\w+|for (the|each|v\d))\b")

# The arguments of a printed space.
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^[(]*[])])")
_KEYWORD = re.compile(r"(\w+) ?= ?(.*)")
_ROUND = str.maketrans("[]", "()")
_ARRAY = re.compile(r"(?:[\w.]+\()?(?:(\d{1,4}) ?\* ?)?\[([^][]*)\](?: ?\* ?(\d{1,4}))?\)?")  # or `3 * [-1]`


@dataclass(frozen=True)
class Predicate:
    """What a sentence says of a space, from `start` on."""

    sentence: Sentence
    part: str  # a feature's key, or a role
    start: int
    is_shape: bool = False  # its subject is the space's shape or size
    lists_parts: bool = False  # "consists of", after which the first thing named may be one of several
    is_guess: bool = False  # its subject may be something else than the space
    is_nested: bool = False  # it is a part of a printed Dict or Tuple, which has no condition

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """The pattern's match at the start, if the sentence attaches no condition to it."""
        found = pattern.match(self.sentence.text, self.start)
        return found if found and (self.is_nested or is_unconditional(self.sentence, found)) else None


def is_unconditional(sentence: Sentence, found: re.Match[str]) -> bool:
    before, after = sentence.text[: found.start()], sentence.text[found.end() :].partition(":")[0]
    by_default = "default" in before.lower()
    context = re.sub(r"(?i).*default", "", before) if by_default else f"{before} {after[:30]}"
    clause = replace(sentence, text=before + found[0] + after)  # what follows a colon only spells it out
    return not _CONDITION.search(context) and clause.is_plain_fact(*found.span())


def role_of(sentence: Sentence) -> str | None:
    """The space whose section or list the sentence stands in. A subsection describes one of several set-ups."""
    section = sentence.section
    if section.topic in ROLES:
        return None if section.nested else section.topic
    introduced = _INTRODUCES_A_SPACE.match(sentence.introduction)
    return introduced[1].lower() if introduced and may_state_spaces(sentence) else None


def may_state_spaces(sentence: Sentence) -> bool:
    return sentence.section.topic in (*ROLES, "description", "usage", None)


def _is_out_of_place(sentence: Sentence) -> bool:
    """Whether its section may be about another set-up of the env."""
    section = sentence.section
    return section.topic in ("usage", None) and not sentence.scope and not _ABOUT_THE_ENV.search(section.title)


@lru_cache(maxsize=256)
def predicates(markdown: str) -> list[Predicate]:
    outer = [found for sentence in sentences(markdown) for found in (*_named(sentence), *_implied(sentence))]
    return [found for predicate in outer for found in (predicate, *_parts(predicate))]


def _named(sentence: Sentence) -> Iterator[Predicate]:
    section = sentence.section
    for found in _SUBJECT.finditer(sentence.text) if may_state_spaces(sentence) else []:
        word = found[1].lower()
        role = "action" if word == "action" else "observation"
        is_of_a_set_up = section.nested and section.topic == role
        may_be_unobserved = word == "state" and section.topic != role
        is_key = sentence.in_list and sentence.label == found[1] and role_of(sentence) == role  # of a Dict
        if not (is_of_a_set_up or may_be_unobserved or is_key):
            is_guess = word == "state" or not sentence.opens_with(found.start()) or _is_out_of_place(sentence)
            yield Predicate(sentence, role, found.end(), bool(found[2]), bool(found[3]), is_guess)


def _implied(sentence: Sentence) -> Iterator[Predicate]:
    """The subject is the section's space, or the part of it that labels a list item."""
    if not (role := role_of(sentence)):
        return
    text = sentence.text
    if sentence.in_list:
        if sentence.label:
            starts = [found.end() for found in _PRONOUN.finditer(text)]
            if sentence.opens_block and (opening := _NO_SUBJECT.match(text, len(text) - len(sentence.after_label))):
                starts.append(opening.end())
            part = role if sentence.label.lower() in _OF_THE_WHOLE else f"{role}.{sentence.label}"
            is_shape, is_guess = sentence.label.lower() in ("shape", "size"), _is_out_of_place(sentence)
            is_of_a_part = part == role and sentence.depth > 1 and not _INTRODUCES_A_SPACE.match(sentence.introduction)
            yield from (Predicate(sentence, part, at, is_shape, is_guess=is_guess) for at in starts if not is_of_a_part)
    elif (pronoun := _PRONOUN.match(text)) and (sentence.opens_section or "space" in pronoun[0]):
        yield Predicate(sentence, role, pronoun.end())
    elif (opening := _NO_SUBJECT.match(text)) and (sentence.opens_section or PRINTED_SPACE.fullmatch(text.rstrip("."))):
        yield Predicate(sentence, role, opening.end(), lists_parts=True)


def _parts(whole: Predicate) -> Iterator[Predicate]:
    """The spaces inside a printed Dict or Tuple."""
    found = whole.match(PRINTED_SPACE)
    if not found or found[1] not in ("Dict", "Tuple") or not found[2]:
        return
    text, position, index = whole.sentence.text, found.start(2), 0
    while (key := _PART.match(text, position)) and (inner := PRINTED_SPACE.match(text, key.end(), found.end())):
        part = replace(whole, part=f"{whole.part}.{key[1] or index}", start=inner.start(), is_nested=True)
        yield from (part, *_parts(part))
        position, index = inner.end(), index + 1


@dataclass(frozen=True)
class ActionList:
    """A list, a table or an enum that gives actions by number."""

    members: list[Member]
    is_of_actions: bool = True  # an enum outside their section may be of something else
    is_whole: bool = False  # every item of the list was read

    def numbers_its_rows(self, values: range) -> bool:
        """Whether it counts from 1 where the env does not."""
        return values.start != 1 and [member.value for member in self.members] == list(range(1, len(values) + 1))


@lru_cache(maxsize=256)
def action_lists(markdown: str) -> list[ActionList]:
    """Several lists of actions are for several set-ups, so then there is none."""
    lists: dict[object, list[Member]] = {}
    items: Counter[object] = Counter()
    for sentence in sentences(markdown):
        is_item = sentence.depth == 1 and sentence.opens_block and not (sentence.follows_condition or sentence.setting)
        if is_item and role_of(sentence) == "action":
            items[sentence.introduction] += 1
            if found := _NUMBERED.match(sentence.text):
                lists.setdefault(sentence.introduction, []).append(Member(sentence.line, found[2], int(found[1])))
    for table in dimension_tables(markdown):
        if table.role == "action" and len(table.table.header) > 2:  # one of two columns was read as a list
            used = {at: row for at, row in table.rows.items() if "Unused" not in map(plain, row[1])}
            lists[table.table.line] = [Member(line, plain(cells[1]), at) for at, (line, cells) in used.items()]
            items[table.table.line] = len(table.table.rows)
    found_lists = []
    if len(lists) == 1:
        ((key, members),) = lists.items()
        found_lists.append(ActionList(members, is_whole=len(members) == items[key]))
    for listing, section in examples.listings(markdown):
        for name, members in examples.enums(listing) if section.is_current else []:
            found_lists.append(ActionList(members, section.topic == "action" or "action" in name.lower()))
    return [listed for listed in found_lists if len(listed.members) > 1]


@dataclass(frozen=True)
class PrintedSpace:
    """A space as code prints it: `Box(-1, 1, (2,), float32)`. Whatever can't be read is left out."""

    kind: str
    first: Any = None  # the value of its first argument: a Discrete's n, a MultiDiscrete's counts
    shape: list[int] | None = None
    dtype: str | None = None
    low: list[Figure] | None = None  # one for all dimensions, or one for each
    high: list[Figure] | None = None
    bounds_text: str = ""
    parts: int | None = None  # of a Tuple that spells them all out
    is_sized: bool = True  # false where its size is a formula, as in `Discrete(rows * columns)`


def read_space(kind: str, brackets: str | None) -> PrintedSpace:
    inside = (brackets or "()")[1:-1]
    arguments = [argument.strip() for argument in _COMMA_OUTSIDE_BRACKETS.split(inside) if argument.strip()]
    named = {found[1]: found[2] for found in map(_KEYWORD.fullmatch, arguments) if found}
    in_order = [argument for argument in arguments if not _KEYWORD.fullmatch(argument)]
    if kind == "Tuple" and not re.search(r"[*…]|\.\.\.|\bfor\b", inside):
        return PrintedSpace(kind, parts=len(PRINTED_SPACE.findall(inside)) or None)
    if kind != "Box":
        first = _value(in_order[0] if in_order else named.get("n", named.get("nvec", "")))
        return PrintedSpace(kind, first, is_sized=first is not None or not arguments or kind in ("Dict", "Tuple"))
    if arguments and all(argument.isdigit() for argument in arguments):  # old Gym printed only the shape: Box(4,)
        return PrintedSpace(kind, shape=None if len(arguments) == 2 else as_shape(inside))  # two may be the bounds
    given = dict(zip(("low", "high", "shape", "dtype"), in_order, strict=False)) | named
    shape, dtype = (
        re.fullmatch(SHAPE, given.get("shape", "").translate(_ROUND)),
        re.search(DTYPE, given.get("dtype", "")),
    )
    low, high = given.get("low", ""), given.get("high", "")
    figures = {bound: _figures(bound) for bound in (low, high)}
    lengths = {len(figures[bound] or []) for bound in figures if _ARRAY.fullmatch(bound)}
    by_bounds = list(lengths) if len(lengths) == 1 and 0 not in lengths and "shape" not in given else None
    return PrintedSpace(
        kind,
        shape=as_shape(shape[0]) if shape else by_bounds,
        dtype=dtype[1] if dtype else None,
        low=figures[low],
        high=figures[high],
        bounds_text=f"[{low}, {high}]",
        is_sized=bool(shape or "shape" not in given),
    )


def _figures(text: str) -> list[Figure] | None:
    array = _ARRAY.fullmatch(text)
    items = re.split("," if "," in array[2] else r"\s+", array[2].strip(" ,")) if array else [text]
    figures = [as_figure(item.strip().removesuffix(".")) for item in items]
    repeats = int(array[1] or array[3] or 1) if array else 1
    return [figure for figure in figures if figure] * repeats if all(figures) else None


def _value(text: str) -> Any:
    try:
        return evaluate(text if "," in text else re.sub(r"(?<=\d) +(?=\d)", ", ", text))  # NumPy prints no commas
    except ValueError:
        return None
