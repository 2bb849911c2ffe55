"""Finds the class or function that `FILE.py:Name` or `MODULE:Name` stands for."""

import functools
import importlib
import inspect
import os
import sys
from collections.abc import Callable
from importlib import util
from pathlib import Path
from types import ModuleType
from typing import Any

from envdoc.errors import EnvdocError, suggest
from envdoc.plumbing.wording import listed


def module_at(place: str, root: Path) -> ModuleType:
    """Imports a module by its name, or a file by its path from the project's folder."""
    if not place.endswith(".py"):
        return importlib.import_module(place)
    file = Path(os.path.normpath(root / place))
    if not file.is_file():
        raise EnvdocError(f"{place} does not exist.{suggest(file.name, (p.name for p in file.parent.glob('*.py')))}")
    # A file of a package goes by its whole name, so that its relative imports work.
    top = next(folder for folder in file.parents if not (folder / "__init__.py").exists() or folder == folder.parent)
    name = ".".join(file.relative_to(top).with_suffix("").parts).removesuffix(".__init__")
    sys.path.insert(0, str(top))
    if top != file.parent:
        return importlib.import_module(name)
    name = name.replace(".", "_")
    taken = sys.modules.get(name)
    if taken and getattr(taken, "__file__", None) == str(file):
        return taken
    return from_file(f"{name}_" if taken else name, file)  # it may be called `random.py`


def from_file(name: str, file: Path) -> ModuleType:
    """Imports a file as the module `name`."""
    spec = util.spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = module = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def attribute(module: ModuleType, name: str, place: str, is_wanted: Callable[[type], bool]) -> Any:
    """`name` in the module. If it has none, the error offers the nearest, or else the classes that `is_wanted`."""
    try:
        return functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        pass
    public = {key: value for key, value in vars(module).items() if not key.startswith("_") and callable(value)}
    wanted = [key for key, value in public.items() if inspect.isclass(value) and is_wanted(value)]
    near = suggest(name, wanted) or suggest(name, [*public, *getattr(module, "__all__", [])])
    others = f" It has: {listed(wanted)}." if wanted else ""
    raise EnvdocError(f"{place} has no class or function '{name}'.{near or others}")
