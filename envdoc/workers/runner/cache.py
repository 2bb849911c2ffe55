"""Keeps each outcome for as long as nothing that it may have been made from has changed.

An entry is a file named after its order. It holds a seal, and then the outcome with the list of its inputs. The seal
is a hash of the outcome, of the state of those inputs, and of a context: the state of what the task builds on. For
the listing of a suite that is the machine, and for an env it is the listing's inputs too. An entry is used only if the
same seal comes out now, so a stale one and a damaged one are the same case.

Inputs are looked at after the worker has read them. So if one changed while envdoc ran, the outcome is not kept.
"""

import contextlib
import functools
import hashlib
import os
import re
import stat
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from envdoc import paths
from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.plumbing import files, harmless
from envdoc.plumbing.secrets import MASK
from envdoc.workers import installed
from envdoc.workers.runner import trees
from envdoc.workers.runner.messages import Inputs, Order, Outcome
from envdoc.workers.runner.pool import worker_environment

if TYPE_CHECKING:
    import filelock

FOLDER = ".envdoc-cache"
VERSION = 4
# They differ in each terminal and CI run. To an env that goes through all variables, they are no change.
_OF_THE_SESSION = re.compile(
    r"_|(OLD)?PWD|SHLVL|WINDOWID|PYTEST_CURRENT_TEST|\w*SESSION\w*|(SSH|GITHUB|TMUX|VSCODE|SLURM|PBS)\w*"
)


def prepared_folder(root: Path) -> Path:
    """The cache's folder, made so that git ignores it."""
    if not (root / FOLDER / ".gitignore").exists():
        files.write_whole(root / FOLDER / ".gitignore", "*\n")
    return root / FOLDER


def turn(root: Path, name: str, waits: bool = True) -> "filelock.BaseFileLock":
    """A lock that keeps other envdoc processes of this project from the same work. It is freed if its holder dies."""
    import filelock  # late: slow to import

    return filelock.FileLock(prepared_folder(root) / f"{name}.lock", blocking=waits)


class Cache:
    """The cache for one run. `ignored` are the project's files and folders that no env reads, such as the site."""

    def __init__(self, project: Project, ignored: Iterable[Path] = ()) -> None:
        self._folder = project.root / FOLDER
        self._ignored = {os.path.normpath(project.root / path) for path in ignored}
        self._variables = {name: _compared(name, value) for name, value in worker_environment(project.root).items()}
        self._started = time.time()
        self._state_of = functools.cache(_path_state)  # most envs of a suite read the same files
        self._trees: dict[str, trees.Tree] = {}
        self._unsteady: set[str] = set()  # trees that changed after this run began
        self._written: set[str] = set()
        self._has_grown = False
        self.problem: str | None = None
        settings = [project.timeout, project.import_timeout, project.memory, self._variables["PYTHONPATH"]]
        self.machine = digest(VERSION, sys.version, settings, installed.listing()) if project.cache else None

    def context(self, outcome: Outcome) -> str | None:
        """The context for outcomes that build on this one. None keeps them out of the cache."""
        if self.machine is None or not self._is_steady(outcome.inputs):
            return None
        return digest(self.machine, self._state(outcome.inputs))

    def get(self, order: Order, context: str | None) -> Outcome | None:
        if context is not None:
            with contextlib.suppress(OSError, ValueError):  # absent or damaged
                seal, _, body = self._file(order).read_bytes().partition(b"\n")
                outcome = Outcome.model_validate_json(body)
                if seal == self._seal(context, outcome.inputs, body):
                    return outcome
        return None

    def put(self, order: Order, context: str | None, outcome: Outcome) -> None:
        self._written.update(map(os.path.expanduser, outcome.inputs.written))
        if context is None or not outcome.is_lasting or not self._is_steady(outcome.inputs):
            return
        body = outcome.model_dump_json(exclude_defaults=True).encode()
        self._save({self._file(order): self._seal(context, outcome.inputs, body) + b"\n" + body})
        self._has_grown = True

    def close(self) -> None:
        """Notes what the envs wrote. If anything else changed while they ran, what they gave is void."""
        if self._has_grown or self._written:
            for tree in self._trees.values():
                tree.look(self._written)
        if self._trees:
            self._save({})

    def _save(self, entries: dict[Path, bytes]) -> None:
        """Writes the entries, after the trees that they rest on. A failure is a warning, never an error."""
        try:
            prepared_folder(self._folder.parent)
            for tree in self._trees.values():
                tree.save()
            for file, content in entries.items():
                files.write_whole(file, content)
        except EnvdocError as error:
            self.problem = f"Results are not cached: {error}"

    def _file(self, order: Order) -> Path:
        return self._folder / digest(order.launch.model_dump_json(), order.task)[:32]

    def _seal(self, context: str, inputs: Inputs, body: bytes) -> bytes:
        return f"v{VERSION} {digest(context, self._state(inputs), body)}".encode()

    def _state(self, inputs: Inputs) -> str:
        states = [self._state_of(path) for path in inputs.paths]
        names = inputs.variables
        if inputs.all_variables:
            names = sorted(name for name in self._variables if not _OF_THE_SESSION.fullmatch(name))
        values = [(name, self._variables.get(name)) for name in names]
        generations = [self._tree(folder).generation(with_python=inputs.has_children) for folder in inputs.folders]
        return digest(inputs.paths, states, values, generations)

    def _tree(self, folder: str) -> trees.Tree:
        if folder not in self._trees:
            top = Path(folder).expanduser()
            tree = trees.Tree(str(top), self._ignored, self._folder / f"tree-{digest(folder)[:16]}")
            if tree.look(self._written) >= self._started or tree.is_too_big:
                self._unsteady.add(folder)
            if tree.is_too_big:
                self.problem = f"Results are not cached: {top} holds more than the limit of {trees.MAX_FILES:,} files."
            self._trees[folder] = tree
        return self._trees[folder]

    def _is_steady(self, inputs: Inputs) -> bool:
        """Whether the inputs are known, and unchanged since this run began: the worker may have read older ones."""
        for folder in inputs.folders:
            self._tree(folder)
        if self._unsteady.intersection(inputs.folders) or not inputs.can_be_cached:
            return False
        for path in (path for path in inputs.paths if not paths.is_library(path)):
            with contextlib.suppress(OSError, ValueError):
                if self._started <= os.stat(os.path.expanduser(path)).st_mtime <= time.time():  # noqa: PTH111, PTH116
                    return False
        return True


def _compared(name: str, value: str) -> str:
    """What counts of an environment variable. Of a secret it is only that it is set, so a rotated one is no change."""
    for secret in harmless.secrets_in_variable(name, value):
        value = value.replace(secret, MASK)
    return value


def _path_state(path: str) -> str:
    """A word that changes when the file does, or the names in the folder."""
    path = os.path.expanduser(path)  # noqa: PTH111
    try:
        status = os.stat(path)  # noqa: PTH116  (thousands of paths; pathlib doubles the time)
        if stat.S_ISDIR(status.st_mode):
            names = (entry.name for entry in Path(path).iterdir())
            return digest(sorted(name for name in names if name not in ("__pycache__", FOLDER)))
        if paths.is_library(path) or status.st_size > trees.MAX_HASHED_FILE or not stat.S_ISREG(status.st_mode):
            return f"{status.st_size} {status.st_mtime_ns}"
        return digest(Path(path).read_bytes())
    except (OSError, ValueError):
        return "absent"


def digest(*parts: object) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(part if isinstance(part, bytes) else ascii(part).encode())
    return total.hexdigest()
