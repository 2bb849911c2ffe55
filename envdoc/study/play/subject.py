"""The env under study: makes copies of it, and plays them."""

import contextlib
import copy
import pkgutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from envdoc.model.behaviour import SAMPLE_SEED
from envdoc.model.envs import Registration
from envdoc.model.jobs import NotedPolicy
from envdoc.study.adapters import adapter_for
from envdoc.study.adapters.base import Adapter, AnyEnv
from envdoc.study.best_runs import BestRuns
from envdoc.study.clock import Clock
from envdoc.study.draft import Draft
from envdoc.study.play import snapshots, spaces, teams
from envdoc.study.play.apis import api_of
from envdoc.study.play.apis.base import Api, Turn
from envdoc.study.play.containment import Containment
from envdoc.study.play.events import Event, Trajectory, components
from envdoc.study.source.timing import Repeats
from envdoc.study.values import digest

Result = TypeVar("Result")
MakeEnv = Callable[..., AnyEnv]  # takes `render_mode` too
Policy = Callable[[Event], Any]  # the action to take after an event


class Interrupted(BaseException):
    """Raised by `Setting.on_call` to end a study between two calls. No handler of an env's errors catches it."""


@dataclass(frozen=True)
class Setting:
    """What surrounds a study. A worker fills it in; a test need not."""

    root: Path = field(default_factory=Path)
    spec: Registration | None = None
    creator: Any = None  # the class or function that makes the env
    on_call: Callable[[str | None], None] = lambda name: None  # a call into the env begins, or with None has ended
    on_made: Callable[[AnyEnv], None] = lambda env: None  # the first copy is made
    on_save: Callable[[], None] = lambda: None  # a stage has written to the draft
    on_trial: Callable[[str | None, bool], None] = lambda name, is_guarded: None  # as `on_call`, for an experiment
    make_vector: MakeEnv | None = None  # for an id that has a vector env too


