"""The rules that a dataset's files can be read, and agree with each other and with the env."""

import math
import re
from collections.abc import Iterator

from envdoc.check.rule import Breach, DatasetRule
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import BOOKKEEPING, Dataset, Episodes, Slice
from envdoc.model.features import Stats
from envdoc.plumbing import wording
from envdoc.views.fit import env_of, fit, why_unchecked

ROUNDING = 1 + 1e-6  # some versions keep indices as float32
_COUNTS_UP_TO = {
    "index": ("frames", "frame"),
    "episode_index": ("episodes", "episode"),
    "task_index": ("total_tasks", "task"),
    "frame_index": ("frames", "frame"),
}  # by bookkeeping column: the total that it stays below, and the noun for that


def _wrong_totals(dataset: Dataset, _: Catalog) -> Iterator[Breach]:
    yield from _splits(dataset)
    if dataset.listed:
        yield from _listed(dataset, dataset.listed)
    counters = {one.key: one.stats for one in dataset.features if one.key in BOOKKEEPING and one.stats}
    faults = {key: fault for key, stats in counters.items() if (fault := _bookkeeping(dataset, key, stats))}
    if faults:  # they share one cause, so one finding does
        first, *others = faults
        message = f"The statistics of {first} {faults[first]}."
        if others:
            message += f" Those of {wording.listed(others)} don't fit either."
        yield Breach(f"{message} They may date from before a merge or a cut.", "bookkeeping", dataset.file("stats"))


def _stated(dataset: Dataset, total: str) -> int | None:
    """A total that the files state. One that was counted from a list can't disagree with anything."""
    return getattr(dataset, total) if total in dataset.stated_totals else None


def _splits(dataset: Dataset) -> Iterator[Breach]:
    file = dataset.file("info")
    for name, span in dataset.splits.items():
        end = re.fullmatch(r"\s*\d*\s*:\s*(\d{1,18})\s*", span)
        if end and dataset.episodes is not None and int(end[1]) > dataset.episodes:
            episodes = wording.count(dataset.episodes, "episode")
            yield Breach(f"The split {name} is {span}, but there are {episodes}.", f"split {name}", file)
    if dataset.frames and dataset.episodes == 0:
        yield Breach(f"It has {wording.count(dataset.frames, 'transition')}, but no trajectory.", "episodes", file)


def _listed(dataset: Dataset, listed: Episodes) -> Iterator[Breach]:
    """The faults of the list of episodes. It may be short of the totals, as that of a partial download is."""
    file = dataset.files.get("episodes") or dataset.file("episode stats")
    if listed.empty:
        indices = wording.listed([str(one.index) for one in listed.unusual if one.reason == "empty"][:6])
        more = ", among others" if listed.empty > 6 else ""
        yield Breach(f"The length is 0 in {wording.count(listed.empty, 'episode')}: {indices}{more}.", "empty", file)
    if listed.repeated:
        indices = wording.listed(list(map(str, listed.repeated)))
        yield Breach(f"Several episodes have the same index: {indices}.", "repeated", file)

    episodes, frames = _stated(dataset, "episodes"), _stated(dataset, "frames")
    unlisted = None if episodes is None else episodes - listed.count
    counted = wording.count(listed.count, "episode")
    if unlisted is not None and unlisted < 0:
        yield Breach(f"The files list {counted}, but total_episodes is {episodes:,}.", "listed", file)
    elif frames is not None:
        is_over = listed.frames + (unlisted or 0) > frames  # an episode that is not listed still has a frame
        is_under = unlisted == 0 and listed.frames < frames
        if is_over or is_under:
            share = f"{listed.count:,} of its {episodes:,} episodes" if unlisted else f"its {counted}"
            message = f"The lengths of {share} sum to {listed.frames:,}, but total_frames is {frames:,}."
            yield Breach(message, "frames", file)


