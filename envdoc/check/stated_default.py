"""`wrong-default`: a stated default of an argument."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from envdoc.check.claim import Claim, Verdict
from envdoc.check.sentences import NUMBER, Sentence, evaluate, rounds_to, sentences
from envdoc.model.envs import Env
from envdoc.written.docstring import Table, plain, sections

_VALUE = rf"`([^`]+)`|\$([^$]+)\$|(True|False|\"[^\"]*\"|'[^']*'|{NUMBER}(?! ?[*/x×^]))"
_DEFAULT = rf"\bdefaults?(?: value)?(?: is| to| of|:| =|=)? *(?:{_VALUE})"
_BESIDE_NAME = re.compile(
    rf"`(\w+)`(?: argument| parameter)?,? (?:\((?:\w+, )?|which |whose |with (?:a )?)?{_DEFAULT}", re.IGNORECASE
)
_ENTRY = re.compile(r"[`*]*(\w+)[`*]* ?(?:\([^()]*\))?(?::| -| –)|`(\w+)` ")
_SIGNATURE = re.compile(r"`(\w+) ?= ?([^`]+)`(.*)", re.DOTALL)
_DESCRIBES_ARGUMENT = re.compile(r"\W*(whether|if (true|false))\b", re.IGNORECASE)


def claims(markdown: str) -> Iterator[Claim]:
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
    if (
        entry
        and not beside
        and (stated := re.search(rf"(?:^|[(,;] ?)(?:the |its )?{_DEFAULT}\)?\.?(?:$|\)?:)", raw, re.IGNORECASE))
    ):
        yield _claim(sentence.line_of("efault"), entry, stated[1] or stated[2] or stated[3])
    if sentence.opens_block and sentence.section.topic == "arguments" and (signature := _SIGNATURE.match(raw)):
        is_sure = bool(_DESCRIBES_ARGUMENT.match(signature[3]))
        yield _claim(sentence.line, signature[1], signature[2], is_sure=is_sure)


def _claim(line: int, name: str, stated: str, scope: str | None = None, is_sure: bool = True) -> Claim:
    return Claim("wrong-default", line, f"{name} defaults to {stated}", partial(_judge, name, stated, is_sure), scope)


def _judge(name: str, stated: str, is_sure: bool, env: Env) -> Verdict | None:
    actual = env.spec.kwargs.get(name) or env.defaults.get(name)
    # `hard=True` may show a setting to try. It is a default if it repeats the constructor's.
    if not is_sure and not _agrees(stated, env.defaults.get(name)):
        return None
    holds = _agrees(stated, actual)
    return None if holds is None else Verdict(holds, f"{env.id} is made with {actual}")


def _agrees(stated: str, actual: str | None) -> bool | None:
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
        return real == said or real.endswith(f"/{said}")
    if isinstance(said, int | float) and isinstance(real, int | float):
        return math.isclose(said, real, rel_tol=1e-6)
    return False if said is None else None
