"""How templates write a value into a page, as text or as a place in a plot. Whatever is not yet markup stays text."""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from markupsafe import Markup, escape

from envdoc.plumbing import escaping, wording
from envdoc.views.cells import RunNumber, Verbatim

MAX_UNBROKEN = 24  # characters of a cell that stays on one line
Values = Mapping[str, float | None]


def as_html(value: object) -> Markup:
    """The value for a page of a site."""
    if isinstance(value, Markup):
        return value
    if isinstance(value, Verbatim):
        return in_code_tags(wording.denoised_text(value))
    if isinstance(value, RunNumber):
        return Markup('<a href="#run-{0}" aria-label="Run {0}">{0}</a>').format(str(value))
    return _escaped("" if value is None else str(value))


def as_markdown(value: object) -> Markup:
    """The value for Markdown that people may read as source."""
    return in_backticks(value) if isinstance(value, Verbatim) else as_html(value)


def in_code_tags(text: str) -> Markup:
    return Markup(f"<code>{_escaped(str(text))}</code>")


def in_backticks(text: str) -> Markup:
    """Inline code. Tags take over where backticks could not hold the text safely in a table."""
    is_simple = text.strip() and text.isprintable() and not re.search(r"[`|<>\\]", text)
    return Markup(f"`{text}`") if is_simple else in_code_tags(text)


def with_code(message: str, code: Callable[[str], Markup]) -> Markup:
    """A message of the command line, with its names in backticks as inline code."""
    parts = re.split(r"`([\w .=-]+)`", message)
    return Markup("").join(code(part) if at % 2 else _escaped(part) for at, part in enumerate(parts))


def html_cells(cells: Iterable[object]) -> Markup:
    """The cells of one row. A site has so many that a loop in Jinja would take most of its build."""
    return Markup("".join(_html_cell(str(as_html(cell))) for cell in cells))


def page_title(title: str) -> Markup:
    """A title as a YAML string, escaped because themes write it into HTML as it is."""
    return Markup(json.dumps(str(escape(escaping.terminal(title))), ensure_ascii=False))


def web_address(url: str | None) -> str | None:
    """The address if it is safe to link to. A saved catalog may hold any text in its place."""
    return url if url and url.startswith(("https://", "http://")) else None


@lru_cache(maxsize=16384)
def _escaped(text: str) -> Markup:
    return Markup(escaping.markdown(text))


@lru_cache(maxsize=16384)
def _html_cell(html: str) -> str:
    """A long cell gets the class that lets it wrap."""
    text = re.sub("<[^>]*>", "", html) if len(html) > MAX_UNBROKEN else ""
    return f'<td class="text">{html}</td>' if len(text) > MAX_UNBROKEN and " " in text else f"<td>{html}</td>"


def positions(values: Values) -> dict[str, float]:
    """Where each finite value lies between the least and the greatest of them, in percent of a plot's width."""
    finite = {name: float(value) / 2 for name, value in values.items() if value is not None and math.isfinite(value)}
    least, greatest = min(finite.values(), default=0), max(finite.values(), default=0)  # halved, so no span overflows
    return {
        name: round(100 * ((value - least) / (greatest - least)), 1) if greatest > least else 50
        for name, value in finite.items()
    }


def range_positions(stats: Values, low: float | None, high: float | None) -> dict[str, float]:
    """The positions of a dimension's statistics and of its bounds."""
    return positions({name: value for name, value in stats.items() if name != "std"} | {"low": low, "high": high})
