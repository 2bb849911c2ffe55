"""Imports a suite or one env's creator, and lists the specs that this gives."""

import contextlib
import functools
import importlib
import sys
import traceback
from collections.abc import Callable, Iterator
from importlib import util
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from envdoc import paths
from envdoc.errors import EnvdocError, suggest
from envdoc.model.envs import Registration
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.play import apis
from envdoc.study.play.apis import pettingzoo_env
from envdoc.study.play.apis.base import Spec
from envdoc.study.values import literal, number, optional
from envdoc.workers import foreign
from envdoc.workers.inside import loading
from envdoc.workers.protocol import PICKLE_SUFFIX, UNNAMED


def import_suite(target: str) -> list[Spec]:
    """Imports a suite. Returns its own specs: not those of its API's package, nor of a suite that it builds on."""
    module, _, function = target.partition(":")
    own_package = module.partition(".")[0]
    before = {} if module == "gymnasium" else dict(apis.registered())
    borrowed: dict[str, bool] = {}

    def note_importer(spec: Spec) -> None:
        importing = (frame for frame, _ in traceback.walk_stack(sys._getframe()) if frame.f_code.co_name == "<module>")
        frame = next(importing)
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        borrowed[spec.id] = package not in ("__main__", own_package) and paths.is_installed(frame.f_code.co_filename)

    with contextlib.ExitStack() as watching:

        def on_pettingzoo(package: ModuleType) -> None:
            if own_package != package.__name__ and hasattr(package, "EnvSpec"):
                before.update(pettingzoo_env.Parallel.registry() | pettingzoo_env.Aec.registry())
                watching.enter_context(_noting_specs(package.EnvSpec, note_importer))

        watching.enter_context(_noting_specs(EnvSpec, note_importer))
        watching.enter_context(_after_import(pettingzoo_env.PACKAGE, on_pettingzoo))
        imported = importlib.import_module(module)
        if function:
            found: Any = functools.reduce(getattr, function.split("."), imported)
            if pettingzoo_env.is_creator(function, found):
                return [_unregistered(imported, function, found)]
            found()
    added = [spec for id, spec in apis.registered().items() if before.get(id) is not spec]
    if not added:
        foreign.refuse_other_suites()
    return [spec for spec in added if not borrowed.get(spec.id)] or added


@contextlib.contextmanager
def _noting_specs(kind: Any, note: Callable[[Spec], None]) -> Iterator[None]:
    """Has each new spec of a registry noted, while the code that registers it is still running."""
    real = kind.__post_init__

    def noted(spec: Spec) -> None:
        real(spec)
        note(spec)

    kind.__post_init__ = noted
    try:
        yield
    finally:
        kind.__post_init__ = real


@contextlib.contextmanager
def _after_import(package: str, then: Callable[[ModuleType], None]) -> Iterator[None]:
    """Calls `then` as soon as a package has been imported, if it ever is."""

    def find_spec(name: str, *_: object) -> ModuleSpec | None:
        if name != package:
            return None
        sys.meta_path.remove(finder)
        spec = util.find_spec(name)
        sys.meta_path.insert(0, finder)
        if spec and spec.loader:
            run = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (run(module), then(module))  # type: ignore
        return spec

    finder: Any = SimpleNamespace(find_spec=find_spec)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


def _unregistered(module: ModuleType, name: str, creator: Any) -> Spec:
    """A PettingZoo env goes by its module's name, since every such function is called `env` or the like."""
    is_unnamed = name in pettingzoo_env.CREATORS and pettingzoo_env.is_creator(name, creator)
    return EnvSpec(module.__name__.rpartition(".")[2] if is_unnamed else name, entry_point=creator)


def import_creator(target: str, root: Path) -> Spec:
    """A spec, outside the registry, for `FILE.py:Name` or `MODULE:Name`. Name may be an id that it registers too."""
    place, _, name = target.rpartition(":")
    if place.endswith(PICKLE_SUFFIX):
        return loading.unpickled_spec(root / place, name)
    module = loading.module_at(place, root)
    if not hasattr(module, name) and name in apis.registered():
        return apis.registered()[name]
    if not name.replace(".", "_").isidentifier():
        raise EnvdocError(f"{place} registers no id '{name}'.{suggest(name, apis.registered())}")
    try:
        creator = loading.attribute(module, name, place, foreign.is_env)
        if not callable(creator):
            raise EnvdocError(f"{name} is a {type(creator).__name__}. Name a class, or a function that makes an env")
    except EnvdocError:
        if place.partition(".")[0] == "gym":
            foreign.refuse_other_suites()
        raise
    return _unregistered(module, name, creator)


def registration(spec: Spec) -> Registration:
    """The record of an id's entry in the registry."""
    entry = spec.entry_point or optional(spec, "vector_entry_point")
    if entry is not None and not isinstance(entry, str):
        named = getattr(entry, "func", entry)  # a partial
        name = getattr(named, "__qualname__", type(named).__name__)
        entry = ("<" in name and pettingzoo_env.home_of(entry)) or f"{named.__module__}:{name}"
    in_registry = apis.registered().get(spec.id) is spec
    if not in_registry and entry and ("<" in entry or entry.startswith("__main__:")):
        entry = None  # no import leads to a lambda, a live env or a notebook's cell
    limit, cycles = number(optional(spec, "max_episode_steps")), optional(spec, "max_cycles")
    kwargs = ({"max_cycles": cycles} if cycles else {}) | (spec.kwargs or {})  # `make` hands it on as one
    return Registration(
        id=spec.id,
        name=f"{spec.namespace}/{spec.name}" if spec.namespace else spec.name,
        version=spec.version,
        entry_point=entry,
        apis=[api.name for api in apis.apis_that_make(spec)] or ["gymnasium"],
        kwargs={str(name): literal(value) for name, value in kwargs.items()},
        max_episode_steps=int(limit) if limit and limit < float("inf") else None,
        reward_threshold=number(optional(spec, "reward_threshold")),
        nondeterministic=bool(optional(spec, "nondeterministic")),
        in_registry=in_registry,
    )


def with_inner_spec(own: Registration, env: AnyEnv) -> Registration:
    """The record of a factory or a live env, with what the spec of the env inside says, if `gym.make` made that."""
    inner = optional(env.unwrapped, "spec")
    if not isinstance(inner, EnvSpec):
        is_unnamed = own.id == UNNAMED or (own.id in pettingzoo_env.CREATORS and not isinstance(env.unwrapped, gym.Env))
        name = _name_of(type(env.unwrapped))
        return own.model_copy(update={"id": name, "name": name}) if is_unnamed else own
    kept: dict[str, object] = {"entry_point": own.entry_point, "in_registry": False, "apis": own.apis}
    if own.id != UNNAMED:
        kept["id"] = own.id
    return registration(inner).model_copy(update=kept)


def _name_of(kind: type) -> str:
    return kind.__module__.rpartition(".")[2] if kind.__name__ in pettingzoo_env.CREATORS else kind.__name__
