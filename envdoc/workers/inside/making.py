"""Turns a recipe into envs."""

import inspect
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

from envdoc.errors import EnvdocError, suggest
from envdoc.model.envs import Recipe
from envdoc.plumbing import literals
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.play import apis
from envdoc.study.play.apis.base import Spec
from envdoc.study.play.apis.vector_env import Vector
from envdoc.workers import foreign
from envdoc.workers.inside import loading


class Maker:
    """The `make_env` of a study."""

    def __init__(self, recipe: Recipe, spec: Spec, root: Path) -> None:
        self._recipe, self.spec, self._root = recipe, spec, root
        self.in_registry = apis.registered().get(spec.id) is spec
        self._wrappers: list[Callable[[AnyEnv], AnyEnv]] = []
        self.wrapper_calls: list[tuple[str, list[str]]] = []  # each with its class's parameters, after the env

    def load(self) -> None:
        """Imports the modules of the env and of its wrappers."""
        if isinstance(self.creator, type):
            foreign.refuse_other_apis(self.creator)
        for text in self._recipe.wrappers:
            call = literals.Call.parse(text)
            wrapper = _wrapper_class(call, self._root)
            named = _parameters(wrapper)[1:]
            self.wrapper_calls.append((text, named))
            self._wrappers.append(_wrapping(wrapper, call, named))

    @cached_property
    def creator(self) -> Any:
        """The class or function that makes the env."""
        entry = self.spec.entry_point or getattr(self.spec, "vector_entry_point", None)
        return load_env_creator(entry) if isinstance(entry, str) else entry

    def kwargs(self) -> dict[str, Any]:
        """The recipe's kwargs, parsed anew each time, since an env may change them."""
        return {name: literals.value(source) for name, source in self._recipe.kwargs.items()}

    @property
    def vector(self) -> Callable[[], Any] | None:
        """What makes the vector env of an id that has a plain one too. Wrappers from flags would not fit it."""
        has_both = self.in_registry and Vector in apis.apis_that_make(self.spec)[1:]
        return (lambda: Vector.make(self.spec, self.kwargs())) if has_both and not self._wrappers else None

    def __call__(self, **extra: Any) -> AnyEnv:
        kwargs = self.kwargs() | extra
        env: AnyEnv = self._registered(kwargs) if self.in_registry else self._unregistered(kwargs)
        for wrap in self._wrappers:
            env = wrap(env)
        return env

    def _registered(self, kwargs: dict[str, Any]) -> Any:
        try:
            return _wrappable(apis.apis_that_make(self.spec)[0].make(self.spec, kwargs))
        except (TypeError, AssertionError) as error:
            if "gymnasium.Env" in str(error):  # a factory made something else, and Gymnasium doesn't say what
                foreign.refuse_in_gymnasiums_registry(type(self.creator(**self.spec.kwargs | self.kwargs())))
            raise

    def _unregistered(self, kwargs: dict[str, Any]) -> Any:
        """What the creator returns. As with `gym.make`, any env takes `max_episode_steps`."""
        limit = None if "max_episode_steps" in _parameters(self.creator) else kwargs.pop("max_episode_steps", None)
        env = _wrappable(self.creator(**kwargs))
        if limit and not isinstance(env, gym.Env):
            raise EnvdocError("max_episode_steps is Gymnasium's. Pass the env's own argument, such as max_cycles")
        return gym.wrappers.TimeLimit(env, limit) if limit else env


def _wrappable(made: object) -> Any:
    foreign.require_env(made)
    return next(api for api in apis.APIS if api.fits(made)).wrappable(made)


def _wrapper_class(call: literals.Call, root: Path) -> Any:
    place, _, name = call.name.rpartition(":")
    try:
        module = loading.module_at(place, root)
    except ModuleNotFoundError as error:
        hint = suggest(place, ["gymnasium.wrappers"])
        raise EnvdocError(f"The wrapper {call.name} cannot be imported: {error}.{hint}") from error
    return loading.attribute(module, name, place, lambda kind: issubclass(kind, gym.Wrapper))


def _wrapping(wrapper: Any, call: literals.Call, named: list[str]) -> Callable[[AnyEnv], AnyEnv]:
    """A function that puts one wrapper around an env."""
    name = call.name.rpartition(":")[2]
    for keyword in call.keywords:
        if keyword not in named and "**" not in named:
            hint = suggest(keyword, named) or f" It takes: {', '.join(named) or 'none'}."
            raise EnvdocError(f"The wrapper {name} takes no argument '{keyword}'.{hint}")

    def wrap(env: AnyEnv) -> AnyEnv:
        keywords = {keyword: literals.value(source) for keyword, source in call.keywords.items()}
        try:
            wrapped: AnyEnv = wrapper(env, *map(literals.value, call.arguments), **keywords)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}".removesuffix(": ")
            raise EnvdocError(f"The wrapper {name} cannot wrap it: {cause}") from error
        if not foreign.is_env(type(wrapped)):
            raise EnvdocError(f"{call.name} is not a wrapper: it gives no env")
        return wrapped

    return wrap


def _parameters(function: Any) -> list[str]:
    """The names that a class or function takes, with `**` if it takes any."""
    try:
        # A generic class's own signature is that of `Generic.__new__`.
        called = inspect.getattr_static(function, "__init__") if isinstance(function, type) else function
        found = inspect.signature(called).parameters.values()
    except (TypeError, ValueError):
        return ["", "**"]
    names = ["**" if one.kind is one.VAR_KEYWORD else one.name for one in found if one.kind is not one.VAR_POSITIONAL]
    if called is object.__init__:
        return []
    return names[1:] if isinstance(function, type) else names  # without `self`
