"""Minari's `metadata.json`, which holds the spaces of the env that was recorded."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field

from envdoc.datasets.part import Count, Json, JsonKind, Part, Raw, numbers, one_by_one
from envdoc.model.features import MAX_ROWS, Feature, channel_axis
from envdoc.plumbing import files, wording
from envdoc.plumbing.secrets import Secrets


class _Metadata(Raw):
    dataset_id: str | None = None
    total_episodes: Count | None = None
    total_steps: Count | None = None
    algorithm_name: str | None = None
    ref_min_score: float | None = None
    ref_max_score: float | None = None
    jpeg_encoding: bool | None = None
    requirements: list[str] | None = None


class _Wrapper(Raw):
    name: str


class _Spec(Raw):
    id: str | None = None
    kwargs: Json | None = None
    additional_wrappers: list[_Wrapper] | None = None
    max_episode_steps: int | None = None


class _Space(Raw):
    type: str
    dtype: str | None = Field(default=None, pattern=r"^(bool|u?int(8|16|32|64)|float(16|32|64))$")
    shape: list[Count] = []
    low: Any = None
    high: Any = None
    n: Any = None
    nvec: Any = None
    start: Any = 0
    subspaces: dict[str, Any] | list[Any] = []


def is_metadata(found: Json) -> bool:
    return {"observation_space", "action_space"} <= found.keys() or {"dataset_id", "total_steps"} <= found.keys()


def read_metadata(found: Json) -> Iterator[Part]:
    metadata, roles = _Metadata.model_validate(found), ("observation", "action")
    features = [leaf for role in roles if (space := found.get(f"{role}_space")) for leaf in _leaves(role, space)]
    spec = _Spec.model_validate(_unpacked(found.get("env_spec")) or {})
    evaluated = _Spec.model_validate(_unpacked(found.get("eval_env_spec")) or {})
    kwargs, scores = sorted((spec.kwargs or {}).items()), (metadata.ref_min_score, metadata.ref_max_score)
    fields = {
        "episodes": metadata.total_episodes,
        "frames": metadata.total_steps,
        "recorded_in": spec.id,
        "recorded_kwargs": {name: Secrets().hide_value(name, repr(value)) for name, value in kwargs},
        "recorded_wrappers": [wrapper.name for wrapper in spec.additional_wrappers or []],
        "recorded_limit": spec.max_episode_steps,
        "reference_scores": None if None in scores else scores,
        "remarks": list(_remarks(metadata, evaluated, features)),
    }
    yield Part("info", "Minari", name=metadata.dataset_id, fields=fields, features=features)


def _remarks(metadata: _Metadata, evaluated: _Spec, features: list[Feature]) -> Iterator[str]:
    if metadata.algorithm_name:
        yield f"The file names its policy: {metadata.algorithm_name}."
    if evaluated.id:
        yield f"It names an env to evaluate in: {evaluated.id}."
    if metadata.requirements:
        yield Secrets().hide_text(f"Its env needs {wording.listed(metadata.requirements)}.")
    if metadata.jpeg_encoding and any(one.layout == "channel" and one.dtype == "uint8" for one in features):
        yield "It has JPEG encoding on, which loses detail: a stored image may differ from the one that the env gave."


def _unpacked(given: Any) -> Any:
    """A value that Minari stores as JSON inside a JSON string."""
    return files.parse_json(given) if isinstance(given, str) else given


def _leaves(key: str, given: Any) -> Iterator[Feature]:
    space = _Space.model_validate(_unpacked(given))
    if space.type in ("Dict", "Tuple"):
        parts = sorted(space.subspaces.items()) if isinstance(space.subspaces, dict) else enumerate(space.subspaces)
        for name, part in parts:
            yield from _leaves(f"{key}.{name}", part)
    elif space.type == "Box":
        yield _bounded(
            key, space, space.shape, numbers(space.low, f"low of {key}"), numbers(space.high, f"high of {key}")
        )
    elif space.type in ("Discrete", "MultiDiscrete"):
        sizes, start = numbers(space.n if space.nvec is None else space.nvec, key), numbers(space.start, key)
        yield _bounded(key, space, list(sizes.shape), start, start + sizes - 1)
    elif space.type == "MultiBinary":
        yield _bounded(key, space, np.ravel(space.n).tolist(), np.zeros(()), np.ones(()))
    else:
        yield Feature(key=key, kind=space.type, text=space.type)


def _bounded(key: str, space: _Space, shape: list[int], low: Any, high: Any) -> Feature:
    """The feature of an array whose values lie between `low` and `high`."""
    size, axis, dtype = math.prod(shape), channel_axis(tuple(shape)), np.dtype(space.dtype or "int64")
    if np.isnan(low).any() or np.isnan(high).any() or not {low.size, high.size} <= {1, size} - {0}:
        raise ValueError(f"the bounds of {key} do not fit its shape")
    fields: Json = {"key": key, "kind": space.type, "dtype": str(dtype), "shape": shape}
    if axis is not None and (space.dtype == "uint8" or size > MAX_ROWS):
        fields |= {"layout": "channel", "rows": shape[axis]}
    else:
        fields |= {"layout": "pooled"} if size > MAX_ROWS else {"rows": size}
    if "layout" in fields:
        low, high = low.min(), high.max()
    with np.errstate(all="ignore"):
        for name, bounds in zip(("low", "high"), np.broadcast_arrays(np.ravel(low), np.ravel(high)), strict=True):
            fields[name] = [_exact(value, dtype) for value in bounds]
    if space.type == "Discrete":
        return Feature(**fields, text=f"Discrete({fields['high'][0] - fields['low'][0] + 1})")
    return Feature(**fields, text=f"{space.type} {wording.shape(shape)} {dtype}")


def _exact(value: float, dtype: np.dtype[Any]) -> float:
    """A bound as the env declared it: by way of its text, float32 4.8 stays 4.8."""
    if dtype.kind == "f":
        return float(str(dtype.type(value)))
    return int(value) if math.isfinite(value) else float(value)


KIND = JsonKind("Minari", is_metadata, one_by_one(read_metadata))
