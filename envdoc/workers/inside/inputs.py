"""Records what can change a worker's answer, for the cache.

What Python reads is recorded file by file. Native code reads unseen, so where the user's own code runs, or an env is
pointed at a file, the whole folder around it counts.
"""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from envdoc import paths
from envdoc.plumbing.secrets import Secrets
from envdoc.workers.runner import project_copy
from envdoc.workers.runner.messages import Inputs

_WRITING = os.O_WRONLY | os.O_APPEND | os.O_TRUNC | os.O_CREAT
_UNSTEADY = re.compile(r"^/(proc|sys|dev)(/|$)|[/\\]__pycache__([/\\]|$)|\.cpython-[\w.-]+\.pyc(\.\d+)?$")
_MODEL_FILES = (".xml", ".urdf", ".mjcf", ".sdf", ".usd", ".usda")  # they include their neighbours
_STARTS_A_PROCESS = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty"}
_MULTIPROCESSING = {"multiprocessing.popen_spawn_posix", "multiprocessing.popen_forkserver"}  # these are not audited
_ENVIRONMENT: Any = type(os.environ)
_real_stat, _real_lookup, _real_names = os.stat, _ENVIRONMENT.__getitem__, _ENVIRONMENT.__iter__


class Recorder:
    def __init__(self, root: Path, scratch: Path, secrets: Secrets) -> None:
        self._root, self._scratch, self._secrets = root, str(scratch), secrets
        self._known_modules: set[str] = set()
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._folders: set[Path] = set()
        self._imported: set[str] = set()
        self._variables: set[str] = set()
        self._listed_variables = self._has_children = False
        self.missed_file = False
        self.left_out: str | None = None  # a file that the env looked for, and that the copy of the project lacks
        self.can_be_cached = True
        sys.addaudithook(self._audit)
        self._watch_file_tests()
        self._watch_variables()
        _compile_edited_source()

    def forget(self) -> None:
        """Start a task's record; the suite's import has its own."""
        self._known_modules = set(sys.modules)
        self._listed_variables = self._has_children = False
        for seen in (self._read, self._folders, self._imported, self._variables):
            seen.clear()

    def watch_named(self, values: Iterable[object], with_folders: bool = False) -> None:
        """Counts the files that an env's settings name as read, and with them those that they may include."""
        for text in _texts(values):
            path = Path(os.path.normpath(self._root / os.path.expanduser(text)))  # noqa: PTH111
            if not os.access(path, os.R_OK):
                continue
            if path.is_dir():
                if with_folders and path not in self._root.parents:
                    self._folders.add(path)
            elif path.suffix:
                self._read.add(str(path))
                if self._is_in_project(str(path)):
                    self._folders.add(self._root)
                elif path.suffix in _MODEL_FILES:
                    self._folders.add(path.parent)

    def note_not_found(self, error: FileNotFoundError) -> None:
        """Notes whether the project may have what the env missed: the file, or the folder to write it in."""
        if not isinstance(error.filename, str | os.PathLike):  # it was raised by hand, or by native code
            self.missed_file = True
            return
        path = Path(paths.without_folders(os.fspath(error.filename), self._root))
        is_there = os.access(self._root / path, os.F_OK)
        if self._is_in_a_copy():
            self.left_out = self.left_out or (str(path) if is_there else None)
        elif not os.path.isabs(error.filename) or os.fspath(error.filename).startswith(self._scratch):  # noqa: PTH117
            self.missed_file |= is_there or (len(path.parts) > 1 and os.access(self._root / path.parent, os.F_OK))

    def _is_in_a_copy(self) -> bool:
        return paths.as_original(_working_folder(), self._root) != _working_folder()

    def variables_at_hand(self) -> dict[str, str]:
        """The environment, less each plain word that no Python code has read: an error would hold that by chance."""
        every = {name: _real_lookup(os.environ, name) for name in _real_names(os.environ)}
        return {name: value for name, value in every.items() if name in self._variables or not value.isalpha()}

    def inputs(self) -> Inputs:
        every = {
            name: paths.as_original(file, self._root)
            for name, module in list(sys.modules.items())
            if isinstance(file := _attribute(module, "__file__"), str)
        }
        loaded = {name: file for name, file in every.items() if name not in self._known_modules}
        has_children = self._has_children or not _MULTIPROCESSING.isdisjoint(sys.modules)
        # A child process may read any Python file, even around the modules that the suite's import loaded.
        own = {name: file for name, file in (every if has_children else loaded).items() if _is_users_code(file)}
        folders = self._folders | {self._folder_around(name, file) for name, file in own.items()}
        if self._is_in_a_copy():
            folders.add(self._root)
        # A module may yet appear where an import failed, or in front of one that is installed.
        shadowed = {name for name, file in loaded.items() if "." not in name and paths.is_installed(file)}
        absent = {place for name in (self._imported - sys.modules.keys()) | shadowed for place in _places_for(name)}
        read = self._stored((self._read | absent | set(loaded.values())) - self._written)
        around, written = self._stored(map(str, folders)), self._stored(self._written)
        return Inputs(
            paths=read,
            folders=around,
            written=written,
            can_be_cached=self.can_be_cached and not self._secrets.knows("\n".join([*read, *around, *written])),
            variables=sorted(self._variables),
            all_variables=self._listed_variables,
            has_children=has_children,
        )

    def _stored(self, found: Iterable[str]) -> list[str]:
        """The paths that matter, as the cache may hold them."""
        kept = (
            path.encode(errors="replace").decode()
            for path in found
            if not (paths.is_stdlib(path) or path.startswith(self._scratch) or _UNSTEADY.search(path))
        )
        return sorted(map(paths.from_home, kept))

    def _is_in_project(self, file: str) -> bool:
        return file.startswith(f"{self._root}{os.sep}") and not paths.is_installed(file)

    def _folder_around(self, module: str, file: str) -> Path:
        """The project that one of the user's modules belongs to: this one, another checkout, or else its package."""
        if self._is_in_project(file):
            return self._root
        above = list(Path(file).parents)
        packages = module.count(".") + (Path(file).stem == "__init__")
        top = min(max(packages - 1, 0), len(above) - 1)
        checkouts = (folder for folder in above[top : top + 3] if packages and _is_checkout(folder))
        return next(checkouts, above[top])

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._note(arguments[0], self._written if arguments[2] & _WRITING else self._read)
        elif event in ("os.listdir", "os.scandir"):
            if "importlib" not in sys._getframe(1).f_code.co_filename:
                self._note("." if arguments[0] is None else arguments[0], self._read)
        elif event == "os.rename":
            self._note(arguments[1], self._written)
        elif event in _STARTS_A_PROCESS:
            self._has_children |= not str(sys._getframe(1).f_globals.get("__package__")).startswith("envdoc.")
        elif event == "import":
            self._imported.add(arguments[0])

    def _note(self, path: object, into: set[str]) -> None:
        if not isinstance(path, str | bytes | os.PathLike):
            return
        text = os.fsdecode(path)
        folder = "" if os.path.isabs(text) else _working_folder()  # noqa: PTH117
        whole = str(Path(folder, text)) if folder else text
        if into is self._read and (original := paths.as_original(whole, self._root)) != whole:
            into.add(original)  # what is read in a copy of the project depends on the original
            if project_copy.is_left_out(text):
                self.left_out = text
            return
        if not os.path.isabs(text):  # noqa: PTH117
            # What is missing from the scratch folder may be found in the project's, now or later.
            is_scratch = folder.startswith(self._scratch)
            if is_scratch and (into is self._written or os.access(text, os.F_OK)):
                return
            text = str((self._root if is_scratch else Path(folder)) / text)
        into.add(os.path.normpath(text) if into is self._written else text)

    def _watch_file_tests(self) -> None:
        """Records `os.stat`, which tests for a file or gives its size, and which Python does not audit."""

        def watched_stat(path: Any, **options: Any) -> os.stat_result:
            try:
                status = _real_stat(path, **options)
            except FileNotFoundError:
                self._note(path, self._read)
                in_project = self._root / os.fsdecode(path)
                self.missed_file |= bool(in_project.suffix) and os.access(in_project, os.R_OK)
                raise
            if stat.S_ISREG(status.st_mode):
                self._note(path, self._read)
            return status

        for abilities in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if _real_stat in abilities:
                abilities.add(watched_stat)
        os.stat = watched_stat

    def _watch_variables(self) -> None:
        """Records reads of the environment, which Python does not audit."""

        def lookup(environment: Any, name: Any) -> Any:
            self._variables.add(os.fsdecode(name))
            return _real_lookup(environment, name)

        def names(environment: Any) -> Any:
            self._listed_variables = True
            return _real_names(environment)

        _ENVIRONMENT.__getitem__, _ENVIRONMENT.__iter__ = lookup, names


