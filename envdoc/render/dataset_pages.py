"""The page of each dataset, and the list of them. A table has only the columns that the dataset's files fill."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from envdoc.model.catalog import Catalog
from envdoc.model.datasets import (
    BOOKKEEPING,
    MAX_UNUSUAL,
    Camera,
    Dataset,
    Motion,
    Slice,
    misfit_statistics,
    without_misfits,
)
from envdoc.model.features import Feature, Stats
from envdoc.model.findings import Finding
from envdoc.plumbing import wording
from envdoc.render import search
from envdoc.render.explorer import Explorer, Menu
from envdoc.render.folders import Folders
from envdoc.render.templating import MAX_OPEN_ROWS, Page
from envdoc.views import datasets
from envdoc.views.cells import grid
from envdoc.views.datasets import DATASET_COLUMNS, figure
from envdoc.views.fit import env_of, fit, why_unchecked

USUAL_COLUMNS = (
    "name", "format", "robot", "fps", "episodes", "frames", "duration", "tasks", "camera_count", "act_size", "env",
)  # fmt: skip
_SOURCES = {"info": "its info file", "modality": "its slices"}
Cells = list[str | None]  # None is what the files don't say


def pages(catalog: Catalog, findings: list[Finding], folders: Folders) -> Iterator[Page]:
    if not catalog.datasets:
        return
    yield "datasets/", "datasets.md", {"columns": [DATASET_COLUMNS[key] for key in _usual_columns(catalog)]}
    by_dataset = defaultdict(list)
    for finding in findings:
        if finding.suite is None:
            by_dataset[finding.subject].append(finding)
    for dataset in catalog.datasets:
        yield folders.datasets[dataset.name], "dataset.md", _context(dataset, catalog, by_dataset[dataset.name])


def scripts(catalog: Catalog, folders: Folders) -> dict[str, str]:
    """What lets a reader filter and sort the list, by path."""
    explorer = Explorer[Dataset](
        name="datasets",
        noun="dataset",
        columns=DATASET_COLUMNS,
        usual=_usual_columns(catalog),
        link=lambda dataset: folders.datasets[dataset.name],
        search=_searched_text,
        placeholder="Any word, such as gripper",
        menus=[
            Menu("format", "Format", lambda dataset: dataset.formats),
            Menu("robot", "Robot", lambda dataset: [dataset.robot] if dataset.robot else None),
        ],
    )
    return explorer.files(catalog.datasets) if catalog.datasets else {}


def _searched_text(dataset: Dataset) -> str:
    named = (dataset.name, dataset.robot, dataset.env, dataset.recorded_in)
    parts = [*(camera.key for camera in dataset.cameras), *search.names_of_features(dataset)]
    return " ".join([*filter(None, named), *dataset.formats, *parts, *dataset.tasks])


def _usual_columns(catalog: Catalog) -> list[str]:
    """The columns that the list starts with: those that some dataset fills."""
    return [key for key in USUAL_COLUMNS if any(DATASET_COLUMNS[key].get(one) is not None for one in catalog.datasets)]


def _context(dataset: Dataset, catalog: Catalog, findings: list[Finding]) -> dict[str, Any]:
    env = env_of(dataset, catalog)
    unchecked = env and why_unchecked(dataset, env)
    sections = [_section(feature, dataset) for feature in dataset.features]
    episodes = datasets.known_episodes(dataset)
    return {
        "dataset": dataset,
        "findings": [finding for finding in findings if not _is_said_anyway(finding, dataset)],
        "on_frames": datasets.on_frames(dataset),
        "remarks": datasets.remarks(dataset),
        "episodes": episodes,
        "episode_lengths": episodes and datasets.episode_lengths(episodes),
        "on_episodes": datasets.on_episodes(dataset),
        "leading": datasets.leading_facts(dataset),
        "has_stats": any(dataset.best_known(feature).stats for feature in dataset.features),
        "sections": [section for section in sections if section.key not in BOOKKEEPING],
        "bookkeeping": [section for section in sections if section.key in BOOKKEEPING],
        "cameras": grid(_camera_cells(camera, dataset) for camera in dataset.cameras),
        "camera_words": search.endings_of(camera.key for camera in dataset.cameras),
        "feature_words": search.endings_of(search.names_of_features(dataset)),
        "unusual": datasets.unusual_episodes(dataset),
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
    episodes = datasets.known_episodes(dataset)
    by_reason = Counter(episode.reason for episode in datasets.outliers(dataset) or [])
    return max([len(episodes.unusual) if episodes else 0, *by_reason.values()]) >= MAX_UNUSUAL


def _camera_cells(camera: Camera, dataset: Dataset) -> dict[str, str | None]:
    modalities = [name.removeprefix("video.") for name, column in dataset.references.items() if column == camera.key]
    return {
        "Camera": camera.key,
        "Modality": ", ".join(modalities),
        "Width × height": f"{camera.width} × {camera.height}" if camera.width and camera.height else None,
        "Channels": str(camera.channels) if camera.channels else None,
        "Holds": f"depth{f' in {camera.depth_unit}' if camera.depth_unit else ''}" if camera.is_depth_map else None,
        "Codec": camera.codec,
        "fps": figure(camera.fps) if camera.fps else None,
    }


@dataclass(frozen=True)
class FeatureTable:
    words: dict[str, Cells]  # by heading; these may wrap
    numbers: dict[str, Cells]
    index_heading: str
    indices: list[str]
    plotted: Feature | None = None  # the feature whose ranges stand at the end of the rows


@dataclass(frozen=True)
class FeatureSection:
    """All that a page says of one feature."""

    key: str
    size: str
    notes: list[str]
    tables: list[FeatureTable]
    is_folded: bool = False


def _section(feature: Feature, dataset: Dataset) -> FeatureSection:
    if feature.key in dataset.placeholders:
        return FeatureSection(feature.key, _size(feature), ["It is all zeros: a placeholder, not data."], [])
    tables = [_dimensions(without_misfits(dataset.best_known(feature)), dataset), _misfits(feature)]
    return FeatureSection(
        feature.key,
        _size(feature),
        list(_notes(feature, dataset)),
        [table for table in tables if table.words or table.numbers],
        is_folded=feature.key in BOOKKEEPING or feature.layout == "channel" or feature.rows > MAX_OPEN_ROWS,
    )


def _size(feature: Feature) -> str:
    """Its dtype and shape. Statistics alone give only a length."""
    if feature.dtype is None and feature.shape is not None:
        return wording.count(feature.shape[0], "dimension")
    return feature.text


def _notes(feature: Feature, dataset: Dataset) -> Iterator[str]:
    names = dataset.declared_names.get(feature.key)
    sources = dict.fromkeys(_SOURCES.get(label.source, label.source) for label in feature.labels.values())
    if sources:
        yield f"Names are from {' and '.join(sources)}."
    elif names and feature.kind == "numeric":
        yield f"Its names are not one for each dimension: {wording.listed(names, most=12)}."
    elif feature.layout == "each" and feature.rows > 1:
        yield "The files don't name its dimensions."
    if source := datasets.statistics_source(dataset, feature):
        yield f"The figures are from {source}."
    is_depth_map = any(camera.is_depth_map for camera in dataset.cameras if camera.key == feature.key)
    if feature.stats and feature.layout == "channel" and not is_depth_map:
        yield "Its statistics are per channel, where LeRobot scales a colour from 0 to 1."
    if feature.stats and feature.layout == "pooled":
        yield "Its statistics run along the last axis." if feature.rows > 1 else "Only its extremes are kept."
    if (column := dataset.column(feature)) and column.not_finite:
        yield "Values that are not finite are left out."
    if column and column.motions:
        yield from _motions(column.motions)
    if misfits := misfit_statistics(feature):
        lengths = " or ".join(dict.fromkeys(f"{len(values):,}" for values in misfits.values()))
        which = ("stated " if column else "") + ", ".join(misfits)
        yield (
            f"Its {which} {'has' if len(misfits) == 1 else 'have'} a length of {lengths}, not "
            f"{feature.rows:,}. The files don't say which dimension each value belongs to, so they stand apart."
        )


def _motions(motions: dict[int, Motion]) -> Iterator[str]:
    followed = {"absolute": "the state, as absolute targets do", "delta": "the state's change, as deltas do"}
    for motion, what in followed.items():
        if rows := [row for row, found in motions.items() if found == motion]:
            yield f"At index {wording.spans(rows)}, it follows {what}."


def _dimensions(feature: Feature, dataset: Dataset) -> FeatureTable:
    rows = range(feature.rows)
    slices = [dataset.slice_at(feature.key, row) if feature.layout == "each" else None for row in rows]

    def of_slices(read: Callable[[Slice], str | None]) -> Cells:
        return [read(part) if part else None for part in slices]

    is_named_by_slices = all(label.source == "modality" for label in feature.labels.values())
    words: dict[str, Cells] = {
        "Name": [feature.labels[row].name if row in feature.labels else None for row in rows],
        "Slice": [] if is_named_by_slices else of_slices(lambda part: part.name),
        "Values": of_slices(lambda part: ", ".join(filter(None, [part.motion, part.rotation_type]))),
        "Normalised": [wording.yes_no(value) for value in dataset.mask(feature)],
    }
    bounds = [feature.bounds(row) for row in rows]
    numbers = {"Low": [low for low, _ in bounds], "High": [high for _, high in bounds]}
    numbers |= (feature.stats or Stats()).columns()
    is_one_row_for_all = feature.layout == "pooled" and feature.rows == 1
    return FeatureTable(
        words=_filled(words),
        numbers=_filled({heading: _figures(values, feature.rows) for heading, values in numbers.items()}),
        index_heading="Channel" if feature.layout == "channel" else "Index",
        indices=["all"] if is_one_row_for_all else list(map(str, rows)),
        plotted=feature if feature.stats else None,
    )


def _misfits(feature: Feature) -> FeatureTable:
    """The statistics that belong to no dimension, in the order of the file."""
    misfits = misfit_statistics(feature)
    length = max(map(len, misfits.values()), default=0)
    numbers = {name: _figures(values, length) for name, values in misfits.items()}
    return FeatureTable({}, _filled(numbers), "Place in the file", list(map(str, range(length))))


def _figures(values: Sequence[float | None], length: int) -> Cells:
    padded = [*values, *[None] * (length - len(values))]
    return [None if value is None else figure(value) for value in padded]


def _filled(columns: dict[str, Cells]) -> dict[str, Cells]:
    return {heading: cells for heading, cells in columns.items() if any(cells)}
