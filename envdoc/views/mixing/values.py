"""Compares how large two sides' values are: their scale, what q01 to q99 would clip, and what an env's bounds hold."""

import math
import statistics
from collections.abc import Iterator

from envdoc.model.datasets import dimension
from envdoc.model.statistics import MOST_CLIPPED, share_outside
from envdoc.plumbing import wording
from envdoc.views import fit
from envdoc.views.mixing.vectors import Obstacle, Pair, Vector

DEGREES = 180 / math.pi
UNITS = {
    DEGREES: "Degrees against radians would give 57.3.",
    100: "Centimetres against metres, or percent against a fraction, would give 100.",
    1000: "Millimetres against metres would give 1,000.",
}
LEAST_RATIO = 10  # two tasks on one robot seldom differ by more; less shows as clipping
GAP = 4  # between the ratios of dimensions that are in different units
CLOSE, NEAR = 1.2, 2  # how far a ratio may be from a unit's, to name that one alone, or at all
WELL_PAST = 0.1  # of a range, beyond its end
MOST_ESTIMATED = 0.2  # an estimate must leave room for its error
MARGIN = 0.01  # of the range, so that a gripper at 0 is not clipped by a q01 of 0.001


def scales(a: Vector, b: Vector, pairs: list[Pair]) -> tuple[list[Pair], list[Obstacle]]:
    """The pairs that are of one scale, and how the others differ."""
    ratios = {pair: ratio for pair in pairs if (ratio := _ratio(a.at(pair[0]), b.at(pair[1])))}
    groups: list[list[Pair]] = []
    for pair in sorted(ratios, key=ratios.__getitem__):
        if not groups or ratios[pair] > GAP * ratios[groups[-1][-1]]:
            groups.append([])
        groups[-1].append(pair)
    found = []
    for group in groups:
        ratio = statistics.median(ratios[pair] for pair in group)
        (large, small), ratio = ((a, b), ratio) if ratio > 1 else ((b, a), 1 / ratio)
        which = a.key if len(group) == a.size else a.listed(sorted(row for row, _ in group))
        said = (
            f"{which}: values are about {float(f'{ratio:.2g}'):,g} times as large in {large.side} as in {small.side}."
        )
        found.append(Obstacle("scale", a.key, " ".join([said, *_units(ratio, len(group))])))
    return [pair for pair in pairs if pair not in ratios], found


def _ratio(ours: dict[str, float], theirs: dict[str, float]) -> float | None:
    """How many times as large a dimension is, if both its size and its spread are far apart."""
    for measure in (_by_moments, _by_range):
        if (one := measure(ours)) and (other := measure(theirs)) and min(*one, *other) > 0:
            size, spread = one[0] / other[0], one[1] / other[1]
            is_apart = min(size, spread) > LEAST_RATIO or max(size, spread) < 1 / LEAST_RATIO
            return size if is_apart and 0 < size < math.inf else None
    return None


def _by_moments(at: dict[str, float]) -> tuple[float, float] | None:
    if not {"mean", "std"} <= at.keys() or ("min" in at and at["min"] == at.get("max")):  # a constant's std is drift
        return None
    return math.hypot(at["mean"], at["std"]), at["std"]


def _by_range(at: dict[str, float]) -> tuple[float, float] | None:
    low, high = at.get("q01", at.get("min")), at.get("q99", at.get("max"))
    return None if low is None or high is None else (max(abs(low), abs(high)), high - low)


def _units(ratio: float, dimensions: int) -> list[str]:
    """The changes of unit that would explain a ratio. One dimension alone may just be used less on one side."""
    off = {said: max(ratio / factor, factor / ratio) for factor, said in UNITS.items()}
    close = [said for said in UNITS.values() if off[said] < CLOSE]
    return close or [said for said in UNITS.values() if off[said] < NEAR and dimensions > 1]


def clipping(data: Vector, scaler: Vector, pairs: list[Pair]) -> Iterator[Obstacle]:
    """How much of `data` the q01 to q99 of `scaler` would clip."""
    shares, unknown, how = {}, [], ""
    for row, other in pairs:
        at = scaler.at(other)
        if scaler.mask and not scaler.mask[other]:
            yield from _unscaled(data, row, scaler, other)
        elif not {"q01", "q99"} <= at.keys():
            unknown.append(row)
        else:
            margin = MARGIN * (at["q99"] - at["q01"]) + 1e-5 * max(abs(at["q01"]), abs(at["q99"])) + 1e-9
            least, most = _share(data, row, at["q01"] - margin, at["q99"] + margin)
            if least > MOST_CLIPPED:
                shares[row] = f"{'about' if least == most else 'at least'} {math.floor(100 * least + 1e-9)}%"
            elif most > MOST_CLIPPED and (guess := _estimate(data.at(row), at["q01"], at["q99"])) > MOST_ESTIMATED:
                shares[row] = f"an estimated {guess:.0%}"
                how = " An estimate takes the values to be bell-shaped around their mean; frames would tell."
            elif most > MOST_CLIPPED:
                unknown.append(row)
    if shares:
        said = wording.listed([f"{share} of {dimension(data.feature, row)}" for row, share in shares.items()])
        yield Obstacle("clipping", data.key, f"In {data.side}, the q01 to q99 of {scaler.side} would clip {said}.{how}")
    if unknown:
        which = data.key if len(unknown) == len(pairs) else data.listed(unknown)
        has_quantiles = scaler.feature.stats and scaler.feature.stats.q01
        cause = f"that takes the frames of {data.side}" if has_quantiles else f"{scaler.side} has no quantiles"
        message = f"How much of {which} in {data.side} the q01 to q99 of {scaler.side} would clip: {cause}."
        yield Obstacle("clipping", data.key, message, known=False)


