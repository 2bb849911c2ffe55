"""Positions for the inline SVG plots, as percentages of a plot's width."""

import math
from collections.abc import Mapping

Values = Mapping[str, float | None]


def positions(values: Values) -> dict[str, float]:
    """Where each finite value lies between the least and the greatest of them."""
    finite = {name: float(value) / 2 for name, value in values.items() if value is not None and math.isfinite(value)}
    least, greatest = min(finite.values(), default=0), max(finite.values(), default=0)  # halved, so no span overflows
    return {
        name: round(100 * ((value - least) / (greatest - least)), 1) if greatest > least else 50
        for name, value in finite.items()
    }


def range_positions(stats: Values, low: float | None, high: float | None) -> dict[str, float]:
    return positions({name: value for name, value in stats.items() if name != "std"} | {"low": low, "high": high})
