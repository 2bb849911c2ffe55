"""The catalog as rows, one per env, group or dimension, and how they are chosen and sorted."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from statistics import fmean
from typing import Any

from envdoc.errors import EnvdocError, suggest
from envdoc.model.envs import Env
from envdoc.model.features import Feature, Stats
from envdoc.model.tags import TAGS
from envdoc.views.columns import Column, Row, Subject, by_key, row_of
from envdoc.views.env_columns import ENV_COLUMNS

Group = list[Env]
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
    """A row for each dimension of each feature: its name, bounds and statistics."""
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
    """The tags of `--can`, however they are separated and cased."""
    words = re.findall(r"[^\s,]+", given if isinstance(given, str) else ",".join(map(str, given)))
    if unknown := [word for word in words if word.upper() not in TAGS]:
        raise EnvdocError(f"'{unknown[0]}' is not a tag. The tags are {', '.join(TAGS)}.")
    return {word.upper() for word in words}


def choose(names: Iterable[str], known: Mapping[str, Column[Subject]]) -> list[Column[Subject]]:
    """The columns of these keys, each once."""
    keys = list(dict.fromkeys(names))
    if unknown := [key for key in keys if key not in known]:
        hint = suggest(unknown[0], known) or f" The columns are {', '.join(known)}."
        raise EnvdocError(f"'{unknown[0]}' is not a column.{hint}")
    return [known[key] for key in keys]


def sort(subjects: Sequence[Subject], by: Column[Subject], downwards: bool = False) -> list[Subject]:
    """The subjects in a column's order. Unknown values come last either way."""
    keyed = [(by.sort_key(subject), subject) for subject in subjects]
    known = sorted((pair for pair in keyed if pair[0] is not None), key=itemgetter(0), reverse=downwards)
    return [subject for _, subject in known] + [subject for key, subject in keyed if key is None]


def pivot_columns(by: Sequence[Column[Env]]) -> dict[str, Column[Group]]:
    """The columns of a table of groups: what its envs share, their count and their mean sizes."""
    count: Column[Group] = Column("count", "Envs", "How many envs the group has", "number", len)
    return by_key(*map(_shared, by), count, *(_mean(ENV_COLUMNS[key]) for key in PIVOT_MEANS))


def pivot(envs: Iterable[Env], by: Sequence[Column[Env]]) -> list[Group]:
    """The envs in groups that agree on these columns, in the columns' order."""
    groups = defaultdict(list)
    for env in envs:
        groups[tuple(_hashable(column.get(env)) for column in by)].append(env)
    found = list(groups.values())
    for column in reversed(by):
        found = sort(found, _shared(column))
    return found


def _hashable(value: Any) -> Any:
    return repr(value) if isinstance(value, list | dict) else value


def _shared(column: Column[Env]) -> Column[Group]:
    def words(group: Group) -> str:
        return " or ".join(dict.fromkeys(map(column.text, group)))

    return Column(column.key, column.heading, column.meaning, column.kind, lambda group: column.get(group[0]), words)


def _mean(column: Column[Env]) -> Column[Group]:
    def mean(group: Group) -> float | None:
        known = [value for value in map(column.get, group) if value is not None]
        return round(fmean(known), 2) if known else None

    return Column(f"mean_{column.key}", f"Mean {column.heading.lower()}", "Where it is known", "number", mean)


def strict(value: Any) -> Any:
    """The value as strict JSON can hold it."""
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {math.inf: "Infinity", -math.inf: "-Infinity"}.get(value)  # NaN is unknown
    return value