def _texts(values: Iterable[object], depth: int = 0) -> Iterator[str]:
    """The strings and paths among settings, nested ones too, that could name a file."""
    for value in values:
        if isinstance(value, str | Path) and 0 < len(str(value)) < 1024 and "\0" not in str(value):
            yield str(value)
        elif isinstance(value, dict | list | tuple) and depth < 2 and len(value) < 100:
            yield from _texts(value.values() if isinstance(value, Mapping) else value, depth + 1)


def _is_users_code(file: str) -> bool:
    return os.path.isabs(file) and not paths.is_library(file)  # noqa: PTH117


def _is_checkout(folder: Path) -> bool:
    return any(os.access(folder / name, os.F_OK) for name in ("pyproject.toml", "setup.py"))


def _working_folder() -> str:
    try:
        return os.getcwd()  # noqa: PTH109
    except OSError:  # the env has removed it
        return ""


def _attribute(module: object, name: str) -> Any:
    """A module's attribute, read without waking a lazy module."""
    try:
        return object.__getattribute__(module, "__dict__").get(name)
    except AttributeError:
        return None


def _places_for(module: str) -> list[str]:
    """Where a module could appear, short of an install."""
    parent, _, name = module.rpartition(".")
    folders = _attribute(sys.modules.get(parent), "__path__") if parent else sys.path
    editable = (folder for folder in folders or [] if not paths.is_installed(folder))
    return [f"{folder}{os.sep}{name}{ending}" for folder in editable for ending in (".py", f"{os.sep}__init__.py")]


def _compile_edited_source() -> None:
    """Makes imports ignore the bytecode of the user's modules. It goes by whole seconds, and can hide an edit."""
    cached_code = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        if not _is_users_code(loader.path):
            return cached_code(loader, name)
        return loader.source_to_code(loader.get_data(loader.path), loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]
