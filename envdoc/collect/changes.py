"""Kwargs and wrappers as people type them, and what to tell people when the env can't be made so."""

import re
from collections.abc import Iterable
from pathlib import Path

from envdoc.errors import EnvdocError, as_sentence, suggest
from envdoc.model.envs import Changes, Env
from envdoc.plumbing import files, literals
from envdoc.plumbing.secrets import Secrets

_NOT_PYTHON = {"'false'": "False", "'null'": "None"}
_OF_MAKE = ("max_episode_steps", "render_mode", "disable_env_checker")  # `gym.make` takes them for any env


def parse(kwargs: Iterable[str], wrappers: Iterable[str], root: Path) -> Changes:
    """From `NAME=VALUE` and `MODULE:Class(ARGS)`. A value is a Python literal, or else text; nothing is evaluated."""
    return Changes(kwargs=dict(map(_kwarg, kwargs)), wrappers=[_wrapper(typed, root) for typed in wrappers])


def require_made(env: Env, changes: Changes) -> None:
    """Raises `EnvdocError` if the caller's own choice of class, kwargs or wrappers gave no env."""
    if not env.failure or env.observation_space or (env.spec.in_registry and not changes):
        return
    cause = env.failure.cause
    for name in _unknown(env, changes):
        if f"unexpected keyword argument '{name}'" in cause:
            others = f" It takes: {', '.join(_known(env))}." if _known(env) else " It takes none."
            raise EnvdocError(f"{env.name} takes no kwarg '{name}'.{_nearest(name, env) or others}")
    needed = [name for name, value in env.arguments.items() if value is None]
    if needed and "required" in cause:
        raise EnvdocError(f"{env.name} needs a value for {', '.join(needed)}, as in --kwarg {needed[0]}=VALUE.")
    is_own_words = env.failure.place is None
    install = f" Install: {env.failure.install}" if env.failure.install else ""
    raise EnvdocError(f"{env.name} cannot be made: {as_sentence(cause if is_own_words else str(env.failure))}{install}")


def doubts(env: Env, changes: Changes) -> list[str]:
    """A warning for each kwarg that looks misspelt, though the env accepted it."""
    found = [
        f"{name}={source} is text, and so counts as true. Python writes {_NOT_PYTHON[source]}."
        for name, source in changes.kwargs.items()
        if source in _NOT_PYTHON
    ]
    for name in _unknown(env, changes):
        if hint := _nearest(name, env):
            found.append(f"{env.name} names no kwarg '{name}', and may ignore it.{hint}")
    return found


def _known(env: Env) -> list[str]:
    return list({**env.defaults, **env.code.passable, **env.spec.kwargs})


def _unknown(env: Env, changes: Changes) -> list[str]:
    return [name for name in changes.kwargs if name not in _known(env)]


def _nearest(name: str, env: Env) -> str:
    return "" if name in _OF_MAKE else suggest(name, [*_known(env), *_OF_MAKE])


def _kwarg(typed: str) -> tuple[str, str]:
    name, equals, value = typed.partition("=")
    if not equals or not name.strip().isidentifier():
        raise EnvdocError(f"--kwarg takes NAME=VALUE, as in strict=True, and not '{Secrets().hide_text(typed)}'.")
    return name.strip(), literals.source(value)


def _wrapper(typed: str, root: Path) -> str:
    """The call as a recipe holds it. A class alone is one of Gymnasium's, and a file's path starts at the project."""
    shown = Secrets().hide_text(re.sub(r"(?s)\(.+", "(…)", typed))  # an argument may be a secret
    try:
        call = literals.Call.parse(typed)
    except ValueError as error:
        raise EnvdocError(f"--wrapper '{shown}' cannot be read: {error}.") from error
    place, _, name = call.name.rpartition(":" if ":" in call.name else ".")
    if not name.replace(".", "_").isidentifier():
        raise EnvdocError(f"--wrapper takes MODULE:Class(ARGS), and not '{shown}'.")
    if place.endswith(".py"):
        place = files.portable(Path(place).expanduser().absolute(), root)
    return str(call._replace(name=f"{place or 'gymnasium.wrappers'}:{name}"))
