"""Records what can change a worker's answer, for the cache. When in doubt, a thing counts.

| What the env does | How it is seen | What counts |
|---|---|---|
| Opens, lists or imports | An audit hook | That file or folder |
| Reads in native code, or tests for a file | It is not | The tree around the user's code, or around a named file |
| The same, outside those trees | By the absolute paths that it names | Each as if it were read |
| Reads an environment variable | By watching `os.environ` | That variable |

An env names a path in a kwarg or an attribute. Where the user's code tests for files, its strings are names too, and so
are the environment variables that it reads. A folder that such code names counts with all that is in it.
"""

import os
import re
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from envdoc import paths
from envdoc.plumbing.secrets import Secrets
from envdoc.study.source import live
from envdoc.workers import processes
from envdoc.workers.inside import failures
from envdoc.workers.inside.misses import Misses, is_in_a_copy, working_folder
from envdoc.workers.runner.messages import Inputs

_WRITING = os.O_WRONLY | os.O_APPEND | os.O_TRUNC | os.O_CREAT
_BYTECODE = re.compile(r"[/\\]__pycache__([/\\]|$)|\.cpython-[\w.-]+\.pyc(\.\d+)?$")
_OF_THE_KERNEL = re.compile(r"/(proc|sys|dev)(/|$)")
_COULD_BE_A_PATH = re.compile(r"[^\0\ud800-\udfff]{1,1023}")
_MODEL_FILES = (".xml", ".urdf", ".mjcf", ".sdf", ".usd", ".usda")  # they include their neighbours
_FILE_TESTS = {"exists", "lexists", "isfile", "is_file", "isdir", "is_dir", "getsize", "stat", "access", "which"}
_LOADS_CODE = ("exec", "function.__new__")  # a module is imported, or a notebook's function unpickled
_STARTS_A_PROCESS = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty"}
_MULTIPROCESSING = {"multiprocessing.popen_spawn_posix", "multiprocessing.popen_forkserver"}  # these are not audited
_ENVIRONMENT: Any = type(os.environ)
_real_lookup, _real_names = _ENVIRONMENT.__getitem__, _ENVIRONMENT.__iter__


