"""The table of `envdoc list`, for notebooks."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pandas


def list_envs(
    suites: str | Sequence[str] = (),
    *,
    include: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    catalogs: str | PathLike[str] | Sequence[str | PathLike[str]] = (),
    depth: Literal["spec", "full"] | None = None,
    can: str | Sequence[str] | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    cache: bool | None = None,
) -> pandas.DataFrame:
    """Return one row per env id, with the columns of `envdoc list --format json`.

    Arguments mean what the command's flags mean, and override the config of the working folder's project.
    Raises `EnvdocError` where the command would exit with status 2.
    """
    from pathlib import Path

    import pandas

    from envdoc import config
    from envdoc.collect.gather import collect
    from envdoc.views import table

    settings = config.load(
        Path.cwd(),
        suites=suites,
        include=include,
        exclude=exclude,
        catalogs=catalogs,
        depth=depth,
        jobs=jobs,
        timeout=timeout,
        cache=cache,
    )
    abilities = None if can is None else table.parse_abilities(can)
    rows = table.env_rows(collect(settings).catalog.envs, abilities)
    return pandas.DataFrame(rows, columns=list(table.COLUMNS))
