"""The rule that a dataset's statistics are those of its data, by its totals, its episodes and its frames."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from envdoc.check.rule import OF_FRAMES, Breach, DatasetRule
from envdoc.model.base import Location
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import BOOKKEEPING, Column, Dataset, dimension, dimensions, misfit_statistics
from envdoc.model.features import Feature, Stats
from envdoc.model.statistics import MOST_CLIPPED, Difference, differences, finite_at, rounding, share_outside
from envdoc.plumbing import wording

ROUNDING = 1 + 1e-6  # some versions keep indices as float32
QUANTILE_SLACK = 0.05  # of the range. By less, a wrong quantile hardly changes what a model sees
MOST_BEYOND = 0.03  # of the frames, past a quantile that should leave 1%
_SIDES = {"q01": -1, "q99": 1}  # the way outwards from each
_COUNTS_UP_TO = {"index": "frame", "episode_index": "episode", "frame_index": "frame"}
_AVERAGED = "Some LeRobot versions average the episodes' quantiles. Compute them over all frames."


class _Source(NamedTuple):
    """One file's statistics of a feature."""

    stats: Stats
    file: Location | None
    is_pooled: bool

    def __str__(self) -> str:
        return "the episodes' statistics" if self.is_pooled or not self.file else self.file.file_name


def _stale_stats(dataset: Dataset, _: Catalog) -> Iterator[Breach]:
    relative = dataset.relative_action
    features = [one for one in dataset.features if one.stats and one.kind == "numeric" and one is not relative]
    if dataset.stated("episodes") != 0:  # with no episode, as in an export, statistics can only be of other data
        yield from _against_totals(dataset, features)
    for feature in features:
        if feature.stats and feature.key not in BOOKKEEPING and not misfit_statistics(feature):
            stated = _Source(feature.stats, dataset.file("stats"), dataset.is_pooled)
            yield from _against_data(dataset, feature, stated) or _quantiles(dataset, feature, feature.stats)


def _against_totals(dataset: Dataset, features: list[Feature]) -> Iterator[Breach]:
    """Counts and indices that can't be this dataset's. They share one cause, so one finding does."""
    file, frames = dataset.file("stats"), dataset.stated("frames")
    # A download of some episodes has the statistics of those, and the totals of all.
    lists_more = dataset.listed is not None and dataset.listed.count > dataset.episodes_with_stats
    covers_all = not dataset.is_pooled or dataset.has_stats_of_each_episode or lists_more
    counts = {
        one.key: one.stats.count for one in features if one.stats and one.stats.count and len(one.shape or []) < 2
    }
    if frames is not None:
        true = {frames}  # where the total itself is wrong, that is another rule's finding
        if dataset.all_frames:
            true.add(dataset.all_frames.count)
        if dataset.listed and dataset.listed.count == dataset.episodes:
            true.add(dataset.listed.frames)
        if wrong := [key for key, count in counts.items() if count not in true and (covers_all or count > frames)]:
            message = f"The statistics of {wrong[0]} count {counts[wrong[0]]:,} frames, but the dataset has {frames:,}."
            yield Breach(f"{message}{_others(wrong)}", "count", file)
            return
    indices = (one for one in features if one.key in BOOKKEEPING)
    faults = {one.key: fault for one in indices if one.stats and (fault := _index(dataset, one.key, one.stats))}
    if faults:
        first = next(iter(faults))
        message = f"The statistics of {first} {faults[first]}.{_others(list(faults))}"
        is_harmless = frames is not None and set(counts.values()) == {frames}
        cause = "LeRobot's tools leave them so after a merge or a cut" if is_harmless else "They are of other data"
        yield Breach(f"{message} {cause}.", "bookkeeping", file, is_warning=is_harmless)


def _others(keys: list[str]) -> str:
    return f" Those of {wording.listed(keys[1:])} don't fit either." if keys[1:] else ""


