"""The rules that a dataset's files can be read, and agree with each other and with the env."""

import re
from collections.abc import Iterator

from envdoc.check.rule import OF_FRAMES, Breach, DatasetRule
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import BOOKKEEPING, Dataset, Episodes, Frames, Slice
from envdoc.plumbing import wording
from envdoc.views.fit import env_of, fit, why_unchecked


def _wrong_totals(dataset: Dataset, _: Catalog) -> Iterator[Breach]:
    yield from _splits(dataset)
    if dataset.listed:
        yield from _listed(dataset, dataset.listed)
    if dataset.measured:
        yield from _counted(dataset, dataset.measured)
    steps, episodes, limit = dataset.frames, dataset.episodes, dataset.recorded_limit
    if steps and episodes and limit and steps > episodes * limit:
        allowed = f"{wording.count(episodes, 'episode')} of at most {limit:,} (max_episode_steps)"
        yield Breach(f"It has {steps:,} steps, but {allowed} have {episodes * limit:,}.", "limit", dataset.file("info"))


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

    episodes, frames = dataset.stated("episodes"), dataset.stated("frames")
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


def _counted(dataset: Dataset, found: Frames) -> Iterator[Breach]:
    """How the frames contradict the list of episodes, or else the totals."""
    if found.wrong_lengths:
        said = [
            f"episode {one.index} has {wording.count(one.found, 'frame')} and is "
            + ("not listed" if one.listed is None else f"listed with {one.listed:,}")
            for one in found.wrong_lengths[:3]
        ]
        more = f" In all, {found.wrong_length_count:,} episodes differ." if found.wrong_length_count > 3 else ""
        yield Breach(f"In the Parquet files, {'; '.join(said)}.{more}", f"{OF_FRAMES}lengths", dataset.file("episodes"))
        return
    totals = {"frames": found.count, "episodes": found.episodes and found.episodes.count}
    for name, count in totals.items():
        stated = dataset.stated(name)
        is_said = dataset.listed and count == (dataset.listed.frames if name == "frames" else dataset.listed.count)
        if count and stated is not None and not is_said and (count > stated or (found.is_whole and count < stated)):
            message = f"The Parquet files hold {count:,} {name}, but total_{name} is {stated:,}."
            yield Breach(message, f"{OF_FRAMES}{name}", dataset.file("info"))
            return


WRONG_TOTAL = DatasetRule(
    name="wrong-total",
    explanation="A split runs past the episodes; episodes are empty, share an index or don't sum to "
    "`total_frames`; the frames are not as many as is listed or stated; there are more steps than the time limit "
    "allows; or there are transitions but no trajectory. A folder that holds only some of the episodes passes",
    find=_wrong_totals,
)


def _unknown_tasks(dataset: Dataset, _: Catalog) -> Iterator[Breach]:
    file = dataset.file("tasks")
    lacking = f"which {file.file_name if file else 'the list of tasks'} lacks"
    for one in dataset.unknown_tasks:
        episodes = wording.listed(list(map(str, one.episodes)))
        who = f"Episodes {episodes} name" if one.episodes[1:] else f"Episode {episodes} names"
        yield Breach(f"{who} the task '{wording.shorten(one.task, 200)}', {lacking}.", one.task, file)
    if numbered := dataset.measured and dataset.measured.unknown_tasks:
        said = wording.listed([f"{one.task} (episode {one.episodes[0]})" for one in numbered])
        yield Breach(f"Frames have the task_index {said}, {lacking}.", f"{OF_FRAMES}task_index", file)


UNKNOWN_TASK = DatasetRule(
    name="unknown-task",
    explanation="An episode names a task, or a frame has a `task_index`, that the list of tasks lacks",
    find=_unknown_tasks,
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
    for feature in dataset.features:
        if fault := dataset.measured and dataset.measured.misshapen.get(feature.key):
            where = fault.location.file_name + ("" if fault.position is None else f", row {fault.position},")
            message = f"{feature.key} is declared as {feature.text}, but {where} has {fault.found or 'no such column'}."
            is_harmless = feature.key in BOOKKEEPING and not fault.found  # GR00T needs none of them
            yield Breach(message, f"{OF_FRAMES}{feature.key}", fault.location, is_warning=is_harmless)


SHAPE_MISMATCH = DatasetRule(
    name="shape-mismatch",
    explanation="A video's shape is not the height and width that its details state, "
    "or a numeric column of the frames is missing or has another shape than is declared",
    find=_shape_mismatch,
)


def _unreadable(dataset: Dataset, _: Catalog) -> Iterator[Breach]:
    for file in dataset.damaged_files:
        key = file.location.file_name if file in dataset.unreadable else f"{OF_FRAMES}{file.location.path}"
        yield Breach(file.cause, key, file.location)


UNREADABLE = DatasetRule(
    name="unreadable",
    explanation="A file of the folder is damaged, or a metadata file is a Git LFS pointer",
    find=_unreadable,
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
