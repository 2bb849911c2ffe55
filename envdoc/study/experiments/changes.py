"""What experiments do to an env: re-seed its random generators, or nudge its numbers."""

import gc
import random
from typing import Any

import numpy as np

from envdoc.study.adapters.base import Adapter, AnyEnv
from envdoc.study.play.events import Event
from envdoc.study.play.snapshots import CannotSave, Saver
from envdoc.study.play.subject import Subject

_KINDS = (random.Random, np.random.RandomState, np.random.Generator)
_settled: list[Any] = []
LAST_PLACES = 2  # by which a float is moved
MAX_ARRAY = 10_000


def settle_generators() -> None:
    """Remember today's generators and set all other objects aside, so that later searches are quick."""
    _settled.extend(_search())
    gc.freeze()


def reseed(seed: int) -> None:
    """Re-seeds every NumPy and Python generator in the process. All get one seed, so their order does not matter."""
    for generator in _settled + _search():
        if isinstance(generator, np.random.Generator):
            generator.bit_generator.state = type(generator.bit_generator)(seed).state
        else:
            generator.seed(seed)


def _search() -> list[Any]:
    return [found for found in gc.get_objects() if issubclass(type(found), _KINDS)]


class Nudger:
    """Perturbs a run by about as much as another processor's rounding would, to show how far it can be trusted."""

    def __init__(self) -> None:
        self._before: dict[str, Any] = {}
        self._is_native: bool | None = None
        self.could_not_try = False  # its state is out of reach, and its actions are whole numbers

    def perturb(self, subject: Subject, last: Event, action: Any) -> Any:
        """Nudges the env's state before a step, or else the action. Gives the action to take."""
        env = last.env
        if subject.adapter.nudge(env.unwrapped):
            return action
        self._nudge_attributes(vars(env.unwrapped))
        if self._is_native is None:
            self._is_native = _is_native(env, subject.adapter)
        if not self._is_native:
            return action
        if isinstance(action, np.ndarray) and action.dtype.kind == "f":
            return np.nextafter(action, np.zeros_like(action))
        self.could_not_try = True
        return action

    def _nudge_attributes(self, attributes: dict[str, Any]) -> None:
        """Moves the floats that the last step changed."""
        for name, value in list(attributes.items()):
            if not _is_floats(value):
                continue
            before, self._before[name] = self._before.get(name), np.array(value)
            if before is not None and not np.array_equal(before, value):
                moved = _moved(np.array(value))
                if isinstance(value, np.ndarray):
                    attributes[name] = moved
                else:
                    attributes[name] = type(value)(moved if isinstance(value, tuple | list) else moved[()])


def _is_floats(value: Any) -> bool:
    if type(value) in (tuple, list):
        return bool(value) and all(isinstance(item, float | np.floating) for item in value)
    if isinstance(value, np.ndarray):
        return value.dtype.kind == "f" and value.size <= MAX_ARRAY
    return isinstance(value, float | np.floating)


def _moved(values: Any) -> Any:
    """Round numbers stay: a counter or a sum of fixed steps is the same on every processor."""
    epsilon = np.finfo(values.dtype).eps
    is_round = np.abs(values - values.round(4)) <= 100 * epsilon * np.abs(values)
    return np.where(is_round, values, values * (1 + LAST_PLACES * epsilon)).astype(values.dtype)


def _is_native(env: AnyEnv, adapter: Adapter) -> bool:
    try:
        Saver(adapter).save(env)
    except CannotSave:
        return True
    return False
