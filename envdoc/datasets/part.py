"""What every format's reader is made of: the `Part` that it yields, and the parsing of statistics."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from envdoc.datasets.lengths import Lengths
from envdoc.errors import EnvdocError
from envdoc.model.features import STATISTICS, Feature, Stats

Json = dict[str, Any]
Batch = dict[str, Any]  # by statistic, an array with a row per episode
Count = Annotated[int, Field(ge=0, lt=2**63)]
ROLES = ("info", "stats", "episodes", "tasks", "episode stats", "modality")  # from the most authority down
_SPELLINGS = {"q01": "p01", "q99": "p99"}  # Octo's


class UnknownFormat(EnvdocError):
    """A file is whole, but is no dataset metadata."""


class EmptyFile(UnknownFormat):
    """A file holds nothing."""


class Raw(BaseModel):
    """The base of models that validate another project's JSON. Keys that envdoc does not read are let through."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


@dataclass
class Part:
    """What one file says about a dataset."""

    role: str  # one of ROLES
    format: str
    version: str | None = None
    name: str | None = None
    fields: Json = field(default_factory=dict)  # of the Dataset record
    features: list[Feature] = field(default_factory=list)
    stats: dict[str, Stats] = field(default_factory=dict)
    images: set[str] = field(default_factory=set)  # keys whose statistics are per channel
    # The rest is held against other files, and is too much for the record.
    data_path: str | None = None  # the pattern of the files of frames
    lengths: Lengths = field(default_factory=Lengths)
    named_tasks: dict[str, list[int]] = field(default_factory=dict)  # each with the first episodes that name it
    task_texts: set[str] = field(default_factory=set)
    task_indices: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class JsonKind:
    """One kind of object in a format's files: how to tell it by its content, and how to read a run of them."""

    format: str
    recognises: Callable[[Json], bool]
    read: Callable[[Iterator[Json]], Iterator[Part]]


def one_by_one(read: Callable[[Json], Iterator[Part]]) -> Callable[[Iterator[Json]], Iterator[Part]]:
    """Adapts a function that reads a single object to `JsonKind.read`."""
    return lambda objects: (part for found in objects for part in read(found))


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
    """Adds one feature's statistics to the part, each as a flat list. A null stays unknown."""
    found: Json = {}
    for name in STATISTICS:
        if (value := given.get(name, given.get(_SPELLINGS.get(name, name)))) is not None:
            values = numbers(value, f"{name} of {key}")
            written = np.asarray(value, object).ravel()
            found[name] = [None if number is None else float(number) for number in written]
            if is_per_channel(values.shape):
                part.images.add(key)
    counts = numbers(given.get("count", []), f"count of {key}").ravel()
    has_count = counts.size and np.isfinite(counts[0])
    part.stats[key] = Stats(**found, count=int(counts[0]) if has_count else None)
