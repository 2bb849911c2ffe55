"""A dataset as a row, as rows of dimensions, and as its leading facts in words."""

from envdoc.model.datasets import Dataset, without_misfits
from envdoc.plumbing import wording
from envdoc.views.columns import Column, Row, by_key, row_of
from envdoc.views.profile import Entry
from envdoc.views.table import dimension_rows

DATASET_COLUMNS: dict[str, Column[Dataset]] = by_key(
    Column("name", "Dataset", "The name in its file, else its folder's, else the file's", "text", lambda d: d.name),
    Column("format", "Format", "The formats of its files", "text", lambda d: ", ".join(d.formats)),
    Column("robot", "Robot", "`robot_type`", "text", lambda d: d.robot),
    Column("fps", "fps", "Frames per second", "number", lambda d: d.fps),
    Column("episodes", "Episodes", "As stated, or else as listed", "number", lambda d: d.episodes),
    Column("frames", "Frames", "As stated, or else as listed", "number", lambda d: d.frames),
    Column("duration", "Duration", "Frames over fps, in seconds", "number", lambda d: d.duration),
    Column("tasks", "Tasks", "How many tasks it has", "number", lambda d: d.total_tasks),
    Column("cameras", "Cameras", "The keys of its cameras", "list", lambda d: [camera.key for camera in d.cameras]),
    Column("features", "Features", "The keys of its features", "list", lambda d: [one.key for one in d.features]),
    Column("env", "Env", "The env that the config pairs it with", "text", lambda d: d.env),
)


def dataset_row(dataset: Dataset) -> Row:
    return row_of(dataset, DATASET_COLUMNS.values())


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
