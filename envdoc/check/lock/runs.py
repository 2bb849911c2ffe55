"""Compares the runs of a lock with how they play now, and says in the env's own terms what differs."""

import math
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from envdoc.check.lock.records import LockedEnv
from envdoc.model.envs import Env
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
from envdoc.plumbing import wording
from envdoc.views import agents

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


def changes(entry: LockedEnv, env: Env) -> list[Change]:
    """Kept runs come first, since they say more and a reader can repeat them."""
    if not env.randomness.can_replay:
        return [Change("not reproducible", "it is no longer reproducible")] if entry.random_runs else []
    found = list(_of_kept_runs(entry.kept, env.replays, env)) if env.replays else []
    if not found and (entry.needs_random_runs or not env.replays):
        return _of_runs(entry.random_runs, env.fingerprints, OF_RANDOM_RUNS, [], env)
    return found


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
        Change(keys, f"{_said(found, readings, env)} ({_how_to_repeat(run, found)})", found.part)
        for run, found in earliest_in_each_part(by_run)
    ]


def _as_key(found: Difference) -> Hashable:
    """What a difference is now, so coarsely that it comes out the same on another machine."""
    now = found.now
    if found.allowed and math.isfinite(now):
        coarseness = found.allowed * max(KEY_COARSENESS, abs(now))
        now = round(float(now), -math.ceil(math.log10(coarseness))) + 0.0  # -0.0 is 0.0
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
            return f"{step}, {_reward(found.row, env)} {_numbers(found)}"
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


def _reward(row: int | None, env: Env) -> str:
    if row is None:
        return "the reward"
    return f"the reward of {who}" if (who := agents.reward_part(env, row)) else f"reward[{row}]"


def _numbers(found: Difference) -> str:
    return f"was {wording.number(found.was, 7)}, and is {wording.number(found.now, 7)}"


def _name(reading: Reading, env: Env) -> str:
    feature = next(feature for feature in env.features if feature.key == reading.feature)
    if reading.area:
        return f"the mean of channel {reading.row} in the {reading.area} of {feature.key}"
    place = f"{feature.key}[{reading.row}]" if feature.shape else feature.key
    return f"{label.name} ({place})" if (label := feature.finest.labels.get(reading.row)) else place


def _how_to_repeat(run: Fingerprint, found: Difference) -> str:
    if run.is_random:
        return f"in random play from seed {run.seed}"
    moves = as_moves(run.run.actions[: found.step])
    if not moves:
        return f"reset with seed {run.seed}"
    if len(moves) > MAX_MOVES:
        return f"reset with seed {run.seed}, and play the lock's moves that begin {moves[: MAX_MOVES // 4]}…"
    return f"reset with seed {run.seed}, and play {moves}"
