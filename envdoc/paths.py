"""Tells the user's files from libraries', and turns this machine's paths into ones that mean the same on any machine.

What envdoc publishes holds no folder of this machine. A path there starts at the project, at a package, or at `~`.
"""

import os
import re
import sys
import sysconfig
from functools import cache
from importlib import util
from pathlib import Path

from envdoc.model.base import Location

_STDLIB = sysconfig.get_path("stdlib")
_SCRIPTS = sysconfig.get_path("scripts")  # on the command's path and not on a notebook's; they should share a cache
OWN_FOLDER = f"{Path(__file__).parent}{os.sep}"  # of envdoc itself
_HOME = os.path.expanduser("~")  # noqa: PTH111  (pathlib raises for a user who has none)
_HOMES = (_HOME, os.path.realpath(_HOME)) if _HOME != "~" else ()
SCRATCH_PREFIX = "envdoc-scratch-"  # of a worker's folder
PROJECT_COPY = "project"  # its folder in a worker's scratch folder
_IN_A_COPY = re.compile(rf"[^\s'\"]*{SCRATCH_PREFIX}\w+[/\\]{PROJECT_COPY}\b")
_ADDRESS = re.compile(r" at 0x[0-9A-Fa-f]+")


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def is_stdlib(path: str) -> bool:
    return path.startswith("<") or (path.startswith(_STDLIB) and not is_installed(path))


def is_library(path: str) -> bool:
    """Whether a file is not the user's own: it is installed, Python's or envdoc's."""
    return is_installed(path) or is_stdlib(path) or path.startswith(OWN_FOLDER)


def search_path(root: Path) -> list[str]:
    """Where workers import from. The project's own modules need no install."""
    own = [str(folder) for folder in (root, root / "src") if folder == root or folder.is_dir()]
    inherited = (str(Path(entry).absolute()) for entry in sys.path if entry != _SCRIPTS)
    return list(dict.fromkeys([*own, *inherited]))


def locate(file: str, line: int | None, root: Path) -> Location:
    """A place in a file of this machine, relative to the project or to where the file's package lies."""
    path = root / as_original(file, root)
    if path.is_relative_to(root) and not is_installed(file):
        return Location(path=path.relative_to(root).as_posix(), line=line)
    holder = next((Path(folder) for folder in _folders(root) if path.is_relative_to(folder)), None)
    holder = holder or next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    return Location(path=path.relative_to(holder).as_posix(), base="package", line=line)


def find(location: Location, root: Path) -> Path:
    """The file on this machine; where its package is not installed, the path as it is stored."""
    if location.base == "project":
        return root / location.path
    folders, package = search_path(root), location.path.partition("/")[0].removesuffix(".py")
    spec = util.find_spec(package) if package.isidentifier() else None
    if spec and spec.origin:  # an editable install is on no path
        folders.append(str(Path(spec.origin).parents[bool(spec.submodule_search_locations)]))
    return next((path for folder in folders if (path := Path(folder, location.path)).exists()), Path(location.path))


def portable(text: str, root: Path) -> str:
    """The text of a value or an error, without this machine's folders and memory addresses."""
    return _ADDRESS.sub("", without_folders(text, root))


def without_folders(text: str, root: Path) -> str:
    """The text with `.` for the project's folder, `..` for the rest of its repository, and `~` for the home folder."""
    if "/" in text or "\\" in text:
        if SCRATCH_PREFIX in text:
            text = re.sub(rf"[^\s'\"]*{SCRATCH_PREFIX}\w+[/\\]work\d*", ".", as_original(text, root))
        text = _at_a_path(*_folders(root)).sub(lambda found: "" if found["slash"] else ".", text)
        for folder, way_up in _above(root):
            text = _at_a_path(folder).sub(rf"{way_up}\g<slash>", text)
        text = from_home(text)
    return text.encode(errors="replace").decode()


def as_original(text: str, root: Path) -> str:
    """The text with the project's folder in the place of a worker's copy of it."""
    return _IN_A_COPY.sub(lambda _: str(root), text) if SCRATCH_PREFIX in text else text


def from_home(text: str) -> str:
    """The text with `~` for the home folder."""
    return _at_a_path(*_HOMES).sub(lambda found: f"~{found['slash']}", text)


@cache
def _at_a_path(*folders: str) -> re.Pattern[str]:
    """Matches one of the folders where it starts a path, with the slash that follows it."""
    real = [folder for folder in folders if len(Path(folder).parts) > 1 and Path(folder).is_absolute()]
    any_of = "|".join(re.escape(form) for folder in real for form in (folder, repr(folder)[1:-1])) or "(?!)"
    return re.compile(rf"(?:(?<![\w./~])|(?<=://))(?:{any_of})(?P<slash>/|\\{{1,2}}|(?![\w-]|\.\w))")


@cache
def _above(root: Path) -> list[tuple[str, str]]:
    """The folders from the project's up to the top of its repository, each with the way there.

    A repository of the whole home folder does not count, since another checkout would not be one.
    """
    folders = [root, *(folder for folder in root.parents if not Path(_HOME).is_relative_to(folder))]
    top = next((at for at, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    return [(str(folders[at]), "/".join([".."] * at)) for at in range(1, top + 1)]


@cache
def _folders(root: Path) -> list[str]:
    return sorted(search_path(root), key=len, reverse=True)
