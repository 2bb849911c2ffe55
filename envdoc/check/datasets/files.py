"""The rules that a dataset's files can be read, and fit each other and the env."""

from collections.abc import Iterator

from envdoc.check.rule import Breach, DatasetRule
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import Dataset, Slice
from envdoc.views.fit import env_of, fit, why_unchecked


def _unreadable(dataset: Dataset, _: Catalog) -> Iterator[Breach]:
    return (Breach(file.cause, file.location.file_name, file.location) for file in dataset.unreadable)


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


def _outside_env(dataset: Dataset, catalog: Catalog) -> Iterator[Breach]:
    env = env_of(dataset, catalog)
    if not env or why_unchecked(dataset, env):
        return
    for line in fit(dataset, env):
        if line.differs:
            message = f"{line.fact} is {line.a}, which does not fit {line.b} of {dataset.env or env.id}."
            yield Breach(message, line.fact, dataset.file("stats"))


RULES = (
    DatasetRule(
        name="bad-slice",
        explanation="Modality slices overlap or overrun, or read a column that is not a feature",
        find=_bad_slices,
    ),
    DatasetRule(
        name="shape-mismatch",
        explanation="A video's shape is not the height and width that its details state",
        find=_shape_mismatch,
    ),
    DatasetRule(
        name="unreadable", explanation="A file of the folder is damaged, or is a Git LFS pointer", find=_unreadable
    ),
    DatasetRule(
        name="outside-env",
        explanation="Shapes or ranges don't fit the env that it is paired with or records",
        find=_outside_env,
    ),
)
