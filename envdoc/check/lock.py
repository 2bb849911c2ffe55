"""The lock file, and `changed`: an env that differs from it."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Final, Literal

from envdoc.config import Project
from envdoc.model.base import Record
from envdoc.model.behaviour import Rollout
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.plumbing import files
from envdoc.plumbing.ordering import natural
from envdoc.views import comparable, diff, phrases

FORMAT: Final = "envdoc-lock"
VERSION: Final = 1
ADVICE = "Register a new version, or run `envdoc lock` if the change is meant."


class Entry(Record):
    """An id that could not be made has an empty one."""

    spec: dict[str, str] = {}
    limit: str | None = None  # None where it takes a run to know, and there was none
    packages: dict[str, str] = {}
    rollouts: list[Rollout] = []


class Lock(Record):
    format: Literal["envdoc-lock"]
    version: Literal[1]
    suites: dict[str, dict[str, Entry]] = {}


def read(path: Path) -> Lock | None:
    return files.read_stored(path, Lock, FORMAT, VERSION) if path.exists() else None


def updated(old: Lock | None, catalog: Catalog, project: Project) -> Lock:
    """Entries outside the selection stay, and so does what this run could not see."""
    suites = {name: dict(entries) for name, entries in old.suites.items()} if old else {}
    for suite, id in _removed(suites, catalog, project):
        del suites[suite][id]
    for env in catalog.envs:
        before, entry = suites.setdefault(env.suite, {}).get(env.id), _entry(env)
        keeps_runs = before and env.depth == "spec" and not any(_differences(before, env))
        suites[env.suite][env.id] = before if before and (env.status != "ok" or keeps_runs) else entry
    ordered = {name: {id: suites[name][id] for id in sorted(suites[name], key=natural)} for name in sorted(suites)}
    return Lock(format=FORMAT, version=VERSION, suites=ordered)


def to_json(lock: Lock) -> str:
    return files.diffable_json(lock.model_dump_json(exclude_defaults=True))


def check(lock: Lock, catalog: Catalog, project: Project) -> Iterator[Finding]:
    for env in catalog.envs:
        if env.suite not in lock.suites:
            continue
        if (entry := lock.suites[env.suite].get(env.id)) is None:
            yield _finding(env, "The id is not in the lock. Run `envdoc lock` to add it.", "added")
        elif entry.spec and env.status == "ok" and (lines := list(_differences(entry, env))):
            changes = "; ".join(f"{line.fact} was {line.a or 'absent'}, and is {line.b or 'absent'}" for line in lines)
            statement = hashlib.sha256(repr([(line.fact, line.b) for line in lines]).encode()).hexdigest()[:12]
            yield _finding(
                env, f"It differs from the lock: {changes}.{_other_versions(entry, env)} {ADVICE}", statement
            )
    for suite, id in _removed(lock.suites, catalog, project):
        message = "The id is in the lock, but is no longer registered. Run `envdoc lock` if that is meant."
        yield Finding(rule="changed", subject=id, suite=suite, message=message, key="removed")


def _entry(env: Env) -> Entry:
    if env.status != "ok":
        return Entry()
    return Entry(spec=comparable.specification(env), limit=_limit(env), packages=env.packages, rollouts=env.rollouts)


def _limit(env: Env) -> str | None:
    """A range over sampled seeds, or a search that was cut short, depends on the machine's speed."""
    if env.limit:
        return "varies" if env.limit.shortest and env.limit.origin == "measured" else phrases.limit_steps(env.limit)
    return "none found" if env.depth == "full" and not env.cut_short else None


def _differences(entry: Entry, env: Env) -> Iterator[diff.Line]:
    yield from (changed := diff.changed_facts(env.id, entry.spec, comparable.specification(env)))
    limit = _limit(env)
    fully_seen = env.depth == "full" and not env.cut_short
    if entry.limit and limit and entry.limit != limit and (fully_seen or "varies" not in (entry.limit, limit)):
        yield diff.Line(env.id, "the time limit", entry.limit, limit)
    if not any(line.fact in comparable.spaces(env) for line in changed):  # or the rollouts differ anyway
        yield from diff.behaviour(env.id, entry.rollouts, env.rollouts)


def _removed(suites: dict[str, dict[str, Entry]], catalog: Catalog, project: Project) -> list[tuple[str, str]]:
    registered = {suite.name: {spec.id for spec in suite.registered} for suite in catalog.suites}
    return [
        (name, id)
        for name, ids in registered.items()
        for id in suites.get(name, {})
        if id not in ids and project.selects(id, name)
    ]


def _other_versions(entry: Entry, env: Env) -> str:
    moved = [
        f"{name} {old} is now {env.packages[name]}"
        for name, old in entry.packages.items()
        if env.packages.get(name, old) != old
    ]
    return f" Packages differ too: {', '.join(moved)}." if moved else ""


def _finding(env: Env, message: str, statement: str) -> Finding:
    return Finding(
        rule="changed", subject=env.id, suite=env.suite, message=message, key=statement, location=env.source
    )
