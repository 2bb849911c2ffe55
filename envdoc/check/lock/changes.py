"""Compares each env with its entry in the lock, and says in the env's own terms what changed."""

import hashlib
import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from envdoc.check.lock.file import Lock
from envdoc.check.lock.records import LockedEnv, TimeLimit, time_limit
from envdoc.config import Project
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.model.fingerprints import Difference, Fingerprint, Reading, Replays, earliest_in_each_part
from envdoc.model.runs import as_moves
from envdoc.model.specification import Specification
from envdoc.plumbing import secrets, wording
from envdoc.views import comparable

ADVICE = "Register a new version, or run `envdoc lock` if the change is meant."
MAX_MOVES = 160  # characters of a run's actions in a message
_ENDS = {
    None: "went on",
    "terminated": "terminated",
    "truncated": "was truncated",
    "both": "terminated and was truncated",
}


class Change(NamedTuple):
    key: Hashable  # what the baseline knows it by
    words: str


def check(lock: Lock, catalog: Catalog, project: Project) -> Iterator[Finding]:
    for base in (env for env in catalog.envs if env.suite in lock.suites):
        of_base = lock.entry(base.recipe)
        knows_variants = of_base and of_base.spec and "variants" not in of_base.unrecorded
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
    if any(entry.unrecorded for entries in lock.suites.values() for entry in entries.values()):
        return [
            "The lock is from an older envdoc. `envdoc lock` would guard more: distant rewards, endings and variants."
        ]
    return []


def runs_to_check(entry: LockedEnv, env: Env) -> list[Fingerprint]:
    """The runs that must be played again. A study plays the random ones anyway."""
    return entry.kept_runs if _can_compare_runs(entry, env) else []


def same_kwarg(locked: str, now: str) -> bool:
    """Whether a kwarg is as the lock holds it. CI may lack a secret, and a lock may spell out `.` and `~`."""
    folder = r"(?:/|[A-Z]:)[^'\"]*"
    spelled_out = re.sub(r"(?<=['\"/:])(\\~|\\\.(?=['\"]))", lambda _: folder, re.escape(now))
    return secrets.may_be_equal(locked, now) or bool(re.fullmatch(spelled_out, locked))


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
        said = "; ".join(change.words for change in changes)
        key = hashlib.sha256(repr([change.key for change in changes]).encode()).hexdigest()[:12]
        yield _finding(env, f"It differs from the lock: {said}.{_other_versions(entry, env)} {ADVICE}", key)


def _changes(entry: LockedEnv, spec: Specification, env: Env) -> Iterator[Change]:
    yield from _of_specification(spec, env, compares_dt="dt" not in entry.unrecorded)
    limit, is_fully_seen = time_limit(env), env.depth == "full" and not env.cut_short
    if entry.limit and limit and entry.limit != limit and (is_fully_seen or "varies" not in (entry.limit, limit)):
        yield _was_and_is("the time limit", _limit(entry.limit), _limit(limit))
    if _can_compare_runs(entry, env):
        # A kept run says more, and a reader can repeat it.
        of_kept_runs = list(_of_kept_runs(entry, env.replays, env)) if entry.kept_runs and env.replays else []
        yield from of_kept_runs or _of_runs(entry.random_runs, env.fingerprints, [], env)


def _can_compare_runs(entry: LockedEnv, env: Env) -> bool:
    """With other spaces, or in an env that is not reproducible, the runs would differ anyway."""
    locked = entry.spec.spaces if entry.spec else {}
    return Specification.of(env).spaces.items() <= locked.items() and env.randomness.reproducible.value is not False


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


def _limit(limit: TimeLimit) -> str:
    return limit if isinstance(limit, str) else " to ".join(map(str, limit))


def _was_and_is(name: str, was: str | None, now: str | None) -> Change:
    return Change((name, now), f"{name} was {was or 'absent'}, and is {now or 'absent'}")


def _of_kept_runs(entry: LockedEnv, replays: Replays, env: Env) -> Iterator[Change]:
    if replays.failure:
        yield Change("failure", f"its runs can no longer be played: {replays.failure}")
    elif changes := _of_runs(entry.kept_runs, replays.fingerprints, replays.readings, env):
        yield from changes  # the runs went elsewhere, where other keys may belong
    else:
        lost, gained = set(entry.info_keys) - set(replays.info_keys), set(replays.info_keys) - set(entry.info_keys)
        yield from (Change(("lost", key), f"info no longer has {key!r}") for key in sorted(lost))
        yield from (Change(("gained", key), f"info has the new key {key!r}") for key in sorted(gained))


def _of_runs(locked: list[Fingerprint], now: list[Fingerprint], readings: list[Reading], env: Env) -> list[Change]:
    return [
        Change((found.part, run.seed, found.step), f"{_said(found, readings, env)} ({_how_to_repeat(run, found.step)})")
        for run, found in earliest_in_each_part(locked, now, [reading.slack for reading in readings])
    ]


def _said(found: Difference, readings: list[Reading], env: Env) -> str:
    step = f"at step {found.step}"
    stretch = step if found.first_step == found.step else f"in steps {found.first_step} to {found.step}"
    match found.kind:
        case "value":
            return f"{step}, {_name(readings[found.row or 0], env)} {_numbers(found)}"
        case "reward":
            return f"{step}, {'the reward' if found.row is None else f'reward[{found.row}]'} {_numbers(found)}"
        case "components":
            return f"the reward's components {_numbers(found)}"
        case "total":
            return f"the sum of the rewards {stretch} {_numbers(found)}"
        case "end":
            return f"{step} the episode {_ENDS[found.was]}, and now it {_ENDS[found.now]}"
        case "endings":
            return f"the number of episodes that ended {stretch} {_numbers(found)}"
        case "error":
            return f"step {found.step} now raises {found.now}"
    return f"the observation differs {stretch}"


def _numbers(found: Difference) -> str:
    return f"was {wording.number(found.was, 7)}, and is {wording.number(found.now, 7)}"


def _name(reading: Reading, env: Env) -> str:
    feature = next(feature for feature in env.features if feature.key == reading.feature)
    if reading.area:
        return f"the mean of channel {reading.row} in the {reading.area} of {feature.key}"
    place = f"{feature.key}[{reading.row}]" if feature.shape else feature.key
    return f"{label.name} ({place})" if (label := feature.labels.get(reading.row)) else place


def _how_to_repeat(run: Fingerprint, step: int) -> str:
    if run.is_random:
        return f"in random play from seed {run.seed}"
    moves = as_moves(run.run.actions[:step])
    if not moves:
        return f"reset with seed {run.seed}"
    if len(moves) > MAX_MOVES:
        return f"reset with seed {run.seed}, and play the lock's moves that begin {moves[: MAX_MOVES // 4]}…"
    return f"reset with seed {run.seed}, and play {moves}"


def _other_versions(entry: LockedEnv, env: Env) -> str:
    moved = [
        f"{name} {old} is now {env.packages[name]}"
        for name, old in entry.packages.items()
        if env.packages.get(name, old) != old
    ]
    return f" Packages differ too: {', '.join(moved)}." if moved else ""


def _finding(env: Env, message: str, key: str) -> Finding:
    return Finding(rule="changed", subject=env.name, suite=env.suite, message=message, key=key, location=env.source)
