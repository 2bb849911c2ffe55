"""Spaces and their dimensions, shared by envs and datasets, and how wrappers change them."""

import math
import re
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from envdoc.model.base import Number, Record

STATISTICS = ("min", "max", "mean", "std", "q01", "q99")
MAX_ROWS = 4096  # a larger array is summarised, not listed
MAX_COLOURS = 4
MATCH = "a match in random play"  # as a label's source. Any other name replaces such a one
MAX_CHANNELS, MAX_CHANNELS_OF_SQUARE = 32, 256
# What one row stands for: a cell, a column or a row of a 2-D array, a channel, or all cells.
Layout = Literal["each", "column", "row", "channel", "pooled"]


class Stats(Record):
    """One value per row of a feature. An empty list is a statistic that is not known."""

    min: list[Number | None] = []
    max: list[Number | None] = []
    mean: list[Number | None] = []
    std: list[Number | None] = []
    q01: list[Number | None] = []
    q99: list[Number | None] = []
    count: int | None = None

    def columns(self) -> dict[str, list[Number | None]]:
        return {name: getattr(self, name) for name in STATISTICS if getattr(self, name)}

    def varying(self) -> list[int]:
        return [row for row, (least, most) in enumerate(zip(self.min, self.max, strict=False)) if least != most]

    def at(self, row: int) -> dict[str, Number | None]:
        return {name: values[row] if row < len(values := getattr(self, name)) else None for name in STATISTICS}


class Label(Record):
    """What a dimension, or a value of a Discrete, means."""

    name: str
    source: str
    unit: str | None = None
    gear: str | None = None  # what an action of 1 stands for, such as `200 N·m`
    detail: str | None = None  # the name from a second source
    coded: str | None = None  # the env's own name for a value, where docs gave it another

    @property
    def is_no_op(self) -> bool:
        """Whether it names an action that does nothing."""
        return bool(re.fullmatch(r"wait|idle|no[- _]?op|(do[ _])?nothing", self.name, re.IGNORECASE))


class Feature(Record):
    """One leaf of a space, or one column of a dataset."""

    key: str
    kind: str
    text: str
    within: str | None = None  # the Sequence, Graph or OneOf that holds it
    dtype: str | None = None
    shape: list[NonNegativeInt] | None = None
    bytes: int | None = None
    continuous: bool | None = None
    layout: Layout = "each"
    axis: int | None = Field(default=None, lt=0)  # of an env's array: the one that its rows run along, from the end
    rows: int = Field(default=1, ge=0, le=MAX_ROWS)
    low: list[Number] = []  # one value if uniform, else one per row
    high: list[Number] = []
    bounds_vary: bool = False  # a row covers several scalars, and gives the widest of their bounds
    labels: dict[int, Label] = {}
    meanings: dict[int, Label] = {}
    stats: Stats | None = None  # of an env: under random play
    reached: Stats | None = None  # the least and greatest values of all play, where that went further
    cells: "Feature | None" = None  # the same with a row for each cell, where rows sum up an array that is no picture

    @model_validator(mode="after")
    def _bounds_fit_rows(self) -> Self:
        if bool(self.low) != bool(self.high) or not {len(self.low), len(self.high)} <= {0, 1, self.rows}:
            raise ValueError("low and high need one value, or one per row")
        if self.axis and -self.axis > len(self.shape or []):
            raise ValueError("axis is not one of the shape's")
        return self

    @property
    def size(self) -> int | None:
        return None if self.shape is None else math.prod(self.shape)

    @property
    def role(self) -> str:
        return self.key.partition(".")[0]

    @property
    def seen(self) -> Stats | None:
        """The statistics, with the range that all play reached."""
        if not (self.stats and self.reached):
            return self.stats
        return self.stats.model_copy(update={"min": self.reached.min, "max": self.reached.max})

    @property
    def finest(self) -> "Feature":
        """The feature in as much detail as was measured."""
        return self.cells or self

    @property
    def values(self) -> range:
        """The values of a Discrete."""
        return range(int(self.low[0]), int(self.high[0]) + 1) if self.kind == "Discrete" and self.low else range(0)

    def is_under(self, key: str) -> bool:
        """Whether it has this key, or is a part of what has."""
        return f"{self.key}.".startswith(f"{key}.")

    def bounds(self, row: int) -> tuple[Number | None, Number | None]:
        if not self.low:
            return None, None
        return self.low[min(row, len(self.low) - 1)], self.high[min(row, len(self.high) - 1)]

    def subscript(self, row: int) -> str:
        """What a row covers, such as `[3]`, or `[:, 3]` for a column."""
        if self.axis is None:
            return "" if self.layout == "pooled" else f"[{row}]"
        indices = [":"] * len(self.shape or [])
        indices[self.axis] = str(row)
        return f"[{', '.join(indices)}]"


class Space(Record):
    """A whole observation or action space. Its leaves are the env's features."""

    kind: str
    text: str
    size: int | None = None
    bytes: int | None = None


def channel_axis(shape: tuple[int, ...]) -> int | None:
    """The axis that holds the channels of an image or a board: the last or the first of the final three."""
    if len(shape) < 3 or 0 in shape:
        return None
    first, middle, last = shape[-3:]
    if first == middle != last and last <= MAX_CHANNELS_OF_SQUARE:  # two equal sides are the height and the width
        return -1
    if first != middle == last and first <= MAX_CHANNELS_OF_SQUARE:
        return -3
    axis = -1 if last <= max(first, MAX_COLOURS) else -3
    return axis if shape[axis] <= MAX_CHANNELS else None


class Counterpart(Record):
    """The dimension of the env inside that one of the agent's dimensions shows or sets. Of a Discrete, the value."""

    key: str
    index: int
    age: int = 0  # how many of the agent's steps old it is
    transformed: bool = False  # it depends on that dimension alone, but does not equal it


class Inner(Record):
    """The env inside wrappers that change its observation or its action."""

    features: list[Feature]
    changed: list[str]  # "observation", "action" or both
    counterparts: dict[str, dict[int, Counterpart]] = {}  # by the agent's feature and index, where they were found
