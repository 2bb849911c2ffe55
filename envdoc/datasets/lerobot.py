"""LeRobot's statistics, tasks and episodes, from v2.0 to v3.0."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from envdoc.datasets.episode_stats import POOLED, EpisodeStats
from envdoc.datasets.lengths import Lengths
from envdoc.datasets.lerobot_info import FORMAT, is_info, read_info
from envdoc.datasets.part import Count, Json, Part, Raw, Reader, add_statistics, is_statistics, numbers, one_by_one
from envdoc.model.datasets import Episodes
from envdoc.model.features import STATISTICS

MAX_TASKS = 200  # kept in the record; all are counted
BATCH = 128


class _Indexed(Raw):
    episode_index: Count


class _Episode(_Indexed):
    length: Count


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
    yield whole.part()


def _arrays(key: str, episodes: list[Any]) -> dict[str, Any]:
    """One feature's statistics, each as an array with a row per episode. Only a lone episode needs its quantiles."""
    if not all(isinstance(stats, dict) for stats in episodes):
        raise ValueError(f"the statistics of {key} are not an object")
    names = POOLED if len(episodes) > 1 else (*STATISTICS, "count")
    given = {name: [stats.get(name) for stats in episodes] for name in names}
    return {name: numbers(rows, f"{name} of {key}") for name, rows in given.items() if None not in rows}


def read_episodes(episodes: Iterator[Json]) -> Iterator[Part]:
    lengths = Lengths()
    for episode in map(_Episode.model_validate, episodes):
        lengths.add([episode.episode_index], [episode.length])
    yield episodes_part(lengths.summary(drop_copies=True))


def episodes_part(listed: Episodes | None) -> Part:
    counts = {"episodes": listed.count, "frames": listed.frames} if listed else {"episodes": 0, "frames": 0}
    return Part("episodes", FORMAT, fields=counts | {"listed": listed})


def read_tasks(tasks: Iterator[Json]) -> Iterator[Part]:
    yield tasks_part(found["task"] for found in tasks)


def tasks_part(tasks: Iterable[object]) -> Part:
    rest = iter(tasks)
    kept = [str(task) for task in itertools.islice(rest, MAX_TASKS)]
    return Part("tasks", FORMAT, fields={"tasks": kept, "total_tasks": len(kept) + sum(1 for _ in rest)})


READERS = (
    Reader(FORMAT, is_episode_stats, read_episode_stats),
    Reader(FORMAT, is_episode, read_episodes),
    Reader(FORMAT, is_task, read_tasks),
    Reader(FORMAT, is_info, one_by_one(read_info)),
)
STATS_READER = Reader(FORMAT, is_stats, one_by_one(read_stats))
