"""What one reset or step gave."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from envdoc.study.adapters.base import AnyEnv
from envdoc.study.values import digest


@dataclass(slots=True, eq=False)
class Path:
    """An episode up to one step. It holds no observation, so that many can be kept."""

    seed: int | None
    before: "Path | None" = None
    action: Any = None
    rewards: list[float] = field(default_factory=list)
    terminated: bool = False
    truncated: bool = False
    age: int = 0
    total: float = 0  # the return so far, with the components added up
    changes: int = 0  # of the action, which is what makes a run long to write

    def then(self, action: Any, rewards: list[float], terminated: bool, truncated: bool) -> "Path":
        total, changes = self.total + sum(rewards), self.changes + (action is not self.action)
        return Path(self.seed, self, action, rewards, terminated, truncated, self.age + 1, total, changes)

    def steps(self) -> list["Path"]:
        """The path up to each of its steps, from the first."""
        found, path = [], self
        while path.before:
            found.append(path)
            path = path.before
        return found[::-1]


@dataclass(slots=True)
class Event:
    env: AnyEnv
    step: int  # since play began
    path: Path
    observation: Any
    info: dict[str, Any]
    mask: Any = None  # of the actions that are legal next
    reward: Any = None  # as the env gave it
    is_restored: bool = False  # it follows from a snapshot, and may be wrong
    is_confirmed: bool = False  # it is a replay on a fresh env
    has_raised: bool = False  # the step gave nothing, and the episode cannot go on
    _digest: bytes = field(default=b"", init=False)
    # The path's last step, at hand for the watchers.
    age: int = field(init=False)  # steps since the last reset
    seed: int | None = field(init=False)  # None after a reset with no seed
    action: Any = field(init=False)
    rewards: list[float] = field(init=False)
    terminated: bool = field(init=False)
    truncated: bool = field(init=False)
    ended: bool = field(init=False)

    def __post_init__(self) -> None:
        path = self.path
        self.age, self.seed, self.action, self.rewards = path.age, path.seed, path.action, path.rewards
        self.terminated, self.truncated = path.terminated, path.truncated
        self.ended = path.terminated or path.truncated or self.has_raised

    def after_error(self, action: Any) -> "Event":
        """What stands for the next step, where that step raised."""
        return replace(self, path=self.path.then(action, [], False, False), has_raised=True)

    @property
    def is_reset(self) -> bool:
        return not self.age

    @property
    def observation_digest(self) -> bytes:
        self._digest = self._digest or digest(self.observation)
        return self._digest


def components(reward: Any) -> list[float]:
    """A reward of any usual type as a list of numbers."""
    if isinstance(reward, float | int):
        return [float(reward)]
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
