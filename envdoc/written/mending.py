"""Repairs what the Markdown of docstrings commonly gets wrong. Every line keeps its number."""

import re

from envdoc.written.topics import topic_of

_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)$")
_QUOTES_FOR_FENCE = re.compile(r"(\s*)'''(python|py|bash|shell)\s*$")
_HEADING = re.compile(r" {0,3}(#+ |[-=]{3,}\s*$)")
_PLAIN_HEADING = re.compile(r"(?:\*\*)?([A-Z][a-z]+(?: [A-Za-z]+)?)(?::\*\*|\*\*:?|:)\s*$")


def mended(markdown: str) -> str:
    lines = markdown.split("\n")
    fenced = _mend_fences(lines)
    if not any(map(_HEADING.match, lines)):
        _mark_plain_headings(lines, fenced)
    return "\n".join(lines)


def _mend_fences(lines: list[str]) -> set[int]:
    """Open the fences that are typed as quotes, and close those that are left open. Returns the lines inside."""
    fenced, is_open = set(), False
    for at, line in enumerate(lines):
        if not is_open and (mistyped := _QUOTES_FOR_FENCE.match(line)):
            lines[at], is_open = f"{mistyped[1]}```", True
        elif fence := _FENCE.match(line):
            names_language = bool(fence[2].strip())  # then it can't be a closing fence
            is_open = not is_open or names_language
        elif is_open and _starts_section(line, lines[at - 1]):  # the open fence would swallow it
            lines[at - 1], is_open = "```", False
        elif not is_open:
            continue
        fenced.add(at)
    return fenced


def _starts_section(line: str, before: str) -> bool:
    return bool(re.match(r"#{2,3} [A-Z]", line) and not before.strip() and topic_of(line.lstrip("# ")))


def _mark_plain_headings(lines: list[str], fenced: set[int]) -> None:
    """Make headings of lines such as `Rewards:`, and take the indent off what stands under them."""
    under_heading = False
    for at, line in enumerate(lines):
        if at in fenced:
            continue
        if (heading := _PLAIN_HEADING.match(line)) and topic_of(heading[1]):
            lines[at], under_heading = f"## {heading[1]}", True
        elif under_heading:
            lines[at] = line.removeprefix("    ")
