"""Records the files and environment variables that a worker reads, for the cache."""

import os
import re
import sys
from collections.abc import Iterable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from envdoc.probe import paths
from envdoc.probe.runner.protocol import Inputs

_WRITING = os.O_WRONLY | os.O_APPEND | os.O_TRUNC | os.O_CREAT
_SYSTEM = re.compile(r"/(proc|sys|dev)(/|$)")
_MODEL_FILES = (".xml", ".urdf", ".mjcf")  # they include their neighbours


class Recorder:
    def __init__(self, root: Path, scratch: Path) -> None:
        self._root, self._scratch = root, str(scratch)
        self._known_modules: set[str] = set()
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._imported: set[str] = set()
        self._variables: set[str] = set()
        self.missed_file = False
        sys.addaudithook(self._audit)
        self._watch_lookups()
        _compile_edited_source()

    def forget(self) -> None:
        """Start a task's record; the suite's import has its own."""
        self._known_modules = set(sys.modules)
        for seen in (self._read, self._imported, self._variables):
            seen.clear()

    def watch_named(self, values: Iterable[object]) -> None:
        """Native code opens files unseen, so any file that an env's settings name counts as read."""
        for value in values:
            if isinstance(value, str | Path) and 0 < len(str(value)) < 256 and "\0" not in str(value):
                path = self._root / value
                if path.suffix and os.access(path, os.R_OK):
                    self._read.update(
                        map(str, path.parent.glob(f"*{path.suffix}") if path.suffix in _MODEL_FILES else [path])
                    )

    def inputs(self) -> Inputs:
        modules = [module for name, module in list(sys.modules.items()) if name not in self._known_modules]
        loaded = {file for module in modules if isinstance(file := _attribute(module, "__file__"), str)}
        absent = {place for name in self._imported - sys.modules.keys() for place in _places_for(name)}
        relevant = (
            path.encode(errors="replace").decode()
            for path in (self._read | loaded | absent) - self._written
            if not (paths.is_stdlib(path) or path.startswith(self._scratch) or _SYSTEM.match(path) or ".pyc" in path)
        )
        return Inputs(paths=sorted(relevant), variables=sorted(self._variables))

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._note(arguments[0], self._written if arguments[2] & _WRITING else self._read)
        elif event in ("os.listdir", "os.scandir"):
            if "importlib" not in sys._getframe(1).f_code.co_filename:
                self._note(arguments[0], self._read)
        elif event == "import":
            self._imported.add(arguments[0])

    def _note(self, path: object, into: set[str]) -> None:
        if isinstance(path, str | bytes | os.PathLike):
            into.add(str(self._root / os.fsdecode(path)))

    def _watch_lookups(self) -> None:
        """Python audits neither a test for a file nor a read of the environment."""
        real_stat, real_lookup = os.stat, type(os.environ).__getitem__

        def stat(path: Any, **options: Any) -> os.stat_result:
            try:
                return real_stat(path, **options)
            except FileNotFoundError:
                self._note(path, self._read)
                in_project = self._root / os.fsdecode(path)
                self.missed_file |= bool(in_project.suffix) and os.access(in_project, os.R_OK)
                raise

        def lookup(environment: Any, name: Any) -> Any:
            self._variables.add(os.fsdecode(name))
            return real_lookup(environment, name)

        for abilities in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if real_stat in abilities:
                abilities.add(stat)
        os.stat = stat
        type(os.environ).__getitem__ = lookup  # type: ignore[method-assign]


def _attribute(module: object, name: str) -> Any:
    """Without waking a lazy module."""
    try:
        return object.__getattribute__(module, "__dict__").get(name)
    except AttributeError:
        return None


def _places_for(module: str) -> list[str]:
    """Where a module that failed to import could appear, short of an install."""
    parent, _, name = module.rpartition(".")
    folders = _attribute(sys.modules.get(parent), "__path__") if parent else sys.path
    editable = (folder for folder in folders or [] if not paths.is_installed(folder))
    return [f"{folder}{os.sep}{name}{ending}" for folder in editable for ending in (".py", f"{os.sep}__init__.py")]


def _compile_edited_source() -> None:
    """Bytecode goes by size and whole seconds, so it can hide a quick edit."""
    cached_code = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        if paths.is_installed(loader.path) or paths.is_stdlib(loader.path):
            return cached_code(loader, name)
        return loader.source_to_code(loader.get_data(loader.path), loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]
