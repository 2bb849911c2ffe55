"""Tells which of a site's inputs were saved."""

import contextlib
import os
import queue
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

# Other files count only where the project names them or an env reads them: a log that grows must not start builds.
_READ_BY_SIMULATORS = (".xml", ".urdf", ".sdf", ".stl", ".obj", ".cfg", ".wad")  # in native code, which is not seen
SOURCE_SUFFIXES = (".py", ".md", ".rst", ".toml", ".yml", ".yaml", *_READ_BY_SIMULATORS)
QUIET_SECONDS = 0.05  # an editor saves in several steps
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


@dataclass(frozen=True)
class SiteInputs:
    """The files that a site is built from. Paths are resolved."""

    sources: set[Path]  # folders in which source files count
    named: set[Path]  # files, and folders in which any file counts
    output: Path  # the folder in which none does

    def include(self, path: Path, is_folder: bool) -> bool:
        holders = (self.named | self.sources) if is_folder or path.suffix in SOURCE_SUFFIXES else self.named
        routes = (path.relative_to(holder).parts for holder in holders if path.is_relative_to(holder))
        return not path.is_relative_to(self.output) and any(not any(map(_is_litter, route)) for route in routes)

    def watches(self) -> set[tuple[Path, bool]]:
        """The folders to watch, and whether each is watched in depth."""
        found = {watch for path in self.sources | self.named if path.is_dir() for watch in self._cover(path)}
        found |= {(path.parent, False) for path in self.named if path.is_file()}
        deep = {folder for folder, is_deep in found if is_deep}
        return {(folder, is_deep) for folder, is_deep in found if deep.isdisjoint(folder.parents)}

    def _cover(self, folder: Path) -> Iterator[tuple[Path, bool]]:
        """Watches for a folder that leave out the output, and large trees such as `.venv`: the system has few."""
        inner = [path for path in folder.iterdir() if path.is_dir() and not path.is_symlink()]
        kept = [path for path in inner if path != self.output and not _belongs_to_a_tool(path)]
        is_deep = kept == inner and not self.output.is_relative_to(folder)
        yield folder, is_deep
        if not is_deep:
            for path in kept:
                yield from self._cover(path)


class SaveWatcher(events.FileSystemEventHandler):
    """Collects the inputs that change, until it is closed."""

    def __init__(self, inputs: SiteInputs) -> None:
        self._inputs = inputs
        self._is_scheduled = False
        self._saved: queue.SimpleQueue[Path] = queue.SimpleQueue()
        self._observer = Observer()
        self._observer.start()

    def watch(self, inputs: SiteInputs) -> None:
        """Watch these from now on. Raises OSError where the system has no watches left."""
        if self._is_scheduled and inputs == self._inputs:
            return
        self._inputs, self._is_scheduled = inputs, True
        self._observer.unschedule_all()
        for folder, is_deep in sorted(inputs.watches()):
            self._observer.schedule(self, str(folder), recursive=is_deep, event_filter=_CHANGES)

    def wait(self, written: set[Path]) -> set[Path]:
        """Block until inputs are saved, and return them. What the last build has `written` does not count."""
        their_folders = {folder for path in written for folder in path.parents}
        saved = set(self._until_quiet()) - written - their_folders
        while not saved:
            saved.update(self._until_quiet())
        return saved

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for name in filter(None, (event.src_path, event.dest_path)):
            path = Path(os.fsdecode(name))
            if self._inputs.include(path, event.is_directory):
                if event.is_directory:  # a folder that came or went may need other watches
                    self._is_scheduled = False
                self._saved.put(path)

    def _until_quiet(self) -> Iterator[Path]:
        with contextlib.suppress(queue.Empty):
            while True:
                yield self._saved.get(timeout=QUIET_SECONDS)


def _is_litter(name: str) -> bool:
    """Whether a file or folder is one that an editor, Python or another tool leaves behind."""
    return name.startswith((".", "#")) or name.endswith("~") or name == "__pycache__"


def _belongs_to_a_tool(folder: Path) -> bool:
    is_environment = any(os.access(folder / mark, os.F_OK) for mark in ("pyvenv.cfg", "conda-meta"))
    is_closed = not os.access(folder, os.R_OK)
    return is_environment or is_closed or folder.name.startswith(".") or folder.name == "node_modules"