def _index(dataset: Dataset, key: str, stats: Stats) -> str | None:
    """How the statistics of an index contradict the totals and the lists, if they do."""
    at, episodes, listed = finite_at(stats, 0), dataset.stated("episodes"), dataset.listed
    if "max" not in at or not episodes:
        return None
    most, is_listed = at["max"], listed is not None and listed.count == episodes
    if key == "task_index" and (tasks := dataset.total_tasks):
        is_past = most > max(tasks - 1, dataset.last_task or 0) * ROUNDING
        return f"reach {most:,.0f}, but the dataset has {wording.count(tasks, 'task')}" if is_past else None
    if key == "frame_index" and listed and is_listed and most > listed.longest * ROUNDING:
        return f"reach {most:,.0f}, but the longest episode has {wording.count(listed.longest, 'frame')}"
    if not (noun := _COUNTS_UP_TO.get(key)) or (total := dataset.stated(f"{noun}s")) is None:
        return None
    keeps_old_indices = listed and is_listed and listed.last_index >= episodes  # a selection from a larger dataset
    if most > (total - 1) * ROUNDING and not keeps_old_indices:
        return f"reach {most:,.0f}, but the dataset has {wording.count(total, noun)}"
    must_differ = key != "frame_index" and (not dataset.is_pooled or dataset.has_stats_of_each_episode)
    if must_differ and "min" in at and (most - at["min"] + 1) * ROUNDING < total:
        return f"run from {at['min']:,.0f} to {most:,.0f}, which is too few for {wording.count(total, noun)}"
    return None


def _against_data(dataset: Dataset, feature: Feature, stated: _Source) -> list[Breach]:
    """Each file's statistics against the frames, and against the other file's."""
    if not (stats := dataset.other_stats.get(feature.key)):
        return list(_against_frames(dataset, feature, stated))
    file = dataset.files.get("unused stats" if stated.is_pooled else "episode stats")
    other = _Source(stats, file, not stated.is_pooled)
    whole, pooled = (other, stated) if stated.is_pooled else (stated, other)
    breaches = [*_against_frames(dataset, feature, whole), *_against_frames(dataset, feature, pooled)]
    found = list(differences(whole.stats, pooled.stats, dataset.has_stats_of_each_episode, _terms(dataset, whole)))
    if not found:
        return breaches
    if breaches:  # the frames tell which file is wrong. It stays one finding, so a baseline holds without them too
        return [breaches[0]._replace(key=feature.key), *breaches[1:]]
    return [Breach(_sentence(feature, found, str(whole), str(pooled)), feature.key, whole.file)]


def _against_frames(dataset: Dataset, feature: Feature, source: _Source) -> Iterator[Breach]:
    column = dataset.measured and dataset.measured.columns.get(feature.key)
    is_whole = dataset.all_frames is not None
    is_of_all = not source.is_pooled or dataset.has_stats_of_each_episode
    if not column or not (is_of_all or (is_whole and dataset.is_pooled)):
        return  # those of some episodes are a fault only where a loader takes them for those of all
    found = list(differences(source.stats, column.stats, is_whole, _terms(dataset, source)))
    if column.not_finite:  # the statistics may date from before those values were lost
        outside = set(differences(source.stats, column.stats, False, None))
        found = [one for one in found if one in outside or one.row not in column.not_finite.rows]
    if found:
        message = _sentence(feature, found, str(source), "the frames" if is_whole else "the frames that are here")
        yield Breach(message, f"{OF_FRAMES}{feature.key}{' by episode' if source.is_pooled else ''}", source.file)


def _terms(dataset: Dataset, source: _Source) -> int | None:
    """The most values that a writer summed at once: LeRobot pools episodes, and GR00T sums all frames."""
    return dataset.listed.longest if source.is_pooled and dataset.listed else dataset.frames


def _sentence(feature: Feature, found: list[Difference], source: str, truth: str) -> str:
    """Gives the figures of the dimension that is furthest off, and names the others."""
    row = max(found, key=lambda one: abs(one.stated - one.true)).row
    shown = [(one.statistic, *_told_apart(one.stated, one.true)) for one in found if one.row == row]
    stated, true = (", ".join(f"{one[0]} {one[side]}" for one in shown) for side in (1, 2))
    more = _also(feature, [one.row for one in found], row)
    return f"{dimension(feature, row)} has {stated} in {source}, but {true} in {truth}.{more}"


def _also(feature: Feature, rows: list[int], said: int) -> str:
    others = [row for row in dict.fromkeys(rows) if row != said]
    return f" Also wrong: {dimensions(feature, others)}." if others else ""


def _told_apart(one: float, other: float) -> tuple[str, str]:
    """Two numbers, with as many digits as it takes to see that they differ."""
    pairs = ((wording.number(one, digits), wording.number(other, digits)) for digits in range(4, 12))
    return next((pair for pair in pairs if pair[0] != pair[1]), (str(one), str(other)))


