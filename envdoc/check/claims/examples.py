"""Reads the code in a text: calls and their keywords, what `step` and `reset` are unpacked into, enums and spaces.

Examples are seldom valid Python, with their `...` and their prompts. So patterns read them, and nothing is run.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from envdoc.check.claims.values import PRINTED_SPACE
from envdoc.written.docstring import Listing, Section, section_at, sections

MAX_CALL = 2000  # characters
MAKE = re.compile(
    r"""\b\w*gym\w*\.make(?P<vec>_vec)?\(\s*(?:id ?= ?)?["'](?:[\w.]+:)?(?P<id>[\w/.-]+)["'](?=\s*[,)])"""
)
_TOKEN = re.compile(r"""#.*|(?P<key>"[^"\n]*"|'[^'\n]*')(?P<colon>\s*:)?|(?P<name>\w+) ?=(?!=)|\w+|[][(){}]""")
_PROMPT = r"^[ \t]*(?:(?:>>>|\.\.\.)[ \t]+)?"
_UNPACKING = re.compile(
    rf"{_PROMPT}\(?(?P<targets>\w+(?: ?, ?\w+)*)\)? ?= ?(?P<env>\w+)\.(?P<call>step|reset)\((?P<rest>.*)", re.MULTILINE
)
_ENUM = re.compile(r"^[ \t]*class (\w+)\([\w., ]*Enum\):.*\n((?:[ \t]+.*\n|\n)+)", re.MULTILINE)
_MEMBER = re.compile(r"^[ \t]+([A-Za-z]\w*) ?= ?(-?\d{1,9})[ \t]*(?:#.*)?$", re.MULTILINE)
_GIVES = r"(?: ?= ?|\)?[ \t]*(?:\n[ \t]*)?#[ \t]*(?:[-=>]+ )?|\)?[ \t]*\n[ \t]*)"
_SPACE = re.compile(
    rf"\b(?P<role>observation|action)_space(?:{_GIVES}{PRINTED_SPACE.pattern}|\.shape{_GIVES}\([\d, ]+\))"
)


class Unpacking(NamedTuple):
    """A line such as `obs, info = env.reset()`."""

    line: int
    call: str
    targets: list[str]
    section: Section
    is_for_old_gym: bool


class Member(NamedTuple):
    line: int
    name: str
    value: int


def calls(pattern: re.Pattern[str], markdown: str) -> Iterator[tuple[re.Match[str], Section]]:
    """The matches outside the version history, each with its section."""
    for found in pattern.finditer(markdown):
        if (section := section_at(markdown, markdown.count("\n", 0, found.start()))).topic != "history":
            yield found, section


def keywords(markdown: str, start: int) -> list[tuple[str, int]]:
    """The keywords or keys up to the closing bracket, with their lines."""
    found: list[tuple[str, int]] = []
    depth = 0
    for token in _TOKEN.finditer(markdown, start, start + MAX_CALL):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0:
            return found
        if depth == 0 and (token["name"] or token["colon"]):
            found.append((token["name"] or token["key"][1:-1], markdown.count("\n", 0, token.start())))
    return []


def listings(markdown: str) -> Iterator[tuple[Listing, Section]]:
    """The blocks of code outside the version history."""
    return ((listing, part) for part in sections(markdown) if part.topic != "history" for listing in part.code)


def unpackings(markdown: str) -> Iterator[Unpacking]:
    """Those of a plain env. One that a wrapper or another library made, such as a `VecEnv`, may give other values."""
    earlier = ""
    for listing, section in listings(markdown):
        for found in _UNPACKING.finditer(listing.text):
            code = earlier + listing.text[: found.start()]
            is_whole_result = found["rest"].partition("#")[0].rstrip().endswith(")")
            if is_whole_result and _is_plain_env(found["env"], code):
                imports = re.findall(r"\bimport (gym(?:nasium)?)\b", code)
                targets = re.split(" ?, ?", found["targets"])
                yield Unpacking(
                    listing.line_at(found.start()), found["call"], targets, section, imports[-1:] == ["gym"]
                )
        earlier = (earlier + listing.text)[-10 * MAX_CALL :]


def _is_plain_env(name: str, code: str) -> bool:
    makers = re.findall(rf"\b{name} ?= ?([\w.]+)\(", code)
    return bool(re.fullmatch(r"\w*gym\w*\.make", makers[-1])) if makers else name == "env"


def enums(listing: Listing) -> Iterator[tuple[str, list[Member]]]:
    """The name and the members of each enum."""
    for found in _ENUM.finditer(listing.text):
        members = _MEMBER.finditer(listing.text, *found.span(2))
        yield found[1], [Member(listing.line_at(member.start()), member[1], int(member[2])) for member in members]


def printed_spaces(listing: Listing, section: Section) -> Iterator[tuple[int, str, str | None]]:
    """Each space that the code sets or prints, as a statement with its line, and the id that it was made from."""
    text = listing.text
    earlier = "".join(other.text for other in section.code if other.line < listing.line)[-10 * MAX_CALL :]
    if section.topic in ("observation", "action") and PRINTED_SPACE.fullmatch(whole := " ".join(text.split())):
        yield listing.line, f"{section.topic} space: `{whole}`", None
    for found in _SPACE.finditer(text):
        code = text[: found.start()]
        code = earlier + code if code.endswith("env.") else code
        made = [*MAKE.finditer(code)][-1:]
        if made and (made[0]["vec"] or re.search(r"\w ?= ?\S", code[made[0].end() :])):
            continue  # kwargs or a wrapper may change it
        stated = re.search(rf"{PRINTED_SPACE.pattern}|\([\d, ]+\)$", found[0])
        if stated and stated[0].endswith(")"):
            statement = f"{found['role']} {'space' if stated[1] else 'shape'}: `{' '.join(stated[0].split())}`"
            yield listing.line_at(found.start() + stated.start()), statement, made[0]["id"] if made else None