class Subject:
    def __init__(
        self, make_env: MakeEnv, draft: Draft, clock: Clock, setting: Setting, skipped: Sequence[str] = ()
    ) -> None:
        self._make_env, self.draft, self.clock, self.setting = make_env, draft, clock, setting
        self.skipped = skipped  # experiments
        self.pin: Callable[[], None] = lambda: None  # fixes generators that the seed does not reach
        self.adapter = Adapter()
        self.best_runs = BestRuns()
        self.repeats: Repeats | None = None  # of each wrapper, once they are measured
        self.reward_keys: list[Any] = []  # where the reward is a dict
        self.restores_starts = False  # a seed's second reset goes back to a snapshot of its first
        self._api: Api | None = None
        self._starts: dict[int, tuple[Turn, snapshots.Snapshot]] = {}  # of that copy, by seed
        self._was_made = False

    @property
    def api(self) -> Api:
        """The copy that was made last, or a new one if that is closed."""
        return self._api or self.fresh()

    @property
    def env(self) -> AnyEnv:
        """That copy as its suite made it: for looking at its wrappers and attributes, not for stepping it."""
        return self.api.env

    @property
    def team(self) -> teams.Team | None:
        """The env, if its API has spaces for each agent."""
        return self.env if isinstance(self.env, teams.Team) else None

    @cached_property
    def seats(self) -> list[teams.Seat]:
        """The agents, if there may be several. Of an env that does not list them, those that one reset gives."""
        if (listed := self.api.seats()) is not None:
            return listed
        with self.beside() as other:
            other.reset(SAMPLE_SEED)
            return other.api.seats() or []

    @cached_property
    def groups(self) -> list[teams.Like]:
        return teams.grouped(self.env, self.seats)

    @cached_property
    def leaves(self) -> list[spaces.Leaf]:
        return teams.leaves(self.team, self.groups) if self.team else spaces.all_leaves(self.env)

    @cached_property
    def observed(self) -> list[spaces.Leaf]:
        return [leaf for leaf in self.leaves if leaf.feature.role == "observation"]

    @cached_property
    def containment(self) -> Containment:
        return Containment(self.env)

    @property
    def needs_fresh_envs(self) -> bool:
        """Whether a used copy is known to play otherwise than a fresh one."""
        return bool(self.draft.randomness.history_dependent.value)

    def save(self) -> None:
        """Hands on the draft as it stands."""
        self.draft.cut_short, self.draft.cutoffs = bool(self.clock.cutoffs), dict(self.clock.cutoffs)
        self.setting.on_save()

    def call(self, name: str, function: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
        """Runs the env's code, so that a failure or a hang is put down to the call `name`."""
        self.setting.on_call(name)
        result = function(*arguments, **options)
        self.setting.on_call(None)
        return result

    def fresh(self, **kwargs: Any) -> Api:
        """A new copy. The last one is closed first, since some simulators allow one instance at a time."""
        self.close()
        self.pin()
        self._api = api_of(self.call("make", self._make_env, **kwargs))
        if not self._was_made:
            self._was_made, self.adapter = True, adapter_for(self.env.unwrapped)
            self.setting.on_made(self.env)
        return self._api

    def close(self) -> None:
        if api := self._api:
            with contextlib.suppress(Exception):  # all that was measured still holds
                self.call("close", api.env.close)
            self._api, self._starts = None, {}

    @contextlib.contextmanager
    def beside(self, make_env: MakeEnv | None = None) -> Iterator["Subject"]:
        """A second copy, which lives at the same time as this one."""
        other = copy.copy(self)
        other._api, other._starts, other._make_env = None, {}, make_env or self._make_env
        yield other
        other.close()

    def reset(self, seed: int | None, step: int = 0) -> Event:
        api = self.api
        self.pin()
        turn = self._start(seed) if self.restores_starts and seed is not None else self.call("reset", api.reset, seed)
        seen = turn.observation, turn.info, turn.mask, turn.agent
        return Event(self.env, step, Trajectory(seed, agents=turn.agents), *seen, wrong_type=turn.wrong_type)

    def _start(self, seed: int) -> Turn:
        if seed in self._starts:
            turn, snapshot = self._starts[seed]
            self.call("reset", self.api.reset, None)  # clears what a snapshot lacks, such as an action that may stick
            snapshots.restore(snapshot)
            return turn
        turn = self.call("reset", self.api.reset, seed)
        with contextlib.suppress(snapshots.CannotSave):
            self._starts[seed] = turn, snapshots.Saver(self.adapter).save(self.env)
        return turn

    def step(self, last: Event, action: Any) -> Event:
        given = _copy(action)
        turn = self.call("step", self.api.step, given)
        if not self.reward_keys and isinstance(turn.reward, dict):
            self.reward_keys = self.api.reward_keys(turn.reward)
        rewards = components(turn.reward, self.reward_keys)
        trajectory = last.trajectory.then(action, rewards, turn.terminated, turn.truncated, turn.agents)
        seen = turn.observation, turn.info, turn.mask, turn.agent, turn.reward
        faults = turn.wrong_type, _differs(given, action)
        return Event(last.env, last.step + 1, trajectory, *seen, last.is_restored, last.is_confirmed, *faults)

    def try_step(self, last: Event, action: Any) -> Event:
        """A step that may raise. Then its event has the error, and ends the episode."""
        try:
            return self.step(last, action)
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}".strip().removesuffix(":")
            trajectory = last.trajectory.then(action, [], False, False)
            return replace(last, step=last.step + 1, trajectory=trajectory, error=cause)

    def play(
        self, seed: int | None, steps: int, policy: Policy, may_raise: bool = False, plain_after: int | None = None
    ) -> Iterator[Event]:
        """Episodes seeded `seed`, `seed + 1`, ... on the last copy. The first event is a reset, even for no steps.

        With `plain_after`, no episode is longer than that, and only the first has a seed.
        """
        take_step = self.try_step if may_raise else self.step
        event = self.reset(seed)
        yield event
        while event.step < steps:
            if event.ended or event.age == plain_after:
                seed = None if seed is None or plain_after or self.adapter.costly_seeding else seed + 1
                event = self.reset(seed, event.step)
            else:
                event = take_step(event, policy(event))
            yield event

    def episode(self, seed: int | None, steps: int, policy: Policy, may_raise: bool = False) -> Iterator[Event]:
        """The first episode of `play`."""
        for event in self.play(seed, steps, policy, may_raise):
            yield event
            if event.ended:
                return

    def random_policy(self, seed: int, keeps_to_mask: bool = True) -> Policy:
        """Seeded draws from the action space."""
        space = copy.deepcopy(self.env.action_space)  # the env may draw from the original
        space.seed(seed)
        return lambda event: (
            space.sample(mask=event.mask) if keeps_to_mask and event.mask is not None else space.sample()
        )

    def noted_policy(self, noted: NotedPolicy) -> Policy:
        sys.path.append(str(self.setting.root / noted.folder))
        function = self.call("policy", pkgutil.resolve_name, noted.name)
        return lambda event: self.call("policy", self.api.acting, function, event.observation)


def _copy(action: Any) -> Any:
    """A copy for the env, which may change it in place. The usual kinds skip deepcopy: it is slower than many steps."""
    if isinstance(action, int | np.generic):
        return action
    return action.copy() if isinstance(action, np.ndarray) else copy.deepcopy(action)


def _differs(given: Any, action: Any) -> bool:
    """Whether the env changed its copy. An array's bytes are quicker to compare than its digest."""
    if isinstance(action, np.ndarray):
        return bool(given.tobytes() != action.tobytes())
    return given is not action and digest(given) != digest(action)
