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
        before, self._seen = self._seen, {}
        changed: dict[str, float] = {}
        edited_python = set()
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
                    if old[0] and path.endswith(".py"):
                        edited_python.add(path)
        changed |= {self._top + name: 0 for name in before}  # removed
        self._is_saved &= not before
        by_others = changed.keys() - written
        if by_others:
            self._generations["all"] = uuid.uuid4().hex
        if by_others - edited_python:
            self._generations["but_python"] = uuid.uuid4().hex
        return min(max((changed[path] for path in by_others), default=0), time.time())

    def save(self) -> None:
        if not self._is_saved and not self.is_too_big:
            body = json.dumps([self._generations, self._seen]).encode()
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


def _read(stored: Path) -> tuple[dict[str, str], Seen]:
    """The generations and the files as the last run left them; new generations if that is absent or damaged."""
    with contextlib.suppress(OSError, ValueError):
        seal, _, body = stored.read_bytes().partition(b"\n")
        if seal.decode() == hashlib.sha256(body).hexdigest():
            generations, seen = json.loads(body)
            return generations, seen
    return dict.fromkeys(("all", "but_python"), uuid.uuid4().hex), {}
