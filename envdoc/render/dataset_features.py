"""The table of one dataset feature, with only the columns that its files fill."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from envdoc.model.datasets import BOOKKEEPING, Dataset, Slice, misfit_statistics, without_misfits
from envdoc.model.features import Feature, Stats
from envdoc.plumbing import wording
from envdoc.views.dataset_words import figure

MAX_OPEN_ROWS = 32
_SOURCES = {"info": "its info file", "modality": "its slices"}
_MOTIONS = {True: "absolute", False: "delta", None: None}
Cells = list[str | None]  # None is what the files don't say


@dataclass(frozen=True)
class Table:
    words: dict[str, Cells]  # by heading; these may wrap
    numbers: dict[str, Cells]
    index_heading: str
    indices: list[str]
    plotted: Feature | None = None  # the feature whose ranges stand at the end of the rows


@dataclass(frozen=True)
class Section:
    """All that a page says of one feature."""

    key: str
    size: str
    notes: list[str]
    tables: list[Table]
    is_folded: bool = False


def section(feature: Feature, dataset: Dataset) -> Section:
    if feature.key in dataset.placeholders:
        return Section(feature.key, _size(feature), ["It is all zeros: a placeholder, not data."], [])
    tables = [_dimensions(without_misfits(feature), dataset), _misfits(feature)]
    return Section(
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
    if feature.stats and feature.layout == "channel":
        yield "Its statistics are per channel, where LeRobot scales a colour from 0 to 1."
    if feature.stats and feature.layout == "pooled":
        yield "Its statistics run along the last axis." if feature.rows > 1 else "Only its extremes are kept."
    if misfits := misfit_statistics(feature):
        lengths = " or ".join(dict.fromkeys(f"{len(values):,}" for values in misfits.values()))
        yield (
            f"Its {', '.join(misfits)} {'has' if len(misfits) == 1 else 'have'} a length of {lengths}, not "
            f"{feature.rows:,}. The files don't say which dimension each value belongs to, so they stand apart."
        )


def _dimensions(feature: Feature, dataset: Dataset) -> Table:
    rows = range(feature.rows)
    slices = [dataset.slice_at(feature.key, row) if feature.layout == "each" else None for row in rows]

    def of_slices(read: Callable[[Slice], str | None]) -> Cells:
        return [read(part) if part else None for part in slices]

    is_named_by_slices = all(label.source == "modality" for label in feature.labels.values())
    words: dict[str, Cells] = {
        "Name": [feature.labels[row].name if row in feature.labels else None for row in rows],
        "Slice": [] if is_named_by_slices else of_slices(lambda part: part.name),
        "Values": of_slices(lambda part: ", ".join(filter(None, [_MOTIONS[part.absolute], part.rotation_type]))),
        "Normalised": [wording.yes_no(value) for value in dataset.mask(feature)],
    }
    bounds = [feature.bounds(row) for row in rows]
    numbers = {"Low": [low for low, _ in bounds], "High": [high for _, high in bounds]}
    numbers |= (feature.stats or Stats()).columns()
    is_one_row_for_all = feature.layout == "pooled" and feature.rows == 1
    return Table(
        words=_filled(words),
        numbers=_filled({heading: _figures(values, feature.rows) for heading, values in numbers.items()}),
        index_heading="Channel" if feature.layout == "channel" else "Index",
        indices=["all"] if is_one_row_for_all else list(map(str, rows)),
        plotted=feature if feature.stats else None,
    )


def _misfits(feature: Feature) -> Table:
    """The statistics that belong to no dimension, in the order of the file."""
    misfits = misfit_statistics(feature)
    length = max(map(len, misfits.values()), default=0)
    numbers = {name: _figures(values, length) for name, values in misfits.items()}
    return Table({}, _filled(numbers), "Place in the file", list(map(str, range(length))))


def _figures(values: Sequence[float | None], length: int) -> Cells:
    padded = [*values, *[None] * (length - len(values))]
    return [None if value is None else figure(value) for value in padded]


def _filled(columns: dict[str, Cells]) -> dict[str, Cells]:
    return {heading: cells for heading, cells in columns.items() if any(cells)}
