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
_SOMETIMES = any_case(
    r"\b(only|if|when|unless|once|optional|final|last|wrapper)\b",
    r"\b(at|on) (the )?(end|terminat\w+|success)\b",
    r"\w=\w",
)


def read(markdown: str) -> Iterator[Claim]:
    introduction = ""
    for sentence in sentences(markdown):
        keys = _SUBSCRIPT.findall(sentence.raw)
        if not sentence.in_list:
            introduction = sentence.text
        elif sentence.opens_block and (item := _ITEM.match(sentence.raw)):
            lists_keys = sentence.section.topic == "info" or re.search(r"\binfo\b[^.]*\bkeys\b[^.]*:$", introduction)
            keys += [item[1] or item[2]] if lists_keys else []
        context = sentence.text + (f" {introduction}" if sentence.in_list else "")
        yield from (_claim(sentence.line_of(key), key, context) for key in keys)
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
