"""Keeps each outcome for as long as nothing that it was made from has changed."""

import contextlib
import hashlib
import os
import stat
import sys
import time
from pathlib import Path

from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.plumbing import files
from envdoc.probe import installed, paths
from envdoc.probe.runner.host import worker_environment
from envdoc.probe.runner.protocol import Inputs, Order, Outcome

FOLDER = ".envdoc-cache"
VERSION = 2
MAX_HASHED_BYTES = 4 * files.MB  # larger files, and installed ones, go by size and time


def prepared_folder(root: Path) -> Path:
    """The cache's folder, made so that git ignores it."""
    if not (root / FOLDER / ".gitignore").exists():
        files.write_whole(root / FOLDER / ".gitignore", "*\n")
    return root / FOLDER


class Cache:
    def __init__(self, project: Project) -> None:
        self._folder = project.root / FOLDER
        self._enabled = project.cache
        self._environment = worker_environment(project.root)
        self._started = time.time()
        self._states: dict[str, str] = {}
        self._machine = [VERSION, sys.version, self._environment["PYTHONPATH"], project.timeout, project.memory]
        self.problem: str | None = None

    def context(self, outcome: Outcome) -> str | None:
        """The state of all that an outcome was made from, for those that build on it. None keeps them uncached."""
        if not self._enabled or self._touched(outcome.inputs):
            return None
        return _digest(self._machine, installed.listing(), self._state(outcome.inputs))

    def get(self, order: Order, context: str | None) -> Outcome | None:
        if context is not None:
            with contextlib.suppress(OSError, ValueError):  # absent or damaged
                seal, _, body = self._file(order).read_bytes().partition(b"\n")
                outcome = Outcome.model_validate_json(body)
                if seal == self._seal(context, outcome.inputs, body):
                    return outcome
        return None

    def put(self, order: Order, context: str | None, outcome: Outcome) -> None:
        # Other failures may pass by themselves, so they are tried again.
        lasting = outcome.status in ("ok", "missing-dependency")
        if context is None or not lasting or self._touched(outcome.inputs):
            return
        body = outcome.model_dump_json(exclude_defaults=True).encode()
        try:
            prepared_folder(self._folder.parent)
            files.write_whole(self._file(order), self._seal(context, outcome.inputs, body) + b"\n" + body)
        except EnvdocError as error:
            self.problem = f"Results are not cached: {error}"

    def _file(self, order: Order) -> Path:
        return self._folder / _digest(order.launch.model_dump_json(), order.task)[:32]

    def _seal(self, context: str, inputs: Inputs, body: bytes) -> bytes:
        return f"v{VERSION} {_digest(context, self._state(inputs), body)}".encode()

    def _state(self, inputs: Inputs) -> str:
        for path in inputs.paths:
            if path not in self._states:
                self._states[path] = _path_state(path)
        values = [(name, self._environment.get(name)) for name in inputs.variables]
        return _digest(inputs.paths, [self._states[path] for path in inputs.paths], values)

    def _touched(self, inputs: Inputs) -> bool:
        """Whether a file changed during this run, so that the worker may have read the old one."""
        for path in inputs.paths:
            with contextlib.suppress(OSError, ValueError):
                if not paths.is_installed(path) and self._started <= Path(path).stat().st_mtime <= time.time():
                    return True
        return False


def _path_state(path: str) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116  (thousands of paths; pathlib doubles the time)
        if stat.S_ISDIR(status.st_mode):
            return _digest(sorted(entry.name for entry in Path(path).iterdir() if entry.name != "__pycache__"))
        if paths.is_installed(path) or status.st_size > MAX_HASHED_BYTES or not stat.S_ISREG(status.st_mode):
            return f"{status.st_size} {status.st_mtime_ns}"
        return _digest(Path(path).read_bytes())
    except (OSError, ValueError):
        return "absent"


def _digest(*parts: object) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(part if isinstance(part, bytes) else ascii(part).encode())
    return total.hexdigest()
