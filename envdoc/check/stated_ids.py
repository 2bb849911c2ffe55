"""`unknown-id`: an example that makes an id."""

import re
from collections.abc import Iterator
from functools import partial

from envdoc.check.claim import Claim, Verdict
from envdoc.errors import suggest
from envdoc.model.envs import Env
from envdoc.written.docstring import sections

_MAKE = re.compile(r"""\b\w*gym\w*\.make(?:_vec)?\(\s*(?:id ?= ?)?["']([\w/.-]+)["'](?=\s*[,)])""")


def claims(markdown: str, known: frozenset[str]) -> Iterator[Claim]:
    """`known` has every registered id, with and without its version."""
    registered_here = re.findall(r"""\bregister\(\s*(?:id ?= ?)?["']([^"']+)""", markdown)
    for found in _MAKE.finditer(markdown):
        line = markdown.count("\n", 0, found.start(1))
        section = [section for section in sections(markdown) if section.line <= line][-1]
        if section.topic != "history" and found[1] not in registered_here:
            yield Claim("unknown-id", line, f"gym.make takes '{found[1]}'", partial(_judge, found[1], known))


def _judge(id: str, known: frozenset[str], _: Env) -> Verdict | None:
    if id in known:
        return Verdict(True, "")
    namespace, slash, _name = id.rpartition("/")
    near = suggest(id, known)
    if slash and not near and not any(other.startswith(f"{namespace}/") for other in known):
        return None  # of a suite that is not chosen
    return Verdict(False, f"that id is not registered.{near}".rstrip("."))
