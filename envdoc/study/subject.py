"""The env under study: makes copies of it, and plays them."""

import contextlib
import copy
import pathlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from envdoc.model.envs import Registration
from envdoc.model.options import Options
from envdoc.study import declared, masks
from envdoc.study.adapters import adapter_for
from envdoc.study.adapters.base import Adapter, AnyEnv
from envdoc.study.clock import Clock
from envdoc.study.containment import Containment
from envdoc.study.events import Event, Path, components
from envdoc.study.highlights import Highlights
from envdoc.study.spaces import Leaf

Result = TypeVar("Result")
MakeEnv = Callable[..., AnyEnv]  # takes `render_mode` too
Policy = Callable[[Event], Any]  # the action to take after an event
Found = dict[str, Any]  # fields of the env's record, or of its extras


class Interrupted(BaseException):
    """Raised by `Setting.on_call` to end a study between two calls. No handler of an env's errors catches it."""


@dataclass(frozen=True)
class Setting:
    """What surrounds a study. A worker fills it in; a test need not."""

    root: pathlib.Path = field(default_factory=pathlib.Path)
    spec: Registration | None = None
    on_call: Callable[[str | None], None] = lambda name: None  # a call into the env begins, or with None has ended
    on_made: Callable[[AnyEnv], None] = lambda env: None  # the first copy is made
    creator: Any = None  # the class or function that makes the env


class Subject:
    def __init__(self, make_env: MakeEnv, options: Options, setting: Setting) -> None:
        self._make_env, self.options, self.setting = make_env, options, setting
        self.clock = Clock(options.budget, options.effort)
        self.adapter = Adapter()
        self.highlights = Highlights()
        # Once measured: the fewest and most steps that each layer takes for one of the agent's.
        self.repeats: list[tuple[int, int] | None] | None = None
        self._env: AnyEnv | None = None
        self._read_mask: masks.MaskReader = lambda *_: None

    @property
    def env(self) -> AnyEnv:
        """The copy that was made last."""
        return self.fresh() if self._env is None else self._env

    @cached_property
    def leaves(self) -> list[Leaf]:
        return declared.all_leaves(self.env)

    @cached_property
    def containment(self) -> Containment:
        return Containment(self.env.observation_space, self.leaves)

    def call(self, name: str, function: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
        """Runs the env's code, so that a failure or a hang is put down to the call `name`."""
        self.setting.on_call(name)
        result = function(*arguments, **options)
        self.setting.on_call(None)
        return result

    def fresh(self, **kwargs: Any) -> AnyEnv:
        """A new copy. The last one is closed first, since some simulators allow one instance at a time."""
        is_first = self._env is None
        self.close()
        self._env = self.call("make", self._make_env, **kwargs)
        self._read_mask = masks.reader(self._env)
        if is_first:
            self.adapter = adapter_for(self._env.unwrapped)
            self.setting.on_made(self._env)
        return self._env

    def close(self) -> None:
        if self._env is not None:
            with contextlib.suppress(Exception):  # all that was measured still holds
                self.call("close", self._env.close)

    def reset(self, seed: int | None, step: int = 0) -> Event:
        observation, info = self.call("reset", self.env.reset, seed=seed)
        info = _as_dict(info)
        return Event(self.env, step, Path(seed), observation, info, self._read_mask(observation, info))

    def step(self, last: Event, action: Any) -> Event:
        observation, reward, terminated, truncated, info = self.call("step", last.env.step, _copy(action))
        path = last.path.then(action, components(reward), _for_all(terminated), _for_all(truncated))
        info = _as_dict(info)
        mask = None if path.terminated or path.truncated else self._read_mask(observation, info)
        return Event(
            last.env, last.step + 1, path, observation, info, mask, reward, last.is_restored, last.is_confirmed
        )

    def play(self, seed: int | None, steps: int, policy: Policy) -> Iterator[Event]:
        """Episodes seeded `seed`, `seed + 1`, ... on the last copy. The first event is a reset, even for no steps."""
        event = self.reset(seed)
        yield event
        while event.step < steps:
            if event.ended:
                seed = None if seed is None or self.adapter.costly_seeding else seed + 1
                event = self.reset(seed, event.step)
            else:
                event = self.step(event, policy(event))
            yield event

    def episode(self, seed: int | None, steps: int, policy: Policy) -> Iterator[Event]:
        """The first episode of `play`."""
        for event in self.play(seed, steps, policy):
            yield event
            if event.ended:
                return


def _copy(action: Any) -> Any:
    """A copy for the env, which may change it in place. The usual kinds skip deepcopy: it is slower than many steps."""
    if isinstance(action, int | np.generic):
        return action
    return action.copy() if isinstance(action, np.ndarray) else copy.deepcopy(action)


def _as_dict(info: object) -> dict[str, Any]:
    return info if isinstance(info, dict) else {}


def _for_all(flag: Any) -> bool:
    """An end flag as one bool. With several agents, an episode ends when it has for all."""
    if isinstance(flag, bool | np.bool_):
        return bool(flag)
    return bool(np.all(list(flag.values()) if isinstance(flag, dict) else flag))
