"""The lock file, and how a new measurement updates it."""

import json
import re
from pathlib import Path
from typing import Any, Final, Literal

from pydantic import model_validator

from envdoc.check.lock import older
from envdoc.check.lock.records import LockedEnv
from envdoc.config import Project
from envdoc.model.base import Record
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env, Recipe
from envdoc.model.fingerprints import OF_RANDOM_RUNS, differences_by_run
from envdoc.plumbing import files
from envdoc.plumbing.ids import natural

FORMAT: Final = "envdoc-lock"
VERSION: Final = 3
# A checkpoint or a rough end, with the tables in it. A string in a table may hold a bracket.
_ONE_LINE = re.compile(r'(?m)\{\n( +)  "(?:step|end)": [\d"].*\n(?:\1  .*\n)*\1\}')


class Lock(Record):
    format: Literal["envdoc-lock"]
    version: Literal[3]
    suites: dict[str, dict[str, LockedEnv]] = {}  # by suite, and then by `ID@variant`

    @model_validator(mode="before")
    @classmethod
    def _from_older(cls, stored: Any) -> Any:
        if stored.get("version") not in (1, 2):
            return stored
        return stored | {"version": VERSION, "suites": older.suites(stored.get("suites", {}))}

    def entry(self, recipe: Recipe) -> LockedEnv | None:
        return self.suites.get(recipe.suite, {}).get(str(recipe))

    def gone(self, catalog: Catalog, project: Project) -> list[tuple[str, str]]:
        """The suite and name of each selected entry whose id is no longer registered, or whose variant has no note."""
        envs = {env.key: env for env in catalog.envs}
        found = []
        for suite in catalog.suites:
            registered = {spec.id for spec in suite.registered}
            for name in self.suites.get(suite.name, {}):
                id, _, variant = name.partition("@")
                env = envs.get((suite.name, id))
                has_lost_variant = variant and env and env.status == "ok" and variant not in env.variants
                if has_lost_variant or (id not in registered and project.selects(id, suite.name)):
                    found.append((suite.name, name))
        return found

    def renamed(self, catalog: Catalog) -> dict[str, str]:
        """For each suite that is locked but not in the catalog, an unlocked one that registers most of its ids."""
        present = {suite.name for suite in catalog.suites}
        return {
            old: suite.name
            for old, entries in self.suites.items()
            for suite in catalog.suites
            if old not in present and suite.name not in self.suites
            if 2 * len(entries.keys() & {spec.id for spec in suite.registered}) > sum("@" not in id for id in entries)
        }


def read(path: Path) -> Lock | None:
    return files.read_stored(path, Lock, FORMAT, VERSION) if path.exists() else None


def updated(old: Lock | None, catalog: Catalog, project: Project) -> Lock:
    """The lock with the catalog's envs in it. Other entries stay, and so does what this run could not see."""
    suites = {name: dict(entries) for name, entries in old.suites.items()} if old else {}
    for suite, name in old.gone(catalog, project) if old else []:
        del suites[suite][name]
    if old and project.config_suites and not project.other_sources:  # or another command may still check that suite
        suites = {name: entries for name, entries in suites.items() if name not in old.renamed(catalog)}
    for env in (env for base in catalog.envs for env in base.with_variants):
        entries = suites.setdefault(env.suite, {})
        entries[env.name] = _fuller(entries.get(env.name), LockedEnv.of(env), env)
    ordered = {name: {id: suites[name][id] for id in sorted(suites[name], key=natural)} for name in sorted(suites)}
    return Lock(format=FORMAT, version=VERSION, suites=ordered)


def to_json(lock: Lock) -> str:
    """The lock with a line for each checkpoint, so that a diff of it can be read."""
    text = files.diffable_json(lock.model_dump_json(exclude_defaults=True))
    return re.sub(_ONE_LINE, lambda found: json.dumps(json.loads(found[0])), text)


def _fuller(before: LockedEnv | None, now: LockedEnv, env: Env) -> LockedEnv:
    """The new entry, unless it only knows less: the env failed this time, or its runs were not played."""
    if not before or not before.spec:
        return now
    if env.status != "ok":
        return before
    is_same_spec = before.spec == now.spec and (now.limit is None or before.limit in (now.limit, "varies"))
    if env.depth == "spec":
        return before if is_same_spec else now
    is_from_catalog = env.replays is None and bool(env.fingerprints)
    plays_the_same = not differences_by_run(before.random_runs, env.fingerprints, OF_RANDOM_RUNS)
    return before if is_from_catalog and is_same_spec and before.random_runs and plays_the_same else now
