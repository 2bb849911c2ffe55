"""Reads what the examples of a text use: ids, kwargs and the options of `reset`."""

import re
from collections.abc import Iterator

from envdoc.check.claims.claim import Claim
from envdoc.written.docstring import section_at, sections

MAX_CALL = 2000  # characters
_MAKE = re.compile(r"""\b\w*gym\w*\.make(_vec)?\(\s*(?:id ?= ?)?["']([\w/.-]+)["'](?=\s*[,)])""")
_RESET = re.compile(r"\.reset\([^()]*?\boptions ?= ?(?:\{|dict\()")
_TOKEN = re.compile(r"""#.*|(?P<key>"[^"\n]*"|'[^'\n]*')(?P<colon>\s*:)?|(?P<name>\w+) ?=(?!=)|\w+|[][(){}]""")


def ids(markdown: str) -> Iterator[Claim]:
    registered_here = re.findall(r"""\bregister\(\s*(?:id ?= ?)?["']([^"']+)""", markdown)
    for found in _current(_MAKE, markdown):
        if found[2] not in registered_here:
            yield Claim("id", "", found[2], markdown.count("\n", 0, found.start(2)))


def kwargs(markdown: str) -> Iterator[Claim]:
    """Each has the id that it is passed to as its value."""
    for found in _current(_MAKE, markdown):
        for name, line in _keys(markdown, found.end()) if not found[1] else []:
            yield Claim("kwarg", "", name, line, found[2])


def options(markdown: str) -> Iterator[Claim]:
    """Each has the id that was last made before it as its value, if any."""
    for found in _current(_RESET, markdown):
        made = [make[2] for make in _MAKE.finditer(markdown, 0, found.start())]
        for name, line in _keys(markdown, found.end()):
            yield Claim("option", "", name, line, made[-1] if made else None)


def code_lines(markdown: str) -> Iterator[tuple[int, str]]:
    lines = markdown.split("\n")
    for section in sections(markdown):
        for node in section.nodes if section.topic != "history" else []:
            if node.type in ("fence", "code_block") and node.map:
                yield from ((at, lines[at]) for at in range(*node.map))


def _current(pattern: re.Pattern[str], markdown: str) -> Iterator[re.Match[str]]:
    """The matches outside the version history."""
    for found in pattern.finditer(markdown):
        if section_at(markdown, markdown.count("\n", 0, found.start())).topic != "history":
            yield found


def _keys(markdown: str, start: int) -> list[tuple[str, int]]:
    """The keywords or keys up to the closing bracket, with their lines. Examples with `...` are seldom valid Python."""
    found: list[tuple[str, int]] = []
    depth = 0
    for token in _TOKEN.finditer(markdown, start, start + MAX_CALL):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0:
            return found
        if depth == 0 and (token["name"] or token["colon"]):
            found.append((token["name"] or token["key"][1:-1], markdown.count("\n", 0, token.start())))
    return []
