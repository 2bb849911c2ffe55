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
from envdoc.probe.runner.protocol import Inputs, Outcome, Task

FOLDER = ".envdoc-cache"
VERSION = 1
MAX_HASHED_BYTES = 4 * files.MB  # larger files, and installed ones, go by size and time


def prepared_folder(root: Path) -> Path:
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
        self._contexts: dict[str, str] = {}
        self._machine = [VERSION, sys.version, self._environment["PYTHONPATH"], project.timeout, project.memory]
        self.problem: str | None = None

    def add_suite(self, suite: str, listing: Outcome) -> None:
        """Whatever the suite's import read can change any of its envs."""
        if self._enabled and not self._touched(listing.inputs):
            self._contexts[suite] = _digest(self._machine, installed.listing(), self._state(listing.inputs))

    def get(self, suite: str, task: Task, registration: str) -> Outcome | None:
        if suite in self._contexts:
            with contextlib.suppress(OSError, ValueError):  # absent or damaged
                seal, _, body = self._file(suite, task).read_bytes().partition(b"\n")
                outcome = Outcome.model_validate_json(body)
                if seal == self._seal(suite, registration, outcome.inputs, body):
                    return outcome
        return None

    def put(self, suite: str, task: Task, registration: str, outcome: Outcome) -> None:
        # Other failures may pass by themselves, so they are tried again.
        lasting = outcome.status in ("ok", "missing-dependency")
        if suite not in self._contexts or not lasting or self._touched(outcome.inputs):
            return
        body = outcome.model_dump_json(exclude_defaults=True).encode()
        try:
            prepared_folder(self._folder.parent)
            files.write_whole(
                self._file(suite, task), self._seal(suite, registration, outcome.inputs, body) + b"\n" + body
            )
        except EnvdocError as error:
            self.problem = f"Results are not cached: {error}"

    def _file(self, suite: str, task: Task) -> Path:
        return self._folder / _digest(suite, task.model_dump_json())[:32]

    def _seal(self, suite: str, registration: str, inputs: Inputs, body: bytes) -> bytes:
        return f"v{VERSION} {_digest(self._contexts[suite], registration, self._state(inputs), body)}".encode()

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
