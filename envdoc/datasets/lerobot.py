"""LeRobot's statistics, tasks and episodes, from v2.0 to v3.0."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import NonNegativeInt

from envdoc.datasets.lerobot_info import FORMAT, is_info, read_info
from envdoc.datasets.part import (
    Json,
    Part,
    Raw,
    Reader,
    add_statistics,
    is_per_channel,
    is_statistics,
    numbers,
    one_by_one,
)
from envdoc.datasets.pooling import PooledStats
from envdoc.model.features import STATISTICS

MAX_TASKS = 200  # kept in the record; all are counted
BATCH = 128


class _Episode(Raw):
    length: NonNegativeInt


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
    part, seen = Part("episode stats", FORMAT), set[str]()
    pools: dict[str, PooledStats] = {}
    while batch := list(itertools.islice(episodes, BATCH)):
        fresh = {repr(episode["episode_index"]): episode["stats"] for episode in batch}  # one pasted twice counts once
        unseen = [stats for index, stats in fresh.items() if index not in seen]
        seen.update(fresh)
        for key in {key for stats in unseen for key in stats}:
            _add_episodes(
                part, pools.setdefault(key, PooledStats(key)), key, [stats[key] for stats in unseen if key in stats]
            )
    yield pooled(part, pools, len(seen))


def pooled(part: Part, pools: dict[str, PooledStats], episodes: int) -> Part:
    part.stats = {key: stats for key, pool in pools.items() if (stats := pool.stats()).columns()}
    frames = max(
        (stats.count for key, stats in part.stats.items() if stats.count and key not in part.images), default=None
    )
    part.fields = {"episodes": episodes, "frames": frames}
    return part


def read_episodes(episodes: Iterator[Json]) -> Iterator[Part]:
    lengths = {repr(found["episode_index"]): _Episode.model_validate(found).length for found in episodes}
    yield Part("episodes", FORMAT, fields={"episodes": len(lengths), "frames": sum(lengths.values())})


def read_tasks(tasks: Iterator[Json]) -> Iterator[Part]:
    yield tasks_part(found["task"] for found in tasks)


def tasks_part(tasks: Iterable[object]) -> Part:
    rest = iter(tasks)
    kept = [str(task) for task in itertools.islice(rest, MAX_TASKS)]
    return Part("tasks", FORMAT, fields={"tasks": kept, "total_tasks": len(kept) + sum(1 for _ in rest)})


def _add_episodes(part: Part, pool: PooledStats, key: str, episodes: list[Any]) -> None:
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


READERS = (
    Reader(FORMAT, is_episode_stats, read_episode_stats),
    Reader(FORMAT, is_episode, read_episodes),
    Reader(FORMAT, is_task, read_tasks),
    Reader(FORMAT, is_info, one_by_one(read_info)),
)
STATS_READER = Reader(FORMAT, is_stats, one_by_one(read_stats))