class Recorder:
    def __init__(self, root: Path, scratch: Path, secrets: Secrets) -> None:
        self._root, self._scratch, self._secrets = root, str(scratch), secrets
        self._server = os.getpid()
        self._known_modules: set[str] = set()
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._named: set[str] = set()  # never forgotten: a task may call what the import defined
        self._folders: set[Path] = set()
        self._imported: set[str] = set()
        self._variables: set[str] = set()
        self._listed_variables = self._has_children = self._tests_for_files = False
        self.misses = Misses(root, scratch)
        self.can_be_cached = True
        self.is_paused = False  # between tasks, when the server copies and removes folders
        sys.addaudithook(self._audit)
        self._watch_variables()

    def forget(self) -> None:
        """Starts a task's record. The suite's import has its own."""
        self.misses.begin_task()
        self._known_modules = set(sys.modules)
        self._listed_variables = self._has_children = False
        for seen in (self._read, self._folders, self._imported, self._variables):
            seen.clear()

    def watch_named(self, values: Iterable[object], with_folders: bool = False) -> None:
        """Counts the files that an env's settings name as read, and with them those that they may include."""
        for text in _texts(values):
            self._note_setting(text)
            path = Path(os.path.normpath(self._root / text))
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

    def note_failure(self, error: BaseException, message: str) -> None:
        """Looks in a failure for signs that a file was missing."""
        causes = failures.chain(error)
        if any(isinstance(cause, ModuleNotFoundError) for cause in causes):
            return
        if self._tests_for_files or any(map(_follows_a_file_test, causes)):
            self.can_be_cached = False  # a simulator that it looked for may be there by the next run
            self.misses.note_miss()
        for cause in causes:
            if isinstance(cause, FileNotFoundError):
                self.misses.note_not_found(cause)
        self.misses.note_failure(message)

    def variables_at_hand(self) -> dict[str, str]:
        """The environment, less each plain word that no Python code has read: an error would hold that by chance."""
        every = {name: _real_lookup(os.environ, name) for name in _real_names(os.environ)}
        return {name: value for name, value in every.items() if name in self._variables or not value.isalpha()}

    def inputs(self) -> Inputs:
        every = {
            name: paths.as_original(file, self._root)
            for name, module in list(sys.modules.items())
            if isinstance(file := live.attributes(module).get("__file__"), str)
        }
        loaded = {name: file for name, file in every.items() if name not in self._known_modules}
        if self._tests_for_files:
            self._note_globals(name for name, file in every.items() if _is_users_code(file))
        has_children = self._has_children or not _MULTIPROCESSING.isdisjoint(sys.modules)
        has_children |= any(process.pid != os.getpid() for process in processes.below(self._server))
        # A child process may read any Python file, even around the modules that the suite's import loaded.
        own = {name: file for name, file in (every if has_children else loaded).items() if _is_users_code(file)}
        folders = self._folders | {self._folder_around(name, file) for name, file in own.items()}
        if is_in_a_copy(self._root):
            folders.add(self._root)
        # A module may yet appear where an import failed, or in front of one that is installed.
        shadowed = {name for name, file in loaded.items() if "." not in name and paths.is_installed(file)}
        absent = {place for name in (self._imported - sys.modules.keys()) | shadowed for place in _places_for(name)}
        named, named_folders = self._named_paths()
        read = self._stored((self._read | named | absent | set(loaded.values())) - self._written)
        around, written = self._stored(map(str, folders | named_folders)), self._stored(self._written)
        holds_a_secret = self._secrets.knows("\n".join([*read, *around, *written]))
        return Inputs(
            paths=read,
            folders=around,
            written=written,
            can_be_cached=self.can_be_cached and not holds_a_secret,
            variables=sorted(self._variables),
            all_variables=self._listed_variables,
            has_children=has_children,
        )

    def _named_paths(self) -> tuple[set[str], set[Path]]:
        """The paths that the env may have tested for, and the folders in which it may have tested for anything."""
        names, values = set(self._named), self.variables_at_hand()
        if self._tests_for_files:
            names.update(text for text in _texts(map(values.get, self._variables)) if Path(text).is_absolute())
        found = set(filter(None, map(_first_to_appear, names)))
        folders = {Path(name) for name in found if os.path.isdir(name)}  # noqa: PTH112  (pathlib may raise)
        # The project's own tree covers its folders, and one above it holds too much.
        own = {folder for folder in folders if folder.is_relative_to(self._root) or folder in self._root.parents}
        whole = {folder for folder in folders - own if self._tests_for_files and str(folder) in self._named}
        return found - set(map(str, own)), whole

    def _stored(self, found: Iterable[str]) -> list[str]:
        """The paths that matter, as the cache may hold them."""
        lasting = (path for path in found if not (path.startswith(self._scratch) or _OF_THE_KERNEL.match(path)))
        kept = (path for path in lasting if not (paths.is_stdlib(path) or _BYTECODE.search(path)))
        return sorted(paths.from_home(path.encode(errors="replace").decode()) for path in kept)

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
        if self.is_paused:
            return
        if event in ("open", "os.mkdir") and _is_users_bytecode(arguments[0]) and _is_called_by_import():
            # Python then compiles the source. Bytecode goes by whole seconds, and so can hide an edit.
            raise PermissionError("envdoc's workers neither read nor write the bytecode of a project")
        if event == "open":
            self._note(arguments[0], is_written=bool(arguments[2] & _WRITING))
        elif event in ("os.listdir", "os.scandir") and not _is_called_by_import():
            self._note("." if arguments[0] is None else arguments[0], is_written=False)
        elif event == "os.rename":
            self._note(arguments[1], is_written=True)
        elif event in _STARTS_A_PROCESS:
            self._has_children |= _may_run_users_code(sys._getframe(1))
        elif event == "import":
            self._imported.add(arguments[0])
        elif event in _LOADS_CODE and isinstance(arguments[0], CodeType) and _is_users_code(arguments[0].co_filename):
            self._note_code(arguments[0])

    def _note(self, path: object, is_written: bool) -> None:
        if not isinstance(path, str | bytes | os.PathLike):  # a descriptor
            return
        text = os.fsdecode(path)
        whole = text if os.path.isabs(text) else str(Path(working_folder(), text))  # noqa: PTH117
        if is_written:
            self._written.add(os.path.normpath(whole))
            return
        self.misses.note_read(text)
        original = paths.as_original(whole, self._root)  # what is read in a copy depends on the project's own file
        if original.startswith(self._scratch) and not os.access(whole, os.F_OK):
            original = str(self._root / text)  # the project may have it, now or later
        self._read.add(original)

    def _note_code(self, code: CodeType) -> None:
        """If a module or a function of the user's tests for files, takes each of its strings for the name of one."""
        parts = list(_with_inner_code(code))
        if any(_FILE_TESTS.intersection(part.co_names) for part in parts):
            self._tests_for_files = True
            for part in parts:
                for text in _texts(part.co_consts):
                    self._note_name(text, is_in_a_function=part.co_name != "<module>")

    def _note_globals(self, modules: Iterable[str]) -> None:
        for module in modules:
            variables = dict(live.attributes(sys.modules.get(module)))
            for text in _texts(value for name, value in variables.items() if not name.startswith("__")):
                self._note_setting(text)

    def _note_setting(self, text: str) -> None:
        if Path(text).suffix or Path(text).is_absolute():  # a plain word may be a folder's name by chance
            self._note_name(text)

    def _note_name(self, text: str, is_in_a_function: bool = False) -> None:
        self.misses.note_name(text, is_in_a_function)
        if Path(text).is_absolute():
            self._named.add(os.path.normpath(paths.as_original(text, self._root)))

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
    """The strings and paths among values, nested ones too, that could name a file."""
    for value in values:
        if not issubclass(type(value), str | Path | dict | list | tuple):  # `isinstance` would wake a lazy object
            continue
        if isinstance(value, str | Path) and _COULD_BE_A_PATH.fullmatch(str(value)):
            yield os.path.expanduser(str(value))  # noqa: PTH111  (pathlib raises for an unknown user)
        elif isinstance(value, dict | list | tuple) and depth < 2 and len(value) < 100:
            yield from _texts(value.values() if isinstance(value, Mapping) else value, depth + 1)


