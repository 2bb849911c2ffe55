"""What a run could not measure, and so which regions of a document it would make worse."""

import re
from collections.abc import Sequence

from envdoc import config
from envdoc.check import lock
from envdoc.collect import selection
from envdoc.collect.gather import Collection
from envdoc.config import Project
from envdoc.model.base import DEPTHS
from envdoc.model.envs import Env
from envdoc.plumbing import wording
from envdoc.plumbing.ids import without_variant
from envdoc.workers import suites
from envdoc.written.regions import Region

_ADVICE = "Mend that, or empty the region to have it written anyway"


class Gaps:
    """Holds what was gathered against what the config alone would give on a machine where every env works."""

    def __init__(self, project: Project, collection: Collection) -> None:
        self._project, self._plain, self._collection = project, config.load(project.root), collection
        self._envs = {env.key: env for env in collection.catalog.envs}
        self._registered = selection.registered(collection.catalog.suites)
        self._lock = lock.read(project.root / project.lock)

    def shown_by(self, names: Sequence[str], globs: Project | None) -> list[selection.Key]:
        """The ids that a region shows: those that it names, or else those that its own `globs` select."""
        known = self._collection.catalog.suites
        if globs is None:
            return [key for name in names if (key := selection.lookup(without_variant(name), self._registered))]
        of_config = [key for key in self._registered if self._plain.selects(key[1], key[0])]
        return sorted(selection.by_globs(globs, of_config, known))

    def left_out(self, keys: Sequence[selection.Key]) -> str | None:
        """Why a region can't be printed at all, if flags chose less than the config does."""
        gathered = {suite.name for suite in self._collection.catalog.suites}
        absent = [name for name in suites.by_name(self._plain.suites) if name not in gathered]
        absent += [id for suite, id in keys if (suite, id) not in self._envs and self._plain.selects(id, suite)]
        return f"flags left out {wording.listed(absent, 3)}. Sync without them" if absent else None

    def worse(self, region: Region, printed: str, keys: Sequence[selection.Key], command: str) -> str | None:
        """Why what a region's `list`, `show` or `diff` printed says less than the region may say now."""
        if keys and DEPTHS.index(self._project.depth) < DEPTHS.index(self._plain.depth):
            return f"--depth {self._project.depth} measures less than the config asks for. Sync without it"
        is_new = not region.body if command == "diff" else not region.body.strip()  # a diff may rightly be blank
        if is_new:
            return None
        if command == "list" and (reason := self._lost_rows(region.body, printed)):
            return reason
        for env in (env for key in keys if key in self._envs for env in self._envs[key].with_variants):
            if (env.failure or env.held_back) and self._said_more(env, region, printed, command):
                why = f"failed ({env.status})" if env.failure else "was held back"
                return f"{env.name} {why}. {_ADVICE}"
        return None

    def _lost_rows(self, before: str, after: str) -> str | None:
        """A suite may register fewer ids where a package is missing."""
        if self._collection.unlisted_suites and _rows(after) < _rows(before):
            return f"a suite cannot be imported. {_ADVICE}"
        gone = self._lock.gone(self._collection.catalog, self._project) if self._lock else []
        lost = [name for _, name in gone if "@" not in name and _rows_of(name, before)]
        if lost:
            return (
                f"{wording.listed(lost, 3)} is in the lock, but is not registered. Run `envdoc lock` if that is meant"
            )
        return None

    def _said_more(self, env: Env, region: Region, printed: str, command: str) -> bool:
        """Whether the region was written when this env could be measured. Its row tells, or else the lock."""
        before, after = _rows_of(env.name, region.body), _rows_of(env.name, printed)
        if command == "list" and (before or after):
            return not before <= after
        if env.variant and (command == "list" or env.variant not in region.command):
            return False  # the region does not show this variant
        if not (entry := self._lock.entry(env.recipe) if self._lock else None):
            return True
        return entry.status in (None, "ok") if env.failure else entry.cutoffs is not None


def _rows(table: str) -> int:
    return len(table.strip().splitlines())


def _rows_of(name: str, table: str) -> set[str]:
    """The lines that name an env, without the spaces that a formatter changes."""
    mention = re.compile(rf"(?<![\w/-]){re.escape(name)}(?![\w@-])")
    return {"".join(line.split()) for line in table.replace("\\", "").splitlines() if mention.search(line)}
