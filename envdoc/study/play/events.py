"""What one reset or step gave, and the episode that led to it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from envdoc.study.adapters.base import AnyEnv
from envdoc.study.values import digest


@dataclass(slots=True, eq=False)
class Trajectory:
    """An episode up to one step. It holds no observation, so that many can be kept."""

    seed: int | None
    before: "Trajectory | None" = None
    action: Any = None
    rewards: list[float] = field(default_factory=list)  # one for each objective or agent
    terminated: bool = False
    truncated: bool = False
    age: int = 0
    total: float = 0  # the return so far, with the components added up
    changes: int = 0  # of the action, which is what makes a run long to write
    agents: tuple[Hashable, ...] = ()  # who is still in play, where there are several

    def then(
        self, action: Any, rewards: list[float], terminated: bool, truncated: bool, agents: tuple[Hashable, ...] = ()
    ) -> "Trajectory":
        total, changes = self.total + sum(rewards), self.changes + (action is not self.action)
        return Trajectory(self.seed, self, action, rewards, terminated, truncated, self.age + 1, total, changes, agents)

    def steps(self) -> list["Trajectory"]:
        """The trajectory up to each of its steps, from the first."""
        found, last = [], self
        while last.before:
            found.append(last)
            last = last.before
        return found[::-1]

    def actions(self) -> list[Any]:
        return [step.action for step in self.steps()]


@dataclass(slots=True)
class Event:
    env: AnyEnv
    step: int  # since play began
    trajectory: Trajectory
    observation: Any
    info: dict[str, Any]
    mask: Any = None  # of the actions that are legal next
    agent: Hashable = None  # who moves next; None where a step is not one agent's move
    reward: Any = None  # as the env gave it
    is_restored: bool = False  # its env has been put back to a snapshot, so it may be wrong
    is_confirmed: bool = False  # it is a replay on a fresh env
    wrong_type: str | None = None  # as in `Turn`
    has_changed_action: bool = False  # the env did, in place
    error: str | None = None  # the step raised this and gave nothing, so the episode cannot go on
    _digest: bytes = field(default=b"", init=False)
    # The trajectory's last step, at hand for the watchers.
    age: int = field(init=False)  # steps since the last reset
    seed: int | None = field(init=False)  # None after a reset with no seed
    action: Any = field(init=False)
    rewards: list[float] = field(init=False)
    terminated: bool = field(init=False)
    truncated: bool = field(init=False)
    ended: bool = field(init=False)

    def __post_init__(self) -> None:
        last = self.trajectory
        self.age, self.seed, self.action, self.rewards = last.age, last.seed, last.action, last.rewards
        self.terminated, self.truncated = last.terminated, last.truncated
        self.ended = last.terminated or last.truncated or self.error is not None

    @property
    def is_reset(self) -> bool:
        return not self.age

    @property
    def observation_digest(self) -> bytes:
        """It is equal for equal observations."""
        self._digest = self._digest or digest(self.observation)
        return self._digest

    @property
    def outcome(self) -> bytes:
        """It is equal where two plays of one run came to the same. The numbers in `info` may come from a clock."""
        if self.error:
            return digest(self.age)
        flags = {key: isinstance(value, bool | np.bool_) and value for key, value in info_items(self.info)}
        paid = self.rewards, self.trajectory.total
        return digest([self.age, self.observation_digest, paid, self.terminated, self.truncated, flags])


def components(reward: Any, keys: Sequence[Any] = ()) -> list[float]:
    """A reward of any usual type as a list of numbers.

    Those of a dict follow `keys`, with zeros for one that it lacks. With no keys, they are added up.
    """
    if isinstance(reward, float | int):
        return [float(reward)]
    if isinstance(reward, dict):
        parts = {key: components(part) for key, part in reward.items()}
        if not keys:
            return [sum(map(sum, parts.values()))]
        if unknown := [key for key in reward if key not in keys]:
            raise ValueError(f"step returned a dict of rewards with the key {unknown[0]!r}, which its first one lacked")
        nothing = [0.0] * min(map(len, parts.values()), default=1)
        return [value for key in keys for value in parts.get(key, nothing)]
    array = np.asarray(reward)
    if array.dtype.kind == "f":
        return [float(str(value)) for value in array.flat]  # through text, so that float32 0.1 stays 0.1
    if array.dtype.kind in "iub":
        return [float(value) for value in array.flat]
    raise TypeError(f"step returned a reward that is not a number: {type(reward).__name__}")


def info_items(info: dict[str, Any]) -> list[tuple[str, Any]]:
    """The items of `info`, and those one level inside it as `outer.inner`."""
    items = []
    for key, value in info.items():
        items.append((str(key), value))
        if isinstance(value, dict):
            items += [(f"{key}.{inner}", item) for inner, item in value.items() if isinstance(inner, str)]
    return items
