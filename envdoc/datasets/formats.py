"""Tells a file's format by its content, and reads it."""

import itertools
from pathlib import Path

from envdoc.datasets import gr00t, lerobot, minari, normalisation, stream
from envdoc.datasets.part import Json, Part, Reader, UnknownFormat
from envdoc.errors import EnvdocError
from envdoc.plumbing import files

# The first reader that recognises an object reads it.
READERS = (
    *lerobot.READERS,
    gr00t.READER,
    *normalisation.READERS,
    minari.READER,
    lerobot.STATS_READER,  # last, since it takes any object that holds statistics
)


def read(path: Path) -> list[Part]:
    parts: list[Part] = []
    for reader, objects in itertools.groupby(stream.objects(path), _reader_for):
        if reader is None:
            *others, last = dict.fromkeys(known.format for known in READERS)
            fault = EnvdocError if parts else UnknownFormat  # after a known object, it is damage
            raise fault(
                f"{files.shown(path)} holds an object of no known format. "
                f"envdoc reads {', '.join(others)} and {last} metadata."
            )
        parts += reader.read(objects)
    return parts


def _reader_for(found: Json) -> Reader | None:
    return next((reader for reader in READERS if reader.recognises(found)), None)
