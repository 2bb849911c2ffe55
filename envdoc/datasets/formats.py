"""Tells a file's format by its content, and reads it."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

from envdoc.datasets import gr00t, lerobot, minari, normalisation, stream
from envdoc.datasets.part import Json, Part
from envdoc.errors import EnvdocError
from envdoc.plumbing import files

Reader = Callable[[Iterator[Json]], Iterator[Part]]


def _each(read: Callable[[Json], Iterator[Part]]) -> Reader:
    return lambda objects: itertools.chain.from_iterable(map(read, objects))


# The first test that an object passes gives its reader.
FORMATS: list[tuple[Callable[[Json], bool], Reader]] = [
    (lerobot.is_episode_stats, lerobot.read_episode_stats),
    (lerobot.is_episode, lerobot.read_episodes),
    (lerobot.is_task, lerobot.read_tasks),
    (lerobot.is_info, _each(lerobot.read_info)),
    (minari.is_metadata, _each(minari.read_metadata)),
    (gr00t.is_modality, _each(gr00t.read_modality)),
    (normalisation.is_openpi, _each(normalisation.read_openpi)),
    (normalisation.is_openvla, _each(normalisation.read_openvla)),
    (normalisation.is_octo, _each(normalisation.read_octo)),
    (lerobot.is_stats, _each(lerobot.read_stats)),
]


def read(path: Path) -> list[Part]:
    parts: list[Part] = []
    for reader, objects in itertools.groupby(stream.objects(path), _reader_for):
        if reader is None:
            known = "LeRobot, GR00T, OpenVLA, Octo, openpi and Minari metadata"
            raise EnvdocError(f"{files.shown(path)} holds an object of no known format. envdoc reads {known}.")
        parts += reader(objects)
    return parts


def _reader_for(found: Json) -> Reader | None:
    return next((reader for recognises, reader in FORMATS if recognises(found)), None)
