"""Whether two sets of a dataset's statistics describe the same data, given how its tools round and drift."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from envdoc.model.base import Number
from envdoc.model.features import Stats

FLOAT32_STEP = 2**-24
EXTREME_SLACK = 1e-4  # of the range
MEAN_SLACK = 2e-3  # of the std
VARIANCE_SLACK = 0.02
MOST_CLIPPED = 0.1  # of a dimension's values, before q01 to q99 count as too narrow for them


class Difference(NamedTuple):
    """A statistic of one dimension that is not what the data gives."""

    row: int
    statistic: str
    stated: Number
    true: Number


def drift(terms: int | None) -> float:
    """How far a float32 sum of so many values may be off, as a share of their size."""
    return max(1e-5, terms * FLOAT32_STEP) if terms else 1e-3


def finite_at(stats: Stats, row: int) -> dict[str, Number]:
    return {name: value for name, value in stats.at(row).items() if value is not None and math.isfinite(value)}


def differences(stated: Stats, true: Stats, covers_all: bool, terms: int | None) -> Iterator[Difference]:
    """Where min, max, mean or std differ. `terms` is the most values that the writer may have summed at once.

    If `true` is of only some of the data, all that can be told is that it lies outside the stated range.
    """
    size = len(true.min or true.mean)
    if any(len(values) != size for values in stated.columns().values()):
        return
    rounded, off = rounding(stated) + rounding(true), min(drift(terms), 0.01)
    for row in range(size):
        said, found = finite_at(stated, row), finite_at(true, row)
        magnitude = max(map(abs, found.values()), default=0)
        least = rounded + 1e-6 * magnitude + 1e-9
        reach = least + EXTREME_SLACK * (found.get("max", 0) - found.get("min", 0))
        std = found.get("std", 0)
        for name in (name for name in ("min", "max", "mean", "std") if name in said and name in found):
            gap = said[name] - found[name]
            if not covers_all:
                differs = (name == "min" and gap > reach) or (name == "max" and -gap > reach)
            elif name == "std":  # LeRobot takes the squared mean from the mean square, and both drift
                share = VARIANCE_SLACK + 2 / (true.count or math.inf)  # some divide by one less than the count
                allowed = math.hypot(math.sqrt(share) * std, math.sqrt(3 * off) * magnitude)
                differs = abs(gap) > least and abs(gap * (said[name] + std)) > allowed * allowed
            else:
                differs = abs(gap) > (least + MEAN_SLACK * std + off * magnitude if name == "mean" else reach)
            if differs:
                yield Difference(row, name, said[name], found[name])


def rounding(stats: Stats) -> float:
    """Half of the last decimal, where a writer kept only a few."""
    values = [value for column in stats.columns().values() for value in column if value and math.isfinite(value)]
    decimals = next((count for count in range(2, 9) if all(round(value, count) == value for value in values)), None)
    return 0.5 * 10**-decimals if decimals else 0


def share_outside(percentiles: list[Number], low: float, high: float) -> float:
    """The share of a dimension's values that lie below `low` or above `high`, rounded down at each end."""
    return (sum(value < low for value in percentiles[1:]) + sum(value > high for value in percentiles[:-1])) / 100
