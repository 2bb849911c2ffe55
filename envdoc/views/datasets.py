"""A dataset's facts, its rows of dimensions and its unusual episodes, the same on its page and in `show`."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from envdoc.model.base import Number
from envdoc.model.datasets import Dataset, Episodes, Unusual, without_misfits
from envdoc.plumbing import wording
from envdoc.views.cells import Row
from envdoc.views.fact import Fact, by_key, row_of
from envdoc.views.fit import ACTION_KEYS, STATE_KEYS
from envdoc.views.spaces import dimension_rows

LEADING = ("robot", "format", "fps", "episodes", "frames", "duration", "splits", "tasks")


def figure(value: float | None) -> str:
    """A number for a reader, with separators where it is large."""
    text = wording.number(value)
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


def unusual_episodes(dataset: Dataset) -> dict[int, str]:
    """Why each unusual episode is so, in the order of their indices."""
    reasons = defaultdict(list)
    for episode in (*(dataset.listed.unusual if dataset.listed else ()), *dataset.outliers):
        reasons[episode.index].append(_reason(episode, dataset))
    return {index: " ".join(reasons[index]) for index in sorted(reasons)}


def _reason(episode: Unusual, dataset: Dataset) -> str:
    value, usual = figure(episode.value), figure(episode.usual)
    match episode.reason:
        case "empty":
            return "It has no frames."
        case "short" | "long":
            others = dataset.listed and dataset.listed.usual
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
    feature = next((without_misfits(one) for one in dataset.features if one.key == episode.column), None)
    label = feature.labels.get(episode.row or 0) if feature and feature.stats else None
    return f"{episode.column}[{episode.row}]" + (f" ({label.name})" if label else "")


def _size(dataset: Dataset, keys: tuple[str, ...]) -> int | None:
    """How many numbers the feature with one of these keys holds, or else all its parts, such as `action.arm`."""
    real = [feature for feature in dataset.features if feature.key not in dataset.placeholders]
    vectors = [
        feature for feature in real if feature.layout != "channel" and feature.kind not in ("string", "language")
    ]
    whole = [feature for key in keys for feature in vectors if feature.key == key][:1]
    parts = [feature for feature in vectors if feature.key.startswith(tuple(f"{key}." for key in keys))]
    return sum(feature.size or feature.rows for feature in whole or parts) or None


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
             lambda dataset: _size(dataset, STATE_KEYS), listed=False),
    _counted("act_size", "Action", "How many numbers an action has; with slices alone, the least that they need",
             lambda dataset: _size(dataset, ACTION_KEYS), listed=False),
)

# With those that are no column.
DATASET_FACTS: dict[str, Fact[Dataset]] = DATASET_COLUMNS | by_key(
    Fact("splits", "Splits", "The episodes of each split", "text", lambda dataset: dataset.splits,
         words=lambda dataset: ", ".join(map(" ".join, dataset.splits.items())) or None),
    Fact("recorded_in", "Recorded in", "The env that its files name", "text", lambda dataset: dataset.recorded_in),
)
# fmt: on


def dataset_row(dataset: Dataset) -> Row:
    return row_of(dataset, (column for column in DATASET_COLUMNS.values() if column.listed))


def dataset_dimension_rows(dataset: Dataset) -> list[Row]:
    """A row for each dimension. Statistics that don't fit their feature's shape belong to none."""
    rows = dimension_rows(dataset.name, map(without_misfits, dataset.features))
    masks = {feature.key: dataset.mask(feature) for feature in dataset.features}
    for row in rows:
        part, mask = dataset.slice_at(row["feature"], row["index"]), masks[row["feature"]]
        del row["values"]
        row |= {
            "slice": part and part.name,
            "absolute": part and part.absolute,
            "rotation_type": part and part.rotation_type,
            "normalised": mask[row["index"]] if mask else None,
        }
    return rows


def leading_facts(dataset: Dataset) -> dict[str, str | None]:
    """What a page and `show` say first, by heading. None is what the files lack."""
    keys = [*LEADING, "recorded_in"] if dataset.recorded_in else LEADING  # only some formats can name an env
    return {DATASET_FACTS[key].title: DATASET_FACTS[key].known(dataset) for key in keys}


def dataset_lines(dataset: Dataset) -> list[Row]:
    """All that `show` prints of a dataset."""
    lines = [("Dataset", dataset.name)]
    lines += [(heading, text or "unknown") for heading, text in leading_facts(dataset).items()]
    if dataset.listed:
        lines.append(("Episode length", episode_lengths(dataset.listed)))
    lines += [(f"Episode {index}", reasons) for index, reasons in unusual_episodes(dataset).items()]
    lines += [(feature.key, feature.text) for feature in dataset.features]
    lines += [("Remark", text) for text in dataset.remarks]
    return [{"fact": fact, "value": value} for fact, value in lines]
