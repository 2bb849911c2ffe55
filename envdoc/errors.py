"""The errors that users see, and help with their wording."""

import difflib
from collections.abc import Iterable


class EnvdocError(Exception):
    """The call, the config or an input is wrong. The message names the cause."""


class NewerFormat(EnvdocError):
    """A stored file is not damaged, but was written by a newer envdoc."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing."""
    by_folded = {option.casefold(): option for option in sorted(known)}
    near = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[near[0]]}?" if near else ""


def as_sentence(text: str) -> str:
    """The text with one mark at its end."""
    return text if text.endswith((".", "?", "!")) else f"{text}."
