"""`wrong-default`: reads the stated defaults of arguments, and judges them."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from envdoc.check.claims import Claim, Verdict, examples
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.values import DTYPE, NUMBER, any_case, either, evaluate, rounds_to
from envdoc.check.rule import ClaimRule, Ids
from envdoc.model.envs import Env
from envdoc.plumbing import secrets
from envdoc.written.docstring import Table, plain, sections

_BRACKETS = r"\([-+\d., ]+\)|\[[-+\d., ]+\]"
_BARE_VALUE = either("True", "False", "None", r'"[^"]*"', r"'[^']*'", _BRACKETS, rf"{NUMBER}(?! ?[*/x×^])")
_VALUE = either(r"`([^`]+)`", r"\$([^$]+)\$", f"({_BARE_VALUE})")
_DEFAULT = rf"\b(?:by )?defaults?(?: value)?(?: is set to| is| to| of|:| =|=)? *{_VALUE}"
_JOINT = either(r"\((?:[\w|\[\], ]+, )?", "which ", "whose ", "with (?:a )?")
_BESIDE_NAME = any_case(rf"`(\w+)`(?: argument| parameter)?[,.]? {_JOINT}?{_DEFAULT}")
_OF_NAME = any_case(rf"\bdefault (?:value )?(?:of |for )?`(\w+)` is {_VALUE}")
_IN_ENTRY = any_case(rf"(?:^|[(\[,;:] ?)(?:the |its )?{_DEFAULT}[)\]]?(?:\.?$|\)?:|[,;] (?!or |but |if |\W*\d))")
_ASSIGNED = any_case(r"\bdefault(?: value)?(?: is|:)? `(\w+) ?= ?([^`]+)`")
_FOR_A_CASE = re.compile(r"\)? ?\(?(for|in|if|when)\b")
_NAMED_ARGUMENT = re.compile(r"`(\w+)` (?:argument|parameter)\b")
_OPENS_WITH_NAME = re.compile(r"`(\w+)` ")
_SIGNATURE = re.compile(r"`(\w+) ?= ?([^`]+)`(.*)", re.DOTALL)
_DESCRIBES_ARGUMENT = any_case(r"\W*(whether|if (true|false))\b")
_DEFINES = any_case(":", " -", r" (dictates|determines|controls|specifies|is the)\b")
_DEFAULTS_COMMENT = re.compile(r"\.make\(.*# defaults?:? (.*)")
_COMMENTED = re.compile(r"(\w+) ?= ?([^\s,]+)(?:, |\s*$)")

NAME_COLUMN = r"param(eter)?s?|arg(ument)?s?|kwargs?|name|option|key"


def _read(markdown: str) -> Iterator[Claim]:
    for section in sections(markdown):
        for table in section.tables if section.is_current else []:
            yield from _from_table(table)
    entry = None  # the argument that is being described
    for sentence in sentences(markdown):
        if sentence.section.topic != "arguments":
            entry = None
        elif sentence.opens_block:
            opening = _OPENS_WITH_NAME.match(sentence.raw)
            entry = sentence.label or (opening[1] if opening else None)
        yield from _from_sentence(sentence, entry)
        named = _NAMED_ARGUMENT.findall(sentence.raw)
        entry = named[0] if len(named) == 1 and not entry else entry
    yield from _from_signatures(markdown)
    yield from _from_calls(markdown)
    for listing, _ in examples.listings(markdown):
        for comment in _DEFAULTS_COMMENT.finditer(listing.text):
            line = listing.line_at(comment.start())
            yield from (Claim("default", name, value, line) for name, value in _COMMENTED.findall(comment[1]))


def version_of(cells: list[str]) -> str | None:
    """The version that a row is for, from "(v4 only)"."""
    found = re.search(r"\((v\d+) only\)", plain(" ".join(cells)))
    return found[1] if found else None


def signature(sentence: Sentence) -> re.Match[str] | None:
    """The name, the value and the description of an entry such as "`size=5`: the width"."""
    is_entry = sentence.opens_block and sentence.section.topic == "arguments"
    return _SIGNATURE.match(sentence.raw) if is_entry else None


def _from_table(table: Table) -> Iterator[Claim]:
    names, values = table.column(NAME_COLUMN), table.column(r"default( value)?s?")
    if names is None or values is None:
        return
    for line, cells in table.rows:
        spans = re.findall(r"`([^`]+)`", cells[values])
        if len(spans) < 2:
            stated = spans[0] if spans else plain(cells[values]).strip("$")
            yield Claim("default", plain(cells[names]), stated, line, scope=version_of(cells))


def _from_sentence(sentence: Sentence, entry: str | None) -> Iterator[Claim]:
    raw = " ".join(sentence.raw.split())
    named = [found for pattern in (_BESIDE_NAME, _OF_NAME, _ASSIGNED) for found in pattern.finditer(raw)]
    for found in named:
        if not _FOR_A_CASE.match(raw[found.end() :].lstrip()):
            name, stated = filter(None, found.groups())
            yield Claim("default", name, stated, sentence.line_of(f"`{name}"))
    if entry and not named and (closing := _IN_ENTRY.search(raw)):
        yield Claim("default", entry, next(filter(None, closing.groups())), sentence.line_of("efault"))


def _from_signatures(markdown: str) -> Iterator[Claim]:
    """`hard=True` may show a setting to try, so it is hedged. Its value is the other entries, which tell."""
    claims, defined = [], []
    for sentence in sentences(markdown):
        if found := signature(sentence):
            hedged = not _DESCRIBES_ARGUMENT.match(found[3])
            claims.append(
                Claim("default", found[1], " ".join(found[2].split()), sentence.line, hedged=hedged, is_guess=hedged)
            )
            defined.append(bool(_DEFINES.match(found[3]) and re.search(r"\d", found[2])))
    for claim, is_definition in zip(claims, defined, strict=True):
        others = {other.part: other.stated for other in claims if other is not claim}
        yield replace(claim, value=others) if is_definition and claim.part not in others else claim


def _from_calls(markdown: str) -> Iterator[Claim]:
    """PettingZoo gives defaults as a call, under Arguments. A claim's value is the env and the whole call."""
    for found, named, section in examples.pettingzoo_calls(markdown):
        given = examples.with_values(markdown, found.end()) if section.topic == "arguments" else []
        call = named, {name: value for name, value, _ in given}
        for name, value, line in (one for one in given if one[1]):
            yield Claim("called", name, value, line, call, tentative=True, is_guess=True)


