"""Reads a project's datasets at its depth, and keeps what their frames gave for as long as the files stay."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from envdoc import datasets
from envdoc.collect.measure import Progress
from envdoc.config import DatasetSource, Project
from envdoc.datasets import reader
from envdoc.datasets.frames.reading import Reading, Source
from envdoc.errors import EnvdocError
from envdoc.model.datasets import Dataset
from envdoc.plumbing import files
from envdoc.workers.runner import cache


def read(
    sources: Iterable[DatasetSource], project: Project, progress: Progress, name: str | None = None
) -> list[Dataset]:
    """The datasets at some paths, or the one of this `name`."""

    def measure(source: Source, dataset: Dataset) -> Reading:
        entry = project.root / cache.FOLDER / f"frames-{cache.digest(source.paths[0])[:24]}"
        state = _state(source)  # before the read, so that a file which changes meanwhile is read again
        if project.cache:
            with contextlib.suppress(OSError, ValueError):  # absent or damaged
                seal, _, body = entry.read_bytes().decode().partition("\n")
                if seal == cache.digest(state, body):
                    return Reading.model_validate_json(body)

        from envdoc.datasets.frames import measuring  # late: pyarrow is slow to import

        stage = f"Reading the frames of {dataset.name}"
        reading = measuring.measure(source, lambda done: progress(stage, done, max(done, dataset.frames or 0)))
        if project.cache and not reading.frames.unreadable:  # a disk's fault may pass by itself
            with contextlib.suppress(EnvdocError):  # a folder that can't be written costs only time
                cache.prepared_folder(project.root)
                body = reading.model_dump_json(exclude_defaults=True)
                files.write_whole(entry, f"{cache.digest(state, body)}\n{body}")
        return reading

    return reader.read(sources, project.root, None if project.depth == "spec" else measure, name)


def _state(source: Source) -> str:
    """A word that changes with the frames' files, the features' shapes, or the code that reads them."""
    code = sorted(Path(datasets.__file__).parent.rglob("*.py"))
    return cache.digest(files.stamps([*source.paths, *code]), source.shapes, source.rows, source.root)
