"""The catalog as a table, with a row for each env, group or dimension: which rows and columns, and in what order."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from statistics import fmean
from typing import Any

from envdoc.config import Project
from envdoc.errors import EnvdocError, suggest
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.tags import TAGS
from envdoc.plumbing import wording
from envdoc.plumbing.ids import split_variant
from envdoc.views.cells import Row
from envdoc.views.datasets import DATASET_COLUMNS
from envdoc.views.env_facts import ENV_COLUMNS, OF_AGENTS
from envdoc.views.fact import Fact, Subject, by_key, row_of

Group = list[Env]
COLUMNS = {key: column for key, column in ENV_COLUMNS.items() if column.listed}
PIVOT_MEANS = ("obs_size", "act_size", "obs_bytes", "act_bytes")
BRIEF_ENV_COLUMNS = (
    "id", "suite", "status", "observation_space", "action_space", "max_steps", "reward_range", "reward_threshold",
    "tags",
)  # fmt: skip
LONG_COLUMNS = ("observation_space", "action_space", "summary", "error")
BRIEF_CELL_LENGTH = 48


def env_rows(envs: Iterable[Env], abilities: set[str] | None = None) -> list[Row]:
    """The rows of `list`, for the envs that an algorithm with these abilities can take on."""
    return [row_of(env, COLUMNS.values()) for env in covered(envs, abilities)]


def covered(envs: Iterable[Env], abilities: set[str] | None) -> list[Env]:
    """The envs that work and whose tags are all among the abilities; all envs, if none are given."""
    if abilities is None:
        return list(envs)
    return [env for env in envs if env.status == "ok" and set(env.tag_list) <= abilities]


def parse_abilities(given: str | Sequence[str]) -> set[str]:
    """The tags of `--can`, however they are separated and cased."""
    words = re.findall(r"[^\s,]+", given if isinstance(given, str) else ",".join(map(str, given)))
    if unknown := [word for word in words if word.upper() not in TAGS]:
        raise EnvdocError(f"'{unknown[0]}' is not a tag. The tags are {', '.join(TAGS)}.")
    return {word.upper() for word in words}


def choose(names: Iterable[str], known: Mapping[str, Fact[Subject]]) -> list[Fact[Subject]]:
    """The columns of these keys, each once."""
    keys = list(dict.fromkeys(names))
    if unknown := [key for key in keys if key not in known]:
        hint = suggest(unknown[0], known) or f" The columns are {', '.join(known)}."
        raise EnvdocError(f"'{unknown[0]}' is not a column.{hint}")
    return [known[key] for key in keys]


def sort(subjects: Sequence[Subject], by: Fact[Subject], downwards: bool = False) -> list[Subject]:
    """The subjects in a column's order. Unknown values come last either way."""
    keyed = [(by.sort_key(subject), subject) for subject in subjects]
    known = sorted((pair for pair in keyed if pair[0] is not None), key=itemgetter(0), reverse=downwards)
    return [subject for _, subject in known] + [subject for key, subject in keyed if key is None]


def pivot_columns(by: Sequence[Fact[Env]]) -> dict[str, Fact[Group]]:
    """The columns of a table of groups: what its envs share, their count and their mean sizes."""
    count: Fact[Group] = Fact("count", "Envs", "How many envs the group has", "number", len)
    return by_key(*map(_shared, by), count, *(_mean(ENV_COLUMNS[key]) for key in PIVOT_MEANS))


def grouped(envs: Iterable[Env], by: Sequence[Fact[Env]]) -> list[Group]:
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


def _shared(column: Fact[Env]) -> Fact[Group]:
    def words(group: Group) -> str:
        return " or ".join(dict.fromkeys(map(column.text, group)))

    return Fact(column.key, column.heading, column.meaning, column.kind, lambda group: column.get(group[0]), words)


def _mean(column: Fact[Env]) -> Fact[Group]:
    def mean(group: Group) -> float | None:
        known = [value for value in map(column.get, group) if value is not None]
        return round(fmean(known), 2) if known else None

    return Fact(f"mean_{column.key}", f"Mean {column.heading.lower()}", "Where it is known", "number", mean)


@dataclass(frozen=True)
class Listing:
    """A table of envs, of groups of envs or of datasets, before there is a catalog to fill it."""

    known: dict[str, Fact[Any]]
    select: Callable[[Catalog], Sequence[Any]]
    brief_keys: Sequence[str]
    chosen: Sequence[Fact[Any]] = ()
    sort_by: Fact[Any] | None = None
    downwards: bool = False

    @property
    def listed(self) -> list[Fact[Any]]:
        """The columns that a program gets, unless it chooses."""
        return [column for column in self.known.values() if column.listed]

    def brief(self, catalog: Catalog) -> list[Fact[Any]]:
        """The columns that fit a terminal or a sheet of paper, and the one that the rows are sorted by."""
        keys = list(self.brief_keys)
        if self.known is ENV_COLUMNS and len(catalog.suites) < 2:
            keys.remove("suite")
        if self.known is ENV_COLUMNS and any(env.several_agents.value for env in catalog.envs):
            before_spaces = keys.index("observation_space")
            keys[before_spaces:before_spaces] = OF_AGENTS
        if self.sort_by:
            keys.append(self.sort_by.key)
        columns = choose(keys, self.known)
        return [_shortened(column) if column.key in LONG_COLUMNS else column for column in columns]

    def subjects(self, catalog: Catalog) -> Sequence[Any]:
        selected = self.select(catalog)
        return sort(selected, self.sort_by, self.downwards) if self.sort_by else selected


def plan(
    project: Project, columns: str | None, sort: str | None, can: str | None, pivot: str | None, variants: bool
) -> Listing:
    """The table that these flags ask for. A wrong tag or column is an error."""
    abilities = None if can is None else parse_abilities(can)
    variants = variants or any(split_variant(glob)[1] for glob in project.include)
    has_only_datasets = project.datasets and not (project.suites or project.catalogs)

    def envs(catalog: Catalog) -> list[Env]:
        return covered(_with_variants(catalog.envs, project) if variants else catalog.envs, abilities)

    if pivot:
        by = choose(_keys(pivot, "--pivot"), ENV_COLUMNS)
        known = pivot_columns(by)
        found = Listing(known, lambda catalog: grouped(envs(catalog), by), list(known))
    elif has_only_datasets and not (can or variants):
        brief = [key for key, column in DATASET_COLUMNS.items() if column.listed and column.kind != "list"]
        found = Listing(DATASET_COLUMNS, lambda catalog: catalog.datasets, brief)
    else:
        found = Listing(ENV_COLUMNS, envs, BRIEF_ENV_COLUMNS)

    if columns is not None:
        found = replace(found, chosen=choose(_keys(columns, "--columns"), found.known))
    if sort:
        (sort_by,) = choose([sort.removeprefix("-")], found.known)
        found = replace(found, sort_by=sort_by, downwards=sort.startswith("-"))
    return found


def _keys(text: str, flag: str) -> list[str]:
    if not (keys := text.replace(",", " ").split()):
        raise EnvdocError(f"{flag} needs at least one column.")
    return keys


def _with_variants(envs: list[Env], project: Project) -> list[Env]:
    """Each env and then its variants. An id that is in the catalog only for its variant's sake is left out."""
    return [one for env in envs for one in env.with_variants if project.selects(one.name, one.suite)]


def _shortened(column: Fact[Any]) -> Fact[Any]:
    return replace(column, words=lambda subject: wording.shorten(column.text(subject), BRIEF_CELL_LENGTH))
