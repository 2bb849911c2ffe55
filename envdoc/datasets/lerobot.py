"""LeRobot's JSON, from v2.0 to v3.0: `info.json` with its features and cameras, statistics, tasks and episodes."""

import itertools
import math
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from pydantic import Field

from envdoc.datasets.episode_stats import POOLED, EpisodeStats
from envdoc.datasets.lengths import Lengths
from envdoc.datasets.part import Count, Json, JsonKind, Part, Raw, add_statistics, is_statistics, numbers, one_by_one
from envdoc.model.datasets import Camera
from envdoc.model.features import MAX_ROWS, STATISTICS, Feature, Label, channel_axis
from envdoc.plumbing import wording

FORMAT = "LeRobot"
_CHANNEL_NAMES = ("channel", "channels", "rgb", "c")

MAX_TASKS = 200  # kept in the record; all are counted
MAX_NAMERS = 6  # episodes that are kept for each task
BATCH = 128


class _Column(Raw):
    dtype: str
    shape: list[Count] = Field(max_length=32)
    names: Any = None
    info: Json | None = None
    video_info: Json | None = None


class _Info(Raw):
    codebase_version: str
    fps: int | float = Field(ge=0, le=1e9)
    features: dict[str, _Column]
    robot_type: str | None = None
    total_episodes: Count | None = None
    total_frames: Count | None = None
    total_tasks: Count | None = None
    splits: dict[str, str] | None = None
    data_path: str | None = None


def is_info(found: Json) -> bool:
    return "codebase_version" in found or {"fps", "features"} <= found.keys()


def read_info(found: Json) -> Iterator[Part]:
    info = _Info.model_validate(found)
    features = [_feature(key, column) for key, column in info.features.items()]
    images = [feature for feature in features if feature.layout == "channel"]
    totals = {"episodes": info.total_episodes, "frames": info.total_frames, "total_tasks": info.total_tasks}
    fields = totals | {
        "stated_totals": [name for name, total in totals.items() if total is not None],
        "robot": info.robot_type,
        "fps": info.fps,
        "splits": dict(sorted((info.splits or {}).items())),
        "cameras": sorted((_camera(image.key, info.features[image.key]) for image in images), key=lambda c: c.key),
        "declared_names": {
            key: names for key, column in sorted(info.features.items()) if (names := _names(column.names))
        },
    }
    yield Part("info", FORMAT, info.codebase_version, fields=fields, features=features, data_path=info.data_path)


def _names(given: Any) -> list[str]:
    """A feature's names as one list. Files give a list, nested lists, lists by group, or an index by name."""
    if isinstance(given, dict):
        is_indexed = all(isinstance(index, int) for index in given.values())
        return sorted(given, key=given.__getitem__) if is_indexed else _names(list(given.values()))
    if isinstance(given, list):
        return [name for item in given for name in _names(item)]
    return [] if given is None else [str(given)]


def _feature(key: str, column: _Column) -> Feature:
    names, size = _names(column.names), math.prod(column.shape)
    common: Json = {
        "key": key,
        "dtype": column.dtype,
        "shape": column.shape,
        "text": f"{column.dtype} {wording.shape(column.shape)}",
    }
    if column.dtype in ("image", "video"):
        return Feature(**common, kind=column.dtype, layout="channel", rows=min(_image_axes(column)[2] or 1, MAX_ROWS))
    if column.dtype in ("string", "language"):
        return Feature(**common, kind=column.dtype)
    if column.dtype not in np.sctypeDict:
        return Feature(**common, kind="unknown", rows=0)
    if size > MAX_ROWS:
        return Feature(**common, kind="numeric", layout="pooled")
    labels = {row: Label(name=name, source="info") for row, name in enumerate(names)} if len(names) == size else {}
    return Feature(**common, kind="numeric", rows=size, labels=labels)


def _image_axes(column: _Column) -> tuple[int | None, int | None, int | None]:
    """An image's height, width and channels. Some files label a HWC shape as CHW, so a label must fit the size."""
    shape, names = column.shape, [name.lower() for name in _names(column.names)]
    if len(shape) == 2:
        return shape[0], shape[1], 1
    if len(shape) != 3:
        return None, None, None
    by_size = channel_axis(tuple(shape))
    axis = 0 if by_size == -3 else 2
    labelled = next((at for at, name in enumerate(names[:3]) if name in _CHANNEL_NAMES), None)
    if labelled is not None and (shape[labelled] <= 4 or by_size is None):
        axis = labelled
    height, width = (size for at, size in enumerate(shape) if at != axis)
    if [name for name in names if name in ("height", "width")] == ["width", "height"]:
        height, width = width, height
    return height, width, shape[axis]


