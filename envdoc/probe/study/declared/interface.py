"""Reads what an env declares once it is made: its spaces, wrappers, rates and reward range."""

import enum
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym

from envdoc.model.features import MAX_ROWS, Feature, Label
from envdoc.probe.adapters.base import Adapter, AnyEnv
from envdoc.probe.study import spaces
from envdoc.probe.study.declared import source
from envdoc.probe.values import number


def layers(env: AnyEnv) -> Iterator[Any]:
    """The wrappers from the outside in, then the env itself."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env
    yield env.unwrapped


def simulations(env: AnyEnv) -> list[AnyEnv]:
    """The env itself, and those that it holds: a task is often built around a robot that is an env too."""
    held = (value for value in vars(env.unwrapped).values() if issubclass(type(value), gym.Env))
    return [env.unwrapped, *(inner.unwrapped for inner in held)]


def all_leaves(env: AnyEnv) -> list[spaces.Leaf]:
    """The simple parts of the observation space, then those of the action space."""
    return spaces.leaves(env.observation_space, "observation") + spaces.leaves(env.action_space, "action")


def declared_facts(subject: Any, env: AnyEnv, leaves: list[spaces.Leaf]) -> dict[str, Any]:
    return describe(env, subject.adapter, subject.root, leaves)


def describe(env: AnyEnv, adapter: Adapter, root: Path, leaves: list[spaces.Leaf]) -> dict[str, Any]:
    """The fields of an env's record that can be read without a reset or a step."""
    inner = env.unwrapped
    features = [_with_meanings(leaf.feature, inner) for leaf in leaves]
    wrappers = [type(layer) for layer in layers(env)][:-1]
    own_wrappers = [wrapper for wrapper in wrappers if wrapper.__module__ != gym.wrappers.TimeLimit.__module__]
    env_class: type = type(inner)
    metadata = env.metadata if isinstance(env.metadata, dict) else {}
    return {
        **source.class_facts(env_class, root),
        "code_strings": source.quoted_names([env_class, *own_wrappers]),
        "wrappers": [wrapper.__name__ for wrapper in wrappers],
        "render_modes": [str(mode) for mode in metadata.get("render_modes") or [] if mode],
        "render_fps": _positive(metadata.get("render_fps")),
        "dt": _positive(optional(inner, "dt")),
        "observation_space": spaces.summary(env.observation_space, [f for f in features if f.role == "observation"]),
        "action_space": spaces.summary(env.action_space, [f for f in features if f.role == "action"]),
        "features": features,
        "reward_range": _reward_range(env),
        **adapter.facts(inner),
    }


def optional(holder: object, name: str) -> Any:
    """Reads an attribute that an env need not have. None if it is missing, or raises as it may before a reset."""
    try:
        return getattr(holder, name)
    except Exception:
        return None


def _positive(value: object) -> float | None:
    found = number(value)
    return float(f"{found:.12g}") if found and 0 < found < math.inf else None


def _reward_range(env: AnyEnv) -> list[tuple[float, float]]:
    """The bounds of each part of the reward, from the outermost layer that declares them."""
    for layer in layers(env):
        space, declared = optional(layer, "reward_space"), optional(layer, "reward_range")
        if isinstance(space, gym.spaces.Box):
            pairs = list(zip(space.low.flat, space.high.flat, strict=True))
        elif isinstance(declared, tuple | list) and len(declared) == 2:
            pairs = [tuple(declared)]
        else:
            continue
        ends = [(number(low), number(high)) for low, high in pairs]
        return [(low, high) for low, high in ends if low is not None and high is not None]
    return []


def _with_meanings(feature: Feature, inner: object) -> Feature:
    """Names the values of a discrete action, where the env does."""
    if feature.key != "action" or not 0 < len(feature.values) <= MAX_ROWS:
        return feature
    for origin, names in _action_names(inner, feature.values):
        # An enum may cover more than the space, but a list of another length is for other actions.
        if set(feature.values) <= names.keys():
            meanings = {value: Label(name=str(names[value]), source=origin) for value in feature.values}
            return feature.model_copy(update={"meanings": meanings})
    return feature


def _action_names(inner: Any, values: range) -> Iterator[tuple[str, dict[Any, Any]]]:
    try:
        meanings = list(inner.get_action_meanings())
    except Exception:
        meanings = []
    if len(meanings) == len(values):
        yield "get_action_meanings", dict(zip(values, meanings, strict=True))
    for name in ("actions", "Actions", "Action", "ACTIONS"):
        if isinstance(members := optional(inner, name), enum.EnumMeta):
            yield "action enum", {m.value: m.name for m in members.__members__.values() if isinstance(m.value, int)}  # type: ignore[var-annotated]
