"""Says in the env's own terms how the replay of a locked run differs from its trace."""

import math
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from envdoc.model.envs import Env
from envdoc.model.replays import Reading, Replays, Trace
from envdoc.model.runs import as_moves
from envdoc.plumbing import wording

TOLERANCE = 2e-5  # well above float32 rounding, and below a changed constant
MAX_MOVES = 160  # characters of a run's actions in a message


class Change(NamedTuple):
    key: Hashable  # what the baseline knows it by
    words: str


class _Difference(NamedTuple):
    kind: str
    step: int
    words: str


def changes(locked: list[Trace], info_keys: list[str], env: Env) -> Iterator[Change]:
    """The earliest difference of each kind: in the observation, the reward, the ending or the keys of `info`."""
    if not (replays := env.replays):
        return
    if replays.failure:
        yield Change("failure", f"its runs can no longer be played: {replays.failure}")
        return
    earliest: dict[str, tuple[_Difference, Trace]] = {}
    for index, (old, new) in enumerate(zip(locked, replays.traces, strict=True)):
        for found in _differences(old, new, replays, replays.errors.get(index), env):
            if found.kind not in earliest or found.step < earliest[found.kind][0].step:
                earliest[found.kind] = found, old
    for found, trace in earliest.values():
        yield Change((found.kind, trace.seed, found.step), f"{found.words} ({_how_to_repeat(trace, found.step)})")
    if not earliest:  # or the runs went elsewhere, where other keys may belong
        lost, gained = set(info_keys) - set(replays.info_keys), set(replays.info_keys) - set(info_keys)
        yield from (Change(("lost", key), f"info no longer has {key!r}") for key in sorted(lost))
        yield from (Change(("gained", key), f"info has the new key {key!r}") for key in sorted(gained))


def _differences(old: Trace, new: Trace, replays: Replays, error: str | None, env: Env) -> Iterator[_Difference]:
    shared = [at for at, (step, other) in enumerate(zip(old.steps, new.steps, strict=False)) if step == other]
    if observed := _observation(old, new, shared, replays.readings, env):
        yield observed
    if paid := _reward(old, new, shared):
        yield paid
    last = new.steps[-1]
    if error:
        yield _Difference("ending", last + 1, f"step {last + 1} now raises {error}")
    elif last < old.steps[-1]:
        yield _Difference("ending", last, f"at step {last} the episode went on, and now it {_ending(new)}")
    elif (old.terminated, old.truncated) != (new.terminated, new.truncated):
        yield _Difference("ending", last, f"at step {last} the episode {_ending(old)}, and now it {_ending(new)}")


def _observation(old: Trace, new: Trace, shared: list[int], readings: list[Reading], env: Env) -> _Difference | None:
    """A named value where one differs, and else the first stretch whose signature does."""
    for step in (old.steps[at] for at in shared):
        for reading, was, now in zip(
            readings, old.observations.get(step, []), new.observations.get(step, []), strict=False
        ):
            if not _same(was, now, reading.slack):
                return _Difference(
                    "observation", step, f"at step {step}, {_name(reading, env)} {_was_and_is(was, now)}"
                )
    for at in shared:
        if not _same(old.signatures[at], new.signatures[at], _slack_of_a_sum(old, at)):
            return _Difference("observation", old.steps[at], f"the observation differs {_stretch(old, at)}")
    return None


def _reward(old: Trace, new: Trace, shared: list[int]) -> _Difference | None:
    for at in shared:
        step, before, after = old.steps[at], old.reward_at(at), new.reward_at(at)
        if len(before) != len(after):
            return _Difference("reward", step, f"the reward's components {_was_and_is(len(before), len(after))}")
        for index, (was, now) in enumerate(zip(before, after, strict=True)):
            if not _same(was, now):
                name = f"reward[{index}]" if len(before) > 1 else "the reward"
                return _Difference("reward", step, f"at step {step}, {name} {_was_and_is(was, now)}")
        if not _same(old.returns[at], new.returns[at], _slack_of_a_sum(old, at)):
            change = _was_and_is(old.returns[at], new.returns[at])
            return _Difference("reward", step, f"the sum of the rewards {_stretch(old, at)} {change}")
    return None


def _same(was: float, now: float, slack: float = 0) -> bool:
    both_nan = math.isnan(was) and math.isnan(now)
    return both_nan or math.isclose(was, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE + slack)


def _slack_of_a_sum(trace: Trace, at: int) -> float:
    """Rounding adds up over the steps since the checkpoint before."""
    return TOLERANCE * math.sqrt(trace.steps[at] - trace.steps[max(at - 1, 0)])


def _was_and_is(was: float, now: float) -> str:
    return f"was {wording.number(was, 7)}, and is {wording.number(now, 7)}"


def _stretch(trace: Trace, at: int) -> str:
    first = trace.steps[at - 1] + 1 if at else 0
    return f"at step {first}" if first == trace.steps[at] else f"in steps {first} to {trace.steps[at]}"


def _ending(trace: Trace) -> str:
    flags = [word for word, is_set in (("terminated", trace.terminated), ("was truncated", trace.truncated)) if is_set]
    return " and ".join(flags) or "went on"


def _name(reading: Reading, env: Env) -> str:
    feature = next(feature for feature in env.features if feature.key == reading.feature)
    if reading.area:
        return f"the mean of channel {reading.row} in the {reading.area} of {feature.key}"
    place = f"{feature.key}[{reading.row}]" if feature.shape else feature.key
    return f"{label.name} ({place})" if (label := feature.labels.get(reading.row)) else place


def _how_to_repeat(trace: Trace, step: int) -> str:
    moves = as_moves(trace.run.actions[:step])
    if not moves:
        return f"reset with seed {trace.seed}"
    if len(moves) > MAX_MOVES:
        return f"reset with seed {trace.seed}, and play the lock's moves that begin {moves[: MAX_MOVES // 4]}…"
    return f"reset with seed {trace.seed}, and play {moves}"
