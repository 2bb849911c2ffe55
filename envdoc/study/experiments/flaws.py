"""Looks for flaws that no single run shows: a seed that is ignored, a start that is solved, a reward that loops."""

import itertools
from typing import Any

import numpy as np

from envdoc.model.behaviour import SAMPLE_SEED, Answer
from envdoc.model.runs import SUCCESS, Reached, Run
from envdoc.study.best_runs import as_run
from envdoc.study.play import actions
from envdoc.study.play.events import Event, Trajectory, info_items
from envdoc.study.play.subject import Subject

RESETS = 8
STARTS = 40
MAX_LOOP_STEPS = 1000


def ignores_seed(subject: Subject) -> Answer | None:
    """For an env whose fresh copies all start alike. With no steps between, earlier episodes can't be the cause."""
    starts = {subject.reset(SAMPLE_SEED).observation_digest for _ in range(RESETS)}
    reason = f"fresh envs start alike whatever the seed, and {RESETS} resets in a row with seed {SAMPLE_SEED}"
    return Answer.measured(True, f"{reason} gave {len(starts)} different starts") if len(starts) > 1 else None


def solved_start(subject: Subject) -> int | None:
    """A seed from which the first step succeeds, whatever the action."""
    reached = subject.draft.reached
    ends_at_once = any(reached.is_success(ending) and ending.fewest_steps == 1 for ending in reached.endings)
    is_told = any(map(SUCCESS.search, reached.info_keys))  # such an env may go on after a success
    if not (ends_at_once or is_told) or all(ending.most_steps == 1 for ending in reached.endings):
        return None
    repertoire = actions.Repertoire(subject.env.action_space, SAMPLE_SEED)

    def succeeds(seed: int, action: Any) -> bool:
        start = subject.reset(seed)
        return _succeeds(subject.step(start, repertoire.legal(action, start.mask)), reached)

    seeds = range(SAMPLE_SEED, SAMPLE_SEED + subject.clock.scaled(STARTS))
    return next((seed for seed in seeds if all(succeeds(seed, one) for one in repertoire.worth_holding())), None)


def reward_loop(subject: Subject) -> Run | None:
    """A run that earns more by never succeeding: the best one that was found, or a stretch of it that is repeated."""
    reached = subject.draft.reached
    best, direct = reached.run_that_shows("best-return"), reached.shortest_success
    if not best or not direct or best.total[0] <= max(0, direct.total[0], direct.reward[0]):
        return None
    space = subject.env.action_space
    events = subject.episode(best.seed, best.steps, actions.following(best, space))
    earliest: dict[bytes, Trajectory] = {}
    loop, has_succeeded = None, False
    for event in events:
        first = earliest.setdefault(event.observation_digest, event.trajectory)
        has_succeeded = has_succeeded or _succeeds(event, reached)
        if not loop and not has_succeeded and not event.ended and event.trajectory.total > first.total:
            loop = first, event.trajectory
    if not has_succeeded:
        return best
    found = loop and _repeated(subject, *loop)
    return as_run(found, space) if found and found.total > direct.total[0] else None


def _repeated(subject: Subject, first: Trajectory, again: Trajectory) -> Trajectory | None:
    """The run that goes round from `first` to `again` until its time is up, if that keeps paying."""
    planned = itertools.chain(first.actions(), itertools.cycle(again.actions()[first.age :]))
    subject.fresh()
    for event in subject.episode(first.seed, MAX_LOOP_STEPS, lambda _: next(planned)):
        if _succeeds(event, subject.draft.reached):
            return None
    rounds, gain = (event.age - first.age) // (again.age - first.age), again.total - first.total
    return event.trajectory if rounds > 2 and event.trajectory.total >= first.total + gain * (rounds - 1) else None


def _succeeds(event: Event, reached: Reached) -> bool:
    flags = (value for key, value in info_items(event.info) if SUCCESS.search(key) and np.ndim(value) == 0)
    if any(isinstance(flag, int | float | np.number | np.bool_) and flag == 1 for flag in flags):
        return True
    return event.terminated and reached.pays_most(event.rewards)
