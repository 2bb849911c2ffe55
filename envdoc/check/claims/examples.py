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
    r"""(?:\b\w*gym\w*\.make(?P<vec>_vec)?\(|\bmake\(\s*["'](?P<api>aec|parallel)["'],)"""
    r"""\s*(?:id ?= ?)?["'](?:[\w.]+:)?(?P<id>[\w/.-]+)["'](?=\s*[,)])"""
)
_OF_A_MODULE = re.compile(r"\b(?P<module>\w+)\.(?:parallel_|raw_)?env\(")  # PettingZoo's older way
_TOKEN = re.compile(r"""#.*|(?P<key>"[^"\n]*"|'[^'\n]*')(?P<colon>\s*:)?|(?P<name>\w+) ?=(?!=)|\w+|[][(){}]""")
_PLAIN_VALUE = re.compile(r"""\s*("[^"\n]*"|'[^'\n]*'|[-+\w.]+)(?=\s*[,)}])""")
_PROMPT = r"^[ \t]*(?:(?:>>>|\.\.\.)[ \t]+)?"
_UNPACKING = re.compile(
    rf"{_PROMPT}\(?(?P<targets>\w+(?: ?, ?\w+)*)\)? ?= ?(?P<env>\w+)\.(?P<call>step|reset|last)\((?P<rest>.*)",
    re.MULTILINE,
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
    is_aec: bool  # the example makes its env with that API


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
    return [(name, line) for name, _, line in with_values(markdown, start)]


def with_values(markdown: str, start: int) -> list[tuple[str, str, int]]:
    """As `keywords`, with each one's value between the two, if that is one word, number or string."""
    found: list[tuple[str, str, int]] = []
    depth = 0
    for token in _TOKEN.finditer(markdown, start, start + MAX_CALL):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0:
            return found
        if depth == 0 and (token["name"] or token["colon"]):
            value = _PLAIN_VALUE.match(markdown, token.end())
            line = markdown.count("\n", 0, token.start())
            found.append((token["name"] or token["key"][1:-1], value[1] if value else "", line))
    return []


def pettingzoo_calls(markdown: str) -> Iterator[tuple[re.Match[str], str, Section]]:
    """Each call that makes a PettingZoo env, with the id or the module that it names, and its section."""
    yield from ((found, found["id"], section) for found, section in calls(MAKE, markdown) if found["api"])
    yield from ((found, found["module"], section) for found, section in calls(_OF_A_MODULE, markdown))


def as_id(name: str) -> str:
    """PettingZoo takes `chess_v6` for `chess-v6`."""
    return re.sub(r"_(?=v\d+$)", "-", name)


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
            if is_whole_result and (api := _api_of(found["env"], code)):
                imports = re.findall(r"\bimport (gym(?:nasium)?)\b", code)
                targets = re.split(" ?, ?", found["targets"])
                yield Unpacking(
                    listing.line_at(found.start()),
                    found["call"],
                    targets,
                    section,
                    imports[-1:] == ["gym"],
                    api == "aec",
                )
        earlier = (earlier + listing.text)[-10 * MAX_CALL :]


def _api_of(name: str, code: str) -> str | None:
    """How the code last made an env of this name. None if a wrapper or another library did."""
    if not (makers := re.findall(rf"""\b{name} ?= ?([\w.]+\((?:\s*["'](?:aec|parallel)["'])?)""", code)):
        return "plain" if name == "env" else None
    if re.search(r"""make\(\s*["']aec|_v\d+\.env\(""", makers[-1]):
        return "aec"
    is_plain = re.search(r"""^\w*gym\w*\.make\(|make\(\s*["']parallel|\.parallel_env\(""", makers[-1])
    return "plain" if is_plain else None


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