def _quantiles(dataset: Dataset, feature: Feature, stats: Stats) -> Iterator[Breach]:
    """q01 and q99 that are too narrow. Those that are too wide clip nothing, and newer LeRobot writes them so."""
    file = dataset.files.get("unused stats") or dataset.file("stats")
    column = dataset.column(feature)
    limits = dataset.quantile_limits if dataset.has_stats_of_each_episode else {}
    if impossible := _impossible(feature, stats, limits.get(feature.key), column):
        yield Breach(impossible, f"{feature.key} quantiles", file)
    elif column:
        key = f"{OF_FRAMES}{feature.key} quantiles"
        impossible = _impossible(feature, stats, column.quantile_limits, column)
        if message := impossible or _too_narrow(feature, stats, column):
            yield Breach(message, key, file)
        elif message := _clipping(feature, stats, column):
            yield Breach(message, f"{key} averaged", file, is_warning=True)


def _inside(stats: Stats, limits: Stats | None, rows: int) -> Iterator[Difference]:
    """The quantiles that lie well inside their limits."""
    if not limits or len(limits.q01) != rows:
        return
    for row, slack in enumerate(_slacks(stats, rows)):
        at, limit = finite_at(stats, row), finite_at(limits, row)
        for name, outwards in _SIDES.items():
            if name in at and name in limit and (limit[name] - at[name]) * outwards > slack:
                yield Difference(row, name, at[name], limit[name])


def _slacks(stats: Stats, rows: int) -> list[float]:
    """By how much each dimension's quantiles may be off."""
    slacks, rounded = [], rounding(stats)
    for at in (finite_at(stats, row) for row in range(rows)):
        span = at.get("max", at.get("q99", 0)) - at.get("min", at.get("q01", 0))
        slacks.append(QUANTILE_SLACK * abs(span) + 1e-5 * max(map(abs, at.values()), default=0) + 1e-6 + rounded)
    return slacks


def _impossible(feature: Feature, stats: Stats, limits: Stats | None, column: Column | None) -> str | None:
    if not (found := list(_inside(stats, limits, feature.rows))):
        return None
    row, name, stated, limit = max(found, key=lambda one: abs(one.stated - one.true))
    true = f", and the frames give {wording.number(column.stats.at(row)[name])}" if column else ""
    return (
        f"{dimension(feature, row)} has {name} {wording.number(stated)}, but whole episodes with over 1% of the frames "
        f"lie {'below' if name == 'q01' else 'above'} {wording.number(limit)}{true}."
        f"{_also(feature, [one.row for one in found], row)} {_AVERAGED}"
    )


def _too_narrow(feature: Feature, stats: Stats, column: Column) -> str | None:
    """Quantiles that leave too many frames outside, and that no average of the episodes' would give."""
    found, slacks = [], _slacks(stats, feature.rows)
    for one in _inside(stats, column.averaged, feature.rows):
        true, slack = column.stats.at(one.row)[one.statistic], slacks[one.row]
        ends = (one.stated - slack, math.inf) if one.statistic == "q01" else (-math.inf, one.stated + slack)
        if true is not None and share_outside(column.percentiles[one.row], *ends) >= MOST_BEYOND:
            found.append(one._replace(true=true))
    return _sentence(feature, found, "the statistics", "the frames") if found else None


def _clipping(feature: Feature, stats: Stats, column: Column) -> str | None:
    shares, slacks = {}, _slacks(stats, len(column.percentiles))
    for row, percentiles in enumerate(column.percentiles):
        if {"q01", "q99"} <= (at := finite_at(stats, row)).keys():
            shares[row] = share_outside(percentiles, at["q01"] - slacks[row], at["q99"] + slacks[row])
    if not (rows := [row for row, share in shares.items() if share > MOST_CLIPPED]):
        return None
    row = max(rows, key=shares.__getitem__)
    stated, true = (wording.interval(one.q01[row], one.q99[row]) for one in (stats, column.stats))
    return (
        f"{dimension(feature, row)} has q01 to q99 of {stated}, but {true} in the frames, so over {shares[row]:.0%} of "
        f"them would be clipped.{_also(feature, rows, row)} {_AVERAGED}"
    )


STALE_STATS = DatasetRule(
    name="stale-stats",
    explanation="Statistics are not those of the data: they differ from the frames or from the episodes' own, count "
    "other frames, have an index past the totals, or have quantiles that whole episodes lie beyond. "
    "It is a warning where LeRobot's tools leave only indices so, or average quantiles that then clip over a tenth",
    needs="run",
    find=_stale_stats,
)
