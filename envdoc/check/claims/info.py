"""Reads the documented keys of `info`."""

import re
from collections.abc import Iterator

from envdoc.check.claims.claim import Claim
from envdoc.check.claims.phrases import any_case, either
from envdoc.check.claims.sentences import sentences
from envdoc.written.docstring import Table, plain, sections

_SUBSCRIPT = re.compile(r"""\binfo\[["']([\w./-]+)["']\]""")
_MARKED_ITEM = r"""[`*]+["']?([\w./-]+)["']?:?[`*]+(?::| [-–—(]|$|(?<=:\*\*))"""
_BARE_ITEM = r"""["']?([a-z]\w*)["']?(?::| [-–—]) """
_ITEM = re.compile(either(_MARKED_ITEM, _BARE_ITEM))
_KEY = r"""[`"']+([a-z_][\w./-]*)[`"']+"""
_KEYS = rf"{_KEY}(?:(?:,|,? and) {_KEY})*"
_INFO = r"`?\binfo`?(?: dict(?:ionary)?)?"
_GIVES = either("contains?", "includes?", "has", "holds", "provides", "reports")
_PROMISE = any_case(
    rf"{_INFO} (?:also |will |always )*{_GIVES} (?:the |an? )?(?:(?:keys?|fields?|entry|entries):? )?(?P<a>{_KEYS})",
    rf"{_INFO},? (?:with|under|as|at) (?:the )?keys? (?P<b>{_KEYS})",
    rf"(?P<c>{_KEYS}) (?:keys? )?(?:is|are) (?:also )?(?:returned|given|reported|provided) in (?:the )?{_INFO}",
    rf"\bthe (?P<d>{_KEYS}) (?:keys?|entry|field) (?:of|in) (?:the )?{_INFO}",
)
_INTRODUCES_KEYS = any_case(r"\binfo\b[^.]*\b(keys|contains|includes)\b[^.]*:$")
_TYPES = {"bool", "int", "float", "str", "dict", "list", "tuple", "np.ndarray"}
_SOMETIMES = any_case(
    r"\b(only|if|when|unless|once|optional|final|last|wrapper)\b",
    r"\b(at|on) (the )?(end|terminat\w+|success)\b",
    r"\w=\w",
)


def read(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        keys = _SUBSCRIPT.findall(sentence.raw)
        for promise in _PROMISE.finditer(" ".join(sentence.raw.split())):
            listed = next(filter(None, promise.groupdict().values()))
            keys += [key for key in re.findall(_KEY, listed) if key not in _TYPES]
        introduction = sentence.introduction
        if sentence.depth == 1 and sentence.opens_block and (item := _ITEM.match(sentence.raw)):
            lists_keys = sentence.section.topic == "info" or _INTRODUCES_KEYS.search(introduction)
            keys += [item[1] or item[2]] if lists_keys else []
        yield from (_claim(sentence.line_of(key), key, f"{sentence.text} {introduction}") for key in keys)
    for section in sections(markdown):
        for block in section.blocks if section.topic == "info" else []:
            if isinstance(block, Table) and (column := block.column(r"(info )?keys?|name|field")) is not None:
                keys_by_line = ((line, plain(cells[column]).strip("\"'"), cells) for line, cells in block.rows)
                yield from (
                    _claim(line, key, " ".join(cells))
                    for line, key, cells in keys_by_line
                    if re.fullmatch(r"[\w./-]+", key)
                )


def _claim(line: int, key: str, context: str) -> Claim:
    return Claim("info", "", key, line, hedged=bool(_SOMETIMES.search(context)))
