"""What the readers of spaces and of bounds share: where a sentence says what a space is, and a space in print."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.values import DTYPE, SHAPE, Figure, any_case, as_figure, as_shape, either, evaluate

ROLES = ("observation", "action")
_OPENING = either("^", ", ", r"\b(?:the|an|each|every|its|and) ")
_IS = either(" is", " are", " will be", " is returned as", " is given as", " is represented (?:as|by)", ":", " =")
_HAS = either(" has", " have", " consists? of", " contains?", " comprises?")
_ADVERB = either("then ", "now ", "simply ", "therefore ", "thus ", "of (?:the )?type ")
_FILLER = rf"{_ADVERB}?(?:an? |the )?"
_NOUN = r"(observation|action|state)s?(?:[ _]space| vector| array)?(?:'s)?"
_SUBJECT = any_case(rf"{_OPENING}{_NOUN}( shape)?(?:{_IS}(?! (?:returned|given|represented))|({_HAS})) {_FILLER}")
_PRONOUN = any_case(rf"(?:^|: |, |environment )(?:it|this|(?:its|the) value|the space) is {_FILLER}")
_NO_SUBJECT = any_case(rf"(?:type: )?{_FILLER}")
_KINDS = either("Box", "Discrete", "MultiDiscrete", "MultiBinary", "Tuple", "Dict")
_ARGUMENTS = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
PRINTED_SPACE = re.compile(rf"(?:[\w.]+\.)?({_KINDS})({_ARGUMENTS})?(?!\w)")

_ABOUT_THE_ENV = any_case(
    r"^(the )?env(ironment)?( details)?$", r"^spec(ification)?s?$", r"^(details|spaces|interface)$"
)
_CONDITION = any_case(r"\b(if|when|unless|depend\w*|either|or|per|for (the|each|v\d))\b")

# The arguments of a printed space.
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^[(]*[])])")
_KEYWORD = re.compile(r"(\w+) ?= ?(.*)")
_ARRAY = re.compile(r"(?:[\w.]+\()?\[([^][]*)\]\)?")


@dataclass(frozen=True)
class Predicate:
    """What a sentence says of a space, from `start` on."""

    sentence: Sentence
    part: str  # a feature's key, or a role
    start: int
    is_shape: bool = False  # its subject is the space's shape
    lists_parts: bool = False  # "consists of", after which the first thing named may be one of several

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """The pattern's match at the start, if the sentence attaches no condition to it."""
        found = pattern.match(self.sentence.text, self.start)
        return found if found and is_unconditional(self.sentence, found) else None


def is_unconditional(sentence: Sentence, found: re.Match[str]) -> bool:
    before, after = sentence.text[: found.start()], sentence.text[found.end() :].partition(":")[0]
    by_default = "default" in before.lower()
    context = re.sub(r"(?i).*default", "", before) if by_default else f"{before} {after[:30]}"
    clause = replace(sentence, text=before + found[0] + after)  # what follows a colon only spells it out
    return not _CONDITION.search(context) and clause.is_plain_fact(*found.span())


def role_of(sentence: Sentence) -> str | None:
    """The space whose section the sentence stands in. A subsection describes one of several set-ups."""
    section = sentence.section
    return section.topic if section.topic in ROLES and not section.nested else None


@lru_cache(maxsize=256)
def predicates(markdown: str) -> list[Predicate]:
    return [found for sentence in sentences(markdown) for found in (*_named(sentence), *_implied(sentence))]


def _named(sentence: Sentence) -> Iterator[Predicate]:
    section = sentence.section
    if section.topic not in (*ROLES, "description") and not _ABOUT_THE_ENV.search(section.title):
        return
    for found in _SUBJECT.finditer(sentence.text):
        word = found[1].lower()
        role = "observation" if word == "state" else word
        is_of_a_set_up = section.nested and section.topic == role
        may_be_unobserved = word == "state" and section.topic != role
        is_label = sentence.in_list and sentence.label == found[1] and section.topic == role  # a key of a Dict
        if not (is_of_a_set_up or may_be_unobserved or is_label):
            yield Predicate(sentence, role, found.end(), is_shape=bool(found[2]), lists_parts=bool(found[3]))


def _implied(sentence: Sentence) -> Iterator[Predicate]:
    """The subject is the section's space, or the part of it that labels a list item."""
    if not (role := role_of(sentence)):
        return
    text = sentence.text
    if sentence.in_list:
        if sentence.label:
            part = f"{role}.{sentence.label}"
            yield from (Predicate(sentence, part, found.end()) for found in _PRONOUN.finditer(text))
            if sentence.opens_block and (opening := _NO_SUBJECT.match(text, len(text) - len(sentence.after_label))):
                yield Predicate(sentence, part, opening.end())
    elif (pronoun := _PRONOUN.match(text)) and (sentence.opens_section or "space" in pronoun[0]):
        yield Predicate(sentence, role, pronoun.end())
    elif (opening := _NO_SUBJECT.match(text)) and (sentence.opens_section or PRINTED_SPACE.fullmatch(text.rstrip("."))):
        yield Predicate(sentence, role, opening.end(), lists_parts=True)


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


def read_space(kind: str, brackets: str | None) -> PrintedSpace:
    inside = (brackets or "()")[1:-1]
    arguments = [argument.strip() for argument in _COMMA_OUTSIDE_BRACKETS.split(inside) if argument.strip()]
    named = {found[1]: found[2] for found in map(_KEYWORD.fullmatch, arguments) if found}
    in_order = [argument for argument in arguments if not _KEYWORD.fullmatch(argument)]
    if kind != "Box":
        return PrintedSpace(kind, _value(in_order[0] if in_order else named.get("n", named.get("nvec", ""))))
    if arguments and all(argument.isdigit() for argument in arguments):  # old Gym printed only the shape: Box(4,)
        return PrintedSpace(kind, shape=None if len(arguments) == 2 else as_shape(inside))  # two may be the bounds
    given = dict(zip(("low", "high", "shape", "dtype"), in_order, strict=False)) | named
    shape, dtype = re.fullmatch(SHAPE, given.get("shape", "")), re.search(DTYPE, given.get("dtype", ""))
    low, high = given.get("low", ""), given.get("high", "")
    return PrintedSpace(
        kind,
        shape=as_shape(shape[0]) if shape else None,
        dtype=dtype[1] if dtype else None,
        low=_figures(low),
        high=_figures(high),
        bounds_text=f"[{low}, {high}]",
    )


def _figures(text: str) -> list[Figure] | None:
    array = _ARRAY.fullmatch(text)
    items = re.split("," if "," in array[1] else r"\s+", array[1].strip(" ,")) if array else [text]
    figures = [as_figure(item.strip().removesuffix(".")) for item in items]
    return [figure for figure in figures if figure] if all(figures) else None


def _value(text: str) -> Any:
    try:
        return evaluate(text if "," in text else re.sub(r"(?<=\d) +(?=\d)", ", ", text))  # NumPy prints no commas
    except ValueError:
        return None
