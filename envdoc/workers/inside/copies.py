"""Makes envs from what the caller of `envdoc.describe` sent. `workers/packing.py` is the other end."""

import contextlib
import functools
import importlib
import io
import pickle
import random
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from envdoc.errors import EnvdocError
from envdoc.workers.inside import loading

_GENERATORS: dict[str, Callable[[int], Any]] = {
    "Generator": np.random.default_rng,
    "RandomState": np.random.RandomState,
    "Random": random.Random,
}


def spec_for(file: Path, id: str) -> EnvSpec:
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
        gym.registry[sent.id] = spec = sent
        assert isinstance(spec, EnvSpec)
        return spec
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
        loading.from_file(module, Path(file))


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
