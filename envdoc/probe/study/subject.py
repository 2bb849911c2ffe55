"""The env under study: makes it and plays it, with every call timed and within a budget."""

import contextlib
import copy
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import gymnasium as gym
import numpy as np

from envdoc.probe.adapters.base import Adapter, AnyEnv
from envdoc.probe.runner.protocol import IDLE, Heartbeat, Task
from envdoc.probe.study.vector import FirstCopy

Result = TypeVar("Result")
Policy = Callable[[Any, dict[str, Any]], Any]
MIN_STEPS = 5
STAGE_SHARE = 0.5  # of the budget, for a stage after the sample
OVERTIME = 3  # times the budget, for work that can finish in it; what the clock cuts differs from run to run


@dataclass(slots=True)
class Event:
    """A reset or a step."""

    step: int  # since play began
    age: int  # since the last reset; 0 is the reset itself
    seed: int
    observation: Any
    info: dict[str, Any]
    action: Any = None
    reward: Any = None
    terminated: bool = False
    truncated: bool = False

    @property
    def ended(self) -> bool:
        return self.terminated or self.truncated


class Subject:
    def __init__(self, task: Task, root: Path, heartbeat: Heartbeat) -> None:
        self.task, self.root, self._heartbeat = task, root, heartbeat
        self.spec = gym.registry[task.id]
        self.adapter = Adapter()
        self.during = IDLE
        self.cut_short = False
        self.pace = 1.0  # the share of its steps that the sample had time for

    def call(self, name: str, function: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
        self.during = name
        self._heartbeat.beat(name)
        result = function(*arguments, **options)
        self.during = IDLE
        self._heartbeat.beat(IDLE)
        return result

    @contextlib.contextmanager
    def fresh(self, **extra: Any) -> Iterator[AnyEnv]:
        """Some simulators allow one instance at a time, so each is closed before the next is made."""
        kwargs: dict[str, Any] = copy.deepcopy(self.task.kwargs) | extra
        if self.spec.entry_point is None:
            env: AnyEnv = FirstCopy(self.call("make", gym.make_vec, self.task.id, **kwargs))
        else:
            env = self.call("make", gym.make, self.task.id, **kwargs)
        yield env
        with contextlib.suppress(Exception):  # all that was measured still holds
            self.call("close", env.close)

    def play(self, env: AnyEnv, seed: int, steps: int, policy: Policy, seeded: bool = True) -> Iterator[Event]:
        """Episodes seeded `seed`, `seed + 1`, ... The first event is a reset, even for no steps."""
        step = 0
        while True:
            use_seed = seeded and not (step and self.adapter.costly_seeding)
            observation, info = self.call("reset", env.reset, seed=seed if use_seed else None)
            event = Event(step, 0, seed, observation, _as_dict(info))
            yield event
            while step < steps and not event.ended:
                action = policy(event.observation, event.info)
                observation, reward, terminated, truncated, info = self.call("step", env.step, _copy(action))
                step += 1
                event = Event(
                    step,
                    event.age + 1,
                    seed,
                    observation,
                    _as_dict(info),
                    action,
                    reward,
                    _all(terminated),
                    _all(truncated),
                )
                yield event
            if step >= steps:
                return
            seed += 1

    def timer(self, share: float = STAGE_SHARE) -> Callable[[], bool]:
        """Says when a stage has used its share of the budget, and records that it was cut short."""
        seconds = self.task.budget * share
        # Processor time does not depend on the machine's load; wall time stops an env that waits.
        processor, wall = time.process_time() + seconds, time.monotonic() + 3 * seconds
        earliest = time.monotonic() + seconds / 2

        def spent() -> bool:
            now = time.monotonic()
            over = now > earliest and (now > wall or time.process_time() > processor)
            self.cut_short |= over
            return over

        return spent

    def rounds(self, count: int, least: int = 1) -> Iterator[int]:
        spent = self.timer(STAGE_SHARE * (OVERTIME if self.pace == 1 else 1))
        for index in range(count):
            if index >= least and spent():
                return
            yield index

    def scaled(self, steps: int) -> int:
        return max(MIN_STEPS, min(steps, round(steps * self.pace * 4)))


def _copy(action: Any) -> Any:
    """An env may change its action in place. The usual kinds skip deepcopy, which is slower than many steps."""
    if np.isscalar(action):
        return action
    return action.copy() if isinstance(action, np.ndarray) else copy.deepcopy(action)


def _as_dict(info: object) -> dict[str, Any]:
    return info if isinstance(info, dict) else {}


def _all(flag: Any) -> bool:
    """With several agents, an episode ends when it has for all."""
    return flag if isinstance(flag, bool) else bool(np.all(list(flag.values()) if isinstance(flag, dict) else flag))
