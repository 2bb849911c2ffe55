"""The layers of a made env: its wrappers, the env itself, and the code that a step runs through them."""

from collections.abc import Iterator
from typing import Any

import gymnasium as gym

from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import functions, live
from envdoc.study.source.functions import Function
from envdoc.study.source.live import UNKNOWN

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


def step_of(env: AnyEnv) -> Function | None:
    """The outermost `step` that is particular to this env."""
    return functions.read(live.member(own_layers(env)[0], "step"))


def step_code(layer: Any) -> list[Function]:
    """One layer's `step`, with the methods of that layer and the plain functions that it calls."""
    step, own = functions.read(live.member(layer, "step")), packages(layer)

    def follows(function: Function) -> bool:
        is_helper = function.this is layer or function.this is UNKNOWN
        return is_helper and function.node.name != "reset" and functions.is_own(function, own)

    return functions.reachable([step] if step else [], follows)
