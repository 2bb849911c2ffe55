"""The catalog as rows: one per env, dataset or dimension."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from envdoc.errors import EnvdocError, suggest
from envdoc.model.envs import Env
from envdoc.model.features import Feature, Stats
from envdoc.model.tags import TAGS
from envdoc.plumbing.ordering import natural
from envdoc.views.columns import Row as Row
from envdoc.views.columns import plain_text, row_of
from envdoc.views.env_columns import ENV_COLUMNS

COLUMNS = {key: column for key, column in ENV_COLUMNS.items() if column.listed}
PIVOT_MEANS = ("obs_size", "act_size", "obs_bytes", "act_bytes")


def env_rows(envs: Iterable[Env], abilities: set[str] | None = None) -> list[Row]:
    """The rows of `list`, for the envs that an algorithm with these abilities can take on."""
    return [row_of(env, COLUMNS.values()) for env in covered(envs, abilities)]


def covered(envs: Iterable[Env], abilities: set[str] | None) -> list[Env]:
    """The envs that work and whose tags are all among the abilities; all envs, if none are given."""
    if abilities is None:
        return list(envs)
    return [env for env in envs if env.status == "ok" and set(env.tag_list) <= abilities]


def dimension_rows(subject: str, features: Iterable[Feature]) -> list[Row]:
    rows = []
    for feature in features:
        for index in range(feature.rows):
            label, (low, high) = feature.labels.get(index), feature.bounds(index)
            place = {"subject": subject, "feature": feature.key, "index": index}
            named = {"name": label and label.name, "low": low, "high": high}
            extra = {"unit": label and label.unit, "name_source": label and label.source}
            values = [f"{value}: {meaning.name}" for value, meaning in sorted(feature.meanings.items())]
            rows.append(place | named | (feature.stats or Stats()).at(index) | extra | {"values": values})
    return rows


def parse_abilities(given: str | Sequence[str]) -> set[str]:
    words = re.findall(r"[^\s,]+", given if isinstance(given, str) else ",".join(map(str, given)))
    if unknown := [word for word in words if word.upper() not in TAGS]:
        raise EnvdocError(f"'{unknown[0]}' is not a tag. The tags are {', '.join(TAGS)}.")
    return {word.upper() for word in words}


def require_columns(names: Iterable[str], known: Iterable[str]) -> None:
    columns = list(known)
    if unknown := [name for name in names if name not in columns]:
        hint = suggest(unknown[0], columns) or f" The columns are {', '.join(columns)}."
        raise EnvdocError(f"'{unknown[0]}' is not a column.{hint}")


def sort(rows: list[Row], column: str) -> list[Row]:
    """The rows in a column's order, or downwards for `-column`. Unknown values come last either way."""
    name = column.removeprefix("-")
    known = [row for row in rows if row[name] is not None]
    known.sort(key=lambda row: natural(row[name]), reverse=name != column)
    return known + [row for row in rows if row[name] is None]


def pivot_columns(by: Sequence[str]) -> list[str]:
    return [*by, "count", *(f"mean_{name}" for name in PIVOT_MEANS)]


def pivot(rows: list[Row], by: Sequence[str]) -> list[Row]:
    """Counts and mean sizes per group. A mean covers the envs whose size is known."""
    groups = defaultdict(list)
    for row in rows:
        key = tuple(plain_text(row[name]) if isinstance(row[name], list | dict) else row[name] for name in by)
        groups[key].append(row)
    found = []
    for key, members in groups.items():
        sizes = ([row[name] for row in members if row[name] is not None] for name in PIVOT_MEANS)
        means = [round(fmean(known), 2) if known else None for known in sizes]
        found.append(dict(zip(pivot_columns(by), [*key, len(members), *means], strict=True)))
    for name in reversed(by):
        found = sort(found, name)
    return found


def strict(value: Any) -> Any:
    """The value as strict JSON can hold it."""
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return [strict(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {math.inf: "Infinity", -math.inf: "-Infinity"}.get(value)  # NaN is unknown
    return value
