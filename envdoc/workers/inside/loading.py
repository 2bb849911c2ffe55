"""Loads what makes an env, where that is not an id of a suite.

It is a class or a function, named as `FILE.py:Name` or `MODULE:Name`, or else what the caller of `envdoc.describe`
sent. `workers/packing.py` pickles that.
"""

import contextlib
import functools
import importlib
import inspect
import io
import os
import pickle
import random
import sys
from collections.abc import Callable
from importlib import util
from pathlib import Path
from types import ModuleType
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from envdoc.errors import EnvdocError, suggest
from envdoc.plumbing.wording import listed
from envdoc.study.play import apis
from envdoc.study.play.apis.base import Spec

_GENERATORS: dict[str, Callable[[int], Any]] = {
    "Generator": np.random.default_rng,
    "RandomState": np.random.RandomState,
    "Random": random.Random,
}


def module_at(place: str, root: Path) -> ModuleType:
    """Imports a module by its name, or a file by its path from the project's folder."""
    if not place.endswith(".py"):
        return importlib.import_module(place)
    file = Path(os.path.normpath(root / place))
    if not file.is_file():
        raise EnvdocError(f"{place} does not exist.{suggest(file.name, (p.name for p in file.parent.glob('*.py')))}")
    # A file of a package goes by its whole name, so that its relative imports work.
    top = next(folder for folder in file.parents if not (folder / "__init__.py").exists() or folder == folder.parent)
    name = ".".join(file.relative_to(top).with_suffix("").parts).removesuffix(".__init__")
    sys.path.insert(0, str(top))
    if top != file.parent:
        return importlib.import_module(name)
    name = name.replace(".", "_")
    taken = sys.modules.get(name)
    if taken and getattr(taken, "__file__", None) == str(file):
        return taken
    return _from_file(f"{name}_" if taken else name, file)  # it may be called `random.py`


def _from_file(name: str, file: Path) -> ModuleType:
    """Imports a file as the module `name`."""
    spec = util.spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = module = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def attribute(module: ModuleType, name: str, place: str, is_wanted: Callable[[type], bool]) -> Any:
    """`name` in the module. If it has none, the error offers the nearest, or else the classes that `is_wanted`."""
    try:
        return functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        pass
    public = {key: value for key, value in vars(module).items() if not key.startswith("_") and callable(value)}
    wanted = [key for key, value in public.items() if inspect.isclass(value) and is_wanted(value)]
    near = suggest(name, wanted) or suggest(name, [*public, *getattr(module, "__all__", [])])
    others = f" It has: {listed(wanted)}." if wanted else ""
    raise EnvdocError(f"{place} has no class or function '{name}'.{near or others}")


def unpickled_spec(file: Path, id: str) -> Spec:
    """A spec, outside the registry, that makes what the file holds."""
    kind, content, files = pickle.loads(file.read_bytes())
    # What the caller's notebook or script defines must not seem to come from this server's own main module.
    sys.modules["__main__"] = main = ModuleType("__main__")
    if script := files.pop("__main__", None):
        main.__file__ = script
    try:
        for module, path in files.items():
            _import(module, path)
        sent = _load(content)
    except Exception as error:
        raise EnvdocError(f"No copy of it can be made in another process: {type(error).__name__}: {error}") from error
    if kind == "id":  # it was registered in the caller's process
        for api in (api for api in apis.APIS if api.name in sent):
            api.registry()[id] = sent[api.name]
        return apis.registered()[id]
    makers: dict[str, Callable[..., Any]] = {
        "creator": sent,
        "env": lambda: _without_window(_load(content)),
        "spec": lambda: _without_window(gym.make(sent)),
        "outline": lambda: _stand_in(**sent),
    }
    return EnvSpec(id, entry_point=makers[kind])


class _Unpickler(pickle.Unpickler):
    """Gives each copy random generators of its own. With shared ones, an env that ignores its seed would repeat."""

    def __init__(self, content: bytes) -> None:
        super().__init__(io.BytesIO(content))
        self._generators: dict[int, Any] = {}

    def find_class(self, module: str, name: str) -> Any:
        if module in sys.modules:  # an import would look for its packages, which a test's module lacks
            with contextlib.suppress(AttributeError):
                return functools.reduce(getattr, name.split("."), sys.modules[module])
        return super().find_class(module, name)

    def persistent_load(self, saved: tuple[int, str]) -> Any:
        identity, kind = saved
        if identity not in self._generators:
            self._generators[identity] = _GENERATORS[kind](random.getrandbits(32))
        return self._generators[identity]


def _import(module: str, file: str) -> None:
    """Imports a module of the caller's. One that no path leads to, such as a test, is loaded from its file."""
    try:
        importlib.import_module(module)
    except ModuleNotFoundError:
        _from_file(module, Path(file))


def _load(content: bytes) -> Any:
    return _Unpickler(content).load()


def _without_window(env: Any) -> Any:
    """The env, no longer drawing each step at the pace of a person who watches."""
    if getattr(env.unwrapped, "render_mode", None) == "human":
        with contextlib.suppress(AttributeError):
            env.unwrapped.render_mode = None
    return env


def _stand_in(name: str, attributes: dict[str, Any], limit: int | None) -> Any:
    """An env that declares what the caller's does, and can't be run."""
    env = type(name, (gym.Env,), attributes)()
    return gym.wrappers.TimeLimit(env, limit) if limit else env
