"""Replays seeds and actions to learn whether an env is reproducible, random in its steps, or history dependent."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from envdoc.model.behaviour import Answer, Randomness, Witness
from envdoc.plumbing import wording
from envdoc.study import generators
from envdoc.study.clock import FULL_EFFORT_PACE
from envdoc.study.events import Event
from envdoc.study.evidence import not_seen, too_few
from envdoc.study.marks import Mark, whole_digest
from envdoc.study.policies import random_policy
from envdoc.study.subject import Found, Subject

ROUNDS = 4
ROUND_STEPS = 100
LONG_STEPS = 1000  # the start of the sample is replayed too, for rare events
ROUND_SEEDS = 10_000
OTHER_SEED = 987_654  # what generators are re-seeded with
_NEEDS_REPRODUCIBLE = Answer(reason="the env is not reproducible, so a replay cannot tell")


@dataclass
class Trace:
    """A seed, the actions played from it, and a mark of what each reset and step gave."""

    seed: int
    actions: list[Any] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    rounding: float = 0  # the largest difference in a replay that was mere rounding

    def add(self, event: Event) -> None:
        self.marks.append(Mark.of(event))
        if not event.is_reset:
            self.actions.append(event.action)


def measure(subject: Subject, first: Trace, declared_step: Answer) -> Found:
    """All of `Randomness` but the random start. `first` was played on a fresh env, which is still the last one made."""
    if subject.options.not_reproducible:
        return _not_reproducible(subject.options.not_reproducible, declared_step)
    if subject.clock.pace < FULL_EFFORT_PACE:  # no time to replay it all
        del first.actions[subject.clock.scaled(ROUND_STEPS) :]
    more = 0 if subject.adapter.costly_seeding else ROUNDS - 1
    traces = [first, *(_record(subject, (index + 1) * ROUND_SEEDS) for index in subject.clock.rounds(more))]
    try:
        reproducible, history = _compare_fresh_and_reused(subject, traces)
        if any(trace.rounding for trace in traces):  # it is harmless only if it never grows
            _require_same_on_fresh_env(subject, first, LONG_STEPS)
        step = _random_step(subject, traces, declared_step, history)
    except _NotReproducible as found:
        return _not_reproducible(found.fact, declared_step)
    if rounding := max(trace.rounding for trace in traces):
        reproducible = Answer.measured(True, "replays differed by rounding alone, which did not grow")
    randomness = Randomness(reproducible=reproducible, random_step=step, history_dependent=history)
    return {"randomness": randomness, "rounding": float(f"{rounding:.2g}") or None}


def _not_reproducible(fact: Answer, declared_step: Answer) -> Found:
    step = declared_step if declared_step.value else _NEEDS_REPRODUCIBLE
    return {"randomness": Randomness(reproducible=fact, random_step=step, history_dependent=_NEEDS_REPRODUCIBLE)}


class _NotReproducible(Exception):
    """Ends the comparisons, since each of them takes a replay to be exact."""

    def __init__(self, trace: Trace, event: Event) -> None:
        reason = f"two fresh envs, given seed {trace.seed} and the same actions, differed at step {event.step}"
        self.fact = Answer.measured(False, reason, Witness(method="fresh", seed=trace.seed, step=event.step))


def _trace(seed: int, events: Iterable[Event]) -> Trace:
    trace = Trace(seed)
    for event in events:
        trace.add(event)
    return trace


def _record(subject: Subject, seed: int) -> Trace:
    policy = random_policy(subject.fresh().action_space, seed)
    return _trace(seed, subject.play(seed, subject.clock.scaled(ROUND_STEPS), policy))


def _replay(subject: Subject, trace: Trace, steps: int, disturb: bool = False, seeded: bool = True) -> Event | None:
    """The first event that differs from the trace. `disturb` re-seeds every generator after each reset."""
    actions = iter(trace.actions)
    events = subject.play(trace.seed if seeded else None, min(steps, len(trace.actions)), lambda _: next(actions))
    for mark, event in zip(trace.marks, events, strict=False):
        if whole_digest(event) != mark.whole:
            if (gap := mark.rounding_from(Mark.of(event))) is None:
                return event
            trace.rounding = max(trace.rounding, 0 if disturb else gap)
        if disturb and event.is_reset:
            generators.reseed(OTHER_SEED + event.step)
    return None


def _require_same_on_fresh_env(subject: Subject, trace: Trace, steps: int) -> None:
    subject.fresh()
    if event := _replay(subject, trace, steps):
        raise _NotReproducible(trace, event)


def _extent(steps: list[int]) -> str:
    return f"{wording.count(sum(steps), 'step')} over {wording.count(len(steps), 'run')}"


def _compare_fresh_and_reused(subject: Subject, traces: list[Trace]) -> tuple[Answer, Answer]:
    """That the env is reproducible, and whether it is history dependent."""
    steps, history = subject.clock.scaled(ROUND_STEPS), None
    lengths = [min(steps, len(trace.actions)) for trace in traces]
    # Where a seeded reset is slow, one replay on the used env is enough if it agrees.
    if subject.adapter.costly_seeding and not _replay(subject, traces[0], steps):
        return _no_difference(subject, lengths)
    for index in subject.clock.rounds(len(traces)):
        trace, following = traces[index], traces[(index + 1) % len(traces)]
        _require_same_on_fresh_env(subject, trace, steps)
        if not history and (event := _replay(subject, following, steps)):
            _require_same_on_fresh_env(subject, following, steps)  # a rare unseeded draw would look the same
            reason = f"a reused env, reset with seed {following.seed}, differed from a fresh one at step {event.step}"
            witness = Witness(
                method="reused", seed=following.seed, step=event.step, other_seed=trace.seed, other_steps=lengths[index]
            )
            history = Answer.measured(True, reason, witness)
    reproducible, no_history = _no_difference(subject, lengths[: index + 1])
    return reproducible, history or no_history


def _no_difference(subject: Subject, lengths: list[int]) -> tuple[Answer, Answer]:
    steps, extent = sum(lengths), _extent(lengths)
    reproducible = too_few(subject, steps, extent) or Answer.measured(True, f"no difference seen in {extent}")
    return reproducible, not_seen(subject, steps, extent)


def _random_step(subject: Subject, traces: list[Trace], declared: Answer, history: Answer) -> Answer:
    """A witness is preferred to a declaration, where one is cheap to look for."""
    if declared.value and subject.adapter.costly_seeding:
        return declared
    reseeded = _compare_reseeded(subject, traces)
    if reseeded.value:
        return reseeded
    if declared.value:
        return declared
    return reseeded if history.value else _compare_native(subject) or reseeded


def _compare_reseeded(subject: Subject, traces: list[Trace]) -> Answer:
    """Whether the same actions give other outcomes once the generators are re-seeded."""
    compared = []
    for index in subject.clock.rounds(len(traces)):
        trace = traces[index]
        subject.fresh()
        event = _replay(subject, trace, LONG_STEPS, disturb=True)
        if event and event.step >= subject.clock.scaled(ROUND_STEPS):  # later than the fresh replay looked
            _require_same_on_fresh_env(subject, trace, event.step + 1)
        if event and not event.is_reset:
            cause = f"from seed {trace.seed}, with the generators re-seeded after reset"
            witness = Witness(method="reseeded", seed=trace.seed, step=event.step, other_seed=OTHER_SEED)
            return Answer.measured(True, f"{cause}, the same actions differed at step {event.step}", witness)
        compared.append(event.step if event else len(trace.actions))
    return not_seen(subject, sum(compared), _extent(compared))


def _compare_native(subject: Subject) -> Answer | None:
    """Looks for a random step from a generator in native code, which can't be re-seeded from outside.

    Such a generator keeps the first seed, while an unseeded reset starts from the pinned Python ones.
    """
    trace = None
    for index in subject.clock.rounds(2 if subject.adapter.costly_seeding else 3, least=2):
        seed, env = ROUND_SEEDS + index, subject.fresh()
        subject.reset(seed)
        generators.reseed(OTHER_SEED)
        if trace is None:
            policy = random_policy(env.action_space, seed)
            trace = _trace(seed, subject.episode(None, subject.clock.scaled(ROUND_STEPS), policy))
        elif (event := _replay(subject, trace, ROUND_STEPS, seeded=False)) and not event.is_reset:
            cause = f"after seeds {trace.seed} and {seed}"
            witness = Witness(method="native", seed=trace.seed, step=event.step, other_seed=seed)
            return Answer.measured(
                True, f"{cause}, equal starts and the same actions differed at step {event.step}", witness
            )
    return None
