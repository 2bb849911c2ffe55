"""Reads the stated defaults of arguments."""

import re
from collections.abc import Iterator

from envdoc.check.claims.claim import Claim
from envdoc.check.claims.phrases import NUMBER, any_case, either
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.written.docstring import Table, plain, sections

_BARE_VALUE = either("True", "False", r'"[^"]*"', r"'[^']*'", rf"{NUMBER}(?! ?[*/x×^])")
_VALUE = either(r"`([^`]+)`", r"\$([^$]+)\$", f"({_BARE_VALUE})")
_DEFAULT = rf"\bdefaults?(?: value)?(?: is| to| of|:| =|=)? *{_VALUE}"
_JOINT = either(r"\((?:\w+, )?", "which ", "whose ", "with (?:a )?")
_BESIDE_NAME = any_case(rf"`(\w+)`(?: argument| parameter)?,? {_JOINT}?{_DEFAULT}")
_CLOSES_ENTRY = any_case(rf"(?:^|[(,;] ?)(?:the |its )?{_DEFAULT}\)?\.?(?:$|\)?:)")
_ENTRY = re.compile(r"[`*]*(\w+)[`*]* ?(?:\([^()]*\))?(?::| -| –)|`(\w+)` ")
_SIGNATURE = re.compile(r"`(\w+) ?= ?([^`]+)`(.*)", re.DOTALL)
_DESCRIBES_ARGUMENT = re.compile(r"\W*(whether|if (true|false))\b", re.IGNORECASE)


def read(markdown: str) -> Iterator[Claim]:
    for section in sections(markdown):
        for block in section.blocks if section.topic != "history" else []:
            if isinstance(block, Table):
                yield from _from_table(block)
    entry = None
    for sentence in sentences(markdown):
        if sentence.opens_block:
            opening = _ENTRY.match(sentence.raw) if sentence.section.topic == "arguments" else None
            entry = opening and (opening[1] or opening[2])
        yield from _from_sentence(sentence, entry)


def _from_table(table: Table) -> Iterator[Claim]:
    names, values = (
        table.column(r"param(eter)?s?|arg(ument)?s?|kwargs?|name|option|key"),
        table.column(r"default( value)?s?"),
    )
    for line, cells in table.rows if names is not None and values is not None else []:
        assert names is not None and values is not None
        spans = re.findall(r"`([^`]+)`", cells[values])
        version = re.search(r"\((v\d+) only\)", plain(" ".join(cells)))
        if len(spans) < 2:
            yield _claim(
                line,
                plain(cells[names]),
                spans[0] if spans else plain(cells[values]).strip("$"),
                scope=version and version[1],
            )


def _from_sentence(sentence: Sentence, entry: str | None) -> Iterator[Claim]:
    raw = " ".join(sentence.raw.split())
    beside = list(_BESIDE_NAME.finditer(raw))
    for found in beside:
        if not re.match(r"\)? ?\(?(for|in|if|when)\b", raw[found.end() :].lstrip()):
            yield _claim(sentence.line_of(f"`{found[1]}`"), found[1], found[2] or found[3] or found[4])
    if entry and not beside and (stated := _CLOSES_ENTRY.search(raw)):
        yield _claim(sentence.line_of("efault"), entry, stated[1] or stated[2] or stated[3])
    if sentence.opens_block and sentence.section.topic == "arguments" and (signature := _SIGNATURE.match(raw)):
        is_sure = bool(_DESCRIBES_ARGUMENT.match(signature[3]))
        yield _claim(sentence.line, signature[1], signature[2], is_sure=is_sure)


def _claim(line: int, name: str, stated: str, scope: str | None = None, is_sure: bool = True) -> Claim:
    return Claim("default", name, stated, line, scope=scope, hedged=not is_sure)
