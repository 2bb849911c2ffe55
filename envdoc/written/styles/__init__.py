"""Turns Google, NumPy and reST docstrings into Markdown, and mends the Markdown that docstrings get wrong.

Each step rewrites a list of the text's lines in place. It may put several lines in the place of one, or none, but it
never moves one, so every line of the result knows the line that it came from.
"""

from typing import NamedTuple

from envdoc.written.styles import entries, headings, markup, tables
from envdoc.written.styles.lines import Lines

STEPS = (
    headings.from_underlines,  # before a line of tildes is taken for a fence
    markup.mend_fences,
    headings.from_html,
    tables.from_rest,
    markup.from_rest_blocks,
    headings.from_labels,
    headings.from_bold_lines,
    entries.from_sections,
    entries.from_fields,
    tables.from_columns,
    markup.mend_lists,
    markup.fence_doctests,
    markup.from_alerts,
    markup.from_rest_inline,
)


class Converted(NamedTuple):
    markdown: str
    origins: list[int]  # for each of its lines, the line of the text


def as_markdown(text: str) -> Converted:
    lines = Lines(text.split("\n"))
    for step in STEPS:
        step(lines)
    kept = [(at, part) for at, line in enumerate(lines.text) if at not in lines.dropped for part in line.split("\n")]
    return Converted("\n".join(part for _, part in kept), [at for at, _ in kept])
