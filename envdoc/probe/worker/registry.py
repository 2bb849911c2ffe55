"""Imports a suite, and lists the ids that it registers."""

import functools
import importlib
import sys
import traceback
from pathlib import Path

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from envdoc.model.envs import Registration
from envdoc.probe import paths
from envdoc.probe.values import literal, number


def import_suite(target: str) -> list[str]:
    """The suite's own ids: not Gymnasium's, nor those of an installed suite that it builds on."""
    module, _, function = target.partition(":")
    before = {} if module == "gymnasium" else dict(gym.registry)
    borrowed: dict[str, bool] = {}
    real_init = EnvSpec.__post_init__

    def note_importer(spec: EnvSpec) -> None:
        real_init(spec)
        importing = (frame for frame, _ in traceback.walk_stack(sys._getframe()) if frame.f_code.co_name == "<module>")
        frame = next(importing)
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        foreign = package not in ("__main__", module.partition(".")[0])
        borrowed[spec.id] = foreign and paths.is_installed(frame.f_code.co_filename)

    EnvSpec.__post_init__ = note_importer  # type: ignore[method-assign,assignment]
    try:
        imported = importlib.import_module(module)
        if function:
            functools.reduce(getattr, function.split("."), imported)()  # type: ignore[operator]
    finally:
        EnvSpec.__post_init__ = real_init  # type: ignore[method-assign]
    added = [id for id, spec in gym.registry.items() if before.get(id) is not spec]
    return [id for id in added if not borrowed.get(id)] or added


def registration(spec: EnvSpec, root: Path) -> Registration:
    entry = spec.entry_point or spec.vector_entry_point
    if entry is not None and not isinstance(entry, str):
        named = getattr(entry, "func", entry)  # a partial
        entry = f"{named.__module__}:{getattr(named, '__qualname__', type(named).__name__)}"
    limit = number(spec.max_episode_steps)
    return Registration(
        id=spec.id,
        name=f"{spec.namespace}/{spec.name}" if spec.namespace else spec.name,
        version=spec.version,
        entry_point=entry,
        vector_only=spec.entry_point is None,
        kwargs={str(name): literal(value, root) for name, value in (spec.kwargs or {}).items()},
        max_episode_steps=int(limit) if limit and limit < float("inf") else None,
        reward_threshold=number(spec.reward_threshold),
        nondeterministic=bool(spec.nondeterministic),
    )
