"""Reads the ids that examples make."""

import re
from collections.abc import Iterator

from envdoc.check.claims.claim import Claim
from envdoc.written.docstring import sections

_MAKE = re.compile(r"""\b\w*gym\w*\.make(?:_vec)?\(\s*(?:id ?= ?)?["']([\w/.-]+)["'](?=\s*[,)])""")


def ids(markdown: str) -> Iterator[Claim]:
    registered_here = re.findall(r"""\bregister\(\s*(?:id ?= ?)?["']([^"']+)""", markdown)
    for found in _MAKE.finditer(markdown):
        line = markdown.count("\n", 0, found.start(1))
        section = [section for section in sections(markdown) if section.line <= line][-1]
        if section.topic != "history" and found[1] not in registered_here:
            yield Claim("id", "", found[1], line)
