"""Regions: the parts of a Markdown document that envdoc writes, each between two comments."""

import math
import re
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt

from envdoc.errors import EnvdocError

OPENER, CLOSER = "<!-- envdoc: COMMAND -->", "<!-- /envdoc -->"
SURE_DIGITS = 4  # the last of these may differ between machines, by rounding
NOISE = 1e-9  # what arithmetic leaves where zero is meant

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_MARGIN = r"\ufeff?(?P<margin>[ \t>]*)"  # in a list or a quotation
_MEANT_AS_MARKER = re.compile(rf"{_MARGIN}<!--\s*(?:envdoc\s*:|/\s*envdoc\b)", re.IGNORECASE)
_OPENER = re.compile(rf"{_MARGIN}<!--\s*envdoc\s*:(?P<command>(?:(?!-->).)*)-->\s*", re.IGNORECASE)
_CLOSER = re.compile(rf"{_MARGIN}<!--\s*/\s*envdoc\s*-->\s*", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w.])(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)(?!\w|\.\d)")  # no part of an id or a version


@dataclass(frozen=True)
class Region:
    """A command, and the text that stands between its markers."""

    command: str
    first: int  # the index of the opening marker's line
    last: int  # and of the closing one's
    margin: str
    body: str

    @property
    def line(self) -> int:
        return self.first + 1

    def holds(self, printed: str) -> bool:
        """Whether the region says what its command printed, apart from spacing and the last digits of figures."""
        own, wanted = _NUMBER.split(self.body), _NUMBER.split(printed)
        if list(map(_without_layout, own[::2])) != list(map(_without_layout, wanted[::2])):
            return False
        return all(map(_same_figure, own[1::2], wanted[1::2]))


def find(text: str, name: str) -> list[Region]:
    """The regions of the document called `name`, in order. A marker in a code block is text."""
    lines = _LINE.findall(text)
    marked = [index for index, line in enumerate(lines) if _MEANT_AS_MARKER.match(line)]
    in_code = _code_lines(text) if marked else set()
    markers = iter(index for index in marked if index not in in_code)

    def fault(index: int, cause: str) -> EnvdocError:
        return EnvdocError(f"{name}:{index + 1}: {cause}")

    def marker(index: int) -> re.Match[str]:
        if found := _OPENER.fullmatch(lines[index]) or _CLOSER.fullmatch(lines[index]):
            return found
        raise fault(index, f"a marker has a line to itself, and reads `{OPENER}` or `{CLOSER}`.")

    regions = []
    for first in markers:
        opener, last = marker(first), next(markers, None)
        if opener.re is _CLOSER:
            raise fault(first, f"this marker closes no region. Open one with `{OPENER}`, on a line of its own.")
        if last is None or marker(last).re is _OPENER:
            raise fault(first, f"this region is not closed. Add a line `{CLOSER}`.")
        margin = opener["margin"]
        body = "".join(line.removeprefix(margin.rstrip()) for line in lines[first + 1 : last])
        regions.append(Region(opener["command"].strip(), first, last, margin, body))
    return regions


def filled(text: str, bodies: dict[Region, str]) -> str:
    """The text with new bodies in these regions, whose lines begin and end as their opening marker's does."""
    lines = _LINE.findall(text)
    for region in sorted(bodies, key=lambda region: region.first, reverse=True):
        ending = _ending(lines[region.first])
        body = ["", *bodies[region].strip("\n").split("\n"), ""]  # or a table would run into the closing marker
        lines[region.first + 1 : region.last] = [(region.margin + line).rstrip() + ending for line in body]
    return "".join(lines)


def without_regions(text: str, name: str = "A document") -> str:
    """What a person wrote: the text with each generated line left blank, so that lines keep their numbers."""
    lines = _LINE.findall(text)
    for region in find(text, name):
        inside = slice(region.first + 1, region.last)
        lines[inside] = map(_ending, lines[inside])
    return "".join(lines)


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


@cache
def _block_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").disable("inline")


def _code_lines(text: str) -> set[int]:
    """The indices of the lines that Markdown shows as code."""
    tokens = _block_parser().parse(text.removeprefix("\ufeff"))
    spans = [token.map for token in tokens if token.type in ("fence", "code_block") and token.map]
    return {index for span in spans for index in range(*span)}


def _without_layout(text: str) -> str:
    """The text less what a formatter changes: spaces, and the length of a table's rules."""
    return re.sub(r"-+", "-", "".join(text.split()))


def _same_figure(own: str, wanted: str) -> bool:
    """Whether two numbers differ by no more than rounding explains. Whole numbers are exact."""
    if own == wanted or (own.lstrip("-").isdigit() and wanted.lstrip("-").isdigit()):
        return own == wanted
    one, other = float(own), float(wanted)
    largest = max(abs(one), abs(other), NOISE)
    if math.isinf(largest):
        return False
    last_sure_digit = 10.0 ** (math.floor(math.log10(largest)) + 1 - SURE_DIGITS)
    return abs(one - other) <= max(2.5 * last_sure_digit, NOISE)
