"""Packs a live env or a factory for a worker, without stepping or closing it. `inside/loading.py` unpacks it."""

import dataclasses
import io
import pickle
import re
import socket
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType
from typing import Any, Literal, NamedTuple

import cloudpickle
import psutil

from envdoc.workers import foreign
from envdoc.workers.protocol import UNNAMED

Kind = Literal["id", "creator", "env", "spec", "outline"]
_REGISTRIES = {
    "aec": ("pettingzoo", "aec_registry"),
    "parallel": ("pettingzoo", "parallel_registry"),
    "gymnasium": ("gymnasium", "registry"),
}
_GENERATORS = {("numpy", "Generator"), ("numpy", "RandomState"), ("random", "Random")}


class InUse(Exception):
    """A live env holds a file or a connection. A copy, or a second run of its constructor, would disturb that."""


class Parcel(NamedTuple):
    """One way to get envs in a worker."""

    kind: Kind  # an "outline" holds only what the env declares
    suite: str
    id: str
    thing: Any

    def packed(self) -> bytes:
        """Raises whatever pickling does."""
        content = io.BytesIO()
        pickler = _Pickler(content, is_live=self.kind in ("env", "spec"))
        pickler.dump(self.thing)
        return pickle.dumps((self.kind, content.getvalue(), pickler.files))


def of_id(id: str) -> Parcel | None:
    """The specs that this process has registered under an id, by API."""
    registries = {api: getattr(sys.modules.get(package), name, {}) for api, (package, name) in _REGISTRIES.items()}
    specs = {api: _without_main(registry[id]) for api, registry in registries.items() if id in registry}
    if not specs:
        return None
    first = next(iter(specs.values()))
    return Parcel("id", _package(first.entry_point or first.vector_entry_point), id, specs)


def _without_main(spec: Any) -> Any:
    """The spec with what its entry point names in the main module, since a worker's is another."""
    entry = spec.entry_point or spec.vector_entry_point
    if isinstance(entry, str) and entry.startswith("__main__:"):
        return dataclasses.replace(spec, entry_point=getattr(sys.modules["__main__"], entry.partition(":")[2], entry))
    return spec


def of_creator(creator: Any) -> Parcel:
    named = foreign.unconverted(getattr(creator, "func", creator))  # it may be a partial
    return Parcel("creator", _package(named), _as_id(getattr(named, "__name__", "")), creator)


def of_env(env: Any) -> Iterator[Parcel]:
    """The ways to get envs like a live one, best first: a copy, its spec, and what it declares."""
    inner, spec = getattr(env, "unwrapped", env), getattr(env, "spec", None)
    names = _package(type(inner)), getattr(spec, "id", None) or _as_id(type(inner).__name__)
    yield Parcel("env", *names, env)
    if spec is not None:
        yield Parcel("spec", *names, spec)
    declared = {name: getattr(env, name) for name in ("observation_space", "action_space") if hasattr(env, name)}
    if any(map(callable, declared.values())):  # it has spaces for each agent, which no stand-in has
        return
    if all(space is getattr(inner, name, None) for name, space in declared.items()):  # else the docs are of others
        declared["__doc__"] = vars(type(inner)).get("__doc__")
    declared["metadata"] = dict(getattr(env, "metadata", {}))
    limit = getattr(spec, "max_episode_steps", None)
    yield Parcel("outline", *names, {"name": type(inner).__name__, "attributes": declared, "limit": limit})


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Leaves the state of random generators behind, so that each copy gets its own."""

    def __init__(self, file: io.BytesIO, is_live: bool) -> None:
        super().__init__(file)
        self._is_live = is_live
        opened = psutil.Process().open_files() if is_live else []
        self._being_written = {one.path for one in opened if getattr(one, "mode", "r") != "r"}  # by native code too
        self.files: dict[str, str] = {}  # by module: one that pytest loaded may be on no path

    def persistent_id(self, value: object) -> tuple[int, str] | None:
        if self._is_live:
            self._refuse_what_is_in_use(value)
        if isinstance(value, type | FunctionType):
            module = sys.modules.get(value.__module__)
            if file := getattr(module, "__file__", None):
                self.files[value.__module__] = file
        kind = type(value)
        is_generator = (str(kind.__module__).partition(".")[0], kind.__name__) in _GENERATORS
        return (id(value), kind.__name__) if is_generator else None

    def _refuse_what_is_in_use(self, value: object) -> None:
        if isinstance(value, socket.socket):
            raise InUse("it holds a connection (a function that opens one needs depth='full')")
        if isinstance(value, io.IOBase) and not isinstance(value, io.StringIO | io.BytesIO):
            if value not in (sys.stdout, sys.stderr) and not value.closed and value.writable():
                name = getattr(value, "name", None)
                raise InUse(f"it holds {name if isinstance(name, str) else 'a file'} open")
        elif isinstance(value, str | Path) and str(value) in self._being_written:
            raise InUse(f"it holds {value} open")


def _package(creator: Any) -> str:
    """The top-level module of a class, a function or an entry point. A notebook's is `__main__`."""
    module = creator if isinstance(creator, str) else getattr(creator, "__module__", None) or "__main__"
    return str(re.split(r"[.:]", module)[0])


def _as_id(name: str) -> str:
    return name if name.isidentifier() else UNNAMED
