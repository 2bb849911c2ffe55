"""Tells whether an env missed a file that the project has, so that it can be run again in a copy of the project.

An env starts in an empty folder, where a relative path finds nothing. There are three signs that it wanted one:

- It opens or lists a relative path that the project has. Python audits that.
- It fails for want of a file, or in code that tests for files.
- It names a relative path that the project has, and does not reach that by an absolute path. Neither a test such as
  `os.path.exists` nor a read by native code is audited, so the name is all there is to go by.

The last two are guesses. A wrong one costs a second run and nothing else.
"""

import os
import re
from pathlib import Path

from envdoc import paths
from envdoc.workers.runner import project_copy
from envdoc.workers.runner.messages import Phase

_FILE_NAME = re.compile(r"[\w./\\-]+\.\w+")
_END_OF_A_NAME = re.compile(r"([_-][\w-]*)?\.(?!py$)\w+")  # as in f"{level}_map.txt"


class Misses:
    def __init__(self, root: Path, scratch: Path) -> None:
        self._root, self._scratch = root, str(scratch)
        self._phase: Phase = "import"
        self._missed: Phase | None = None
        self._named: dict[str, Phase | None] = {}  # by relative path, the phase that may want it. None is any
        self._reached: set[str] = set()  # by absolute paths
        self.left_out: str | None = None  # a file that the env wanted, and that the copy of the project lacks

    def begin_task(self) -> None:
        self._phase = "task"

    def phase(self) -> Phase | None:
        """Whether the suite's import or else the task missed a file."""
        guessed = {phase or self._phase for name, phase in self._named.items() if not self._is_reached(name)}
        phases = guessed | {self._missed}
        return "import" if "import" in phases else "task" if "task" in phases else None

    def note_read(self, path: str) -> None:
        """The env is about to open or list this."""
        if is_in_a_copy(self._root):
            if project_copy.is_left_out(path):
                self.left_out = path
        elif (name := self._relative(path)) is None:
            self._reached.add(os.path.normpath(path))
        elif self._is_in_project(name) and not os.access(path, os.F_OK):
            self.note_miss()

    def note_name(self, path: str, is_in_a_function: bool = False) -> None:
        """The env's code or settings hold this name, or the end of one. A function may be called in any phase."""
        if (name := self._relative(path)) is None:
            self._reached.add(os.path.normpath(path))
            return
        is_an_end = _END_OF_A_NAME.fullmatch(name)
        meant = [file.name for file in self._root.glob(f"*{name}")] if is_an_end else [name]
        for file in filter(self._is_in_project, meant):
            self._named[file] = self._named.get(file) or (None if is_in_a_function else self._phase)

    def note_miss(self) -> None:
        self._missed = self._missed or self._phase

    def note_not_found(self, error: FileNotFoundError) -> None:
        """The env failed by this. The project may have the file, or the folder to write it in."""
        if not isinstance(error.filename, str | os.PathLike):  # it was raised by hand, or by native code
            self.note_miss()
        elif name := self._relative(os.fspath(error.filename)):
            if is_in_a_copy(self._root) and self._is_in_project(name):
                self.left_out = self.left_out or name
            elif self._is_in_project(name) or self._is_in_project(str(Path(name).parent)):
                self.note_miss()

    def note_failure(self, message: str) -> None:
        """The env failed in these words. Native code tells in no other way which file it could not read."""
        for name in _FILE_NAME.findall(message):
            self.note_name(name)
        self.left_out = self.left_out or next(filter(project_copy.is_left_out, self._named), None)

    def _relative(self, path: str) -> str | None:
        """The path as it leads from the working folder, or None if it starts elsewhere."""
        if path.startswith(self._scratch):  # it was made absolute
            path = paths.without_folders(path, self._root)
        return None if Path(path).is_absolute() else os.path.normpath(path)

    def _is_in_project(self, name: str) -> bool:
        return Path(name).name not in ("", "..") and os.access(self._root / name, os.F_OK)

    def _is_reached(self, name: str) -> bool:
        whole = os.path.normpath(self._root / name)
        return any(path == whole or path.startswith(whole + os.sep) for path in self._reached)


def is_in_a_copy(root: Path) -> bool:
    folder = working_folder()
    return paths.as_original(folder, root) != folder


def working_folder() -> str:
    try:
        return str(Path.cwd())
    except OSError:  # the env has removed it
        return ""
