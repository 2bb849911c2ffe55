"""A dataset's facts, its rows of dimensions and its unusual episodes, the same on its page and in `show`."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from envdoc.model.base import Number
from envdoc.model.datasets import (
    ACTION_KEYS,
    MIN_JUDGED,
    STATE_KEYS,
    Dataset,
    Episodes,
    Unusual,
    dimension,
    without_misfits,
)
from envdoc.model.features import MAX_ROWS, Feature
from envdoc.plumbing import wording
from envdoc.views.cells import Row
from envdoc.views.fact import Fact, by_key, row_of
from envdoc.views.spaces import dimension_rows

LEADING = ("robot", "format", "fps", "episodes", "frames", "duration", "splits", "tasks")


def figure(value: float | None) -> str:
    """A number for a reader, with separators where it is large."""
    text = wording.measured(value)
    return f"{int(text):,}" if text.removeprefix("-").isdigit() else text


def _duration(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    if seconds >= 1e15:  # the files give one, but it can't be true
        return wording.UNKNOWN
    whole = round(seconds)
    return f"{whole // 3600:,}:{whole // 60 % 60:02}:{whole % 60:02}"


def episode_lengths(listed: Episodes) -> str:
    if listed.shortest == listed.longest:
        return wording.count(listed.longest, "frame")
    return f"{listed.shortest:,} to {listed.longest:,} frames, with a median of {figure(listed.median)}"


def known_episodes(dataset: Dataset) -> Episodes | None:
    """The episodes as they are listed, unless the frames show otherwise or there is no list."""
    found = dataset.measured
    if found and found.episodes and (not dataset.listed or (found.is_whole and found.wrong_lengths)):
        return found.episodes
    return dataset.listed


def outliers(dataset: Dataset) -> list[Unusual] | None:
    """The episodes that stand still or lie far. None where neither frames nor statistics by episode can tell."""
    frames = dataset.all_frames if dataset.episodes_with_stats else dataset.measured
    if frames and frames.outliers is not None:
        return frames.outliers
    return dataset.outliers if dataset.episodes_with_stats else None


def on_episodes(dataset: Dataset) -> str | None:
    """What the episodes were judged by, where that is less than a reader would think or nothing was found."""
    if not (episodes := known_episodes(dataset)):
        return None
    if episodes.count < MIN_JUDGED:
        return f"With fewer than {MIN_JUDGED} episodes, there are too few to judge whether a length is unusual."
    said = [] if unusual_episodes(dataset) else ["No episode is unusual in its length."]
    if outliers(dataset) is None:
        said.append("Only their lengths are compared, and not their actions or states.")
    elif said:
        said.append("None was found to stand still or lie far from the rest.")
    return " ".join(said) or None


def on_frames(dataset: Dataset) -> str | None:
    """How many of the frames were read, for a format that has any."""
    found = dataset.measured
    if not found:
        is_lerobot = "info" in dataset.files and any(name.startswith("LeRobot") for name in dataset.formats)
        return "The frames were not read." if is_lerobot else None
    pointers = ""
    if found.pointers:
        are = "is a pointer" if found.pointers == 1 else "are pointers"
        pointers = f" {wording.count(found.pointers, 'Parquet file')} {are} to frames that were not downloaded"
        pointers += ", such as those of Git LFS."
    if not found.count:
        return f"No frames were read.{pointers}" if pointers or found.unreadable else "The folder holds no frames."
    files = wording.count(found.files, "Parquet file")
    if found.is_whole:
        return f"All {found.count:,} frames were read, from {files}."
    total = f" of the {dataset.frames:,}" if (dataset.frames or 0) > found.count else ""
    return f"Only {found.count:,}{total} frames are here to read, in {files}.{pointers}"


def statistics_source(dataset: Dataset, feature: Feature) -> str | None:
    """Where the statistics that are shown for a feature come from."""
    if dataset.column(feature):
        return "the frames" if dataset.all_frames else "the frames that are here"
    if not (feature.stats and (file := dataset.file("stats"))):
        return None
    if not dataset.is_pooled:
        return file.file_name
    of_all = "" if dataset.has_stats_of_each_episode else f" of the {dataset.episodes:,}"
    noun = "episode" if dataset.episodes_with_stats == 1 and not of_all else "episodes"
    quantiles = dataset.files.get("unused stats") if feature.stats.q01 and dataset.episodes_with_stats > 1 else None
    pooled = f"the statistics of {dataset.episodes_with_stats:,}{of_all} {noun}, pooled"
    return f"{pooled}, with the quantiles of {quantiles.file_name}" if quantiles else pooled


def remarks(dataset: Dataset) -> list[str]:
    relative = (
        "The stated statistics of action count more values than there are frames, as LeRobot's of actions relative to "
        "the state do. They are not checked."
    )
    return [*dataset.remarks, *([relative] if dataset.relative_action else [])]


def unusual_episodes(dataset: Dataset) -> dict[int, str]:
    """Why each unusual episode is so, in the order of their indices."""
    reasons, episodes = defaultdict(list), known_episodes(dataset)
    for episode in (*(episodes.unusual if episodes else ()), *(outliers(dataset) or ())):
        reasons[episode.index].append(_reason(episode, dataset))
    return {index: " ".join(reasons[index]) for index in sorted(reasons)}


def _reason(episode: Unusual, dataset: Dataset) -> str:
    value, usual = figure(episode.value), figure(episode.usual)
    match episode.reason:
        case "empty":
            return "It has no frames."
        case "short" | "long":
            others = (episodes := known_episodes(dataset)) and episodes.usual
            against = f", against {' to '.join(dict.fromkeys(map(figure, others)))} in the usual ones" if others else ""
            return f"It is {episode.reason}: {wording.count(int(episode.value or 0), 'frame')}{against}."
        case "still" if not episode.value:
            return f"It stands still: its {episode.column} never changes."
        case "still":
            return f"It stands still: its {episode.column}'s ranges add up to {value}, against a median of {usual}."
        case "far":
            where = _dimension(episode, dataset)
            return f"It lies far from the rest: {where} has a mean of {value}, against a median of {usual}."


def _dimension(episode: Unusual, dataset: Dataset) -> str:
    feature = next((dataset.best_known(one) for one in dataset.features if one.key == episode.column), None)
    return dimension(feature, episode.row or 0) if feature else f"{episode.column}[{episode.row}]"


def vector_size(dataset: Dataset, keys: tuple[str, ...]) -> int | None:
    """How many numbers a state or an action has: in the feature with one of these keys, or else in all its parts.

    The parts are the slices that GR00T reads from other columns, or features such as `action.arm`.
    """
    slices = [part for part in dataset.slices if part.group == keys[0]]
    if any(part.column not in keys for part in slices):
        rows = ((part.column, row) for part in slices for row in range(max(part.start, 0), min(part.end, MAX_ROWS)))
        return len(set(rows)) or None
    real = [feature for feature in dataset.features if feature.key not in dataset.placeholders]
    vectors = [
        feature for feature in real if feature.layout != "channel" and feature.kind not in ("string", "language")
    ]
    whole = [feature for key in keys for feature in vectors if feature.key == key][:1]
    parts = [feature for feature in vectors if feature.key.startswith(tuple(f"{key}." for key in keys))]
    return sum(feature.size or feature.rows for feature in whole or parts) or None


def _reference_scores(dataset: Dataset) -> str | None:
    if not dataset.reference_scores:
        return None
    low, high = map(figure, dataset.reference_scores)
    return f"A return of {low} counts as 0, and {high} as 1"


def _env_id(dataset: Dataset) -> str | None:
    return dataset.env or dataset.recorded_in


def _camera_count(dataset: Dataset) -> int | None:
    """Statistics alone may leave images out, so only a full list of features can show that there is none."""
    count = len(dataset.cameras) or sum(feature.layout == "channel" for feature in dataset.features)
    return count if count or "info" in dataset.files else None


def _counted(
    key: str, heading: str, meaning: str, get: Callable[[Dataset], Number | None], listed: bool = True
) -> Fact[Dataset]:
    def words(dataset: Dataset) -> str | None:
        return None if (value := get(dataset)) is None else figure(value)

    return Fact(key, heading, meaning, "number", get, words, width=6.5, listed=listed)


# fmt: off
DATASET_COLUMNS: dict[str, Fact[Dataset]] = by_key(
    Fact("name", "Dataset", "The name in its file, else its folder's, else the file's", "text",
         lambda dataset: dataset.name, width=16),
    Fact("format", "Format", "The formats of its files", "text",
         lambda dataset: ", ".join(dataset.formats), width=11.5),
    Fact("robot", "Robot", "The kind of robot that its files name", "text", lambda dataset: dataset.robot, width=11),
    replace(_counted("fps", "fps", "Frames per second", lambda dataset: dataset.fps), page_heading="Frames per second"),
    _counted("episodes", "Episodes", "As stated, or else as listed", lambda dataset: dataset.episodes),
    _counted("frames", "Frames", "As stated, or else as listed", lambda dataset: dataset.frames),
    Fact("duration", "Duration", "Frames over fps, in seconds", "number",
         lambda dataset: dataset.duration, words=lambda dataset: _duration(dataset.duration)),
    _counted("tasks", "Tasks", "How many tasks it has", lambda dataset: dataset.total_tasks),
    Fact("cameras", "Cameras", "The keys of its cameras", "list",
         lambda dataset: [camera.key for camera in dataset.cameras], width=16),
    Fact("features", "Features", "The keys of its features", "list",
         lambda dataset: [feature.key for feature in dataset.features], width=24),
    Fact("env", "Env", "The env that it is paired with, or that its files name", "text",
         _env_id, words=lambda dataset: _env_id(dataset) or "", width=9),
    _counted("camera_count", "Camera count", "How many cameras its files name", _camera_count, listed=False),
    _counted("state_size", "State", "How many numbers a state has; with slices alone, the least that they need",
             lambda dataset: vector_size(dataset, STATE_KEYS), listed=False),
    _counted("act_size", "Action", "How many numbers an action has; with slices alone, the least that they need",
             lambda dataset: vector_size(dataset, ACTION_KEYS), listed=False),
)

# With those that are no column.
DATASET_FACTS: dict[str, Fact[Dataset]] = DATASET_COLUMNS | by_key(
    Fact("splits", "Splits", "The episodes of each split", "text", lambda dataset: dataset.splits,
         words=lambda dataset: ", ".join(map(" ".join, dataset.splits.items())) or None),
    Fact("recorded_in", "Recorded in", "The env that its files name", "text", lambda dataset: dataset.recorded_in),
    Fact("reference_scores", "Reference scores", "The returns by which Minari normalises a score", "text",
         lambda dataset: dataset.reference_scores, words=_reference_scores),
)
# fmt: on


def dataset_row(dataset: Dataset) -> Row:
    return row_of(dataset, (column for column in DATASET_COLUMNS.values() if column.listed))


def dataset_dimension_rows(dataset: Dataset) -> list[Row]:
    """A row for each dimension. Statistics that don't fit their feature's shape belong to none."""
    rows = dimension_rows(dataset.name, (without_misfits(dataset.best_known(one)) for one in dataset.features))
    sources = {feature.key: statistics_source(dataset, feature) for feature in dataset.features}
    masks = {feature.key: dataset.mask(feature) for feature in dataset.features}
    for row in rows:
        part, mask = dataset.slice_at(row["feature"], row["index"]), masks[row["feature"]]
        del row["values"]
        row |= {
            "slice": part and part.name,
            "absolute": part and part.absolute,
            "rotation_type": part and part.rotation_type,
            "normalised": mask[row["index"]] if mask else None,
            "stats_source": sources[row["feature"]],
        }
    return rows


def leading_facts(dataset: Dataset) -> dict[str, str | None]:
    """What a page and `show` say first, by heading. None is what the files lack."""
    keys = [*LEADING, *(key for key in ("recorded_in", "reference_scores") if getattr(dataset, key))]  # Minari's alone
    return {DATASET_FACTS[key].title: DATASET_FACTS[key].known(dataset) for key in keys}


def dataset_lines(dataset: Dataset) -> list[Row]:
    """All that `show` prints of a dataset."""
    lines = [("Dataset", dataset.name)]
    lines += [(heading, text or "unknown") for heading, text in leading_facts(dataset).items()]
    if episodes := known_episodes(dataset):
        lines.append(("Episode length", episode_lengths(episodes)))
    lines += [(f"Episode {index}", reasons) for index, reasons in unusual_episodes(dataset).items()]
    lines += [(feature.key, feature.text) for feature in dataset.features]
    sources = dict.fromkeys(filter(None, (statistics_source(dataset, feature) for feature in dataset.features)))
    lines += [("Statistics from", "; ".join(sources))] if sources else []
    lines += [("Remark", text) for text in (on_frames(dataset), on_episodes(dataset), *remarks(dataset)) if text]
    return [{"fact": fact, "value": value} for fact, value in lines]
