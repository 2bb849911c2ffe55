"""What each action does: every one is tried from the same states, with the same random draws.

An action that seems to do nothing, or to act like another, may only be slow to show. So it is then replaced all through
longer runs, and keeps that name only if those play as before.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from envdoc.model.experiments import ActionEffect
from envdoc.model.runs import Run
from envdoc.study.best_runs import as_run
from envdoc.study.experiments.experiment import Experiment
from envdoc.study.experiments.forks import Fork, Forks, Numbers, Outcome, differing, in_turn
from envdoc.study.experiments.runs import Runs
from envdoc.study.play import actions
from envdoc.study.play.events import Event, Trajectory
from envdoc.study.play.subject import Subject
from envdoc.study.search.player import SEED

STEPS, STEPS_WITH_REPLAYS = 900, 2700
STATES = 12  # more are tried only while some action looks idle or like another, or was never legal
STRIDE = 5
# How far an action must lie from the median one, as a share of the spread over all: always on one side, or on both.
STANDS_OUT, STANDS_OUT_EITHER_WAY = 0.05, 0.25
Tried = list[Outcome | None]  # in one state; None for an action that was not legal there, or raised


class _Actor(NamedTuple):
    """Whose action is varied: the one agent's, or that of the first among like agents. The others' stay as they are."""

    key: str  # of its features
    space: actions.AnySpace
    agent: Hashable = None
    place: Any = None  # in a step's action, where it has only a part

    def own(self, whole: Any) -> Any:
        return whole if self.place is None else whole[self.place]

    def within(self, whole: Any, own: Any) -> Any:
        if self.place is None:
            return own
        if isinstance(whole, dict):
            return whole | {self.place: own}
        return (*whole[: self.place], own, *whole[self.place + 1 :])

    def acts_after(self, event: Event) -> bool:
        if self.agent is None:
            return True
        return self.agent == event.agent if event.agent is not None else self.agent in event.trajectory.agents


def measure(subject: Subject, runs: Runs, may_restore: bool) -> list[ActionEffect]:
    actors, found = _actors(subject), []
    steps = min(subject.clock.scaled(STEPS), runs.affordable(STEPS if may_restore else STEPS_WITH_REPLAYS))
    out_of_time = runs.timer("actions")
    for actor in actors:
        forks = Forks(subject, may_restore)
        table = (_Values if isinstance(actor.space, spaces.Discrete) else _Dimensions)(forks, runs, actor)
        if table.keys:
            with forks.within(steps // len(actors), out_of_time):
                for fork in in_turn(forks.at_random(STRIDE), forks.of_runs(runs.kept)):
                    if actor.acts_after(fork.place.event):
                        table.states.append((fork, table.try_each(fork)))
                    if len(table.states) >= STATES and not table.has_suspects():
                        break
        found += list(table.effects()) if table.states else []
    return found


def _actors(subject: Subject) -> list[_Actor]:
    space, agents = subject.env.action_space, subject.draft.agents
    if not actions.is_plain(space) or (agents and not agents.are_listed):
        return []
    if not agents:
        return [_Actor("action", space)]
    is_anyones = len(subject.groups) == 1 and subject.seats[0].place is None  # whoever's turn it is
    firsts = [(group.key("action"), group.seats[0]) for group in subject.groups]
    return [_Actor(key, seat.action_space, None if is_anyones else seat.agent, seat.place) for key, seat in firsts]


class _Table:
    def __init__(self, forks: Forks, runs: Runs, actor: _Actor) -> None:
        self._forks, self._runs, self._actor, self._space = forks, runs, actor, forks.subject.env.action_space
        self._repertoire = forks.repertoire if actor.place is None else actions.Repertoire(actor.space, SEED)
        self._of_others: dict[Trajectory, Any] = {}  # by state, the actions that stay as they are
        self.states: list[tuple[Fork, Tried]] = []

    def _whole(self, fork: Fork, action: Any) -> Any:
        state = fork.place.event.trajectory
        if self._actor.place is not None and state not in self._of_others:
            self._of_others[state] = self._forks.repertoire.draw(fork.mask)
        return self._actor.within(self._of_others.get(state), action)

    def _step(self, fork: Fork, action: Any) -> Outcome | None:
        whole = self._whole(fork, action)
        return self._forks.step(fork, whole) if actions.allows(self._space, whole, fork.mask) else None

    def _plays_the_same(self, replaced: Callable[[Any], Any]) -> bool:
        """Whether the runs are as before, with `replaced(action)` for each action."""

        def instead(_: Subject, last: Event, action: Any) -> Any:
            other = self._actor.within(action, replaced(self._actor.own(action)))
            return other if self._actor.acts_after(last) and actions.allows(self._space, other, last.mask) else action

        swap = Experiment("", prepare=self._runs.reuse, before_step=instead)
        return not any(swap.difference(self._forks.subject, run) for run in self._runs.recorded())


class _Values(_Table):
    """The values of a Discrete."""

    @property
    def keys(self) -> list[Any]:
        return self._repertoire.each(None)

    def try_each(self, fork: Fork) -> Tried:
        return [self._step(fork, action) for action in self.keys]

    def has_suspects(self) -> bool:
        is_in_doubt = (self._is_idle(at) or not any(self._where_tried(at)) for at in range(len(self.keys)))
        return len(self._groups()) < len(self.keys) or any(is_in_doubt)

    def effects(self) -> Iterator[ActionEffect]:
        alike = {at: group for suspected in self._groups() for group in self._confirmed(suspected) for at in group}
        untouched = self._untouched()
        for at, action in enumerate(self.keys):
            states, amounts, steps, apart, spreads = list(self._where_tried(at)), [], [], [], []
            for fork, own, others in states:
                everyone = np.array([one.numbers for one in (own, *others)])
                amounts.append((own.numbers - everyone).mean(0))
                steps.append(own.numbers - untouched[id(fork)])
                apart.append(own.numbers - np.median(everyone, 0))
                spreads.append(np.ptp(everyone, 0))
            # Next to one that pushes, every other action is below the average. It has not moved anything for that.
            distance = np.abs(apart).sum(0)
            needed = np.where(np.isclose(distance, np.abs(np.sum(apart, 0))), STANDS_OUT, STANDS_OUT_EITHER_WAY)
            stands_out = ~self._forks.has_amount | (distance > needed * np.sum(spreads, 0))
            moved = [stands_out & (step != 0) & (spread != 0) for step, spread in zip(steps, spreads, strict=True)]
            yield ActionEffect(
                feature=self._actor.key,
                index=int(action),
                is_value=True,
                states=len(amounts),
                same_as=[int(self.keys[other]) for other in alike[at] if other != at and amounts],
                is_idle=self._is_idle(at) and not self._acts_in_runs(action),
                acts_in=self._acts_in(at),
                changes_reward=any(_has_own_reward(own, others) for _, own, others in states),
                changes_ending=any(own.end[0] > one.end[0] for _, own, others in states for one in others),
                **self._forks.moves(amounts, moved, steps),
            )

    def _where_tried(self, at: int) -> Iterator[tuple[Fork, Outcome, list[Outcome]]]:
        """Each state, with this action's outcome and those of the others."""
        for fork, tried in self.states:
            if own := tried[at]:
                yield fork, own, [one for one in tried if one and one is not own]

    def _untouched(self) -> dict[int, Numbers]:
        """For each fork's id, what a step is held against.

        That is the state before it. For a part with no amounts it is the outcome of waiting, if an action does that,
        since a game's picture changes even then.
        """
        meanings = next(one.meanings for one in self._forks.subject.draft.features if one.key == self._actor.key)
        waiting = [at for at, action in enumerate(self.keys) if (label := meanings.get(int(action))) and label.is_no_op]
        found = {}
        for fork, tried in self.states:
            waited = next(filter(None, (tried[at] for at in waiting)), fork.before)
            found[id(fork)] = np.where(self._forks.has_amount, fork.before.numbers, waited.numbers)
        return found

    def _groups(self) -> list[list[int]]:
        groups = defaultdict(list)
        for at in range(len(self.keys)):
            groups[tuple(one.key if (one := tried[at]) else None for _, tried in self.states)].append(at)
        return list(groups.values())

    def _confirmed(self, suspected: list[int]) -> list[list[int]]:
        """The group, split where longer runs tell its actions apart."""

        def are_alike(group: list[int]) -> bool:
            values = [self.keys[at] for at in group]
            following = dict(zip(values, [*values[1:], values[0]], strict=True))
            return self._plays_the_same(lambda action: following.get(action, action))

        if len(suspected) == 1 or are_alike(suspected):
            return [suspected]
        if len(suspected) == 2 or self._forks.subject.adapter.costly_seeding:
            return [[at] for at in suspected]
        groups: list[list[int]] = []
        for at in suspected:
            if same := next((group for group in groups if are_alike([group[0], at])), None):
                same.append(at)
            else:
                groups.append([at])
        return groups

    def _is_idle(self, at: int) -> bool:
        """It never changed the observation, as others did, and paid nothing that no other action was paid."""
        states = list(self._where_tried(at))
        others_act = any(one.observation != own.observation for _, own, others in states for one in others)
        return others_act and all(
            own.observation == fork.before.observation
            and not own.end[0]
            and (not any(own.rewards) or any(one.rewards == own.rewards for one in others))
            for fork, own, others in states
        )

    def _acts_in_runs(self, action: Any) -> bool:
        """Whether the observation changed on any step of the longer runs that took the action."""
        return any(
            now.step > was.step
            and self._actor.own(run.actions[was.step]) == action
            and (now.values, now.digest) != (was.values, was.digest)
            for run in self._runs.recorded()
            for was, now in itertools.pairwise(run.checkpoints)
        )

    def _acts_in(self, at: int) -> Run | None:
        trajectories = [
            fork.place.event.trajectory.then(self._whole(fork, self.keys[at]), list(own.rewards), *own.end)
            for fork, own, others in self._where_tried(at)
            if own.observation != fork.before.observation and fork.place.event.seed is not None
            if any(one.observation == fork.before.observation for one in others)
        ]
        return as_run(min(trajectories, key=lambda one: one.age), self._space) if trajectories else None


