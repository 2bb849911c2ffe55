"""Makes runs to a goal short before they are kept: the first run to get there has usually wandered.

It leaves out steps, and replays what remains. The watchers see each replay, and so keep the shortest by themselves.
"""

from collections.abc import Hashable
from typing import Any

from envdoc.model.runs import SUCCESS
from envdoc.study.best_runs import BEST_RETURN, Aim
from envdoc.study.play.events import Trajectory
from envdoc.study.search.player import Player
from envdoc.study.watchers.endings import EndingKind


def shorten_runs_to_goals(player: Player) -> None:
    best_runs, done = player.subject.best_runs, set[Trajectory]()
    for aim in [BEST_RETURN, *(aim for aim in best_runs.aims() if aim.shows == "termination")]:
        moment = best_runs.best(aim)
        if moment and moment.trajectory not in done and _reaches_a_goal(aim, moment.trajectory):
            done.add(_Shortening(player, moment.trajectory, keeps_return=aim == BEST_RETURN).run())


def _reaches_a_goal(aim: Aim, run: Trajectory) -> bool:
    """Whether it terminates with a success, or with a reward above 0 and above all before it."""
    if not run.terminated or run.age < 2:
        return False
    *before, last = (sum(step.rewards) for step in run.steps())
    if aim == BEST_RETURN:  # where the steps on the way cost something, any termination is worth reaching sooner
        return sum(before) <= 0 and last >= max(before)
    flags = aim.detail.info_flags if isinstance(aim.detail, EndingKind) else ()
    return last > max(0, *before) or any(map(SUCCESS.search, flags))


class _Shortening:
    def __init__(self, player: Player, run: Trajectory, keeps_return: bool) -> None:
        self._player, self._run, self._keeps_return = player, run, keeps_return
        self._kind: EndingKind | None = None

    def run(self) -> Trajectory:
        states: list[Hashable] = []
        if self._play(self._run.actions(), states):
            self._play(_without_loops(self._run.actions(), states))
            self._drop_stretches()
        return self._run

    def _drop_stretches(self) -> None:
        """Long stretches first, since each of those that can go saves many replays."""
        size = self._run.age // 2
        while size:
            start = 0
            while start + size < self._run.age:
                taken = self._run.actions()
                if not self._play(taken[:start] + taken[start + size :]):
                    start += max(1, size // 2)
            size = size // 2 if size > 4 else size - 1

    def _play(self, planned: list[Any], states: list[Hashable] | None = None) -> bool:
        """Keeps the run if it ends as the first did, and says so. `states` gets the state before each step."""
        assert self._run.seed is not None
        player = self._player
        event = player.start(self._run.seed)
        for action in planned:
            if event.ended:
                break
            if states is not None:
                states.append(player.subject.adapter.state_key(event.env.unwrapped) or event.observation_digest)
            event = player.step(event, player.repertoire.legal(action, event.mask))
        if not event.terminated or self._kind not in (None, EndingKind.of(event)):
            return False
        if self._keeps_return and event.trajectory.total < self._run.total:
            return False
        self._run, self._kind = event.trajectory, EndingKind.of(event)
        return True


def _without_loops(taken: list[Any], states: list[Hashable]) -> list[Any]:
    """The actions, without those between two visits to one state."""
    last_visit, kept, step = {state: step for step, state in enumerate(states)}, [], 0
    while step < len(taken):
        step = last_visit[states[step]]
        kept.append(taken[step])
        step += 1
    return kept
