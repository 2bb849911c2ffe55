"""Code in a text: mends its fences, and fences what has none."""

import re

from envdoc.written.styles.lines import Lines, indent
from envdoc.written.topics import topic_of

_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)$")
_QUOTES_FOR_FENCE = re.compile(r"(\s*)'''(python|py|bash|shell)\s*$")


def mend(lines: Lines) -> None:
    """Open the fences that are typed as quotes, and close those that are left open."""
    is_open = False
    for at, line in lines.open():
        if not is_open and (mistyped := _QUOTES_FOR_FENCE.match(line)):
            lines.text[at], is_open = f"{mistyped[1]}```", True
        elif fence := _FENCE.match(line):
            names_language = bool(fence[2].strip())  # then it can't be a closing fence
            is_open = not is_open or names_language
        elif is_open and lines.is_blank(at - 1) and _is_section_heading(line):  # the open fence would swallow it
            lines.text[at - 1], is_open = "```", False
        elif not is_open:
            continue
        lines.finished.add(at)


def around_doctests(lines: Lines) -> None:
    """Markdown would take `>>>` for three quotations."""
    for at, line in lines.open():
        if line.lstrip().startswith(">>> ") and indent(line) < 4:
            enclose(lines, lines.paragraph(at), "python", " " * indent(line))


def enclose(lines: Lines, span: range, kind: str, margin: str) -> None:
    lines.text[span[0]] = f"{margin}```{kind}\n{lines.text[span[0]]}"
    lines.text[span[-1]] += f"\n{margin}```"
    lines.finished.update(span)


def _is_section_heading(line: str) -> bool:
    return bool(re.match(r"#{2,3} [A-Z]", line) and topic_of(line.lstrip("# ")))
