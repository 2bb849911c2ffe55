"""Replays on fresh envs what a search found, so that a reader gets only runs that work.

A snapshot leaves out what an env keeps in a global, on its class or in native code. Restoring one may then lead to
states that no play can reach. A replay that ends otherwise than the search's own run did gives that away.
"""

from collections import deque
from collections.abc import Callable, Iterator

from envdoc.model.jobs import Study
from envdoc.study.best_runs import ESSENTIAL, Moment
from envdoc.study.play import actions
from envdoc.study.play.events import Event, Trajectory
from envdoc.study.play.subject import Subject
from envdoc.study.search import tactics
from envdoc.study.watchers.base import Watchers
from envdoc.study.watchers.faults import note_error

COSTLY_REPLAYS = 1


class BadRestore(Exception):
    """Restoring does not work for this env. It may have spoilt the process too, so the job has to start again."""


def spot_check(subject: Subject, moments: list[Moment]) -> None:
    """Replays a few restored steps that showed nothing special, since "not seen" rests on those."""
    out_of_time = subject.clock.search_timer("spot checks")
    for moment in [] if subject.adapter.costly_seeding else moments:
        deque(_replay(subject, moment, out_of_time), maxlen=0)


def confirm(subject: Subject, job: Study, watchers: Watchers) -> None:
    """Shows the watchers a replay of the best moment for each aim."""
    if not subject.draft.randomness.can_replay or not actions.is_plain(subject.env.action_space):
        return
    best_runs, out_of_time = subject.best_runs, subject.clock.search_timer("confirming")
    tried: set[Trajectory] = set()
    further_steps = subject.clock.scaled(job.steps) // 2
    # The replay for one aim may end as another does, but later, and would push the shorter moment out.
    found = {aim: best_runs.best(aim) for aim in best_runs.aims()}
    for aim, earlier in found.items():
        moment = max(filter(None, [best_runs.best(aim), earlier]), key=lambda one: one.merit, default=None)
        if not moment or moment.is_confirmed or (moment.trajectory in tried and aim != tactics.NOTED_POLICY):
            continue
        if aim.shows and aim.shows not in ESSENTIAL:
            if moment.trajectory.age > further_steps:
                continue
            further_steps -= moment.trajectory.age
        if subject.adapter.costly_seeding and len(tried) == COSTLY_REPLAYS:
            return
        tried.add(moment.trajectory)
        for event in _replay(subject, moment, out_of_time):
            if event.error:
                note_error(subject, event)
                continue
            watchers.show("replay", event)
            if aim == tactics.NOTED_POLICY:  # no watcher can tell a policy's run by its steps
                best_runs.offer(aim, event.age, event)


def _replay(subject: Subject, moment: Moment, out_of_time: Callable[[], bool]) -> Iterator[Event]:
    """The moment's run on a fresh env. It raises `BadRestore` where that does not end as it did in the search."""
    if out_of_time():
        return
    subject.fresh()
    event = subject.reset(moment.trajectory.seed)
    event.is_confirmed = True
    yield event
    for action in moment.trajectory.actions():
        if event.ended:
            break
        if out_of_time():
            return
        event = subject.try_step(event, action)
        yield event
    if moment.restored_outcome not in (None, event.outcome):
        raise BadRestore
    subject.best_runs.replayed.add(moment.trajectory)
