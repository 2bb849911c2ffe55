"""The rules for robot datasets."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from envdoc.model.catalog import Catalog
from envdoc.model.datasets import BOOKKEEPING, Dataset
from envdoc.model.features import Feature, Stats
from envdoc.model.findings import Finding
from envdoc.plumbing import wording
from envdoc.views.fit import fit

Fault = tuple[str, str, str, str]  # the rule, the file's role, what it is about, and the message
FLAT_IMAGE = 0.05  # a std below this share of the q01 to q99 range comes from averaging frames
FLOAT32_STEP = 2**-24


def check(dataset: Dataset, catalog: Catalog) -> Iterator[Finding]:
    for file in dataset.unreadable:
        yield Finding(
            rule="unreadable",
            subject=dataset.name,
            message=file.cause,
            location=file.location,
            statement=file.location.file_name,
        )
    linted = [feature for feature in dataset.features if feature.key not in BOOKKEEPING]
    faults = [fault for feature in linted for rule in FEATURE_RULES for fault in rule(dataset, feature)]
    for rule, role, statement, message in (
        *faults,
        *_bad_slices(dataset),
        *_wrong_totals(dataset),
        *_outside_env(dataset, catalog),
    ):
        location = dataset.files.get(role) or next(iter(dataset.files.values()), None)
        yield Finding(rule=rule, subject=dataset.name, message=message, location=location, statement=statement)


def _named(feature: Feature, rows: list[int]) -> str:
    return wording.listed(
        [f"{row} ({feature.labels[row].name})" if row in feature.labels else str(row) for row in rows], most=8
    )


def _constant_dimensions(dataset: Dataset, feature: Feature) -> Iterator[Fault]:
    if feature.key in dataset.placeholders:
        yield "constant-dimension", "stats", feature.key, f"{feature.key} is all zeros: a placeholder, not data."
    elif feature.stats and not re.match(
        r"next\.|annotation\.|is_(first|last|terminal)", feature.key
    ):  # never normalised
        mask = dataset.masks.get(feature.key, [])
        rows = {row: feature.stats.at(row) for row in range(feature.rows) if mask[row : row + 1] != [False]}
        constant = [
            row
            for row, at in rows.items()
            if any(at[a] is not None and at[a] == at[b] for a, b in (("min", "max"), ("q01", "q99")))
        ]
        if constant:
            where = _named(feature, constant)
            message = f"{feature.key} has min equal to max, or q01 to q99, at {where}. Normalising divides by zero."
            yield "constant-dimension", "stats", f"{feature.key} {constant}", message


def _names_mismatch(dataset: Dataset, feature: Feature) -> Iterator[Fault]:
    names, shape = dataset.declared_names.get(feature.key, []), feature.shape or []
    fits = len(names) in (feature.size, len(shape), *shape[-1:])
    if names and feature.shape is not None and not fits:
        yield (
            "names-mismatch",
            "info",
            feature.key,
            f"{feature.key} has {len(names)} names for the shape {wording.shape(shape)}.",
        )
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        yield (
            "names-mismatch",
            "info",
            f"{feature.key} repeats",
            f"{feature.key} repeats the name {wording.listed(repeated)}.",
        )


def _stats_mismatch(dataset: Dataset, feature: Feature) -> Iterator[Fault]:
    if not feature.stats:
        if feature.kind == "numeric" and feature.shape is not None and any(other.stats for other in dataset.features):
            yield (
                "stats-mismatch",
                "stats",
                feature.key,
                f"{feature.key} has no statistics, though other features have.",
            )
        return
    lengths = {name: len(values) for name, values in feature.stats.columns().items()}
    lengths |= {"mask": len(dataset.masks[feature.key])} if feature.key in dataset.masks else {}
    allowed = (feature.rows, *(feature.shape or [])[-1:]) if feature.kind == "numeric" else (feature.rows,)
    if wrong := {name: length for name, length in lengths.items() if length not in allowed}:
        sizes = ", ".join(f"{name} has {length}" for name, length in wrong.items())
        yield (
            "stats-mismatch",
            "stats",
            feature.key,
            f"{feature.key} has {wording.count(feature.rows, 'dimension')}, but {sizes}.",
        )


def _implausible_stats(_: Dataset, feature: Feature) -> Iterator[Fault]:
    faulty: dict[str, list[int]] = {}
    for row in range(feature.rows):
        if feature.stats and (fault := _implausible(feature.stats, row, feature.layout == "channel")):
            faulty.setdefault(fault, []).append(row)
    for fault, rows in faulty.items():
        yield (
            "implausible-stats",
            "stats",
            f"{feature.key}: {fault}",
            f"{feature.key}: {fault}, at {_named(feature, rows)}.",
        )


def _implausible(stats: Stats, row: int, is_image: bool) -> str | None:
    at = {name: value for name, value in stats.at(row).items() if value is not None}
    if broken := [name for name, value in at.items() if not math.isfinite(value)]:
        return f"{broken[0]} is not finite"
    # Sums of float32 drift in proportion to their length.
    drift = max(1e-5, stats.count * FLOAT32_STEP) if stats.count else 1e-3
    tolerance = 1e-6 + drift * max((abs(at[name]) for name in ("min", "max", "q01", "q99") if name in at), default=0)
    for order in (("min", "q01", "q99", "max"), ("min", "mean", "max")):
        for lower, upper in pairwise(name for name in order if name in at):
            if at[lower] > at[upper] + tolerance:
                return f"{lower} is above {upper}"
    if at.get("std", 0) < 0:
        return "std is negative"
    if is_image and {"std", "q01", "q99"} <= at.keys() and at["std"] < FLAT_IMAGE * (at["q99"] - at["q01"]):
        return "std is too small for the range from q01 to q99"
    return None


FEATURE_RULES = (_constant_dimensions, _names_mismatch, _stats_mismatch, _implausible_stats)


def _bad_slices(dataset: Dataset) -> Iterator[Fault]:
    sizes = {feature.key: feature.size for feature in dataset.features if feature.shape is not None}
    is_described = "info" in dataset.files
    furthest: dict[tuple[str, str], tuple[int, str]] = {}
    for part in sorted(dataset.slices, key=lambda part: (part.start, part.end)):
        name, size = f"{part.group}.{part.name}", sizes.get(part.column)
        span, earlier = f"{name} [{part.start}:{part.end}]", furthest.get((part.group, part.column))
        if not 0 <= part.start < part.end:
            yield "bad-slice", "modality", name, f"{span} is empty or starts below zero."
            continue
        if is_described and part.column not in sizes:
            yield "bad-slice", "modality", name, f"{name} reads {part.column}, which is not a feature."
        elif size is not None and part.end > size:
            yield "bad-slice", "modality", name, f"{span} runs past the {size} dimensions of {part.column}."
        elif earlier and part.start < earlier[0]:
            yield "bad-slice", "modality", name, f"{span} overlaps {earlier[1]} in {part.column}."
        furthest[part.group, part.column] = max(earlier or (0, ""), (part.end, span))
    for name, column in dataset.references.items():
        if is_described and column not in sizes:
            yield "bad-slice", "modality", name, f"{name} reads {column}, which is not a feature."


def _wrong_totals(dataset: Dataset) -> Iterator[Fault]:
    for name, span in dataset.splits.items():
        end = re.fullmatch(r"\s*\d*\s*:\s*(\d{1,18})\s*", span)
        if end and dataset.episodes is not None and int(end[1]) > dataset.episodes:
            yield (
                "wrong-total",
                "info",
                f"split {name}",
                f"The split {name} is {span}, but there are {wording.count(dataset.episodes, 'episode')}.",
            )
    if dataset.frames and dataset.episodes == 0:
        yield (
            "wrong-total",
            "info",
            "episodes",
            f"It has {wording.count(dataset.frames, 'transition')}, but no trajectory.",
        )


def _outside_env(dataset: Dataset, catalog: Catalog) -> Iterator[Fault]:
    env = catalog.find(dataset.env) if dataset.env else None
    for line in fit(dataset, env) if env else []:
        if line.differs:
            yield (
                "outside-env",
                "stats",
                line.fact,
                f"{line.fact} is {line.a}, which does not fit {line.b} of {dataset.env}.",
            )
