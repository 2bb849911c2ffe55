"""The Python face of envdoc: `describe` for one env, and `list_envs` for a table of them.

Arguments go in and results come out, as with the commands. Every worker imports this module with the package, so each
function imports the rest of envdoc only when it is called.
"""

from __future__ import annotations

import html
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import pandas

    from envdoc.config import Project
    from envdoc.model.catalog import Catalog
    from envdoc.model.envs import Env


def describe(
    env: object,
    *,
    suites: str | Sequence[str] = (),
    depth: Literal["spec", "full", "deep"] | None = None,
    episodes: int | None = None,
    timeout: float | None = None,
) -> Description:
    """Study an env, and return its facts, its findings and its page.

    `env` is a name that `envdoc show` takes, a live env, or a class or function that makes one with no arguments.
    Copies of it are played in another process: a live env is never reset, stepped or closed. If no copy can be made,
    the result holds only what the env declares, and its `caveat` and a warning say so.

    The other arguments mean what the command's flags mean. Raises `EnvdocError` where `show` would exit with status 2.
    """
    from envdoc import config
    from envdoc.collect import in_hand

    project = config.load(Path.cwd(), suites=suites, depth=depth, episodes=episodes, timeout=timeout)
    studied = in_hand.study(env, project)
    for warning in filter(None, [studied.caveat, *studied.warnings]):
        warnings.warn(warning, stacklevel=2)
    return Description(studied.env, studied.catalog, project, studied.caveat)


def list_envs(
    suites: str | Sequence[str] = (),
    *,
    include: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    catalogs: str | PathLike[str] | Sequence[str | PathLike[str]] = (),
    depth: Literal["spec", "full", "deep"] | None = None,
    episodes: int | None = None,
    can: str | Sequence[str] | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    cache: bool | None = None,
) -> pandas.DataFrame:
    """Return one row per env id, with the columns of `envdoc list --format json`.

    Arguments mean what the command's flags mean, and override the config of the working folder's project.
    Raises `EnvdocError` where the command would exit with status 2.
    """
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
        episodes=episodes,
        jobs=jobs,
        timeout=timeout,
        cache=cache,
    )
    abilities = None if can is None else table.parse_abilities(can)
    rows = table.env_rows(collect(settings).catalog.envs, abilities)
    return pandas.DataFrame(rows, columns=list(table.COLUMNS))


@dataclass(frozen=True, repr=False)
class Finding:
    """One breach of one rule, with the keys of `envdoc check --format json`."""

    rule: str
    subject: str
    suite: str | None
    severity: str
    message: str
    file: str | None
    line: int | None

    def __repr__(self) -> str:
        """The line that `check` prints, so that a failed assertion reads the same."""
        place = "".join(f"{part}:" for part in (self.file, self.line) if part)
        return f"{place} {self.severity}[{self.rule}] {self.subject}: {self.message}".strip()


class Description:
    """What is known of one env. A notebook shows it as a page, and `print` as `envdoc show` does."""

    def __init__(self, env: Env, catalog: Catalog, project: Project, caveat: str | None = None) -> None:
        from envdoc import paths
        from envdoc.check import gate
        from envdoc.check.statements import Caveat
        from envdoc.plumbing import files
        from envdoc.views import table

        self._env, self._catalog = env, catalog
        self._found = [finding for finding in gate.for_pages(catalog, project) if _is_about(finding.subject, env)]
        self.caveat = caveat
        """Why the facts are not those of a copy of the live env, if they are not."""
        self.summary: dict[str, Any] = table.env_rows([env])[0]
        """The env's row of `envdoc list --format json`."""
        self.findings: list[Finding] = []
        """What the rules of `envdoc check` find, under the config's `rules` and `ignore`."""
        for finding in (finding for finding in self._found if not isinstance(finding, Caveat)):
            place = finding.location
            where = files.shown(paths.find(place, project.root)) if place else None
            said = finding.model_dump(include={"rule", "subject", "suite", "severity", "message"})
            self.findings.append(Finding(**said, file=where, line=place.line if place else None))

    @property
    def dims(self) -> pandas.DataFrame:
        """The rows of `envdoc show --dims`: one for each dimension of the observation and the action."""
        import pandas

        from envdoc.views import spaces

        rows = spaces.dimension_rows(self._env.name, self._env.features)
        frame = pandas.DataFrame(rows)
        for key in ("name", "unit", "name_source"):  # pandas would turn an absent text into NaN
            frame[key] = pandas.Series([row[key] for row in rows], dtype=object)
        return frame

    @property
    def scores(self) -> pandas.DataFrame:
        """The rows of `envdoc show --scores`: one for each policy."""
        import pandas

        from envdoc.views import scores

        return pandas.DataFrame(scores.rows(self._env), columns=list(scores.KEYS))

    def to_markdown(self, section: str | None = None) -> str:
        """The env's page, or one section of it, as `envdoc show --format markdown` prints it."""
        from envdoc.plumbing import escaping
        from envdoc.render import standalone

        page = standalone.markdown(self._catalog, self._env, self._found, section)
        return f"> {escaping.markdown(self.caveat)}\n\n{page}" if self.caveat else page

    def _repr_html_(self) -> str:
        from envdoc.render import standalone

        page = standalone.html(self._catalog, self._env, self._found)
        return f"<blockquote>{html.escape(self.caveat)}</blockquote>\n{page}" if self.caveat else page

    def __repr__(self) -> str:
        from envdoc.plumbing import escaping
        from envdoc.views import brief

        findings = "\n".join(escaping.terminal(repr(finding)) for finding in self.findings)
        return "\n\n".join(filter(None, [brief.as_text(self._env, self._catalog), self.caveat, findings]))


def _is_about(subject: str, env: Env) -> bool:
    """Whether a finding is on the env or its variants, and not on a note that covers no id."""
    return subject == env.name or subject.startswith(f"{env.name}@")
