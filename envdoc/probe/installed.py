"""What is installed, read from package metadata without importing anything."""

import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

_EDITABLE_FINDERS = ("__editable__", "_editable_")


def listing() -> list[str]:
    """Every installed package and its version."""
    return sorted(path.name for entry in sys.path for path in Path(entry).glob("*.dist-info"))


def versions(modules: Iterable[str]) -> dict[str, str]:
    """The packages that provide these top-level modules."""
    return dict(sorted(found for module in modules if (found := _name_and_version(module))))


def version(module: str) -> str | None:
    """The version of the package that provides a top-level module."""
    return next(iter(versions([module]).values()), None)


@cache
def repository(module: str) -> str | None:
    """Where the package that provides a module says that its source lives."""
    if package := _providers().get(module):
        for link in package.metadata.get_all("Project-URL", []):
            if found := re.fullmatch(r"(?i)(?:repository|source|source code|github), *(https://\S+)", link):
                return found[1]
    return None


@cache
def _name_and_version(module: str) -> tuple[str, str] | None:
    package = _providers().get(module)
    return (package.name.lower().replace("_", "-"), package.version) if package else None


@cache
def _providers() -> dict[str, metadata.Distribution]:
    """The package of each top-level module. `metadata.packages_distributions` takes ten times as long."""
    found: dict[str, metadata.Distribution] = {}
    for package in metadata.distributions():
        for module in _modules_of(package):
            found.setdefault(module, package)
    return found


def _modules_of(package: metadata.Distribution) -> list[str]:
    record = package.read_text("RECORD") or ""
    listed = re.findall(r"^(\w+)(?:/__init__\.py|\.py|\.[\w.-]*so|\.[\w.-]*pyd),", record, re.MULTILINE)
    if modules := [module for module in listed if not module.startswith(_EDITABLE_FINDERS)]:
        return modules
    # An editable install lists none of its modules. Setuptools names them elsewhere; else its own name stands in.
    named = (package.read_text("top_level.txt") or "").split()
    return named or re.findall(r"^(\w+)-[^/]*\.dist-info/METADATA", record, re.MULTILINE)
