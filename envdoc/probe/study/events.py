"""What one reset or step gave."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from envdoc.probe.adapters.base import AnyEnv
from envdoc.probe.values import digest


@dataclass(slots=True)
class Event:
    env: AnyEnv
    step: int  # since play began
    age: int  # since the last reset; 0 is the reset itself
    seed: int | None  # of the episode; None after a reset with no seed
    observation: Any
    info: dict[str, Any]
    action: Any = None
    reward: Any = None
    terminated: bool = False
    truncated: bool = False
    _digest: bytes = field(default=b"", init=False)

    @property
    def is_reset(self) -> bool:
        return not self.age

    @property
    def ended(self) -> bool:
        return self.terminated or self.truncated

    @property
    def observation_digest(self) -> bytes:
        self._digest = self._digest or digest(self.observation)
        return self._digest


def components(reward: Any) -> list[float]:
    """A reward of any usual type as a list of numbers."""
    if type(reward) is float:
        return [reward]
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
