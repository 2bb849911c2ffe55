"""Makes Markdown tables of reST's, and of columns that are lined up with spaces."""

import re
import textwrap

from envdoc.written.styles import markup
from envdoc.written.styles.lines import Lines, indent

MAX_LINES = 1000  # docutils takes quadratic time; a longer table stays text
_SIMPLE_BORDER = re.compile(r" *={2,}( +=+)+ *$")
_GRID_BORDER = re.compile(r" *\+(-+\+){2,} *$")
_DIRECTIVE = re.compile(r" *\.\. (list-table|csv-table|table)::")
_INDEX_HEADING = re.compile(r" *(Num|Index|Idx|No\.?|#) {2,}\S")
_NUMBERED_ROW = re.compile(r" *\d+ {2,}\S")
_GAP = re.compile(r" {2,}")
# The text is not trusted: docutils may read no file for it, and must say nothing.
_SETTINGS = {
    "file_insertion_enabled": False, "raw_enabled": False, "report_level": 5, "halt_level": 5, "_disable_config": True,
}  # fmt: skip

Rows = dict[int, list[str]]  # the cells, by the line on which their row starts


def from_rest(lines: Lines) -> None:
    looked_up_to = 0
    for at, _ in lines.open():
        if at >= looked_up_to and (span := _rest_table_at(lines, at)):
            looked_up_to = span.stop
            if len(span) <= MAX_LINES and (rows := _parse(lines, span)):
                _write(lines, span, rows)


def from_columns(lines: Lines) -> None:
    """The tables of old Gym's docstrings: `Num  Observation  Min  Max`, with no rules."""
    for at, line in lines.open():
        if _INDEX_HEADING.match(line):
            end = at + 1
            while _NUMBERED_ROW.match(lines.get(end)):
                end += 1
            rows = {each: _GAP.split(lines.text[each].strip()) for each in range(at, end)}
            if len(rows) > 1 and len({len(cells) for cells in rows.values()}) == 1:
                _write(lines, range(at, end), rows)


def _rest_table_at(lines: Lines, at: int) -> range | None:
    if _DIRECTIVE.match(lines.text[at]):
        return range(at, lines.under(at).stop)
    if _GRID_BORDER.match(lines.text[at]):
        return lines.paragraph(at)
    if _SIMPLE_BORDER.match(lines.text[at]):  # it may hold blank lines, and ends with a border before one
        borders = (end for end in range(at + 1, at + MAX_LINES) if _SIMPLE_BORDER.match(lines.get(end)))
        return next((range(at, end + 1) for end in borders if lines.is_blank(end + 1)), None)
    return None


def _parse(lines: Lines, span: range) -> Rows | None:
    from docutils import core, nodes  # late: it is slow to import, and few texts need it

    source = textwrap.dedent("\n".join(lines.text[at] for at in span))
    document = core.publish_doctree(source, settings_overrides=_SETTINGS)
    rows: Rows = {}
    at = span.start
    for row in document.findall(nodes.row):
        texts = (cell.findall(nodes.TextElement) for cell in row.children)
        cells = [
            "\n".join(part.rawsource for part in parts if part.tagname in ("paragraph", "line")) for parts in texts
        ]
        opening = next((cell.split("\n")[0] for cell in cells if cell), "")
        holds_it = re.compile(rf"(?<![\w:-]){re.escape(opening)}(?!\w)")
        found = next((each for each in range(at + 1, span.stop) if _opens_row(lines.text[each], holds_it)), None)
        if found is None:
            return None
        at, rows[found] = found, [markup.inline(" ".join(cell.split())) for cell in cells]
    is_a_drawing = not any(re.search(r"[A-Za-z]{2}", cell) for cells in rows.values() for cell in cells)
    return None if is_a_drawing else rows


def _opens_row(line: str, opening: re.Pattern[str]) -> bool:
    is_option_or_later_cell = re.match(r" *(:[\w-]+:|- )", line)
    return not is_option_or_later_cell and bool(opening.search(line))


def _write(lines: Lines, span: range, rows: Rows) -> None:
    """A Markdown table has no blank lines, so each row is put on its own line and the others are dropped."""
    margin = " " * indent(lines.text[span.start])
    new = {at: margin + "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for at, row in rows.items()}
    header = min(rows)
    new[header] = f"{margin}\n{new[header]}\n{margin}|{'---|' * len(rows[header])}"
    new[max(rows)] += "\n"
    lines.replace(span, new)
    lines.finished.update(span)
    lines.dropped.update(at for at in span if at not in rows)