def is_made_by(named: str, env: Env) -> bool:
    """Whether an example's id, or its module such as `chess_v6`, is this PettingZoo env's."""
    own = examples.as_id(env.id)
    return env.spec.has_spaces_by_agent and examples.as_id(named) in (own, own.rpartition("/")[2], env.spec.name)


def _shows_defaults(claim: Claim, env: Env) -> bool:
    """A call may show a setting to try. It is meant as the defaults if most of its values are."""
    named, given = claim.value
    right = sum(bool(agrees(value, env.arguments.get(name))) for name, value in given.items())
    return is_made_by(named, env) and right > len(given) / 2


def _judge(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    constructors = env.code.settings | env.code.passed_on | env.defaults
    if claim.hedged and not _is_meant_as_default(claim, constructors):
        return None
    if claim.about == "called" and not _shows_defaults(claim, env):
        return None
    of_make = {"max_episode_steps": str(env.spec.max_episode_steps)}
    actual = (of_make | constructors | env.spec.kwargs).get(claim.part)
    holds = agrees(claim.stated, actual)
    if holds is None and actual == "None" and (settled := env.code.settings.get(claim.part)):
        is_still_none = settled == "None" and agrees(claim.stated, claim.stated)
        holds = False if is_still_none else agrees(claim.stated, settled)
        return None if holds is None else Verdict(holds, f"in {env.id} it is {settled}", is_guess=True)
    return None if holds is None else Verdict(holds, f"{env.id} is made with {actual}")


def _is_meant_as_default(claim: Claim, constructors: dict[str, str | None]) -> bool:
    """`hard=True` may show a setting to try. It is a default if it repeats the constructor's, or all its like do."""
    others: dict[str, str] = claim.value or {}
    all_are_defaults = bool(others) and all(agrees(stated, constructors.get(name)) for name, stated in others.items())
    return all_are_defaults or bool(agrees(claim.stated, constructors.get(claim.part)))


def agrees(stated: str, actual: str | None) -> bool | None:
    """Whether a value in a text is the one that the source text `actual` gives. None if either can't be read."""
    if secrets.MASK in (actual or ""):  # the record hides a secret there
        return None
    if actual and stated.isidentifier() and actual[0] in "'\"" and stated.islower():  # a string without its quotes
        stated = repr(stated)
    if (said_type := re.search(DTYPE, stated)) and (real_type := re.search(rf"{DTYPE}\W*$", actual or "")):
        return said_type[1] == real_type[1]
    try:
        said, real = evaluate(stated), evaluate(actual or "")
    except ValueError:
        return None
    if re.fullmatch(NUMBER, stated.strip()) and isinstance(real, int | float):
        return rounds_to(stated.strip(), real)
    return _equal(said, real)


def _equal(said: Any, real: Any) -> bool | None:
    if real is None:  # often stands for a default that the constructor works out
        return True if said is None else None
    if isinstance(said, list) and isinstance(real, list):
        parts = list(map(_equal, said, real))
        return False if len(said) != len(real) or False in parts else None if None in parts else True
    if isinstance(said, str) and isinstance(real, str):
        if real == said or real.endswith(f"/{said}"):
            return True
        return None if real.startswith(("~", ".")) or "/" in real else False  # a path is stored in a portable form
    if isinstance(said, int | float) and isinstance(real, int | float):
        return math.isclose(said, real, rel_tol=1e-6)
    return False if said is None else None


WRONG_DEFAULT = ClaimRule(
    name="wrong-default",
    explanation="A stated default is not what the id is made with",
    read=_read,
    judge=_judge,
    wording=dict.fromkeys(("default", "called"), "{part} defaults to {stated}"),
)
