"""A copy of the project, for an env that opens files by relative paths. What it writes there is thrown away.

Links are copied as what they lead to, since a write would follow a link back to the user's file.
"""

import contextlib
import itertools
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from envdoc.paths import SCRATCH_PREFIX
from envdoc.plumbing.files import MB

MAX_BYTES = 512 * MB
MAX_FILES = 50_000
ADVICE = "An env that opens a file by a relative path runs in a copy of the project. Build the path from __file__"
WHAT_IS_LEFT_OUT = f"it is past the limit of {MAX_BYTES // MB} MB, outside the project, or in a tool's folder"
_LEFT_OUT = ".left-out"
_OF_TOOLS = {".git", ".hg", ".envdoc-cache", "__pycache__", "node_modules"}
_MARKS_OF_TOOLS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", ".envdoc-pages.json"}

State = dict[Path, tuple[int, int, int]]


def has_too_many_files(root: Path) -> bool:
    return next(itertools.islice(_entries(root, Path()), MAX_FILES, None), None) is not None


def make(root: Path, copy: Path) -> None:
    """Copies the smallest files first. Those past the limit become broken links, which `is_left_out` tells."""
    copy.mkdir()
    sizes = {}
    for path, entry in _entries(root, Path()):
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
                (copy / path).symlink_to(path.name + _LEFT_OUT)
            else:
                shutil.copy2(root / path, copy / path)


def is_left_out(path: str) -> bool:
    try:
        return os.readlink(path).endswith(_LEFT_OUT) and not os.access(path, os.F_OK)  # noqa: PTH115
    except (OSError, ValueError):
        return False


def state(copy: Path) -> State:
    """What differs once an env has written there."""
    found = {}
    for path, entry in _entries(copy, Path()):
        with contextlib.suppress(OSError):
            status = entry.stat()
            found[path] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return found


def _entries(folder: Path, relative: Path, above: tuple[Path, ...] = ()) -> Iterator[tuple[Path, os.DirEntry[str]]]:
    """Each file and folder with its path from the top, but for tools' folders and links that lead in a circle."""
    above = (*above, folder.resolve())
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    if relative.parts and any(entry.name in _MARKS_OF_TOOLS for entry in entries):
        return
    for entry in entries:
        if entry.name in _OF_TOOLS or entry.name.startswith(SCRATCH_PREFIX):
            continue
        try:
            is_file, is_folder = entry.is_file(), entry.is_dir()
        except OSError:  # a link to where this user may not look
            continue
        if is_file:
            yield relative / entry.name, entry
        elif is_folder and not any(outer.is_relative_to(Path(entry.path).resolve()) for outer in above):
            yield relative / entry.name, entry
            yield from _entries(Path(entry.path), relative / entry.name, above)
