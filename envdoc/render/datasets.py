"""The pages of a catalog's datasets, and the list of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from envdoc.model.catalog import Catalog
from envdoc.model.datasets import BOOKKEEPING, MAX_UNUSUAL, Camera, Dataset
from envdoc.model.findings import Finding
from envdoc.render import dataset_features
from envdoc.render.explorer import Explorer, Menu
from envdoc.render.paths import Paths
from envdoc.views import dataset_words
from envdoc.views.datasets import DATASET_COLUMNS, leading_facts
from envdoc.views.fit import env_of, fit, why_unchecked

USUAL_COLUMNS = (
    "name", "format", "robot", "fps", "episodes", "frames", "duration", "tasks", "camera_count", "act_size", "env",
)  # fmt: skip
Page = tuple[str, str, dict[str, Any]]  # its folder, its template, and that template's values


def pages(catalog: Catalog, findings: list[Finding], paths: Paths) -> Iterator[Page]:
    if not catalog.datasets:
        return
    yield "datasets/", "datasets.md", {"columns": [DATASET_COLUMNS[key] for key in _usual_columns(catalog)]}
    by_dataset = defaultdict(list)
    for finding in findings:
        if finding.suite is None:
            by_dataset[finding.subject].append(finding)
    for dataset in catalog.datasets:
        yield paths.datasets[dataset.name], "dataset.md", _context(dataset, catalog, by_dataset[dataset.name])


def scripts(catalog: Catalog, paths: Paths) -> dict[str, str]:
    """What lets a reader filter and sort the list, by path."""
    explorer = Explorer[Dataset](
        name="datasets",
        noun="dataset",
        columns=DATASET_COLUMNS,
        usual=_usual_columns(catalog),
        link=lambda dataset: paths.datasets[dataset.name],
        search=_searched_text,
        placeholder="Name, robot, camera or task",
        menus=[
            Menu("format", "Format", lambda dataset: dataset.formats),
            Menu("robot", "Robot", lambda dataset: [dataset.robot] if dataset.robot else None),
        ],
    )
    return explorer.files(catalog.datasets) if catalog.datasets else {}


def _searched_text(dataset: Dataset) -> str:
    named = (dataset.name, dataset.robot, dataset.env, dataset.recorded_in)
    return " ".join([*filter(None, named), *(camera.key for camera in dataset.cameras), *dataset.tasks])


def _usual_columns(catalog: Catalog) -> list[str]:
    """The columns that the list starts with: those that some dataset fills."""
    return [key for key in USUAL_COLUMNS if any(DATASET_COLUMNS[key].get(one) is not None for one in catalog.datasets)]


def _context(dataset: Dataset, catalog: Catalog, findings: list[Finding]) -> dict[str, Any]:
    env = env_of(dataset, catalog)
    unchecked = env and why_unchecked(dataset, env)
    sections = [dataset_features.section(feature, dataset) for feature in dataset.features]
    return {
        "dataset": dataset,
        "findings": [finding for finding in findings if not _is_said_anyway(finding, dataset)],
        "words": dataset_words,
        "leading": leading_facts(dataset),
        "sections": [section for section in sections if section.key not in BOOKKEEPING],
        "bookkeeping": [section for section in sections if section.key in BOOKKEEPING],
        "cameras": _camera_columns(dataset),
        "camera_words": _camera_words(dataset),
        "unusual": dataset_words.unusual_episodes(dataset),
        "may_be_more_unusual": _has_full_list(dataset),
        "env": env,
        "unchecked": unchecked,
        "fit": fit(dataset, env) if env and not unchecked else [],
    }


def _is_said_anyway(finding: Finding, dataset: Dataset) -> bool:
    """A page names unreadable files and placeholders itself, even where their rules are off."""
    is_placeholder = finding.rule == "constant-dimension" and finding.key in dataset.placeholders
    return is_placeholder or finding.rule == "unreadable"


def _has_full_list(dataset: Dataset) -> bool:
    """Whether the record names as many unusual episodes as it may for one reason, so that others may be missing."""
    by_reason = Counter(episode.reason for episode in dataset.outliers)
    return max([len(dataset.listed.unusual) if dataset.listed else 0, *by_reason.values()]) >= MAX_UNUSUAL


def _camera_words(dataset: Dataset) -> str:
    """The parts of the cameras' keys, since search matches only the start of a word."""
    parts = [part for camera in dataset.cameras for part in camera.key.split(".")]
    return " ".join(dict.fromkeys(word for part in parts for word in (part, *part.split("_"))))


def _camera_columns(dataset: Dataset) -> dict[str, list[str | None]]:
    """The table of cameras by heading, without the columns that no camera fills."""
    rows = [_camera_cells(camera, dataset) for camera in dataset.cameras]
    columns = {heading: [row[heading] for row in rows] for heading in (rows[0] if rows else ())}
    return {heading: cells for heading, cells in columns.items() if any(cells)}


def _camera_cells(camera: Camera, dataset: Dataset) -> dict[str, str | None]:
    modalities = [name.removeprefix("video.") for name, column in dataset.references.items() if column == camera.key]
    return {
        "Camera": camera.key,
        "Modality": ", ".join(modalities),
        "Width × height": f"{camera.width} × {camera.height}" if camera.width and camera.height else None,
        "Channels": str(camera.channels) if camera.channels else None,
        "Codec": camera.codec,
        "fps": dataset_words.figure(camera.fps) if camera.fps else None,
    }
