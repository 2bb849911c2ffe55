"""Reads what an env declares once it is made: its spaces, wrappers, rates and reward range."""

import enum
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym

from envdoc.model.code import Code
from envdoc.model.features import MAX_ROWS, Feature, Label
from envdoc.model.wrapping import Inner
from envdoc.study import spaces
from envdoc.study.adapters.base import Adapter, AnyEnv
from envdoc.study.source import arguments, classes, excerpts, mentions, reset_options, slicing, stack, timing
from envdoc.study.source.functions import attempt
from envdoc.study.source.stack import layers
from envdoc.study.source.stack import simulations as simulations
from envdoc.study.values import number


def all_leaves(env: AnyEnv) -> list[spaces.Leaf]:
    """The simple parts of the observation space, then those of the action space."""
    return spaces.leaves(env.observation_space, "observation") + spaces.leaves(env.action_space, "action")


def describe(
    env: AnyEnv, adapter: Adapter, root: Path, leaves: list[spaces.Leaf], creator: Any = None, reads_code: bool = True
) -> dict[str, Any]:
    """The fields of an env's record that can be read without a reset or a step.

    `creator` is the class or factory that made the env, if that is known better than its spec knows it. Without
    `reads_code`, what only pages and the gate use is left out, since it takes longer than making most envs.
    """
    inner = env.unwrapped
    features = features_of(inner, leaves)
    env_class: type = type(inner)
    code = _how_it_is_made(creator or attempt(arguments.creator_of, inner) or env_class, inner)
    metadata = env.metadata if isinstance(env.metadata, dict) else {}
    return {
        **classes.class_facts(env_class, root),
        "code": code,
        **(_from_source(env, root, code) if reads_code else {}),
        "wrappers": [type(layer).__name__ for layer in layers(env)][:-1],
        "own_wrappers": [type(layer).__name__ for layer in stack.own_layers(env)][:-1],
        "render_modes": [str(mode) for mode in metadata.get("render_modes") or [] if mode],
        "render_fps": positive(metadata.get("render_fps")),
        "observation_space": spaces.summary(env.observation_space, [f for f in features if f.role == "observation"]),
        "action_space": spaces.summary(env.action_space, [f for f in features if f.role == "action"]),
        "features": features,
        "inner": attempt(_inner, env),
        "reward_range": reward_range(env),
        **adapter.facts(inner),
        **step_size(env, adapter),
    }


def features_of(inner: AnyEnv, leaves: list[spaces.Leaf]) -> list[Feature]:
    return [_with_meanings(leaf.feature, inner) for leaf in leaves]


def step_size(env: AnyEnv, adapter: Adapter, measured: timing.Repeats | None = None) -> dict[str, Any]:
    """How much one of the agent's steps covers: in steps of the env inside, and in seconds."""
    inner = env.unwrapped
    repeats = measured or timing.declared_repeats(env)
    fewest, most = repeats[-1] or (0, 1)
    dt = adapter.facts(inner).get("dt")
    if not dt and (stated := positive(optional(inner, "dt"))):
        substeps = attempt(timing.substeps, inner)
        dt = stated * substeps if substeps else None
    return {
        "action_repeat": most,
        "repeated_by": timing.repeaters(env, repeats),
        "dt": positive(dt * most) if dt and fewest == most else None,
    }


def optional(holder: object, name: str) -> Any:
    """Reads an attribute that an env need not have. None if it is missing, or raises as it may before a reset."""
    try:
        return getattr(holder, name)
    except Exception:
        return None


def positive(value: object) -> float | None:
    """A rate or a length of time, without the noise in its last digits. None for anything else."""
    found = number(value)
    return float(f"{found:.12g}") if found and 0 < found < math.inf else None


def _how_it_is_made(creator: Any, inner: AnyEnv) -> Code:
    accepted = attempt(arguments.passed_on, creator, inner) or arguments.Accepted(any_other=True)
    make = attempt(arguments.suite_make, creator)
    return Code(passed_on=accepted.named, takes_any_kwarg=accepted.any_other, make=make)


def _from_source(env: AnyEnv, root: Path, code: Code) -> dict[str, Any]:
    read = {
        "reward": attempt(excerpts.code_of, env, slicing.REWARD, root),
        "reset_options": attempt(reset_options.keys_read, env),
        "names": attempt(mentions.member_names, env) or [],
    }
    return {"code": code.model_copy(update=read), "code_strings": attempt(mentions.quoted_names, env) or []}


def _inner(env: AnyEnv) -> Inner | None:
    """The env inside wrappers that change its spaces. No dimension keeps its name until a study follows it."""
    changed, inner = stack.roles_changed(env), env.unwrapped
    return Inner(features=features_of(inner, all_leaves(inner)), changed=changed) if changed else None


def reward_range(env: AnyEnv) -> list[tuple[float, float]]:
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
