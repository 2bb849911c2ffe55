"""Keeps text from envs, notes and datasets as text, wherever it is written."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Left alone, since they mean nothing there and read better: `_` inside a word, and brackets around numbers.
_MARKDOWN = re.compile(
    r"(?P<plain>\[[-+\d., einf…]+\](?![(\[:]| \[))|[&<>\"\\`*|{}~$^#\[\]]"
    r"|(?<![^\W_])_|_(?![^\W_])|(?<=[=+])[=+]|:(?=[\w+-]+:)"
)
_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}


def terminal(text: str) -> str:
    """On one line, with no code that a terminal would act on."""
    return _CONTROL.sub("\ufffd", re.sub(r"\s*[\n\r\t]\s*", " ", text))


def markdown(text: str) -> str:
    """Character references are text in Markdown and in HTML alike, so this serves both."""
    return _MARKDOWN.sub(lambda found: found["plain"] or _NAMED.get(found[0]) or f"&#{ord(found[0])};", terminal(text))


def spreadsheet(text: str) -> str:
    """A cell that starts like a formula gets a leading quote."""
    line = terminal(text)
    return f"'{line}" if re.match(r"\s*[=+@-]", line) else line


def workflow_command(text: str, is_property: bool = False) -> str:
    special = r"[%:,]" if is_property else "%"
    return re.sub(special, lambda found: f"%{ord(found[0]):02X}", terminal(text))
