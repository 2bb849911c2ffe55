"""What `lock` and `check` ask of an env beyond its study."""

from envdoc.check.lock.records import LockedEnv
from envdoc.config import Project
from envdoc.model.envs import Env
from envdoc.model.fingerprints import OF_KEPT_RUNS, KeptRuns, differences_by_run
from envdoc.model.jobs import CheckRuns, LockRuns
from envdoc.model.specification import Specification

# A learned policy changes its action on every step, and its long runs would swell the lock.
MAX_MOVES = 6000  # characters


def job_to_lock(env: Env, project: Project) -> LockRuns | None:
    if not env.reached or not env.sample or not env.randomness.can_replay:
        return None
    steps, search = min(env.sample.steps, project.steps), min(env.reached.steps, project.search)  # at deep depth too
    if search and not env.is_slow:  # it may have stopped at the goal, with much of the code still unseen
        search = max(search, 2 * steps)
    return LockRuns(
        runs=[run for run in env.reached.runs if len(run.moves) <= MAX_MOVES],
        randomness=env.randomness,
        steps=steps,
        search=search,
        may_restore=not env.reached.restoring_failed,
        budget=project.budget,
        unlocked_info=project.unlocked_info,
    )


def differing_info(kept: KeptRuns, again: KeptRuns) -> list[str]:
    """The keys whose numbers are others in a second interpreter, such as a session's id."""
    by_run = differences_by_run(kept.fingerprints, again.fingerprints, OF_KEPT_RUNS)
    only_of_info = (found for _, found in by_run if all(one.part == "info" for one in found))
    return sorted({one.name for found in only_of_info for one in found if one.kind == "info" and one.name})


def job_to_check(entry: LockedEnv, env: Env) -> CheckRuns:
    if not env.randomness.can_replay:
        return CheckRuns()
    return CheckRuns(kept=entry.kept, random_runs=entry.random_runs if entry.needs_random_runs else [], cutoffs={})


def is_outdated(studied: Env, now: Env, entry: LockedEnv) -> bool:
    """Whether a study from the cache may sway the verdict. `now` has what the env has just declared."""
    declared = {env.limit.steps for env in (studied, now) if env.limit and env.limit.origin == "declared"}
    has_other_spec = now.status == "ok" and Specification.of(studied) != Specification.of(now)
    return has_other_spec or len(declared) > 1 or entry.has_other_limit(studied)
