"""What a run could not measure, and so which regions of a document it would make worse."""

import re
from collections.abc import Sequence

from envdoc import config
from envdoc.check import lock
from envdoc.collect import selection
from envdoc.collect.gather import Collection
from envdoc.config import Project
from envdoc.model.envs import Env
from envdoc.plumbing import wording
from envdoc.plumbing.globs import without_variant
from envdoc.probe import suites
from envdoc.written.regions import Region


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

    def worse(self, region: Region, printed: str, keys: Sequence[selection.Key], is_list: bool) -> str | None:
        """Why what a region's command printed says less than the region may say now."""
        if keys and self._project.depth == "spec" != self._plain.depth:
            return "--depth spec measures less than the config asks for. Sync without it"
        if not region.body.strip():
            return None
        if self._collection.has_broken_suite and is_list and _rows(printed) < _rows(region.body):
            return "a suite cannot be imported. Mend that, or empty the region to have it written anyway"
        envs = (env for key in keys if key in self._envs for env in self._envs[key].with_variants)
        for env in (env for env in envs if env.failure or env.held_back):
            if self._loses(env, region, printed, is_list):
                why = f"failed ({env.status})" if env.failure else "was held back"
                return f"{env.name} {why}. Mend that, or empty the region to have it written anyway"
        return None

    def _loses(self, env: Env, region: Region, printed: str, is_list: bool) -> bool:
        """An env's row tells whether it was measured before. Where it has none, only the lock can."""
        before, after = (_rows_of(env.name, text) if is_list else set() for text in (region.body, printed))
        if before or after:
            return not before <= after
        if env.variant and env.variant not in region.command and not is_list:
            return False
        entry = self._lock.entry(env.recipe) if self._lock else None
        was_no_better = entry and (entry.status not in (None, "ok") if env.failure else entry.effort is None)
        return not was_no_better and not (env.variant and is_list)


def _rows(table: str) -> int:
    return len(table.strip().splitlines())


def _rows_of(name: str, table: str) -> set[str]:
    """The lines that name an env, without the spaces that a formatter changes."""
    mention = re.compile(rf"(?<![\w/-]){re.escape(name)}(?![\w@-])")
    return {"".join(line.split()) for line in table.replace("\\", "").splitlines() if mention.search(line)}
