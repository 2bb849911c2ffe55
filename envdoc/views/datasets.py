"""A dataset as a row, as rows of dimensions, and as its leading facts in words."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from envdoc.model.datasets import Dataset
from envdoc.plumbing import wording
from envdoc.views.profile import Entry
from envdoc.views.table import Row, dimension_rows

DATASET_COLUMNS: dict[str, Callable[[Dataset], Any]] = {
    "name": lambda dataset: dataset.name,
    "format": lambda dataset: ", ".join(dataset.formats),
    **{name: attrgetter(name) for name in ("robot", "fps", "episodes", "frames", "duration")},
    "tasks": lambda dataset: dataset.total_tasks,
    "cameras": lambda dataset: [camera.key for camera in dataset.cameras],
    "features": lambda dataset: [feature.key for feature in dataset.features],
    "env": lambda dataset: dataset.env,
}


def dataset_row(dataset: Dataset) -> Row:
    return {name: read(dataset) for name, read in DATASET_COLUMNS.items()}


def dataset_dimension_rows(dataset: Dataset) -> list[Row]:
    rows = dimension_rows(dataset.name, dataset.features)
    for row in rows:
        part, mask = dataset.slice_at(row["feature"], row["index"]), dataset.masks.get(row["feature"], [])
        del row["values"]
        row |= {
            "slice": part and part.name,
            "absolute": part and part.absolute,
            "rotation_type": part and part.rotation_type,
            "normalised": mask[row["index"]] if row["index"] < len(mask) else None,
        }
    return rows


def of_dataset(dataset: Dataset) -> list[Entry]:
    values = {
        "Robot": dataset.robot,
        "Format": ", ".join(dataset.formats),
        "Frames per second": dataset.fps and wording.number(dataset.fps),
        "Episodes": dataset.episodes,
        "Frames": dataset.frames,
        "Duration": None if dataset.duration is None else duration(dataset.duration),
        "Splits": ", ".join(f"{name} {span}" for name, span in dataset.splits.items()) or None,
        "Tasks": dataset.total_tasks,
    } | ({"Recorded in": dataset.recorded_in} if dataset.recorded_in else {})
    return [
        Entry(fact, "unknown" if value is None else f"{value:,}" if isinstance(value, int) else str(value))
        for fact, value in values.items()
    ]


def duration(seconds: float) -> str:
    whole = round(seconds) if seconds < 1e15 else None
    return "unknown" if whole is None else f"{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}"


def dataset_entries(dataset: Dataset) -> list[Entry]:
    features = [Entry(feature.key, feature.text) for feature in dataset.features]
    return [
        Entry("Dataset", dataset.name),
        *of_dataset(dataset),
        *features,
        *(Entry("Remark", text) for text in dataset.remarks),
    ]
