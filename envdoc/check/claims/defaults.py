"""Reads the arguments that a text documents, and their stated defaults."""

import re
from collections.abc import Iterator
from dataclasses import replace

from envdoc.check.claims.claim import Claim
from envdoc.check.claims.examples import code_lines
from envdoc.check.claims.phrases import NUMBER, any_case, either
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.written.docstring import Table, plain, sections

_BRACKETS = r"\([-+\d., ]+\)|\[[-+\d., ]+\]"
_BARE_VALUE = either("True", "False", "None", r'"[^"]*"', r"'[^']*'", _BRACKETS, rf"{NUMBER}(?! ?[*/x×^])")
_VALUE = either(r"`([^`]+)`", r"\$([^$]+)\$", f"({_BARE_VALUE})")
_DEFAULT = rf"\b(?:by )?defaults?(?: value)?(?: is set to| is| to| of|:| =|=)? *{_VALUE}"
_JOINT = either(r"\((?:[\w|\[\], ]+, )?", "which ", "whose ", "with (?:a )?")
_BESIDE_NAME = any_case(rf"`(\w+)`(?: argument| parameter)?[,.]? {_JOINT}?{_DEFAULT}")
_OF_NAME = any_case(rf"\bdefault (?:value )?(?:of |for )?`(\w+)` is {_VALUE}")
_IN_ENTRY = any_case(rf"(?:^|[(\[,;:] ?)(?:the |its )?{_DEFAULT}[)\]]?\.?(?:$|\)?:)")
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


def read(markdown: str) -> Iterator[Claim]:
    for section in sections(markdown):
        for block in section.blocks if section.topic != "history" else []:
            if isinstance(block, Table):
                yield from _from_table(block)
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
    for line, code in code_lines(markdown):
        if comment := _DEFAULTS_COMMENT.search(code):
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
            claims.append(Claim("default", found[1], " ".join(found[2].split()), sentence.line, hedged=hedged))
            defined.append(bool(_DEFINES.match(found[3]) and re.search(r"\d", found[2])))
    for claim, is_definition in zip(claims, defined, strict=True):
        others = {other.part: other.stated for other in claims if other is not claim}
        yield replace(claim, value=others) if is_definition and claim.part not in others else claim