def _has_own_reward(own: Outcome, others: list[Outcome]) -> bool:
    """Whether most other actions are paid otherwise."""
    return sum(one.paid == own.paid for one in others) < len(others) / 2


class _Dimensions(_Table):
    """Each number of any other action is set to both ends of its range, while the rest keep a random value."""

    def __init__(self, forks: Forks, runs: Runs, actor: _Actor) -> None:
        super().__init__(forks, runs, actor)
        self._low, self._high = (actions.scalars(self._repertoire.at(level)) for level in (0, 1))
        features = [leaf.feature for leaf in forks.subject.leaves if leaf.feature.is_under(actor.key)]
        is_small = len(self._low) <= actions.MAX_HELD_VALUES
        self.keys = [(one.key, row) for one in features for row in range(one.size or 0)] if is_small else []

    def try_each(self, fork: Fork) -> Tried:
        drawn = self._repertoire.draw(None if fork.mask is None else self._actor.own(fork.mask))
        ends = (self._with(at, end[at], drawn) for at in range(len(self.keys)) for end in (self._low, self._high))
        return [self._step(fork, action) for action in ends]

    def has_suspects(self) -> bool:
        return any(map(self._looks_idle, range(len(self.keys))))

    def effects(self) -> Iterator[ActionEffect]:
        for at, (feature, index) in enumerate(self.keys):
            span, pairs = self._high[at] - self._low[at], self._pairs(at)
            amounts = [(high.numbers - low.numbers) / (span or 1) for low, high in pairs]
            yield ActionEffect(
                feature=feature,
                index=index,
                states=len(pairs),
                is_idle=self._looks_idle(at) and self._plays_the_same(partial(self._with, at, self._high[at])),
                **self._forks.moves(amounts, [amount != 0 for amount in amounts]),
                **differing(pairs),
            )

    def _with(self, at: int, value: float, action: Any) -> Any:
        values = actions.scalars(action)
        return actions.from_scalars(self._actor.space, iter([*values[:at], value, *values[at + 1 :]]))

    def _pairs(self, at: int) -> list[tuple[Outcome, Outcome]]:
        ends = (tried[2 * at : 2 * at + 2] for _, tried in self.states)
        return [(low, high) for low, high in ends if low and high]

    def _looks_idle(self, at: int) -> bool:
        pairs = self._pairs(at)
        return bool(pairs) and self._low[at] != self._high[at] and all(low.key == high.key for low, high in pairs)
