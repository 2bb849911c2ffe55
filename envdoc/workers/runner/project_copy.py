"""A copy of the project, for an env that opens files by relative paths. What it writes there is thrown away.

Links are copied as what they lead to, since a write would follow a link back to the user's file. A file past the limit
is left out, and an empty one stands in for it. So an env that tests for it first goes on to open it, which is seen.
"""

import contextlib
import itertools
import os
import shutil
from pathlib import Path

from envdoc.plumbing.files import MB, Stamps, stamps
from envdoc.workers.runner import trees

MAX_BYTES = 512 * MB
MAX_FILES = 50_000
ADVICE = "An env that opens a file by a relative path runs in a copy of the project. Build the path from __file__"
WHAT_IS_LEFT_OUT = f"it is past the limit of {MAX_BYTES // MB} MB, outside the project, or in a tool's folder"
_LEFT_OUT_TIME = 555_555_554  # the time of change that marks a stand-in, until an env writes its own file there


def has_too_many_files(root: Path) -> bool:
    return next(itertools.islice(trees.walk(str(root)), MAX_FILES, None), None) is not None


def make(root: Path, copy: Path) -> None:
    """Copies the smallest files first."""
    copy.mkdir()
    sizes = {}
    for entry in trees.walk(str(root)):
        path = Path(entry.path).relative_to(root)
        with contextlib.suppress(FileNotFoundError):
            if entry.is_dir():
                (copy / path).mkdir()
            else:
                sizes[path] = entry.stat().st_size
    room = MAX_BYTES
    for path in sorted(sizes, key=lambda path: (sizes[path], path)):
        room -= sizes[path]
        with contextlib.suppress(PermissionError, FileNotFoundError):  # the env could not read it either
            if room < 0:
                (copy / path).touch()
                os.utime(copy / path, (_LEFT_OUT_TIME, _LEFT_OUT_TIME))
            else:
                shutil.copy2(root / path, copy / path)


def is_left_out(path: str) -> bool:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return False
    return (status.st_size, status.st_mtime) == (0, _LEFT_OUT_TIME)


def state(copy: Path) -> Stamps:
    """What differs once an env has written there."""
    return stamps(entry.path for entry in trees.walk(str(copy)))
