"""Which rows and columns the flags of `list` ask for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.plumbing import wording
from envdoc.plumbing.ids import split_variant
from envdoc.views import table
from envdoc.views.columns import Column
from envdoc.views.datasets import DATASET_COLUMNS
from envdoc.views.env_columns import ENV_COLUMNS

BRIEF_ENV_COLUMNS = (
    "id", "suite", "status", "observation_space", "action_space", "max_steps", "reward_range", "reward_threshold",
    "tags",
)  # fmt: skip
LONG_COLUMNS = ("observation_space", "action_space", "summary", "error")
BRIEF_CELL_LENGTH = 48


@dataclass(frozen=True)
class Listing:
    """A table of envs, of groups of envs or of datasets, before there is a catalog to fill it."""

    known: dict[str, Column[Any]]
    select: Callable[[Catalog], Sequence[Any]]
    brief_keys: Sequence[str]
    chosen: Sequence[Column[Any]] = ()
    sort_by: Column[Any] | None = None
    downwards: bool = False

    @property
    def listed(self) -> list[Column[Any]]:
        """The columns that a program gets, unless it chooses."""
        return [column for column in self.known.values() if column.listed]

    def brief(self, catalog: Catalog) -> list[Column[Any]]:
        """The columns that fit a terminal or a sheet of paper, and the one that the rows are sorted by."""
        keys = list(self.brief_keys)
        if self.known is ENV_COLUMNS and len(catalog.suites) < 2:
            keys.remove("suite")
        if self.sort_by:
            keys.append(self.sort_by.key)
        columns = table.choose(keys, self.known)
        return [_shortened(column) if column.key in LONG_COLUMNS else column for column in columns]

    def subjects(self, catalog: Catalog) -> Sequence[Any]:
        selected = self.select(catalog)
        return table.sort(selected, self.sort_by, self.downwards) if self.sort_by else selected


def plan(
    project: Project, columns: str | None, sort: str | None, can: str | None, pivot: str | None, variants: bool
) -> Listing:
    """The table that these flags ask for. A wrong tag or column is an error."""
    abilities = None if can is None else table.parse_abilities(can)
    variants = variants or any(split_variant(glob)[1] for glob in project.include)
    has_only_datasets = project.datasets and not (project.suites or project.catalogs)

    def envs(catalog: Catalog) -> list[Env]:
        return table.covered(_with_variants(catalog.envs, project) if variants else catalog.envs, abilities)

    if pivot:
        by = table.choose(_keys(pivot, "--pivot"), ENV_COLUMNS)
        known = table.pivot_columns(by)
        found = Listing(known, lambda catalog: table.pivot(envs(catalog), by), list(known))
    elif has_only_datasets and not (can or variants):
        brief = [key for key, column in DATASET_COLUMNS.items() if column.listed and column.kind != "list"]
        found = Listing(DATASET_COLUMNS, lambda catalog: catalog.datasets, brief)
    else:
        found = Listing(ENV_COLUMNS, envs, BRIEF_ENV_COLUMNS)

    if columns is not None:
        found = replace(found, chosen=table.choose(_keys(columns, "--columns"), found.known))
    if sort:
        (sort_by,) = table.choose([sort.removeprefix("-")], found.known)
        found = replace(found, sort_by=sort_by, downwards=sort.startswith("-"))
    return found


def _keys(text: str, flag: str) -> list[str]:
    if not (keys := text.replace(",", " ").split()):
        raise EnvdocError(f"{flag} needs at least one column.")
    return keys


def _with_variants(envs: list[Env], project: Project) -> list[Env]:
    """Each env and then its variants. An id that is in the catalog only for its variant's sake is left out."""
    return [one for env in envs for one in env.with_variants if project.selects(one.name, one.suite)]


def _shortened(column: Column[Any]) -> Column[Any]:
    return replace(column, words=lambda subject: wording.shorten(column.text(subject), BRIEF_CELL_LENGTH))
