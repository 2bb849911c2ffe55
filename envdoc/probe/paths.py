"""Turns this machine's paths into ones that mean the same on any machine."""

import re
import sys
import sysconfig
from functools import cache
from importlib import util
from pathlib import Path

from envdoc.model.base import Location

_STDLIB = sysconfig.get_path("stdlib")
_ADDRESS = re.compile(r" at 0x[0-9A-Fa-f]+")


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def is_stdlib(path: str) -> bool:
    return path.startswith("<") or (path.startswith(_STDLIB) and not is_installed(path))


def search_path(root: Path) -> list[str]:
    """Where workers import from. The project's own modules need no install."""
    own = [str(folder) for folder in (root, root / "src") if folder.is_dir()]
    return list(dict.fromkeys([*own, *(str(Path(entry).absolute()) for entry in sys.path)]))


def locate(file: str, line: int | None, root: Path) -> Location:
    path = root / file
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
    if (
        package.isidentifier() and (spec := util.find_spec(package)) and spec.origin
    ):  # an editable install is on no path
        folders.append(str(Path(spec.origin).parents[bool(spec.submodule_search_locations)]))
    return next((path for folder in folders if (path := Path(folder, location.path)).exists()), Path(location.path))


def portable(text: str, root: Path) -> str:
    """The text without this run's folders and memory addresses."""
    if "/" in text or "\\" in text:
        text = re.sub(r"[^\s'\"]*envdoc-scratch-\w+[/\\]work\d*", ".", text)
        for folder in _folders(root):
            text = re.sub(rf"(?<![\w./]){re.escape(folder)}[/\\]", "", text)
    return _ADDRESS.sub("", text).encode(errors="replace").decode()


@cache
def _folders(root: Path) -> list[str]:
    return sorted(search_path(root), key=len, reverse=True)
