"""The rules that look at one feature of a dataset at a time: its names, statistics and values."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

from envdoc.check.rule import OF_FRAMES, Breach, DatasetRule
from envdoc.errors import suggest
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import BOOKKEEPING, Dataset, dimension, dimensions
from envdoc.model.features import Feature, Stats
from envdoc.model.statistics import drift
from envdoc.plumbing import wording

FLAT_IMAGE = 0.05  # a std below this share of the q01 to q99 range comes from averaging frames
_COMMON_DTYPES = ("image", "video", "string", "language", "float32", "float64", "int32", "int64", "uint8", "bool")
_NEVER_NORMALISED = re.compile(r"next\.|annotation\.|is_(first|last|terminal)")


def _per_feature(find: Callable[[Dataset, Feature], Iterator[Breach]]) -> Callable[[Dataset, Catalog], list[Breach]]:
    """Applies `find` to each feature that is not bookkeeping."""
    return lambda dataset, _: [
        breach for feature in dataset.features if feature.key not in BOOKKEEPING for breach in find(dataset, feature)
    ]


def _constant_dimensions(dataset: Dataset, feature: Feature) -> Iterator[Breach]:
    key, file = feature.key, dataset.file("stats")
    stats = feature.stats or dataset.best_known(feature).stats  # a model is normalised with the stated ones
    if key in dataset.placeholders:
        yield Breach(f"{key} is all zeros: a placeholder, not data.", key, file)
    elif stats and not _NEVER_NORMALISED.match(key) and (feature.stats or dataset.all_frames):
        mask = dataset.mask(feature)
        normalised = (row for row in range(feature.rows) if not mask or mask[row])
        alike = defaultdict(list)
        for row in normalised:
            if how := _constancy(stats, row):
                alike[how].append(row)
        if constant := sorted(row for rows in alike.values() for row in rows):
            parts = [f"{dimensions(feature, rows)} {'are' if rows[1:] else 'is'} {how}" for how, rows in alike.items()]
            said = "; ".join(parts[:4]) + ("; and there are more" if parts[4:] else "")
            found_in = "" if feature.stats else OF_FRAMES
            yield Breach(f"{said}. Normalising divides by zero.", f"{found_in}{key} {constant}", file)


def _constancy(stats: Stats, row: int) -> str | None:
    at = stats.at(row)
    if at["min"] is not None and at["min"] == at["max"]:
        return f"always {wording.number(at['min'])}"
    if at["q01"] is not None and at["q01"] == at["q99"]:
        return f"{wording.number(at['q01'])} at both q01 and q99"
    return None


CONSTANT_DIMENSION = DatasetRule(
    name="constant-dimension",
    explanation="min equals max, or q01 equals q99, so normalising divides by zero. Padding is a common cause",
    severity="warning",
    find=_per_feature(_constant_dimensions),
)


def _names_mismatch(dataset: Dataset, feature: Feature) -> Iterator[Breach]:
    key, shape, file = feature.key, feature.shape, dataset.file("info")
    names = dataset.declared_names.get(key, [])
    if names and shape is not None and len(names) not in (feature.size, len(shape), *shape[-1:]):
        yield Breach(f"{key} has {len(names)} names for the shape {wording.shape(shape)}.", key, file)
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        yield Breach(f"{key} repeats the name {wording.listed(repeated)}.", f"{key} repeats", file)


NAMES_MISMATCH = DatasetRule(
    name="names-mismatch", explanation="Names don't fit the shape, or repeat", find=_per_feature(_names_mismatch)
)


def _unknown_dtype(dataset: Dataset, feature: Feature) -> Iterator[Breach]:
    if feature.kind == "unknown":
        hint = suggest(feature.dtype or "", _COMMON_DTYPES)
        message = f"{feature.key} has the dtype '{feature.dtype}', which LeRobot does not know.{hint}"
        yield Breach(message, feature.key, dataset.file("info"))


UNKNOWN_DTYPE = DatasetRule(
    name="unknown-dtype",
    explanation="A dtype is no NumPy name, nor `image`, `video`, `string` or `language`",
    find=_per_feature(_unknown_dtype),
)


def _stats_mismatch(dataset: Dataset, feature: Feature) -> Iterator[Breach]:
    key, file = feature.key, dataset.file("stats")
    if not feature.stats:
        if _should_have_stats(dataset, feature):
            yield Breach(f"{key} has no statistics, though other features have.", key, file)
        return
    lengths = {name: len(values) for name, values in feature.stats.columns().items()}
    if key in dataset.masks:
        lengths["mask"] = len(dataset.masks[key])
    allowed = (feature.rows, *(feature.shape or [])[-1:]) if feature.kind == "numeric" else (feature.rows,)
    if wrong := [f"{name} has {length}" for name, length in lengths.items() if length not in allowed]:
        yield Breach(f"{key} has {wording.count(feature.rows, 'dimension')}, but {', '.join(wrong)}.", key, file)


def _should_have_stats(dataset: Dataset, feature: Feature) -> bool:
    """Whether the tool that wrote the other features' statistics would have written this one's."""
    written = [(other, other.stats) for other in dataset.features if other.stats]
    if feature.kind != "numeric" or feature.shape is None or not written:
        return False
    # GR00T covers the float columns alone, and gives no count.
    is_from_gr00t = "modality" in dataset.files or all(_is_float(other) and not stats.count for other, stats in written)
    return _is_float(feature) or not is_from_gr00t


def _is_float(feature: Feature) -> bool:
    return "float" in (feature.dtype or "")


STATS_MISMATCH = DatasetRule(
    name="stats-mismatch",
    explanation="Statistics don't fit the shape, or a numeric feature lacks them while others have them. "
    "GR00T's need only cover the float columns",
    find=_per_feature(_stats_mismatch),
)


def _implausible_stats(dataset: Dataset, feature: Feature) -> Iterator[Breach]:
    faulty = defaultdict(list)
    for row in range(feature.rows):
        if feature.stats and (fault := _first_fault(feature.stats, row, feature.layout == "channel")):
            faulty[fault].append(row)
    for (key, words), rows in faulty.items():
        message = f"In {dimensions(feature, rows)}, {words}."
        yield Breach(message, f"{feature.key}:{key}", dataset.file("stats"))


def _first_fault(stats: Stats, row: int, is_image: bool) -> tuple[str, str] | None:
    """What is implausible in one row of statistics: its key, and its words."""
    at = {name: value for name, value in stats.at(row).items() if value is not None}
    if broken := [name for name, value in at.items() if not math.isfinite(value)]:
        return broken[0], f"{broken[0]} is not finite"
    magnitude = max((abs(at[name]) for name in ("min", "max", "q01", "q99") if name in at), default=0)
    tolerance = 1e-6 + drift(stats.count) * magnitude
    for order in (("min", "q01", "q99", "max"), ("min", "mean", "max")):
        for lower, upper in pairwise(name for name in order if name in at):
            if at[lower] > at[upper] + tolerance:
                return f"{lower}>{upper}", f"{lower} is above {upper}"
    if at.get("std", 0) < 0:
        return "std<0", "std is negative"
    if is_image and {"std", "q01", "q99"} <= at.keys() and at["std"] < FLAT_IMAGE * (at["q99"] - at["q01"]):
        return "flat", "std is too small for the range from q01 to q99"
    return None


IMPLAUSIBLE_STATS = DatasetRule(
    name="implausible-stats",
    explanation="Values are not finite, or out of order by more than float32 sums drift; "
    "or an image's std is under 5% of its range from q01 to q99",
    find=_per_feature(_implausible_stats),
)


def not_finite_frames(dataset: Dataset, _: Catalog) -> Iterator[Breach]:
    for feature in dataset.features:
        column = dataset.measured and dataset.measured.columns.get(feature.key)
        if column and (first := column.not_finite):
            what = "NaN or null" if math.isnan(first.value) else wording.number(first.value)
            message = f"{dimension(feature, first.row)} is {what} in episode {first.episode}, frame {first.frame}."
            if first.count > 1:
                message += f" In all, {first.count:,} values are not finite, in {dimensions(feature, first.rows)}."
            yield Breach(message, f"{OF_FRAMES}{feature.key}")
