"""A feature as one side has it, and which of its dimensions is which of the other side's."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from envdoc.model.datasets import Column, Dataset, Slice, dimensions, without_misfits
from envdoc.model.features import Feature, Stats
from envdoc.model.statistics import finite_at
from envdoc.plumbing import wording

Kind = Literal["size", "missing", "order", "scale", "motion", "rotation", "fps", "gripper", "clipping", "bounds"]
Pair = tuple[int, int]  # a dimension's index on each side
_FILLERS = {"pos", "main"}  # LeRobot has called one joint `main_gripper` and `gripper.pos`
_WORD = re.compile(rf"{wording.WORD.pattern}|[^\W\d_]+")  # in any script


@dataclass(frozen=True)
class Obstacle:
    """One thing that stands in the way, or of which the files can't tell whether it does."""

    kind: Kind
    feature: str | None
    message: str
    known: bool = True


@dataclass(frozen=True)
class Vector:
    """A feature, with all that its side knows of it."""

    side: str  # what the reader calls the dataset or the env
    feature: Feature
    column: Column | None = None
    slices: list[Slice] = field(default_factory=list)
    mask: list[bool] = field(default_factory=list)
    is_checkpoint: bool = False  # it has statistics for normalising, and no data

    @classmethod
    def of(cls, side: str, dataset: Dataset, feature: Feature) -> "Vector":
        slices = [part for part in dataset.slices if part.column == feature.key]
        is_checkpoint = set(dataset.formats) <= {"OpenVLA", "Octo", "openpi"}
        known = without_misfits(dataset.best_known(feature))
        return cls(side, known, dataset.column(feature), slices, dataset.mask(feature), is_checkpoint)

    @property
    def key(self) -> str:
        return self.feature.key

    @property
    def size(self) -> int:
        return self.feature.size or self.feature.rows

    def at(self, row: int) -> dict[str, float]:
        return finite_at(self.feature.stats or Stats(), row)

    def name(self, row: int) -> str:
        return label.name if (label := self.feature.labels.get(row)) else ""

    def words(self, row: int) -> list[str]:
        return [word.lower() for word in _WORD.findall(self.name(row))]

    def slice_at(self, row: int) -> Slice | None:
        return next((part for part in self.slices if part.start <= row < part.end), None)

    def listed(self, rows: list[int]) -> str:
        return dimensions(self.feature, rows)


def paired(a: Vector, b: Vector) -> tuple[list[Pair], list[Obstacle]]:
    """The dimensions that are the same on both sides: by name where names tell, and else by position."""
    ours, theirs = _indices(a), _indices(b)
    by_name = [(row, theirs[name]) for name, row in ours.items() if name in theirs]
    by_position = [(row, row) for row in range(min(a.feature.rows, b.feature.rows))]
    if a.size != b.size and not (_is_padded(a, b.size) or _is_padded(b, a.size)):
        return by_name, [Obstacle("size", a.key, _sizes(a, b, by_name))]
    if a.feature.layout != "each" or b.feature.layout != "each":
        return [], []

    has_same_names = len(by_name) == len(by_position)
    moved = [(row, other) for row, other in by_name if row != other]
    if not has_same_names:  # one side may count its joints from 0, and the other from 1
        moved = [(row, other) for row, other in moved if not a.name(row).rstrip("]")[-1:].isdigit()]
    if moved:
        places = wording.listed([f"{a.name(row)} at {row} and {other}" for row, other in moved])
        which = "the same names" if has_same_names else "some names"
        message = f"{a.key} has {which} in another order in {a.side} and {b.side}: {places}."
        return by_name, [Obstacle("order", a.key, message)]
    if has_same_names or len(by_position) == 1:
        return by_position, []
    unnamed = " and ".join(one.side for one in (a, b) if not one.feature.labels)
    cause = f"they have no names in {unnamed}" if unnamed else "their names differ"
    message = f"Whether the dimensions of {a.key} line up: {cause}, so they are paired by position."
    return by_position, [Obstacle("order", a.key, message, known=False)]


def _indices(vector: Vector) -> dict[tuple[object, ...], int]:
    """Each named dimension, by the words of its name. A name that repeats is told apart by its turn."""
    found, turns = dict[tuple[object, ...], int](), Counter[tuple[str, ...]]()
    for row in sorted(vector.feature.labels):
        words = tuple(word for word in vector.words(row) if word not in _FILLERS) or (vector.name(row),)
        found[*words, turns[words]] = row
        turns[words] += 1
    return found


def _is_padded(vector: Vector, size: int) -> bool:
    """Whether a checkpoint's dimensions past this size are all zero, as openpi pads them."""
    extra = [vector.at(row) for row in range(size, vector.feature.rows)]
    return vector.is_checkpoint and bool(extra) and all(at and not any(at.values()) for at in extra)


def _sizes(a: Vector, b: Vector, by_name: list[Pair]) -> str:
    message = f"{a.key} has {wording.count(a.size, 'dimension')} in {a.side}, and {b.size:,} in {b.side}."
    for side, vector in enumerate((a, b) if by_name else ()):
        if own := sorted(vector.feature.labels.keys() - {pair[side] for pair in by_name}):
            message += f" Only {vector.side} has {wording.listed(list(map(vector.name, own)))}."
    return message
