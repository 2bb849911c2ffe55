"""Saves an env's state and puts it back, which spares the search most of its replays.

A snapshot notes what each mutable object that the env holds contains, and restoring writes that back into the same
objects. Nothing is copied or made, so references among them hold. Whatever comes of it is confirmed by a replay.
"""

import enum
import logging
import random
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import PurePath
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from envdoc.study.adapters.base import Adapter, AnyEnv

MAX_OBJECTS = 2000
MAX_ARRAY_BYTES = 2**17
TRANSITION_TABLE = "P"  # large, and constant
Snapshot = list[tuple[Callable[[Any, Any], None], Any, Any]]  # how to refill, the object, and its contents
CONSTANT = (
    type(None), int, float, complex, str, bytes, range, slice, frozenset, type, enum.Enum, np.generic, np.dtype,
    FunctionType, BuiltinFunctionType, MethodType, ModuleType, partial, PurePath, logging.Logger, gym.Space, EnvSpec,
)  # fmt: skip
_HEAP_TYPE = 1 << 9


class CannotSave(Exception):
    """The env holds state in native code, or too much of it."""


class Saver:
    def __init__(self, adapter: Adapter, skips_the_rest: bool = False) -> None:
        """With `skips_the_rest`, it saves what it can, and never raises `CannotSave`."""
        self._adapter, self._skips_the_rest = adapter, skips_the_rest
        self._readers: dict[type, Callable[[Any, Snapshot], Iterable[Any]] | None] = {}

    def save(self, env: AnyEnv) -> Snapshot:
        snapshot: Snapshot = []
        if (native := self._adapter.save(env.unwrapped)) is not None:
            snapshot.append((self._adapter.restore, env.unwrapped, native))
        visited = {id(vars(env.unwrapped).get(TRANSITION_TABLE))}
        waiting: list[Any] = [env]
        readers = self._readers
        while waiting:
            value = waiting.pop()
            try:
                if type(value) not in readers:
                    readers[type(value)] = self._reader_for(type(value))
                if (read := readers[type(value)]) and id(value) not in visited:
                    visited.add(id(value))
                    if len(visited) > MAX_OBJECTS:
                        raise CannotSave
                    waiting += read(value, snapshot)
            except CannotSave:
                if not self._skips_the_rest:
                    raise
        return snapshot

    def _reader_for(self, kind: type) -> Callable[[Any, Snapshot], Iterable[Any]] | None:
        """A function that notes an object's contents, and returns the objects inside it. None for a constant."""
        if issubclass(kind, CONSTANT) or kind.__name__ in self._adapter.classes_to_skip:
            return None
        for base, read in _READERS.items():
            if issubclass(kind, base):
                return read
        is_python = all(base.__flags__ & _HEAP_TYPE for base in kind.__mro__[:-1]) and kind.__new__ is object.__new__
        if is_python or self._skips_the_rest:
            return _read_instance
        raise CannotSave


def restore(snapshot: Snapshot) -> None:
    for refill, holder, contents in snapshot:
        refill(holder, contents)


def _refill_unordered(holder: Any, contents: Any) -> None:
    holder.clear()
    holder.update(contents)


def _refill_ordered(holder: Any, contents: Any) -> None:
    holder.clear()
    holder.extend(contents)


def _refill_generator(generator: np.random.Generator, state: Any) -> None:
    generator.bit_generator.state = state


def _read_instance(instance: Any, snapshot: Snapshot) -> Iterable[Any]:
    if not hasattr(instance, "__dict__"):
        raise CannotSave
    return _read_dict(vars(instance), snapshot)


def _read_dict(holder: dict[Any, Any], snapshot: Snapshot) -> Iterable[Any]:
    snapshot.append((_refill_unordered, holder, dict(holder)))
    return holder.values()


def _read_collection(refill: Callable[[Any, Any], None], holder: Any, snapshot: Snapshot) -> Iterable[Any]:
    snapshot.append((refill, holder, contents := list(holder)))
    return contents


def _read_array(array: Any, snapshot: Snapshot) -> Iterable[Any]:
    if array.nbytes > MAX_ARRAY_BYTES:
        raise CannotSave
    if array.flags.writeable:
        snapshot.append((np.copyto, array, array.copy()))
    return array.flat if array.dtype.hasobject else ()


def _read_state(
    get: Callable[[Any], Any], put: Callable[[Any, Any], None], holder: Any, snapshot: Snapshot
) -> tuple[()]:
    snapshot.append((put, holder, get(holder)))
    return ()


_READERS: dict[type, Callable[[Any, Snapshot], Iterable[Any]]] = {
    dict: _read_dict,
    list: partial(_read_collection, _refill_ordered),
    deque: partial(_read_collection, _refill_ordered),
    set: partial(_read_collection, _refill_unordered),
    tuple: lambda items, _: items,
    np.ndarray: _read_array,
    np.random.Generator: partial(_read_state, lambda generator: generator.bit_generator.state, _refill_generator),
    np.random.RandomState: partial(_read_state, np.random.RandomState.get_state, np.random.RandomState.set_state),
    random.Random: partial(_read_state, random.Random.getstate, random.Random.setstate),
}