def _camera(key: str, column: _Column) -> Camera:
    details, (height, width, channels) = (column.video_info or {}) | (column.info or {}), _image_axes(column)
    return Camera(
        key=key,
        height=height,
        width=width,
        channels=channels,
        codec=details.get("video.codec"),
        fps=details.get("video.fps"),
        video_height=details.get("video.height"),
        video_width=details.get("video.width"),
        is_depth_map=bool(details.get("is_depth_map") or details.get("video.is_depth_map")),
        depth_unit=details.get("depth_unit"),
    )


class _Indexed(Raw):
    episode_index: Count


class _Episode(_Indexed):
    length: Count
    tasks: Any = None


def is_stats(found: Json) -> bool:
    return any(map(is_statistics, found.values()))


def is_episode_stats(found: Json) -> bool:
    return "episode_index" in found and isinstance(found.get("stats"), dict)


def is_episode(found: Json) -> bool:
    return "episode_index" in found and "length" in found


def is_task(found: Json) -> bool:
    return "task_index" in found and "task" in found


def read_stats(found: Json) -> Iterator[Part]:
    part = Part("stats", FORMAT)
    for key, given in found.items():
        if is_statistics(given):
            add_statistics(part, key, given)
    yield part


def read_episode_stats(episodes: Iterator[Json]) -> Iterator[Part]:
    whole, seen = EpisodeStats(), set[int]()
    while batch := list(itertools.islice(episodes, BATCH)):
        given = {_Indexed.model_validate(episode).episode_index: episode["stats"] for episode in batch}
        unseen = {index: stats for index, stats in given.items() if index not in seen}  # one pasted twice counts once
        seen.update(unseen)
        # Episodes of merged datasets may differ in their features.
        for keys, run in itertools.groupby(unseen.items(), lambda episode: episode[1].keys()):
            indices = [index for index, _ in run]
            whole.add(indices, {key: _arrays(key, [given[index][key] for index in indices]) for key in keys})
    yield whole.part(FORMAT)


def _arrays(key: str, episodes: list[Any]) -> dict[str, Any]:
    """One feature's statistics, each as an array with a row per episode. Only a lone episode needs its quantiles."""
    if not all(isinstance(stats, dict) for stats in episodes):
        raise ValueError(f"the statistics of {key} are not an object")
    names = POOLED if len(episodes) > 1 else (*STATISTICS, "count")
    given = {name: [stats.get(name) for stats in episodes] for name in names}
    return {name: numbers(rows, f"{name} of {key}") for name, rows in given.items() if None not in rows}


def read_episodes(episodes: Iterator[Json]) -> Iterator[Part]:
    listing = EpisodeList()
    for episode in map(_Episode.model_validate, episodes):
        listing.add(episode.episode_index, episode.length, episode.tasks)
    yield listing.part(drop_copies=True)


class EpisodeList:
    """The episodes that one file or several list, with the tasks that they name."""

    def __init__(self) -> None:
        self._lengths = Lengths()
        self._tasks: dict[str, list[int]] = {}

    def add(self, index: int, length: int, tasks: object) -> None:
        self._lengths.add([index], [length])
        for task in tasks if isinstance(tasks, list) else [tasks]:
            if task not in (None, ""):
                namers = self._tasks.setdefault(_task_key(task), [])
                if len(namers) < MAX_NAMERS and index not in namers:
                    namers.append(index)

    def part(self, drop_copies: bool = False) -> Part:
        listed = self._lengths.summary(drop_copies=drop_copies)
        counts = {"episodes": listed.count, "frames": listed.frames} if listed else {"episodes": 0, "frames": 0}
        fields = counts | {"listed": listed}
        return Part("episodes", FORMAT, fields=fields, lengths=self._lengths, named_tasks=self._tasks)


def _task_key(given: object) -> str:
    """A task's text or index, the same however it was typed."""
    if isinstance(given, float) and given.is_integer():
        return str(int(given))
    return " ".join(unicodedata.normalize("NFKC", str(given)).split())


def read_tasks(tasks: Iterator[Json]) -> Iterator[Part]:
    yield tasks_part((found["task_index"], found["task"]) for found in tasks)


def tasks_part(tasks: Iterable[tuple[object, object]]) -> Part:
    """The list of tasks, from the index and the text of each."""
    part, kept, count = Part("tasks", FORMAT), list[str](), 0
    for index, task in tasks:
        count += 1
        part.task_texts.add(_task_key(task))
        if (number := _task_key(index)).isdecimal():
            part.task_indices.add(int(number))
        if count <= MAX_TASKS:
            kept.append(str(task))
    part.fields = {"tasks": kept, "total_tasks": count, "last_task": max(part.task_indices, default=None)}
    return part


KINDS = (
    JsonKind(FORMAT, is_episode_stats, read_episode_stats),
    JsonKind(FORMAT, is_episode, read_episodes),
    JsonKind(FORMAT, is_task, read_tasks),
    JsonKind(FORMAT, is_info, one_by_one(read_info)),
)
STATS_KIND = JsonKind(FORMAT, is_stats, one_by_one(read_stats))
