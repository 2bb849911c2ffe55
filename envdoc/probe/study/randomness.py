"""Replays seeds and actions to learn whether an env is reproducible, random in its steps, or history dependent."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from envdoc.model.behaviour import Fact, Witness
from envdoc.plumbing import wording
from envdoc.probe.adapters.base import AnyEnv
from envdoc.probe.study import generators
from envdoc.probe.study.policies import random_policy
from envdoc.probe.study.subject import Event, Subject
from envdoc.probe.values import digest

ROUNDS = 4
ROUND_STEPS = 100
LONG_STEPS = 1000  # the start of the sample is replayed too, for rare events
ROUND_SEEDS = 10_000
OTHER_SEED = 987_654  # what generators are re-seeded with
_NEEDS_REPRODUCIBLE = Fact(reason="the env is not reproducible, so a replay cannot tell")


@dataclass
class Trace:
    """A seed, the actions played from it, and a digest of what each reset and step gave."""

    seed: int
    actions: list[Any] = field(default_factory=list)
    marks: list[bytes] = field(default_factory=list)

    def add(self, event: Event, seen: bytes) -> None:
        self.marks.append(_mark(event, seen))
        if event.age:
            self.actions.append(event.action)


def measure(subject: Subject, first: Trace, declared_step: Fact | None) -> dict[str, Fact]:
    """`first` was played on a fresh env."""
    count = 1 if subject.adapter.costly_seeding else ROUNDS
    traces = [first, *(_record(subject, (index + 1) * ROUND_SEEDS) for index in subject.rounds(count - 1))]
    reproducible, history = _compare_fresh_and_reused(subject, traces)
    if not reproducible.value:
        return {
            "reproducible": reproducible,
            "random_step": declared_step or _NEEDS_REPRODUCIBLE,
            "history_dependent": _NEEDS_REPRODUCIBLE,
        }
    if declared_step and subject.adapter.costly_seeding:
        return {"reproducible": reproducible, "random_step": declared_step, "history_dependent": history}
    step = _compare_reseeded(subject, traces)
    if step.witness and step.witness.method == "fresh":
        return {
            "reproducible": step,
            "random_step": declared_step or _NEEDS_REPRODUCIBLE,
            "history_dependent": _NEEDS_REPRODUCIBLE,
        }
    if not step.value:
        step = declared_step or (None if history.value else _compare_native(subject)) or step
    return {"reproducible": reproducible, "random_step": step, "history_dependent": history}


def _mark(event: Event, seen: bytes) -> bytes:
    return seen + digest((event.reward, event.terminated, event.truncated))


def _trace(seed: int, events: Iterable[Event]) -> Trace:
    trace = Trace(seed)
    for event in events:
        trace.add(event, digest(event.observation))
    return trace


def _record(subject: Subject, seed: int) -> Trace:
    with subject.fresh() as env:
        return _trace(seed, subject.play(env, seed, subject.scaled(ROUND_STEPS), random_policy(env.action_space, seed)))


def _replay(
    subject: Subject, env: AnyEnv, trace: Trace, steps: int, disturb: bool = False, seeded: bool = True
) -> Event | None:
    """The first event that differs from the trace."""
    actions = iter(trace.actions)
    events = subject.play(env, trace.seed, min(steps, len(trace.actions)), lambda *_: next(actions), seeded)
    for mark, event in zip(trace.marks, events, strict=False):
        if _mark(event, digest(event.observation)) != mark:
            return event
        if disturb and not event.age:
            generators.reseed(OTHER_SEED + event.step)
    return None


def _measured(value: bool, reason: str, witness: Witness | None = None) -> Fact:
    return Fact(value=value, origin="measured", reason=reason, witness=witness)


def _extent(steps: list[int]) -> str:
    return f"{wording.count(sum(steps), 'step')} over {wording.count(len(steps), 'run')}"


def _not_reproducible(trace: Trace, event: Event) -> Fact:
    reason = f"two fresh envs, given seed {trace.seed} and the same actions, differed at step {event.step}"
    return _measured(False, reason, Witness(method="fresh", seed=trace.seed, step=event.step))


def _compare_fresh_and_reused(subject: Subject, traces: list[Trace]) -> tuple[Fact, Fact]:
    steps, history = subject.scaled(ROUND_STEPS), None
    lengths = [min(steps, len(trace.actions)) for trace in traces]
    for index in subject.rounds(len(traces)):
        trace, following = traces[index], traces[(index + 1) % len(traces)]
        with subject.fresh() as env:
            if event := _replay(subject, env, trace, steps):
                return _not_reproducible(trace, event), Fact()
            event = None if history else _replay(subject, env, following, steps)
        if event:
            with subject.fresh() as env:  # a rare unseeded draw would look the same
                if again := _replay(subject, env, following, steps):
                    return _not_reproducible(following, again), Fact()
            reason = f"a reused env, reset with seed {following.seed}, differed from a fresh one at step {event.step}"
            witness = Witness(
                method="reused", seed=following.seed, step=event.step, other_seed=trace.seed, other_steps=lengths[index]
            )
            history = _measured(True, reason, witness)
    extent = _extent(lengths[: index + 1])
    return _measured(True, f"no difference seen in {extent}"), history or _measured(False, f"not seen in {extent}")


def _compare_reseeded(subject: Subject, traces: list[Trace]) -> Fact:
    """Gives the finding that the env is not reproducible, if that is what a difference turns out to be."""
    compared = []
    for index in subject.rounds(len(traces)):
        trace = traces[index]
        with subject.fresh() as env:
            event = _replay(subject, env, trace, LONG_STEPS, disturb=True)
        if event and event.step >= subject.scaled(ROUND_STEPS):  # later than the fresh replay looked
            with subject.fresh() as env:
                if again := _replay(subject, env, trace, event.step + 1):
                    return _not_reproducible(trace, again)
        if event and event.age:
            cause = f"from seed {trace.seed}, with the generators re-seeded after reset"
            reason = f"{cause}, the same actions differed at step {event.step}"
            return _measured(
                True, reason, Witness(method="reseeded", seed=trace.seed, step=event.step, other_seed=OTHER_SEED)
            )
        compared.append(event.step if event else len(trace.actions))
    return _measured(False, f"not seen in {_extent(compared)}")


def _compare_native(subject: Subject) -> Fact | None:
    """A generator in native code keeps the first seed, while an unseeded reset starts from the pinned ones."""
    trace = None
    for index in subject.rounds(2 if subject.adapter.costly_seeding else 3, least=2):
        seed = ROUND_SEEDS + index
        with subject.fresh() as env:
            subject.call("reset", env.reset, seed=seed)
            generators.reseed(OTHER_SEED)
            if trace is None:
                trace = Trace(seed)
                for event in subject.play(
                    env, seed, subject.scaled(ROUND_STEPS), random_policy(env.action_space, seed), seeded=False
                ):
                    trace.add(event, digest(event.observation))
                    if event.ended:
                        break
            elif (differing := _replay(subject, env, trace, ROUND_STEPS, seeded=False)) and differing.age:
                seeds = f"after seeds {trace.seed} and {seed}"
                reason = f"{seeds}, equal starts and the same actions differed at step {differing.step}"
                return _measured(
                    True, reason, Witness(method="native", seed=trace.seed, step=differing.step, other_seed=seed)
                )
    return None
