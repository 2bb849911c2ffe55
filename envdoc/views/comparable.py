"""An env or a dataset as flat text by name, so that two can be compared key by key."""

import hashlib
from collections.abc import Sequence

from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env
from envdoc.model.features import Feature
from envdoc.plumbing import wording

MAX_BOUNDS_TEXT = 200
KWARG = "kwarg "  # before its name, in a specification


def spaces(env: Env) -> dict[str, str]:
    """The kind, shape and bounds of each part of the observation and the action."""
    found = {}
    for feature in env.features:
        found[feature.key] = _kind_and_shape(feature)
        if feature.low and feature.kind != "Discrete":
            found[f"{feature.key} bounds"] = f"{_numbers(feature.low)} to {_numbers(feature.high)}"
    return found


def specification(env: Env) -> dict[str, str]:
    """What an id promises, the same at either depth. Locks store this text, so its form is fixed."""
    kwargs = {KWARG + name: value for name, value in sorted(env.spec.kwargs.items())}
    return spaces(env) | _declared_numbers(env) | kwargs


def _declared_numbers(env: Env) -> dict[str, str]:
    optional = {"reward threshold": env.spec.reward_threshold, "dt": env.dt}
    found = {name: _numbers([value]) for name, value in optional.items() if value is not None}
    if env.reward_range:
        found["declared reward range"] = "; ".join(f"{_numbers([a])} to {_numbers([b])}" for a, b in env.reward_range)
    return found


def settings(env: Env) -> dict[str, str]:
    """What the env is made with, and then what its simulator was found set to."""
    arguments = {name: value or "required" for name, value in sorted(env.arguments.items())}
    return arguments | {name: value for name, value in env.simulator.items() if name not in arguments}


def registration(env: Env) -> dict[str, str]:
    """What is known of an id that could not be made."""
    return {"status": env.status, "entry point": str(env.spec.entry_point), **env.spec.kwargs, **env.made_with}


def of_dataset(dataset: Dataset) -> dict[str, str]:
    plain = {name: getattr(dataset, name) for name in ("robot", "fps", "episodes", "frames", "total_tasks")}
    found = {"format": ", ".join(dataset.formats)}
    found |= {name.replace("_", " "): str(value) for name, value in plain.items() if value is not None}
    found |= {f"split {name}": value for name, value in dataset.splits.items()}
    for feature in dataset.features:
        found[feature.key] = feature.text
        if feature.labels:
            found[f"{feature.key} names"] = ", ".join(label.name for label in feature.labels.values())
        for name, values in feature.stats.columns().items() if feature.stats else []:
            found[f"{feature.key} {name}"] = _numbers(values)
    found |= {f"{key} mask": str(mask) for key, mask in dataset.masks.items()}
    found |= {f"{camera.key} codec": camera.codec for camera in dataset.cameras if camera.codec}
    for part in dataset.slices:
        details = ["delta" if part.absolute is False else "absolute", *filter(None, [part.rotation_type])]
        found[f"slice {part.group}.{part.name}"] = f"{part.column}[{part.start}:{part.end}], {', '.join(details)}"
    return found


def _kind_and_shape(feature: Feature) -> str:
    text = feature.text
    if feature.low and feature.kind != "Discrete":  # its bounds are compared apart
        text = f"{feature.kind} {wording.shape(feature.shape)} {feature.dtype}"
    return f"{text} in a {feature.within}" if feature.within else text


def _numbers(values: Sequence[float | None]) -> str:
    words = [wording.number(value, digits=6) for value in values]
    if len(set(words)) == 1:
        return words[0]
    text = f"[{', '.join(words)}]"
    if len(text) > MAX_BOUNDS_TEXT:
        return f"{text[:80]}… (digest {hashlib.sha256(text.encode()).hexdigest()[:8]})"
    return text
