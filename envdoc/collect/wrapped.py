"""Carries names from the env inside wrappers, which its docstring describes, to the dimensions that the agent has."""

from collections import Counter

from envdoc.model.envs import Env
from envdoc.model.features import Feature, Label
from envdoc.model.wrapping import Counterpart
from envdoc.plumbing import wording


def described(env: Env) -> list[Feature]:
    """The features that the env's own docstring is about: those inside its wrappers."""
    return env.inner.features if env.inner else env.features


def seen_by_agent(env: Env, named: list[Feature]) -> list[Feature]:
    """The agent's features, with the names that `named`, the `described` ones, were given."""
    if not env.inner:
        return named
    inside = {feature.key: feature for feature in named}
    features = []
    for feature in env.features:
        if feature.role in env.inner.changed:
            features.append(_followed(feature, env.inner.counterparts.get(feature.key, {}), inside))
        else:
            same = inside.get(feature.key, feature)
            update = {"labels": feature.labels | same.labels, "meanings": feature.meanings | same.meanings}
            features.append(feature.model_copy(update=update))
    return features


def _followed(feature: Feature, counterparts: dict[int, Counterpart], inside: dict[str, Feature]) -> Feature:
    """A feature with the names of its counterparts, and with no others."""
    labels: dict[int, Label] = {}
    meanings: dict[int, Label] = {}
    if feature.key == "action" and feature.values:
        known = inside["action"].meanings if counterparts else {}
        meanings = {value: known[found.index] for value, found in counterparts.items() if found.index in known}
    elif feature.values:
        if (found := counterparts.get(0)) and not found.transformed:
            meanings = inside[found.key].meanings
    else:
        is_stack = len({found.age for found in counterparts.values()}) > 1
        named = {row: _label(feature, found, inside[found.key], is_stack) for row, found in counterparts.items()}
        labels = _distinct({row: label for row, label in sorted(named.items()) if label})
    return feature.model_copy(update={"labels": labels, "meanings": meanings})


def _label(feature: Feature, found: Counterpart, source: Feature, is_stack: bool) -> Label | None:
    label = source.labels.get(found.index)
    part = source.key.partition(".")[2]
    part = f"part {part}" if part.isdigit() else part
    if part and source.key != feature.key and source.layout == "each":  # flattening loses the name of a Dict's part
        place = part if source.rows == 1 else f"{part}[{found.index}]"
        label = (
            label.model_copy(update={"name": f"{part}: {label.name}"}) if label else Label(name=place, source="space")
        )
    if not label:
        return None
    remarks = ["transformed"] if found.transformed else []
    if found.age:
        remarks.append(f"{wording.count(found.age, 'step')} ago")
    elif is_stack:
        remarks.append("now")
    name = f"{label.name} ({', '.join(remarks)})" if remarks else label.name
    return label.model_copy(update={"name": name, "unit": None if found.transformed else label.unit})


def _distinct(labels: dict[int, Label]) -> dict[int, Label]:
    """Numbers the names that recur, as when a wrapper joins all the frames of one repeated action."""
    totals, seen = Counter(label.name for label in labels.values()), Counter[str]()
    distinct = {}
    for row, label in labels.items():
        seen[label.name] += 1
        name = f"{label.name} #{seen[label.name]}" if totals[label.name] > 1 else label.name
        distinct[row] = label.model_copy(update={"name": name})
    return distinct
