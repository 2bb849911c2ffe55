"""Notices any change among the files of a folder, since native code opens them where no hook can see."""

import contextlib
import hashlib
import json
import os
import time
import uuid
from collections.abc import Collection, Iterator
from pathlib import Path

from envdoc.plumbing import files

MAX_FILES = 200_000
# What is not hashed goes by size and time, so that a fresh checkout of it counts as a change.
MAX_HASHED_FILE = 4 * files.MB
MAX_HASHED_BYTES = 128 * files.MB
MAX_HASHED_FILES = 10_000
_DOCUMENTS = (".md", ".markdown", ".rst", ".adoc", ".ipynb", ".tex", ".pdf", ".log", "~", "#")
_OF_TOOLS = {"__pycache__", "node_modules", "_build"}
_MARKS_OF_TOOLS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", ".buildinfo", ".envdoc-pages.json"}

Seen = dict[str, list[str]]  # by relative path: the file's size and times, then the hash of its content, if taken


class Tree:
    """A folder's files, but for documents, hidden files, tools' folders and `ignored`.

    Its generation is a word that stays the same for as long as they do. What an env itself writes there is no change.
    """

    def __init__(self, top: str, ignored: Collection[str], stored: Path) -> None:
        self._top, self._ignored, self._stored = top, ignored, stored
        self.generation, self._seen = _read(stored)
        self._is_saved = bool(self._seen)
        self.is_too_big = False
        self._hashed_bytes = self._hashed_files = 0

    def look(self, written: Collection[str]) -> float:
        """Brings the generation up to date. Returns the time of the latest change, or 0."""
        before, self._seen = self._seen, {}
        changed = {}
        for path, status in self._files():
            if len(self._seen) == MAX_FILES:
                self.is_too_big = True
                return 0
            name, stamp = path[len(self._top) :], f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            old = before.pop(name, [""])
            self._seen[name] = new = old if old[0] == stamp else [stamp, *self._hash(path, status.st_size)]
            if new is not old:
                self._is_saved = False
                if len(new) == 1 or new[1:] != old[1:]:
                    changed[path] = status.st_ctime
        changed |= {self._top + name: 0 for name in before}  # removed
        times = [min(when, time.time()) for path, when in changed.items() if path not in written]
        if times:
            self.generation, self._is_saved = uuid.uuid4().hex, False
        return max(times, default=0)

    def save(self) -> None:
        if not self._is_saved and not self.is_too_big:
            body = json.dumps([self.generation, self._seen]).encode()
            files.write_whole(self._stored, hashlib.sha256(body).hexdigest().encode() + b"\n" + body)
            self._is_saved = True

    def _files(self) -> Iterator[tuple[str, os.stat_result]]:
        waiting, followed = [self._top], {os.path.realpath(self._top)}
        while waiting:
            folder = waiting.pop()
            for entry in self._entries(folder):
                with contextlib.suppress(OSError):  # a broken link, or a file that has just gone
                    if entry.is_file():
                        yield entry.path, entry.stat()
                    elif entry.is_dir() and not entry.is_symlink():
                        waiting.append(entry.path)
                    elif entry.is_dir() and (target := os.path.realpath(entry.path)) not in followed:
                        followed.add(target)
                        waiting.append(entry.path)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            entries = list(os.scandir(folder))
        except OSError:
            return []
        if folder != self._top and any(entry.name in _MARKS_OF_TOOLS for entry in entries):
            return []
        return [entry for entry in entries if _counts(entry.name) and entry.path not in self._ignored]

    def _hash(self, path: str, size: int) -> list[str]:
        if size > MAX_HASHED_FILE or self._hashed_bytes > MAX_HASHED_BYTES or self._hashed_files > MAX_HASHED_FILES:
            return []
        self._hashed_bytes += size
        self._hashed_files += 1
        try:
            return [hashlib.sha256(Path(path).read_bytes()).hexdigest()[:24]]
        except OSError:
            return []


def _counts(name: str) -> bool:
    return not (name.startswith((".", "README", "LICENSE")) or name.endswith(_DOCUMENTS) or name in _OF_TOOLS)


def _read(stored: Path) -> tuple[str, Seen]:
    """The generation and the files as the last run left them; a new generation if that is absent or damaged."""
    with contextlib.suppress(OSError, ValueError):
        seal, _, body = stored.read_bytes().partition(b"\n")
        if seal.decode() == hashlib.sha256(body).hexdigest():
            generation, seen = json.loads(body)
            return generation, seen
    return uuid.uuid4().hex, {}
