"""Globs of ids, as flags, config and notes write them."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(globs: Iterable[str], id: str, suite: str | None = None) -> bool:
    """Whether any glob covers the id. `suite:GLOB` covers only that suite's ids."""
    return any(glob == id or fnmatchcase(id, glob.removeprefix(f"{suite}:")) for glob in globs)
