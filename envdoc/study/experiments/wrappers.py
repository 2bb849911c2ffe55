"""Finds what an env's own wrappers do to its steps, observations and actions."""

import copy
from collections.abc import Callable
from typing import Any

from envdoc.model.features import Counterpart, Feature, Inner
from envdoc.study import declared
from envdoc.study.adapters.base import Adapter, AnyEnv
from envdoc.study.experiments.counterparts import Counterparts, StandIn
from envdoc.study.experiments.trials import attempt
from envdoc.study.play import spaces
from envdoc.study.play.subject import Subject
from envdoc.study.source import stack
from envdoc.study.source.timing import Repeats

NAMING_STEPS = 30
COUNTED_STEPS = 24
PLAIN_STEPS = 5  # enough where nothing repeats
SEED = 0


def look_inside(subject: Subject) -> None:
    """Measures what wrappers do, where the env has any of its own. The subject is left with an unused copy."""
    if len(stack.own_layers(subject.env)) == 1:
        return
    subject.repeats = attempt(subject, _count_repeats)
    features = attempt(subject, _inner_features)
    stand_in = attempt(subject, StandIn)
    observations = attempt(subject, lambda _: stand_in.observations()) if stand_in else None
    actions = attempt(subject, lambda _: stand_in.actions()) if stand_in else None
    subject.fresh()

    declared.describe_step(subject)
    if features is not None:
        subject.draft.inner = _inner(subject, features, {"observation": observations, "action": actions})


def _inner_features(subject: Subject) -> list[Feature]:
    """The features of the env inside, named by an adapter that has watched that env alone."""
    inner, adapter = subject.env.unwrapped, type(subject.adapter)()
    if type(adapter).watch is not Adapter.watch:
        attempt(subject, lambda _: _show_to(adapter, subject, inner))
    features = declared.features_of(inner, spaces.all_leaves(inner))
    return [adapter.name_dimensions(inner, feature) for feature in features]


def _show_to(adapter: Adapter, subject: Subject, inner: AnyEnv) -> None:
    space = copy.deepcopy(inner.action_space)
    space.seed(0)
    subject.call("reset", inner.reset, seed=0)
    for _ in range(NAMING_STEPS):
        action = space.sample()
        observation, _, terminated, truncated, _ = subject.call("step", inner.step, copy.deepcopy(action))
        adapter.watch(inner, observation, action)
        if terminated or truncated:
            subject.call("reset", inner.reset)


def _inner(subject: Subject, features: list[Feature], by_role: dict[str, Counterparts | None]) -> Inner | None:
    """None if the wrappers change neither the observation nor the action."""
    outer = [leaf.feature for leaf in subject.leaves]
    changed = []
    for role, found in by_role.items():
        if found is None:
            is_same = role not in stack.roles_changed(subject.env)
        else:
            is_same = _outline(outer, role) == _outline(features, role) and _is_unchanged(outer, role, found)
        changed += [] if is_same else [role]
    kept = {key: rows for role in changed for key, rows in (by_role[role] or {}).items() if rows}
    return Inner(features=features, changed=changed, counterparts=kept) if changed else None


def _outline(features: list[Feature], role: str) -> list[tuple[str, str, list[int] | None]]:
    return [(feature.key, feature.kind, feature.shape) for feature in features if feature.role == role]


def _is_unchanged(features: list[Feature], role: str, found: Counterparts) -> bool:
    """Whether every dimension that can vary is its own counterpart."""
    for feature in features:
        if feature.role == role and feature.low and not feature.within:
            indices = feature.values if feature.key == "action" and feature.values else range(feature.rows)
            for index in indices:
                low, high = feature.bounds(index)
                if low != high and found.get(feature.key, {}).get(index) != Counterpart(key=feature.key, index=index):
                    return False
    return True


def _count_repeats(subject: Subject) -> Repeats | None:
    """The steps that each layer takes for one of the agent's. None if every step ended an episode.

    It leaves its counters on the copy.
    """
    layers = list(stack.layers(subject.env))
    counts = [0] * len(layers)
    for index, layer in enumerate(layers):
        layer.step = _counted(layer.step, counts, index)
    seen = []
    for event in subject.play(SEED, COUNTED_STEPS, subject.random_policy(SEED)):
        if not event.is_reset and not event.ended:  # an ending cuts the repeats short
            seen.append(list(counts))
            if len(seen) == PLAIN_STEPS and all(count == 1 for row in seen for count in row):
                break
        counts[:] = [0] * len(layers)
    return [(min(column), max(column)) if min(column) else None for column in zip(*seen, strict=True)] or None


def _counted(step: Callable[..., Any], counts: list[int], index: int) -> Callable[..., Any]:
    def counted_step(*arguments: Any, **options: Any) -> Any:
        counts[index] += 1
        return step(*arguments, **options)

    return counted_step
