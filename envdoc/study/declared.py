"""Reads what an env declares once it is made: its class, spaces, wrappers, rates and reward range."""

from pathlib import Path
from typing import Any

import gymnasium as gym

from envdoc.model.code import Code
from envdoc.model.features import MAX_ROWS, Feature, Inner, Label
from envdoc.study import agents
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.draft import Draft
from envdoc.study.experiments import vector
from envdoc.study.play import spaces
from envdoc.study.play.subject import Subject
from envdoc.study.source import (
    action_names,
    arguments,
    classes,
    excerpts,
    mentions,
    reset_options,
    slicing,
    stack,
    timing,
)
from envdoc.study.source.functions import attempt
from envdoc.study.values import number, optional, positive


def describe(subject: Subject, reads_code: bool) -> None:
    """Writes down all that needs no reset or step.

    Without `reads_code`, what only pages and the gate use is left out, since it takes longer than making most envs.
    """
    env, draft, adapter = subject.env, subject.draft, subject.adapter
    inner, metadata = env.unwrapped, env.metadata if isinstance(env.metadata, dict) else {}
    describe_class(draft, type(inner), subject.setting.root)
    _prefer_module_docstring(subject)
    _describe_code(subject, reads_code)
    if not draft.spec.in_registry:
        draft.spec = draft.spec.model_copy(update={"apis": [subject.api.name]})
    draft.wrappers = [type(layer).__name__ for layer in stack.layers(env)][:-1]
    draft.own_wrappers = [type(layer).__name__ for layer in stack.own_layers(env)][:-1]
    draft.render_modes = [str(mode) for mode in metadata.get("render_modes") or [] if mode]
    draft.render_fps = positive(metadata.get("render_fps"))
    draft.features = features_of(inner, subject.leaves)
    draft.observation_space = spaces.summary(env.observation_space, draft.leaves("observation"))
    draft.action_space = spaces.summary(env.action_space, draft.leaves("action"))
    draft.inner = attempt(_inner, env)
    agents.describe(subject)
    if copies := vector.first_copy(env):
        draft.vector = vector.described(copies)
    draft.reward_range = _reward_range(env)
    draft.family, draft.simulator = adapter.family(inner), adapter.simulator(inner)
    draft.explainer = adapter.explainer(inner)
    describe_step(subject)
    if random_step := adapter.random_step(inner):
        draft.randomness.random_step = random_step


def describe_class(draft: Draft, env_class: type, root: Path) -> None:
    """What the class alone says, which is known even if the env can't be made."""
    draft.env_class = _full_name(env_class)
    documenting = classes.documenting(env_class)
    draft.source, draft.docstring = classes.place(env_class, root), classes.docstring(documenting, root)
    draft.documented_by = None if documenting is env_class else _full_name(documenting)


def _prefer_module_docstring(subject: Subject) -> None:
    """Where the API's custom is to document an env in its module, that text counts unless the class's own is longer."""
    draft, setting = subject.draft, subject.setting
    for module in subject.api.documenting_modules(setting.creator):
        own = draft.docstring.markdown if draft.docstring and not draft.documented_by else ""
        if (text := classes.module_docstring(module, setting.root)) and len(text.markdown) > len(own):
            draft.docstring, draft.documented_by = text, None


def _full_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"


def describe_step(subject: Subject) -> None:
    """How much one of the agent's steps covers: in steps of the env inside, and in seconds."""
    env, draft = subject.env, subject.draft
    repeats = subject.repeats or timing.declared_repeats(env)
    fewest, most = repeats[-1] or (0, 1)
    dt = subject.adapter.dt(env.unwrapped)
    if not dt and subject.api.is_step_one_call and (stated := positive(optional(env.unwrapped, "dt"))):
        substeps = attempt(timing.substeps, env.unwrapped)
        dt = stated * substeps if substeps else None
    draft.action_repeat, draft.repeated_by = most, timing.repeaters(env, repeats)
    draft.dt = positive(dt * most) if dt and fewest == most else None


def features_of(inner: AnyEnv, leaves: list[spaces.Leaf]) -> list[Feature]:
    features = [leaf.feature for leaf in leaves]
    return [_with_meanings(feature, inner) for feature in attempt(action_names.named, inner, features) or features]


def _describe_code(subject: Subject, reads_code: bool) -> None:
    env, inner = subject.env, subject.env.unwrapped
    creator = subject.setting.creator or attempt(arguments.creator_of, inner) or type(inner)
    accepted = attempt(arguments.passed_on, creator, inner) or arguments.Accepted(any_other=True)
    passable = accepted.named | classes.defaults(creator)
    fixed = {name: value for name, value in (attempt(arguments.fixed, inner) or {}).items() if name not in passable}
    subject.draft.code = Code(
        passed_on=accepted.named | fixed,
        fixed=list(fixed),
        takes_any_kwarg=accepted.any_other,
        make=attempt(arguments.suite_make, creator),
        reward=attempt(excerpts.code_of, env, slicing.REWARD, subject.setting.root) if reads_code else None,
        ending=attempt(excerpts.code_of_ending, env, subject.setting.root) if reads_code else None,
        reset_options=attempt(reset_options.keys_read, env) if reads_code else None,
        settings=attempt(mentions.settings, env) or {} if reads_code else {},
        names=attempt(mentions.member_names, env) or [] if reads_code else [],
    )
    if reads_code:
        subject.draft.code_strings = attempt(mentions.quoted_names, env) or []


def _inner(env: AnyEnv) -> Inner | None:
    """The env inside wrappers that change its spaces. No dimension keeps its name until a study follows it."""
    changed, inner = stack.roles_changed(env), env.unwrapped
    return Inner(features=features_of(inner, spaces.all_leaves(inner)), changed=changed) if changed else None


def _reward_range(env: AnyEnv) -> list[tuple[float, float]]:
    """The bounds of each part of the reward, from the outermost layer that declares them."""
    for layer in stack.layers(env):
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


def _with_meanings(feature: Feature, inner: Any) -> Feature:
    """Names the values of a discrete action, where the env lists them itself."""
    if feature.key != "action" or not 0 < len(feature.values) <= MAX_ROWS:
        return feature
    try:
        names = dict(zip(feature.values, inner.get_action_meanings(), strict=True))
    except Exception:  # it has no such list, or one of another length, which is for other actions
        return feature
    meanings = {value: Label(name=str(name), source="get_action_meanings") for value, name in names.items()}
    return feature.model_copy(update={"meanings": meanings})