def _bookkeeping(dataset: Dataset, key: str, stats: Stats) -> str | None:
    """How the statistics of a bookkeeping column contradict the totals, if they do."""
    episodes, frames, listed = _stated(dataset, "episodes"), _stated(dataset, "frames"), dataset.listed
    if not episodes:  # with no episode, as in an export, statistics can only be those of other data
        return None
    is_pooled = dataset.files.get("stats") == dataset.files.get("episode stats")
    covers_all = not is_pooled or dataset.episodes_with_stats == episodes
    if stats.count and frames is not None and (stats.count > frames or (covers_all and stats.count < frames)):
        return f"count {wording.count(stats.count, 'frame')}, but total_frames is {frames:,}"

    least, most = stats.at(0)["min"], stats.at(0)["max"]
    if key not in _COUNTS_UP_TO or most is None or not math.isfinite(most):
        return None
    is_whole = listed is not None and listed.count == episodes
    if key == "frame_index" and listed and is_whole and most > listed.longest * ROUNDING:
        return f"reach {most:,.0f}, but the longest episode has {wording.count(listed.longest, 'frame')}"
    name, noun = _COUNTS_UP_TO[key]
    if (total := _stated(dataset, name)) is None:
        return None
    keeps_old_indices = listed and is_whole and listed.last_index >= episodes  # a selection from a larger dataset
    if most > (total - 1) * ROUNDING and not keeps_old_indices:
        return f"reach {most:,.0f}, but the dataset has {wording.count(total, noun)}"
    must_differ = covers_all and key in ("index", "episode_index")  # for each frame, or each episode
    if must_differ and least is not None and (most - least + 1) * ROUNDING < total:
        return f"run from {least:,.0f} to {most:,.0f}, which is too few for {wording.count(total, noun)}"
    return None


WRONG_TOTAL = DatasetRule(
    name="wrong-total",
    explanation="A split runs past the episodes; episodes are empty, share an index or don't sum to "
    "`total_frames`; the statistics of an index can't fit the totals; or there are transitions but no trajectory. "
    "A folder that lists only some of the episodes passes",
    find=_wrong_totals,
)


def _bad_slices(dataset: Dataset, _: Catalog) -> Iterator[Breach]:
    sizes = {feature.key: feature.size for feature in dataset.features if feature.shape is not None}
    is_described, file = "info" in dataset.files, dataset.file("modality")
    furthest: dict[tuple[str, str], Slice] = {}  # of the slices so far, by group and column
    for part in sorted(dataset.slices, key=lambda part: (part.start, part.end)):
        size, earlier = sizes.get(part.column), furthest.get((part.group, part.column))
        if not 0 <= part.start < part.end:
            yield Breach(f"{part} is empty or starts below zero.", part.key, file)
            continue
        if is_described and part.column not in sizes:
            yield Breach(f"{part.key} reads {part.column}, which is not a feature.", part.key, file)
        elif size is not None and part.end > size:
            yield Breach(f"{part} runs past the {size} dimensions of {part.column}.", part.key, file)
        elif earlier and part.start < earlier.end:
            yield Breach(f"{part} overlaps {earlier} in {part.column}.", part.key, file)
        if not earlier or part.end > earlier.end:
            furthest[part.group, part.column] = part
    for name, column in dataset.references.items():
        if is_described and column not in sizes:
            yield Breach(f"{name} reads {column}, which is not a feature.", name, file)


BAD_SLICE = DatasetRule(
    name="bad-slice",
    explanation="Modality slices overlap or overrun, or read a column that is not a feature",
    find=_bad_slices,
)


def _shape_mismatch(dataset: Dataset, _: Catalog) -> Iterator[Breach]:
    for camera in dataset.cameras:
        sides = {"height": (camera.height, camera.video_height), "width": (camera.width, camera.video_width)}
        wrong = [
            f"its shape gives a {side} of {shaped}, but video.{side} is {stated}"
            for side, (shaped, stated) in sides.items()
            if None not in (shaped, stated) and shaped != stated
        ]
        if wrong:
            yield Breach(f"{camera.key}: {'; '.join(wrong)}.", camera.key, dataset.file("info"))


SHAPE_MISMATCH = DatasetRule(
    name="shape-mismatch",
    explanation="A video's shape is not the height and width that its details state",
    find=_shape_mismatch,
)


def _unreadable(dataset: Dataset, _: Catalog) -> Iterator[Breach]:
    return (Breach(file.cause, file.location.file_name, file.location) for file in dataset.unreadable)


UNREADABLE = DatasetRule(
    name="unreadable", explanation="A file of the folder is damaged, or is a Git LFS pointer", find=_unreadable
)


def _outside_env(dataset: Dataset, catalog: Catalog) -> Iterator[Breach]:
    env = env_of(dataset, catalog)
    if not env or why_unchecked(dataset, env):
        return
    for line in fit(dataset, env):
        if line.differs:
            message = f"{line.fact} is {line.a}, which does not fit {line.b} of {dataset.env or env.id}."
            yield Breach(message, line.fact, dataset.file("stats"))


OUTSIDE_ENV = DatasetRule(
    name="outside-env",
    explanation="Shapes or ranges don't fit the env that it is paired with or records",
    find=_outside_env,
)
