"""Ids as people write them in flags, config and notes: their globs, their variants and their order."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from natsort import natsort_keygen, ns

natural = natsort_keygen(alg=ns.IGNORECASE)  # the sort key that puts v2 before v10, whatever the case


def matches(globs: Iterable[str], name: str, suite: str | None = None) -> bool:
    """Whether any glob covers an id or an `ID@variant`.

    `suite:GLOB` covers only that suite's ids. A glob that covers an id covers its variants.
    """
    names = {name, without_variant(name)}
    return any(glob == one or fnmatchcase(one, glob.removeprefix(f"{suite}:")) for glob in globs for one in names)


def without_variant(name: str) -> str:
    return split_variant(name)[0]


def split_variant(name: str) -> tuple[str, str | None]:
    """The two parts of `ID@variant`. An `@` in the path of `FILE.py:Name` starts no variant."""
    before, colon, last = name.rpartition(":")
    id, at, variant = last.partition("@")
    return before + colon + id, variant if at else None
