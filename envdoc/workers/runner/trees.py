"""Walks a project's files, and notices any change among them.

No hook sees native code open a file, or Python test for one. So the cache assumes that an env may have used any file
of the tree around its code.
"""

import contextlib
import hashlib
import itertools
import json
import os
import re
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from envdoc.paths import SCRATCH_PREFIX
from envdoc.plumbing import files

MAX_FILES = 200_000
# What is not hashed goes by size and time, so that a fresh checkout of it counts as a change.
MAX_HASHED_FILE = 4 * files.MB
MAX_HASHED_BYTES = 128 * files.MB
MAX_HASHED_FILES = 10_000
_OF_TOOLS = {".git", ".hg", ".envdoc-cache", "__pycache__", "node_modules"}
_MARKS_OF_TOOLS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", ".buildinfo", ".envdoc-pages.json"}
# The names of what changes often, and an env is very unlikely to need. If one opens such a file, it counts by itself.
_NO_INPUT = re.compile(
    r"""
      (README|LICENSE).* | .*\.(md|markdown|rst|adoc|ipynb|tex|pdf|log)               # documents
    | .*[~\#] | \.\#.* | \..*(\.sw.|swp) | \.(idea|vscode|obsidian|history|DS_Store)  # editors
    | \.(git.*|svn|jj|venv|tox|nox|coverage.*|hypothesis|ipynb_checkpoints|.*cache)   # other tools
    | _build | \..*envdoc-.*                                                          # output, whole or in the making
    """,
    re.VERBOSE,
)


class FileState(NamedTuple):
    stamp: str  # its size and times
    hash: str | None = None  # of its content, within the limits above


def walk(top: str, skips: Callable[[os.DirEntry[str]], bool] = lambda _: False) -> Iterator[os.DirEntry[str]]:
    """Each file and folder below `top`, a folder before its content, but for tools' folders and what `skips`.

    Links are followed, unless they lead back to a folder on the way there.
    """
    waiting = [(top, [Path(top).resolve()])]
    while waiting:
        folder, route = waiting.pop()
        for entry in _entries(folder, is_top=folder == top):
            if skips(entry):
                continue
            with contextlib.suppress(OSError):  # a link to where this user may not look
                if entry.is_file():
                    yield entry
                elif entry.is_dir():
                    real = Path(entry.path).resolve() if entry.is_symlink() else route[-1] / entry.name
                    if not (entry.is_symlink() and any(outer.is_relative_to(real) for outer in route)):
                        yield entry
                        waiting.append((entry.path, [*route, real]))


def _entries(folder: str, is_top: bool) -> list[os.DirEntry[str]]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return []
    if not is_top and any(entry.name in _MARKS_OF_TOOLS for entry in entries):
        return []
    return [entry for entry in entries if entry.name not in _OF_TOOLS and not entry.name.startswith(SCRATCH_PREFIX)]


class Tree:
    """A folder's files, but for documents, the files of editors and other tools, and `ignored`.

    A generation is a word that stays the same for as long as they do. What an env itself writes there is no change.
    One generation leaves out edits to Python files, for workers whose every import and read of those was recorded.
    """

    def __init__(self, top: str, ignored: Collection[str], stored: Path) -> None:
        self._top, self._ignored, self._stored = top, ignored, stored
        self._generations, self._seen = _read(stored)
        self._is_saved = bool(self._seen)
        self.is_too_big = False
        self._hashed_bytes = self._hashed_files = 0

    def generation(self, with_python: bool) -> str:
        return self._generations["all" if with_python else "but_python"]

    def look(self, written: set[str]) -> float:
        """Brings the generations up to date. Returns the time of the latest change, or 0."""
        found = dict(itertools.islice(self._files(), MAX_FILES + 1))
        if len(found) > MAX_FILES:
            self.is_too_big = True
            return 0
        before = self._seen
        self._seen = {name: self._state(name, status, before.get(name)) for name, status in found.items()}
        self._is_saved &= self._seen == before

        came_or_went = before.keys() ^ found.keys()
        edited = {name for name in before.keys() & found.keys() if not _is_same(before[name], self._seen[name])}
        changed = {name for name in came_or_went | edited if self._top + name not in written}
        if changed:
            self._advance("all", changed)
        if any(name in came_or_went or not name.endswith(".py") for name in changed):
            self._advance("but_python", changed)
        return min(max((found[name].st_ctime for name in changed & found.keys()), default=0), time.time())

    def _advance(self, kind: str, changed: set[str]) -> None:
        """Runs that see the same change come to the same generation, so that shards can fill one cache together."""
        change = [self._generations[kind], *((name, self._seen.get(name)) for name in sorted(changed))]
        self._generations[kind] = hashlib.sha256(json.dumps(change).encode()).hexdigest()[:32]

    def save(self) -> None:
        if not self._is_saved and not self.is_too_big:
            body = json.dumps([self._generations, self._seen]).encode()
            files.write_whole(self._stored, hashlib.sha256(body).hexdigest().encode() + b"\n" + body)
            self._is_saved = True

    def _files(self) -> Iterator[tuple[str, os.stat_result]]:
        for entry in walk(self._top, skips=self._is_no_input):
            with contextlib.suppress(OSError):  # it has just gone
                if entry.is_file():
                    yield entry.path.removeprefix(self._top), entry.stat()

    def _is_no_input(self, entry: os.DirEntry[str]) -> bool:
        return bool(_NO_INPUT.fullmatch(entry.name)) or entry.path in self._ignored

    def _state(self, name: str, status: os.stat_result, before: FileState | None) -> FileState:
        """A file is read only if its stamp is new."""
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        if before and before.stamp == stamp:
            return before
        return FileState(stamp, self._hash(self._top + name, status.st_size))

    def _hash(self, path: str, size: int) -> str | None:
        if size > MAX_HASHED_FILE or self._hashed_bytes > MAX_HASHED_BYTES or self._hashed_files > MAX_HASHED_FILES:
            return None
        self._hashed_bytes += size
        self._hashed_files += 1
        try:
            return hashlib.sha256(Path(path).read_bytes()).hexdigest()[:24]
        except OSError:
            return None


def _is_same(old: FileState, new: FileState) -> bool:
    return old.stamp == new.stamp or (old.hash is not None and old.hash == new.hash)


def _read(stored: Path) -> tuple[dict[str, str], dict[str, FileState]]:
    """The generations and the files as the last run left them; new generations if that is absent or damaged."""
    with contextlib.suppress(OSError, ValueError):
        seal, _, body = stored.read_bytes().partition(b"\n")
        if seal.decode() == hashlib.sha256(body).hexdigest():
            generations, seen = json.loads(body)
            return generations, {name: FileState(*state) for name, state in seen.items()}
    return dict.fromkeys(("all", "but_python"), ""), {}
