"""The lock file: its records, and how a new measurement updates it."""

from pathlib import Path
from typing import Final, Literal

from envdoc.config import Project
from envdoc.model.base import Record
from envdoc.model.behaviour import Rollout
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.failures import Status
from envdoc.model.recipe import Recipe
from envdoc.model.replays import Replays, Trace
from envdoc.plumbing import files
from envdoc.plumbing.ids import natural
from envdoc.plumbing.secrets import Secrets
from envdoc.views import comparable, phrases

FORMAT: Final = "envdoc-lock"
VERSION: Final = 2
VARIES, NONE_FOUND = "varies", "none found"  # as time limits


class Entry(Record):
    """One id or variant. Version 1 has the first four keys alone, and none of them for an id that failed."""

    spec: dict[str, str] = {}
    limit: str | None = None  # None where it takes a run to know, and there was none
    packages: dict[str, str] = {}
    rollouts: list[Rollout] = []
    status: Status | None = None
    effort: dict[str, int] | None = None  # where the clock cut the study short; None if it was not run
    info_keys: list[str] = []
    traces: list[Trace] = []

    @property
    def is_from_version_1(self) -> bool:
        return self.status is None

    @classmethod
    def of(cls, env: Env) -> "Entry":
        if env.status != "ok":
            return cls(status=env.status)
        replays = env.replays or Replays()
        return cls(
            spec=comparable.specification(env),
            limit=limit_of(env),
            packages=env.packages,
            rollouts=env.rollouts,
            status=env.status,
            effort=env.effort if env.reached else None,
            info_keys=replays.info_keys,
            traces=replays.traces,
        )


class Lock(Record):
    format: Literal["envdoc-lock"]
    version: Literal[1, 2]
    suites: dict[str, dict[str, Entry]] = {}  # by suite, and then by `ID@variant`

    def entry(self, recipe: Recipe) -> Entry | None:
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


def read(path: Path) -> Lock | None:
    """The lock, if there is one, less any secret that an older envdoc left in it."""
    if not path.exists():
        return None
    lock = files.read_stored(path, Lock, FORMAT, VERSION)
    for entry in (entry for entries in lock.suites.values() for entry in entries.values()):
        for key in filter(lambda key: key.startswith(comparable.KWARG), entry.spec):
            entry.spec[key] = Secrets().hide_value(key.removeprefix(comparable.KWARG), entry.spec[key])
    return lock


def updated(old: Lock | None, catalog: Catalog, project: Project) -> Lock:
    """The lock with the catalog's envs in it. Other entries stay, and so does what this run could not see."""
    suites = {name: dict(entries) for name, entries in old.suites.items()} if old else {}
    for suite, name in old.gone(catalog, project) if old else []:
        del suites[suite][name]
    for env in (env for base in catalog.envs for env in base.with_variants):
        entries = suites.setdefault(env.suite, {})
        entries[env.name] = _fuller(entries.get(env.name), Entry.of(env), env)
    ordered = {name: {id: suites[name][id] for id in sorted(suites[name], key=natural)} for name in sorted(suites)}
    return Lock(format=FORMAT, version=VERSION, suites=ordered)


def to_json(lock: Lock) -> str:
    return files.diffable_json(lock.model_dump_json(exclude_defaults=True))


def limit_of(env: Env) -> str | None:
    """The time limit as the lock holds it. A range over the seeds that were tried depends on how many they were."""
    if env.limit:
        return VARIES if env.limit.shortest and env.limit.origin == "measured" else phrases.limit_steps(env.limit)
    return NONE_FOUND if env.depth == "full" and not env.cut_short else None


def _fuller(before: Entry | None, now: Entry, env: Env) -> Entry:
    """The new entry, unless it only knows less: the env failed this time, or its runs were not played."""
    if not before or not before.spec:
        return now
    if env.status != "ok":
        return before
    is_same_spec = before.spec == now.spec and (now.limit is None or before.limit in (now.limit, VARIES))
    if env.depth == "spec":
        return before if is_same_spec else now
    is_from_catalog = env.replays is None and bool(env.rollouts)
    return before if is_from_catalog and is_same_spec and before.rollouts == now.rollouts else now
