"""LeRobot's `info.json`, statistics, tasks and episodes, from v2.0 to v3.0."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt

from envdoc.datasets.part import Json, Part, Raw, add_statistics, is_per_channel, is_statistics, numbers
from envdoc.datasets.pooling import Pool
from envdoc.model.datasets import Camera
from envdoc.model.features import MAX_ROWS, STATISTICS, Feature, Label, channel_axis
from envdoc.plumbing import wording

FORMAT = "LeRobot"
MAX_TASKS = 200  # kept in the record; all are counted
BATCH = 128
_CHANNEL_NAMES = ("channel", "channels", "rgb", "c")
Count = Annotated[int, Field(ge=0, lt=2**63)]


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


class _Episode(Raw):
    length: NonNegativeInt


def is_info(found: Json) -> bool:
    return "codebase_version" in found or {"fps", "features"} <= found.keys()


def is_stats(found: Json) -> bool:
    return any(map(is_statistics, found.values()))


def is_episode_stats(found: Json) -> bool:
    return "episode_index" in found and isinstance(found.get("stats"), dict)


def is_episode(found: Json) -> bool:
    return "episode_index" in found and "length" in found


def is_task(found: Json) -> bool:
    return "task_index" in found and "task" in found


def read_info(found: Json) -> Iterator[Part]:
    info = _Info.model_validate(found)
    features = [_feature(key, column) for key, column in info.features.items()]
    images = [feature for feature in features if feature.layout == "channel"]
    facts = {
        "robot": info.robot_type,
        "fps": info.fps,
        "episodes": info.total_episodes,
        "frames": info.total_frames,
        "total_tasks": info.total_tasks,
        "splits": dict(sorted((info.splits or {}).items())),
        "cameras": sorted((_camera(image.key, info.features[image.key]) for image in images), key=lambda c: c.key),
        "declared_names": {
            key: names for key, column in sorted(info.features.items()) if (names := _names(column.names))
        },
    }
    yield Part("info", f"{FORMAT} {info.codebase_version}", facts=facts, features=features)


def read_stats(found: Json) -> Iterator[Part]:
    part = Part("stats", FORMAT)
    for key, given in found.items():
        if is_statistics(given):
            add_statistics(part, key, given)
    yield part


def read_episode_stats(episodes: Iterator[Json]) -> Iterator[Part]:
    part, seen = Part("episode stats", FORMAT), set[str]()
    pools: dict[str, Pool] = {}
    while batch := list(itertools.islice(episodes, BATCH)):
        fresh = {repr(episode["episode_index"]): episode["stats"] for episode in batch}  # one pasted twice counts once
        unseen = [stats for index, stats in fresh.items() if index not in seen]
        seen.update(fresh)
        for key in {key for stats in unseen for key in stats}:
            _add_episodes(part, pools.setdefault(key, Pool(key)), key, [stats[key] for stats in unseen if key in stats])
    yield pooled(part, pools, len(seen))


def pooled(part: Part, pools: dict[str, Pool], episodes: int) -> Part:
    part.stats = {key: stats for key, pool in pools.items() if (stats := pool.stats()).columns()}
    frames = max(
        (stats.count for key, stats in part.stats.items() if stats.count and key not in part.images), default=None
    )
    part.facts = {"episodes": episodes, "frames": frames}
    return part


def read_episodes(episodes: Iterator[Json]) -> Iterator[Part]:
    lengths = {repr(found["episode_index"]): _Episode.model_validate(found).length for found in episodes}
    yield Part("episodes", FORMAT, facts={"episodes": len(lengths), "frames": sum(lengths.values())})


def read_tasks(tasks: Iterator[Json]) -> Iterator[Part]:
    yield tasks_part(found["task"] for found in tasks)


def tasks_part(tasks: Iterable[object]) -> Part:
    rest = iter(tasks)
    kept = [str(task) for task in itertools.islice(rest, MAX_TASKS)]
    return Part("tasks", FORMAT, facts={"tasks": kept, "total_tasks": len(kept) + sum(1 for _ in rest)})


def _add_episodes(part: Part, pool: Pool, key: str, episodes: list[Any]) -> None:
    if not all(isinstance(stats, dict) for stats in episodes):
        raise ValueError(f"the statistics of {key} are not an object")
    names = ("min", "max", "mean", "std", "count") if len(episodes) > 1 else (*STATISTICS, "count")
    batch = {}
    for name in names:
        if None not in (rows := [stats.get(name) for stats in episodes]):
            values = numbers(rows, f"{name} of {key}")
            batch[name] = values.reshape(len(rows), -1)
            if is_per_channel(values.shape[1:]):
                part.images.add(key)
    pool.add(batch)


def _names(given: Any) -> list[str]:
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
    if size > MAX_ROWS:
        return Feature(**common, kind="numeric", layout="pooled")
    labels = {row: Label(name=name, source="info") for row, name in enumerate(names)} if len(names) == size else {}
    return Feature(**common, kind="numeric", rows=size, labels=labels)


def _image_axes(column: _Column) -> tuple[int | None, int | None, int | None]:
    """Height, width and channels. Some files label a HWC shape as CHW, so a label needs a size that fits it."""
    shape, names = column.shape, [name.lower() for name in _names(column.names)]
    if len(shape) == 2:
        return shape[0], shape[1], 1
    if len(shape) != 3:
        return None, None, None
    labelled = next((at for at, name in enumerate(names[:3]) if name in _CHANNEL_NAMES), None)
    by_size = channel_axis(tuple(shape))
    axis = labelled if labelled is not None and (shape[labelled] <= 4 or by_size is None) else (by_size or -1) % 3
    height, width = (size for at, size in enumerate(shape) if at != axis)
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
    )
