"""Names each kind of ending after the condition in the code that held, by watching the last step of a few runs."""

import functools
from collections import defaultdict
from collections.abc import Iterator

from envdoc.model.runs import Ending
from envdoc.study.experiments.runs import Runs
from envdoc.study.play.events import Trajectory
from envdoc.study.play.subject import Subject
from envdoc.study.source import slicing
from envdoc.study.source.conditions import Conditions
from envdoc.study.source.functions import attempt
from envdoc.study.watchers.endings import EndingKind

STEPS = 900  # beyond one run for each kind
MAX_RUNS = 12
FEW_RUNS = 4  # with fewer, random episodes are added
RANDOM_SEED = 7000
MAX_CAUSES = 4


def named(subject: Subject, runs: Runs) -> list[Ending]:
    """The draft's endings, with their causes."""
    causes: dict[EndingKind, dict[str, None]] = defaultdict(dict)
    reader_of = functools.cache(lambda flag: attempt(Conditions, subject.env, flag))
    out_of_time = runs.timer("causes")
    for trajectory in _endings(subject, runs):
        if causes and out_of_time():
            break
        runs.reuse(subject)
        *before, last = trajectory.actions()
        *_, event = subject.episode(trajectory.seed, len(before), lambda event: before[event.age])  # noqa: B023
        flag = slicing.TERMINATED if trajectory.terminated else slicing.TRUNCATED
        if event.ended or not (conditions := reader_of(flag)):
            continue
        with conditions.watching():
            event = subject.step(event, last)
        if event.ended and event.terminated == trajectory.terminated:
            in_table = f"observation == {event.observation}" if subject.draft.transitions and event.terminated else None
            if cause := attempt(conditions.that_held, subject.env) or in_table:
                causes[EndingKind.of(event)][cause] = None
    return [
        ending.model_copy(update={"causes": list(causes[EndingKind.of_record(ending)])[:MAX_CAUSES]})
        for ending in subject.draft.reached.endings
    ]


def _endings(subject: Subject, runs: Runs) -> Iterator[Trajectory]:
    """The shortest run to each kind of ending, then others that ended. Those to a far corner often end otherwise."""
    best_runs, limit, steps = subject.best_runs, subject.draft.limit, runs.affordable(STEPS)
    moments = {aim: best_runs.best(aim) for aim in best_runs.aims()}
    found: dict[Trajectory, bool] = {}  # whether it stands for a kind
    for aim, moment in moments.items():
        if moment and (last := moment.trajectory) and (last.terminated or last.truncated):
            is_timed = not last.terminated and limit and last.age >= limit.earliest
            if not is_timed:
                found[last] = found.get(last, False) or isinstance(aim.detail, EndingKind)
    for trajectory in sorted(found, key=lambda one: (not found[one], one.age))[:MAX_RUNS]:
        if found[trajectory] or (steps := steps - trajectory.age) >= 0:
            yield trajectory
    for seed in range(RANDOM_SEED, RANDOM_SEED + MAX_RUNS) if 0 < len(found) < FEW_RUNS else []:
        runs.reuse(subject)
        *_, event = subject.episode(seed, max(steps, 0) // 2, subject.random_policy(seed))
        if not event.terminated:
            return
        steps -= 2 * event.age
        yield event.trajectory