def _unscaled(data: Vector, row: int, scaler: Vector, other: int) -> Iterator[Obstacle]:
    """A dimension that a model takes as it is must have the range that the model knows."""
    ours, theirs = data.at(row), scaler.at(other)
    if not {"min", "max"} <= ours.keys() & theirs.keys():
        return
    low, high, least, most = ours["min"], ours["max"], theirs["min"], theirs["max"]
    if max(least - low, high - most) > WELL_PAST * (most - least):
        ranges = f"{wording.interval(low, high)} in {data.side}, but {wording.interval(least, most)} in {scaler.side}"
        yield Obstacle("bounds", data.key, f"{data.listed([row])} is {ranges}, which does not normalise it.")


def _share(data: Vector, row: int, low: float, high: float) -> tuple[float, float]:
    """The least and the most of a dimension's values that lie outside a range. Frames tell it to 1% at each end."""
    if data.column and data.column.percentiles and (percentiles := data.column.percentiles[row]):
        share = share_outside(percentiles, low, high)
        return share, share
    at = data.at(row)
    first, last = at.get("q01", at.get("min", -math.inf)), at.get("q99", at.get("max", math.inf))
    if low <= first and last <= high:
        return 0, 0.02
    if last < low or first > high:
        return 0.99, 1
    if not {"mean", "std"} <= at.keys():
        return 0, 1
    middle, half = (low + high) / 2, (high - low) / 2
    off = abs(at["mean"] - middle)
    square = off * off + at["std"] * at["std"]  # the mean square of the distance from the middle
    least = 0.0
    if off > half:  # Cantelli's inequality
        least = ((off - half) / math.hypot(off - half, at["std"])) ** 2
    if {"min", "max"} <= at.keys():  # only values outside can raise the mean square above `half` squared
        near, far = (max(middle - one, two - middle) for one, two in ((first, last), (at["min"], at["max"])))
        if (room := near * near - half * half) > 0:
            least = max(least, (square - half * half - 0.02 * (far * far - near * near)) / room)
    return min(least, 0.99), square / (half * half) if half * half else 1


def _estimate(at: dict[str, float], low: float, high: float) -> float:
    """The share of a normal distribution outside a range, on each side where the values are known to go well past."""
    if "mean" not in at or at.get("std", 0) <= 0:
        return 0
    bell, far = statistics.NormalDist(at["mean"], at["std"]), WELL_PAST * (high - low)
    below = bell.cdf(low) if at.get("q01", at.get("min", low)) < low - far else 0
    above = 1 - bell.cdf(high) if at.get("q99", at.get("max", high)) > high + far else 0
    return below + above


def against_bounds(data: Vector, space: Vector, pairs: list[Pair]) -> Iterator[Obstacle]:
    """Where a dataset's values leave an env's space."""
    outside, are_degrees, can_tell = [], True, True
    for row, other in pairs:
        seen, (low, high) = fit.seen_range(data.feature, row), space.feature.bounds(other)
        if not seen or low is None or high is None:
            can_tell = False
        elif fit.is_outside(seen, low, high):
            outside.append(f"{data.listed([row])} is {wording.interval(*seen)} against {wording.interval(low, high)}")
            is_far = max(map(abs, seen)) > LEAST_RATIO * max(abs(low), abs(high))
            are_degrees &= is_far and not fit.is_outside((seen[0] / DEGREES, seen[1] / DEGREES), low, high)
        elif data.feature.stats and not (high - low) < LEAST_RATIO * (seen[1] - seen[0]):
            can_tell = False  # bounds that are far wider hold values of a smaller unit too
    if outside:
        hint = " If those are degrees, they would fit as radians." if are_degrees else ""
        message = f"{data.side} goes outside the bounds of {space.side}: {wording.listed(outside)}.{hint}"
        yield Obstacle("bounds", data.key, message)
    elif not can_tell:
        cause = f"the bounds of {space.side} are too wide to tell" if data.feature.stats else "it has no statistics"
        yield Obstacle("scale", data.key, f"Whether {data.key} is on the env's scale: {cause}.", known=False)