def _first_to_appear(name: str) -> str | None:
    """The path if it exists, and else as much of it as must appear first. The rest may be a secret, and no path."""
    path = Path(name)
    while not os.access(path.parent, os.F_OK) and path.parent != path:
        path = path.parent
    return str(path) if len(path.parts) > 2 else None


def _with_inner_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner_code(constant)


def _follows_a_file_test(error: BaseException) -> bool:
    """Whether the function that raised an error tests for files, and is not envdoc's."""
    innermost = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)][-1:]
    theirs = (code for code in innermost if not code.co_filename.startswith(paths.OWN_FOLDER))
    return any(_FILE_TESTS.intersection(code.co_names) for code in theirs)


def _may_run_users_code(starter: FrameType) -> bool:
    """Whether a process that this frame starts may read the project's Python files.

    A library often starts one as it is imported, to look for a shared object. That counts only if it stays alive.
    """
    if str(starter.f_globals.get("__package__")).startswith("envdoc."):
        return False
    for frame, _ in traceback.walk_stack(starter):
        code = frame.f_code
        if _is_users_code(code.co_filename) or code.co_filename.startswith(paths.OWN_FOLDER):
            break
        imports_a_library = code.co_name == "<module>" and paths.is_installed(code.co_filename)
        if imports_a_library or frame.f_globals.get("__name__") == "ctypes.util":
            return False
    return True


def _is_called_by_import() -> bool:
    """Whether Python's import system raised the event that the caller, an audit hook, is handling."""
    return "importlib" in sys._getframe(2).f_code.co_filename


def _is_users_code(file: str) -> bool:
    return os.path.isabs(file) and not paths.is_library(file)  # noqa: PTH117


def _is_users_bytecode(path: object) -> bool:
    return isinstance(path, str) and _is_users_code(path) and bool(_BYTECODE.search(path))


def _is_checkout(folder: Path) -> bool:
    return any(os.access(folder / name, os.F_OK) for name in ("pyproject.toml", "setup.py"))


def _places_for(module: str) -> list[str]:
    """Where a module could appear, short of an install."""
    parent, _, name = module.rpartition(".")
    folders = live.attributes(sys.modules.get(parent)).get("__path__") if parent else sys.path
    editable = (folder for folder in folders or [] if not paths.is_installed(folder))
    return [f"{folder}{os.sep}{name}{ending}" for folder in editable for ending in (".py", f"{os.sep}__init__.py")]
