"""Compares each env with its entry in the lock, and makes the findings."""

import hashlib
from collections.abc import Iterator

from envdoc.check.lock import runs, unguarded
from envdoc.check.lock.file import Lock
from envdoc.check.lock.records import LockedEnv, TimeLimit, time_limit
from envdoc.check.lock.runs import Change
from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.model.specification import LeafSpace, Specification, same_kwarg
from envdoc.plumbing import wording
from envdoc.views import comparable

ADVICE = "Register a new version, or run `envdoc lock` if the change is meant."
_OF_THE_MACHINE = "If that number depends on the machine, first list its key under `unlocked_info` in the config."
_AFTER_RENAMING = "If a suite was renamed, run `envdoc lock`, and read what changed in the file."


def check(lock: Lock, catalog: Catalog, project: Project) -> Iterator[Finding]:
    locked, changed = [], set()
    for base in (env for env in catalog.envs if env.suite in lock.suites):
        of_base = lock.entry(base.recipe)
        knows_variants = of_base and of_base.spec and "variants" not in of_base.unrecorded
        for env in base.with_variants if knows_variants else [base]:
            for finding in _findings(entry := lock.entry(env.recipe), env):
                changed.add(env.key)
                yield finding
            locked += [(entry, env)] if entry else []
    yield from unguarded.unverified_edits(locked, changed)
    for suite, name in lock.gone(catalog, project):
        what = (
            "variant is in the lock, but no note names it"
            if "@" in name
            else "id is in the lock, but is no longer registered"
        )
        message = f"The {what}. Run `envdoc lock` if that is meant."
        yield Finding(rule="changed", subject=name, suite=suite, message=message, key="removed")


def require_guard(lock: Lock | None, catalog: Catalog, project: Project) -> None:
    """Raises where the user counts on a lock that would not look at the envs."""
    if not catalog.envs:
        return
    if lock is None:
        if project.names_a_lock:
            raise EnvdocError(f"The config names the lock {project.lock}, which does not exist. Run `envdoc lock`.")
        return
    for old, new in lock.renamed(catalog).items():
        cause = f"it holds its ids under '{old}'"
        raise EnvdocError(f"{project.lock} guards nothing of the suite '{new}': {cause}. {_AFTER_RENAMING}")
    if not project.other_sources and not any(suite.name in lock.suites for suite in catalog.suites):
        cause = f"it holds the suites {list(lock.suites)}, and this run has {[suite.name for suite in catalog.suites]}"
        raise EnvdocError(f"{project.lock} guards nothing: {cause}. {_AFTER_RENAMING}")


def advice(lock: Lock, catalog: Catalog) -> Iterator[str]:
    """What to tell the user about the lock itself."""
    if unlocked := sorted({env.suite for env in catalog.envs} - lock.suites.keys()):
        yield f"The lock does not guard {wording.listed(unlocked)}. `envdoc lock` would."
    entries = [(entry, env) for env in catalog.envs if (entry := lock.entry(env.recipe)) and entry.spec]
    if any(entry.unrecorded for entry, _ in entries):
        yield "The lock is from an older envdoc. `envdoc lock` would guard more: whole runs, and the numbers in info."
    elif unplayed := [env.name for entry, env in entries if env.replays and not entry.kept.code and env.fingerprints]:
        yield f"The lock has no kept runs of {wording.listed(unplayed, 3)}. `envdoc lock` would guard more."


def _findings(entry: LockedEnv | None, env: Env) -> Iterator[Finding]:
    if entry is None:
        what = "variant" if env.variant else "id"
        yield _finding(env, f"The {what} is not in the lock. Run `envdoc lock` to add it.", "added")
    elif env.status != "ok":
        return  # `cannot-make` says so
    elif entry.status not in (None, "ok"):
        message = f"It failed when it was locked ({entry.status}), and works now. Run `envdoc lock` to guard it."
        yield _finding(env, message, "works")
    elif entry.spec and (changes := list(_changes(entry, entry.spec, env))):
        said = "; ".join(change.words for change in changes if change.words)
        key = hashlib.sha256(repr([change.key for change in changes]).encode()).hexdigest()[:12]
        advice = f"{ADVICE} {_OF_THE_MACHINE}" if all(change.part == "info" for change in changes) else ADVICE
        yield _finding(env, f"It differs from the lock: {said}.{_other_versions(entry, env)} {advice}", key)


def _changes(entry: LockedEnv, spec: Specification, env: Env) -> Iterator[Change]:
    if "channel bounds" in entry.unrecorded:
        spec = _with_channel_bounds(spec, env)
    yield from _of_specification(spec, env, compares_dt="dt" not in entry.unrecorded)
    if entry.has_other_limit(env):
        yield _was_and_is("the time limit", _limit(entry.limit), _limit(time_limit(env)))
    # With other spaces the runs differ anyway. They still tell this change from the next.
    has_same_spaces = Specification.of(env).spaces.items() <= spec.spaces.items()
    yield from (change if has_same_spaces else Change(change.key) for change in runs.changes(entry, env))


def _with_channel_bounds(locked: Specification, env: Env) -> Specification:
    """Takes over today's bounds of each summed-up array whose widest bounds are as they were locked."""
    same = {
        feature.key: LeafSpace.of(feature)
        for feature in env.features
        if feature.finest.layout != "each" and (was := locked.spaces.get(feature.key)) and was.is_as_wide_as(feature)
    }
    return locked.model_copy(update={"spaces": locked.spaces | same})


def _of_specification(locked: Specification, env: Env, compares_dt: bool) -> Iterator[Change]:
    now = Specification.of(env)
    same = {
        name: text for name, text in locked.kwargs.items() if name in now.kwargs and same_kwarg(text, now.kwargs[name])
    }
    now = now.model_copy(update={"kwargs": now.kwargs | same, "dt": now.dt if compares_dt else locked.dt})
    before, after = comparable.specification(locked), comparable.specification(now)
    for name in before | after:
        if before.get(name) != after.get(name):
            yield _was_and_is(name, before.get(name), after.get(name))


def _limit(limit: TimeLimit | None) -> str | None:
    return " to ".join(map(str, limit)) if isinstance(limit, list) else limit


def _was_and_is(name: str, was: str | None, now: str | None) -> Change:
    return Change((name, now), f"{name} was {was or 'absent'}, and is {now or 'absent'}")


def _other_versions(entry: LockedEnv, env: Env) -> str:
    moved = [
        f"{name} {old} is now {env.packages[name]}"
        for name, old in entry.packages.items()
        if env.packages.get(name, old) != old
    ]
    return f" Packages differ too: {', '.join(moved)}." if moved else ""


def _finding(env: Env, message: str, key: str) -> Finding:
    return Finding(rule="changed", subject=env.name, suite=env.suite, message=message, key=key, location=env.source)
