"""Finds a folder's files of frames, and holds what they gave against its lists of episodes and tasks."""

import glob
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from envdoc.datasets.part import Part
from envdoc.datasets.stream import LFS_POINTER
from envdoc.model.base import Record
from envdoc.model.datasets import MAX_UNUSUAL, Dataset, Frames, UnknownTask, WrongLength
from envdoc.model.features import MAX_ROWS

ANY_FRAMES = "data/**/*.parquet"
MAX_POINTER_BYTES = 1024


@dataclass(frozen=True)
class Source:
    """The frames to read."""

    paths: list[Path]
    shapes: dict[str, list[int]]  # of the numeric columns
    rows: dict[str, int]  # how many values each of a column's statistics has
    root: Path  # of the project


class Reading(Record):
    """What the frames gave, before they are held against any list."""

    frames: Frames = Frames()
    lengths: dict[int, int] = {}  # by episode
    tasks: dict[int, int] = {}  # each index, with the first episode that has it


Measure = Callable[[Source, Dataset], Reading]


def frames_of(dataset: Dataset, parts: dict[str, Part], folder: Path, root: Path, measure: Measure) -> Frames:
    found = _paths(folder, parts["info"].data_path)
    paths = [path for path in found if not _is_pointer(path)]
    numeric = [one for one in dataset.features if one.kind == "numeric" and 0 < (one.size or 0) <= MAX_ROWS]
    numeric = [one for one in numeric if re.match(r"bool|u?int|float|double|half", one.dtype or "")]
    source = Source(paths, {one.key: one.shape or [] for one in numeric}, {one.key: one.rows for one in numeric}, root)
    reading = measure(source, dataset) if paths else Reading()

    listed = parts["episodes"].lengths.by_index() if paths and "episodes" in parts else {}
    wrong = _wrong_lengths(reading, listed, is_full_list=bool(listed) and len(listed) >= (dataset.episodes or 0))
    tasks = reading.tasks.items() if "tasks" in parts else []
    unknown = [(task, episode) for task, episode in tasks if task not in parts["tasks"].task_indices][:MAX_UNUSUAL]
    return reading.frames.model_copy(
        update={
            "pointers": len(found) - len(paths),
            "is_whole": reading.frames.files == len(found) and _has_every_episode(reading, listed, dataset),
            "wrong_lengths": wrong[:MAX_UNUSUAL],
            "wrong_length_count": len(wrong),
            "unknown_tasks": [UnknownTask(task=str(task), episodes=[episode]) for task, episode in unknown],
        }
    )


def _paths(folder: Path, data_path: str | None) -> list[Path]:
    """The files that `data_path` describes, or else all under `data/`. None outside the folder is named."""
    pattern = "*".join(map(glob.escape, re.split(r"(?:\{[^{}]*\})+", data_path or "")))
    is_inside = re.fullmatch(r"(\w[^/\\:]*/)+[^/\\:]*\.parquet", pattern)
    for one in (pattern, ANY_FRAMES) if is_inside else (ANY_FRAMES,):
        if names := sorted(glob.glob(one, root_dir=folder, recursive=True)):  # noqa: PTH207  (it skips hidden files)
            return [folder / name for name in names]
    return []


def _is_pointer(path: Path) -> bool:
    """Whether a file stands in for one that was not downloaded: Git LFS's pointer, or a link to nothing."""
    if not path.is_file():
        return True
    try:
        return path.stat().st_size <= MAX_POINTER_BYTES and LFS_POINTER.encode() in path.read_bytes()
    except OSError:
        return False  # reading it will name the cause


def _wrong_lengths(reading: Reading, listed: dict[int, int], is_full_list: bool) -> list[WrongLength]:
    """The episodes that were read and are not as listed. One that is missing is no fault."""
    wrong = []
    for index, found in sorted(reading.lengths.items()):
        stated = listed.get(index)
        may_be_cut = reading.frames.unreadable and found < (stated or 0)
        if found != stated and (stated is not None or is_full_list) and not may_be_cut:
            wrong.append(WrongLength(index=index, listed=stated, found=found))
    return wrong


def _has_every_episode(reading: Reading, listed: dict[int, int], dataset: Dataset) -> bool:
    if not reading.frames.count:
        return False
    if not reading.lengths or dataset.episodes is None:
        return dataset.frames is not None and reading.frames.count >= dataset.frames
    empty = sum(length == 0 for length in listed.values())
    return len(reading.lengths) + empty >= dataset.episodes or reading.frames.count == dataset.frames
