"""What one file says about a dataset, and the statistics that several formats share."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from envdoc.model.features import STATISTICS, Feature, Stats

Json = dict[str, Any]
_SPELLINGS = {"q01": "p01", "q99": "p99"}  # Octo's


class Raw(BaseModel):
    """Another project's format, which may hold more than envdoc reads."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


@dataclass
class Part:
    role: str  # info, stats, episode stats, modality, tasks or episodes
    format: str | None = None
    name: str | None = None
    facts: Json = field(default_factory=dict)  # fields of the Dataset record
    features: list[Feature] = field(default_factory=list)
    stats: dict[str, Stats] = field(default_factory=dict)
    images: set[str] = field(default_factory=set)  # keys whose statistics are per channel


def is_statistics(value: object) -> bool:
    return isinstance(value, dict) and any(
        isinstance(value.get(name), list | int | float) for name in (*STATISTICS, *_SPELLINGS.values())
    )


def is_per_channel(shape: tuple[int, ...]) -> bool:
    return len(shape) == 3 and shape[1:] == (1, 1)


def numbers(given: object, about: str) -> Any:
    try:
        return np.asarray(given, np.float64)
    except (ValueError, TypeError, OverflowError):
        raise ValueError(f"{about} is not an even array of numbers") from None


def add_statistics(part: Part, key: str, given: Json) -> None:
    """A null stays unknown."""
    found: Json = {}
    for name in STATISTICS:
        if (value := given.get(name, given.get(_SPELLINGS.get(name, name)))) is not None:
            values = numbers(value, f"{name} of {key}")
            found[name] = (
                np.where(np.equal(np.asarray(value, object), np.array(None)), np.array(None), values).ravel().tolist()
            )
            if is_per_channel(values.shape):
                part.images.add(key)
    counts = numbers(given.get("count", []), f"count of {key}").ravel()
    part.stats[key] = Stats(**found, count=int(counts[0]) if counts.size and np.isfinite(counts[0]) else None)
