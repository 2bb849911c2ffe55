"""Compares each env with its entry in the lock, and says in the env's own terms what changed."""

import hashlib
import math
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from envdoc.check.lock import unguarded
from envdoc.check.lock.file import Lock
from envdoc.check.lock.records import LockedEnv, TimeLimit, time_limit
from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.model.fingerprints import (
    INFO,
    OF_KEPT_RUNS,
    OF_RANDOM_RUNS,
    Difference,
    Fingerprint,
    KeptRuns,
    Part,
    Reading,
    Replays,
    Tolerance,
    differences_by_run,
    earliest_in_each_part,
)
from envdoc.model.runs import as_moves
from envdoc.model.specification import Specification, same_kwarg
from envdoc.plumbing import wording
from envdoc.views import comparable

ADVICE = "Register a new version, or run `envdoc lock` if the change is meant."
_OF_THE_MACHINE = "If that number depends on the machine, first list its key under `unlocked_info` in the config."
_AFTER_RENAMING = "If a suite was renamed, run `envdoc lock`, and read what changed in the file."
KEY_COARSENESS = 30  # times what a number may differ by
MAX_MOVES = 160  # characters of a run's actions in a message
_ENDS = {
    None: "went on",
    "terminated": "terminated",
    "truncated": "was truncated",
    "both": "terminated and was truncated",
}


class Change(NamedTuple):
    key: object  # what the baseline knows it by
    words: str = ""  # none where another change says it better
    part: Part | None = None  # of a run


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
    yield from _of_specification(spec, env, compares_dt="dt" not in entry.unrecorded)
    if entry.has_other_limit(env):
        yield _was_and_is("the time limit", _limit(entry.limit), _limit(time_limit(env)))
    if env.randomness.reproducible.value is False:
        return
    # A kept run says more, and a reader can repeat it.
    changes = list(_of_kept_runs(entry.kept, env.replays, env)) if env.replays else []
    if not changes and (entry.needs_random_runs or not env.replays):
        changes = _of_runs(entry.random_runs, env.fingerprints, OF_RANDOM_RUNS, [], env)
    # With other spaces the runs differ anyway. They still tell this change from the next.
    has_same_spaces = Specification.of(env).spaces.items() <= spec.spaces.items()
    yield from (change if has_same_spaces else Change(change.key) for change in changes)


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


def _of_kept_runs(kept: KeptRuns, replays: Replays, env: Env) -> Iterator[Change]:
    if replays.failure:
        yield Change("failure", f"its runs can no longer be played: {replays.failure}")
        return
    tolerance = OF_KEPT_RUNS._replace(slack=[reading.slack for reading in replays.readings])
    before, now = set(kept.info_keys), set(replays.kept.info_keys)
    of_keys = [Change(("lost", key), f"info no longer has {key!r}") for key in sorted(before - now)]
    of_keys += [Change(("gained", key), f"info has the new key {key!r}") for key in sorted(now - before)]
    of_runs = _of_runs(kept.fingerprints, replays.kept.fingerprints, tolerance, replays.readings, env)
    # Runs that went elsewhere may rightly have other keys. Otherwise a lost key explains why the numbers differ.
    went_elsewhere = any(change.part not in (None, "info") for change in of_runs)
    told, untold = (of_runs, of_keys) if went_elsewhere or not of_keys else (of_keys, of_runs)
    yield from told
    yield from (Change(change.key) for change in untold)


def _of_runs(
    locked: list[Fingerprint], now: list[Fingerprint], tolerance: Tolerance, readings: list[Reading], env: Env
) -> list[Change]:
    """The earliest difference in each part is worded. All of them count for the baseline."""
    by_run = differences_by_run(locked, now, tolerance)
    # A run that now ends sooner has no checkpoint in common there, and so its last reward is in no difference.
    last_rewards = {run.key: [f"{reward:.3g}" for reward in run.checkpoints[-1].rewards] for run in now}
    keys = [
        (run.seed, _as_key(one), last_rewards[run.key] if one.kind == "end" and not one.is_rough else None)
        for run, of_run in by_run
        for one in of_run
    ]
    return [
        Change(
            keys,
            f"{_said(found, readings, env)} ({_how_to_repeat(run, found)})",
            found.part,
        )
        for run, found in earliest_in_each_part(by_run)
    ]


def _as_key(found: Difference) -> Hashable:
    """What a difference is now, so coarsely that it comes out the same on another machine."""
    now = found.now
    if found.allowed and math.isfinite(now):
        digits = -math.ceil(math.log10(KEY_COARSENESS * found.allowed * max(1, abs(now) / KEY_COARSENESS)))
        now = round(float(now), digits) + 0.0
    return found.kind, found.row, found.name, None if found.is_rough else found.step, now


def _said(found: Difference, readings: list[Reading], env: Env) -> str:
    step = f"at step {found.step}"
    stretch = step if found.first_step == found.step else f"in steps {found.first_step} to {found.step}"
    match found.kind:
        case "value":
            return f"{step}, {_name(readings[found.row or 0], env)} {_numbers(found)}"
        case "info":
            if (name := str(found.name)).endswith("[:]"):
                return f"{step}, the numbers of {name.removesuffix('[:]')!r} in info differ"
            return f"{step}, {name!r} in info {_numbers(found)}"
        case "end" if found.is_rough:
            was = f"the episode {_ENDS[found.was]} near step {found.first_step}"
            return f"{was}, and now it {_ENDS[found.now]} {step}"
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
    subject = "a number in info" if found.name == INFO else found.name or "the observation"
    return f"{subject} differs {stretch}"


def _numbers(found: Difference) -> str:
    return f"was {wording.number(found.was, 7)}, and is {wording.number(found.now, 7)}"


def _name(reading: Reading, env: Env) -> str:
    feature = next(feature for feature in env.features if feature.key == reading.feature)
    if reading.area:
        return f"the mean of channel {reading.row} in the {reading.area} of {feature.key}"
    place = f"{feature.key}[{reading.row}]" if feature.shape else feature.key
    return f"{label.name} ({place})" if (label := feature.labels.get(reading.row)) else place


def _how_to_repeat(run: Fingerprint, found: Difference) -> str:
    if run.is_random:
        return f"in random play from seed {run.seed}"
    moves = as_moves(run.run.actions[: found.step])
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
