"""Imports a suite or one env's creator, and lists the specs that this gives."""

import functools
import importlib
import sys
import traceback
from pathlib import Path

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from envdoc import paths
from envdoc.errors import EnvdocError, suggest
from envdoc.model.envs import Registration
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.play import apis
from envdoc.study.values import literal, number
from envdoc.workers import foreign
from envdoc.workers.inside import loading
from envdoc.workers.protocol import PICKLE_SUFFIX, UNNAMED


def import_suite(target: str) -> list[EnvSpec]:
    """Imports a suite. Returns its own specs: not Gymnasium's, nor those of an installed suite that it builds on."""
    module, _, function = target.partition(":")
    before = {} if module == "gymnasium" else dict(apis.registered())
    borrowed: dict[str, bool] = {}
    real_init = EnvSpec.__post_init__

    def note_importer(spec: EnvSpec) -> None:
        real_init(spec)
        importing = (frame for frame, _ in traceback.walk_stack(sys._getframe()) if frame.f_code.co_name == "<module>")
        frame = next(importing)
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        is_other = package not in ("__main__", module.partition(".")[0])
        borrowed[spec.id] = is_other and paths.is_installed(frame.f_code.co_filename)

    EnvSpec.__post_init__ = note_importer  # type: ignore[method-assign,assignment]
    try:
        imported = importlib.import_module(module)
        if function:
            functools.reduce(getattr, function.split("."), imported)()  # type: ignore[operator]
    finally:
        EnvSpec.__post_init__ = real_init  # type: ignore[method-assign]
    added = [spec for id, spec in apis.registered().items() if before.get(id) is not spec]
    if not added:
        foreign.refuse_other_suites()
    return [spec for spec in added if not borrowed.get(spec.id)] or added


def import_creator(target: str, root: Path) -> EnvSpec:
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
        creator = loading.attribute(module, name, place, lambda kind: issubclass(kind, gym.Env))
        if not callable(creator):
            raise EnvdocError(f"{name} is a {type(creator).__name__}. Name a class, or a function that makes an env")
    except EnvdocError:
        if place.partition(".")[0] in ("pettingzoo", "gym"):
            foreign.refuse_other_suites()
        raise
    return EnvSpec(name, entry_point=creator)


def registration(spec: EnvSpec) -> Registration:
    """The record of an id's entry in the registry."""
    entry = spec.entry_point or spec.vector_entry_point
    if entry is not None and not isinstance(entry, str):
        named = getattr(entry, "func", entry)  # a partial
        entry = f"{named.__module__}:{getattr(named, '__qualname__', type(named).__name__)}"
    in_registry = apis.registered().get(spec.id) is spec
    if not in_registry and entry and ("<" in entry or entry.startswith("__main__:")):
        entry = None  # no import leads to a lambda, a live env or a notebook's cell
    limit = number(spec.max_episode_steps)
    return Registration(
        id=spec.id,
        name=f"{spec.namespace}/{spec.name}" if spec.namespace else spec.name,
        version=spec.version,
        entry_point=entry,
        vector_only=spec.entry_point is None,
        kwargs={str(name): literal(value) for name, value in (spec.kwargs or {}).items()},
        max_episode_steps=int(limit) if limit and limit < float("inf") else None,
        reward_threshold=number(spec.reward_threshold),
        nondeterministic=bool(spec.nondeterministic),
        in_registry=in_registry,
    )


def with_inner_spec(own: Registration, env: AnyEnv) -> Registration:
    """The record of a factory or a live env, with what the spec of the env inside says, if `gym.make` made that."""
    inner = env.unwrapped.spec
    if not isinstance(inner, EnvSpec):
        name = type(env.unwrapped).__name__
        return own.model_copy(update={"id": name, "name": name}) if own.id == UNNAMED else own
    kept = {"entry_point": own.entry_point, "in_registry": False, "vector_only": False}
    if own.id != UNNAMED:
        kept["id"] = own.id
    return registration(inner).model_copy(update=kept)
