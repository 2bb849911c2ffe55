"""Makes records smaller in memory, for catalogs of thousands of envs.

Pydantic gives each record a set of the names of its given fields. Those sets take two fifths of an env's memory, and
only about a hundred of them differ. Records can share them: they are frozen, and a copy gets a set of its own.
"""

from envdoc.model.base import Record

_SHARED: dict[frozenset[str], set[str]] = {}


def compact(value: object) -> None:
    """Have every record in `value` share its set with the records that were given the same fields."""
    if isinstance(value, list):
        parts = value
    elif isinstance(value, dict):
        parts = list(value.values())
    elif isinstance(value, Record):
        given = value.model_fields_set
        object.__setattr__(value, "__pydantic_fields_set__", _SHARED.setdefault(frozenset(given), given))
        parts = list(vars(value).values())
    else:
        return
    for part in parts:
        if part and not isinstance(part, str | int | float):
            compact(part)
