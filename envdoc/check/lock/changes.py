"""Compares each env with its entry in the lock."""

import hashlib
import re
from collections.abc import Iterator

from envdoc.check.lock import traces
from envdoc.check.lock.file import VARIES, Entry, Lock, limit_of
from envdoc.check.lock.traces import Change
from envdoc.config import Project
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.model.replays import Replays
from envdoc.plumbing import secrets
from envdoc.views import comparable, diff

ADVICE = "Register a new version, or run `envdoc lock` if the change is meant."


def check(lock: Lock, catalog: Catalog, project: Project) -> Iterator[Finding]:
    for base in (env for env in catalog.envs if env.suite in lock.suites):
        of_base = lock.entry(base.recipe)
        knows_variants = of_base and of_base.status == "ok"
        for env in base.with_variants if knows_variants else [base]:
            yield from _findings(lock.entry(env.recipe), env)
    for suite, name in lock.gone(catalog, project):
        what = (
            "variant is in the lock, but no note names it"
            if "@" in name
            else "id is in the lock, but is no longer registered"
        )
        message = f"The {what}. Run `envdoc lock` if that is meant."
        yield Finding(rule="changed", subject=name, suite=suite, message=message, key="removed")


def advice(lock: Lock) -> list[str]:
    """What to tell the user about the lock itself."""
    if any(entry.is_from_version_1 and entry.spec for entries in lock.suites.values() for entry in entries.values()):
        return [
            "The lock is from an older envdoc. `envdoc lock` would guard more: distant rewards, endings and variants."
        ]
    return []


def can_replay(entry: Entry, env: Env) -> bool:
    """Whether the entry's runs mean anything for the env: with other spaces, they would differ anyway."""
    spaces = comparable.spaces(env)
    locked = {name: text for name, text in entry.spec.items() if name in spaces}
    return locked == spaces and env.randomness.reproducible.value is not False


def failed_replays(answer: Env) -> Replays:
    """What stands for the replays of a job that did not finish."""
    return Replays(failure=str(answer.failure))


def _findings(entry: Entry | None, env: Env) -> Iterator[Finding]:
    if entry is None:
        what = "variant" if env.variant else "id"
        yield _finding(env, f"The {what} is not in the lock. Run `envdoc lock` to add it.", "added")
    elif env.status != "ok":
        return  # `cannot-make` says so
    elif entry.status not in (None, "ok"):
        message = f"It failed when it was locked ({entry.status}), and works now. Run `envdoc lock` to guard it."
        yield _finding(env, message, "works")
    elif entry.spec and (changes := list(_changes(entry, env))):
        said = "; ".join(change.words for change in changes)
        key = hashlib.sha256(repr([change.key for change in changes]).encode()).hexdigest()[:12]
        yield _finding(env, f"It differs from the lock: {said}.{_other_versions(entry, env)} {ADVICE}", key)


def _changes(entry: Entry, env: Env) -> Iterator[Change]:
    yield from map(_from_line, diff.changed_facts(env.name, entry.spec, _specification(entry, env)))

    limit, is_fully_seen = limit_of(env), env.depth == "full" and not env.cut_short
    if entry.limit and limit and entry.limit != limit and (is_fully_seen or VARIES not in (entry.limit, limit)):
        yield _from_line(diff.Line(env.name, "the time limit", entry.limit, limit))
    if can_replay(entry, env):
        of_runs = list(traces.changes(entry.traces, entry.info_keys, env)) if entry.traces else []
        yield from of_runs or map(_from_line, diff.behaviour(env.name, entry.rollouts, env.rollouts))


def _specification(entry: Entry, env: Env) -> dict[str, str]:
    """The env's specification, less what differs from the entry's only by how envdoc records it."""
    found = comparable.specification(env)
    if entry.is_from_version_1 and "dt" not in entry.spec:
        found.pop("dt", None)  # fewer envs had one then
    for name, source in env.spec.kwargs.items():
        key = comparable.KWARG + name
        if key in entry.spec and same_kwarg(entry.spec[key], source):
            found[key] = entry.spec[key]
    return found


def same_kwarg(locked: str, now: str) -> bool:
    """Whether a kwarg is as the lock holds it. CI may lack a secret, and an old lock spells out `.` and `~`."""
    folder = r"(?:/|[A-Z]:)[^'\"]*"
    spelled_out = re.sub(r"(?<=['\"/:])(\\~|\\\.(?=['\"]))", lambda _: folder, re.escape(now))
    return secrets.may_be_equal(locked, now) or bool(re.fullmatch(spelled_out, locked))


def _from_line(line: diff.Line) -> Change:
    return Change((line.fact, line.b), f"{line.fact} was {line.a or 'absent'}, and is {line.b or 'absent'}")


def _other_versions(entry: Entry, env: Env) -> str:
    moved = [
        f"{name} {old} is now {env.packages[name]}"
        for name, old in entry.packages.items()
        if env.packages.get(name, old) != old
    ]
    return f" Packages differ too: {', '.join(moved)}." if moved else ""


def _finding(env: Env, message: str, key: str) -> Finding:
    return Finding(rule="changed", subject=env.name, suite=env.suite, message=message, key=key, location=env.source)
