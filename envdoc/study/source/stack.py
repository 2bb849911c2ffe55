"""The layers of a made env: its wrappers, the env itself, and the code that their `step` or `reset` runs."""

from collections.abc import Iterator
from typing import Any, Literal

import gymnasium as gym

from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import functions, live
from envdoc.study.source.functions import Function
from envdoc.study.source.live import UNKNOWN

Method = Literal["step", "reset"]
METHODS = ("step", "reset")
ADDED_BY_MAKE = (gym.wrappers.TimeLimit, gym.wrappers.OrderEnforcing, gym.wrappers.PassiveEnvChecker)


def layers(env: AnyEnv) -> Iterator[Any]:
    """The wrappers from the outside in, then the env itself."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env
    yield env.unwrapped


def own_layers(env: AnyEnv) -> list[Any]:
    """The layers without the wrappers that `gym.make` adds to every env."""
    return [layer for layer in layers(env) if type(layer) not in ADDED_BY_MAKE]


def simulations(env: AnyEnv) -> list[AnyEnv]:
    """The env itself, and those that it holds: a task is often built around a robot that is an env too."""
    held = (value for value in vars(env.unwrapped).values() if issubclass(type(value), gym.Env))
    return [env.unwrapped, *(inner.unwrapped for inner in held)]


def roles_changed(env: AnyEnv) -> list[str]:
    """Whether wrappers look as if they change the observation, the action or both. Only an experiment can be sure."""
    wrappers, inner = own_layers(env)[:-1], env.unwrapped
    kinds = {"observation": gym.ObservationWrapper, "action": gym.ActionWrapper}
    return [
        role
        for role, kind in kinds.items()
        if (wrappers and getattr(env, f"{role}_space") != getattr(inner, f"{role}_space"))
        or any(isinstance(wrapper, kind) for wrapper in wrappers)
    ]


def packages(env: AnyEnv) -> set[str]:
    """The packages in which the classes of the env and its wrappers are written."""
    parts = [*layers(env), *simulations(env)]
    return {base.__module__.partition(".")[0] for part in parts for base in type(part).__mro__}


def outermost(env: AnyEnv, method: str) -> Function | None:
    """The outermost `step` or `reset` that is particular to this env."""
    return functions.read(live.member(own_layers(env)[0], method))


def result_attribute(env: AnyEnv, position: int) -> str | None:
    """The attribute in which `step` leaves one of its results, where its API has it return nothing."""
    found: dict[int, str] = live.attributes(env).get("result_attributes", {})
    return found.get(position)


def is_added_by_make(function: Function) -> bool:
    """Whether it is the `step` or `reset` of a wrapper that every env has. Readers skip to the layer inside."""
    return function.node.name in METHODS and type(function.this) in ADDED_BY_MAKE


def code_run_by(layer: Any, method: Method, part: Any = UNKNOWN) -> list[Function]:
    """One layer's `step` or `reset`, with the plain functions that it calls, and the methods of it and of a `part`.

    A `reset` that a step calls is left out, since it belongs to the next episode.
    """
    start, own = functions.read(live.member(layer, method)), packages(layer)

    def follows(function: Function) -> bool:
        is_helper = any(function.this is holder for holder in (layer, part, UNKNOWN))
        is_next_episode = method == "step" and function.node.name == "reset"
        return is_helper and not is_next_episode and functions.is_own(function, own)

    return functions.reachable([start] if start else [], follows)
