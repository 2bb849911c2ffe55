"""A copy of the project, for an env that opens files by relative paths. What it writes there is thrown away.

Links are copied as what they lead to, since a write would follow a link back to the user's file.
"""

import contextlib
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from envdoc.plumbing.files import MB

MAX_BYTES = 512 * MB
MAX_FILES = 50_000
_OF_TOOLS = {".git", ".hg", ".envdoc-cache", "__pycache__", "node_modules"}
_MARKS_OF_TOOLS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", ".envdoc-pages.json"}

State = dict[Path, tuple[int, int, int]]


def why_too_big(root: Path) -> str | None:
    """Why the project cannot be copied, if it can't. It stops counting at the limit."""
    sizes: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for path, entry in _entries(root, Path()):
        counts[path.parts[0]] += 1
        with contextlib.suppress(OSError):
            sizes[path.parts[0]] += entry.stat().st_size
        for tally, limit, words in (
            (sizes, MAX_BYTES, f"{MAX_BYTES // MB} MB"),
            (counts, MAX_FILES, f"{MAX_FILES:,} files"),
        ):
            if tally.total() > limit:
                return (
                    "An env that opens a file by a relative path runs in a copy of the project, which is past the "
                    f"limit of {words} (see {tally.most_common(1)[0][0]}). Build the path from __file__ instead"
                )
    return None


def make(root: Path, copy: Path) -> None:
    copy.mkdir()
    for path, entry in _entries(root, Path()):
        with contextlib.suppress(PermissionError, FileNotFoundError):  # the env could not read it either
            if entry.is_dir():
                (copy / path).mkdir()
            else:
                shutil.copy2(entry.path, copy / path)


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
        path = Path(entry.path)
        if entry.name in _OF_TOOLS or entry.name.startswith("envdoc-scratch-"):
            continue
        if os.path.isfile(path):  # noqa: PTH113  (pathlib raises where it may not look)
            yield relative / entry.name, entry
        elif os.path.isdir(path) and not any(outer.is_relative_to(path.resolve()) for outer in above):  # noqa: PTH112
            yield relative / entry.name, entry
            yield from _entries(path, relative / entry.name, above)
