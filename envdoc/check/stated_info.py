"""`unknown-info-key`: a documented key of `info`."""

import re
from collections.abc import Iterator
from functools import partial

from envdoc.check.claim import Claim, Verdict
from envdoc.check.sentences import sentences
from envdoc.model.envs import Env
from envdoc.plumbing import wording
from envdoc.written.docstring import Table, plain, sections

_SUBSCRIPT = re.compile(r"""\binfo\[["']([\w./-]+)["']\]""")
_ITEM = re.compile(r"""[`*]+["']?([\w./-]+)["']?:?[`*]+(?::| [-–—(]|$|(?<=:\*\*))|["']?([a-z]\w*)["']?(?::| [-–—]) """)
_SOMETIMES = re.compile(
    r"\b(only|if|when|unless|once|optional|final|last|wrapper|(at|on) (the )?(end|terminat\w+|success))\b|\w=\w",
    re.IGNORECASE,
)


def claims(markdown: str) -> Iterator[Claim]:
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
    return Claim(
        "unknown-info-key", line, f"info has the key '{key}'", partial(_judge, key, bool(_SOMETIMES.search(context)))
    )


def _judge(key: str, only_sometimes: bool, env: Env) -> Verdict | None:
    if not env.sample:
        return None
    seen = env.sample.info_keys
    if any(key in (name, name.rpartition(".")[2]) for name in seen):
        return Verdict(True, "")
    # A key that the code mentions, whole or as the start of an f-string, may come in a state that was not reached.
    if only_sometimes or any(key == text or (text[-1] in "_/" and key.startswith(text)) for text in env.code_strings):
        return None
    keys = wording.listed(list(seen)) or "none"
    return Verdict(
        False, f"it was not seen in {wording.count(env.sample.steps, 'step')}, nor in the env's code. Keys seen: {keys}"
    )
