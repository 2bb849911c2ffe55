"""What is installed, read from package metadata without importing anything."""

import contextlib
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

_METADATA = (".dist-info", ".egg-info")
_EDITABLE_FINDERS = ("__editable__", "_editable_")


def listing() -> list[str]:
    """Every installed package and its version."""
    return sorted(path.name for path in _metadata_folders())


def announced(group: str) -> list[metadata.EntryPoint]:
    """The entry points of the groups that start with `group`. Only packages that mention it are parsed."""
    found: list[metadata.EntryPoint] = []
    for package in map(metadata.PathDistribution, _metadata_folders()):
        if group in (package.read_text("entry_points.txt") or ""):
            found += [point for point in package.entry_points if point.group.startswith(group)]
    return found


def versions(modules: Iterable[str]) -> dict[str, str]:
    """The packages that provide these top-level modules."""
    return dict(sorted(found for module in modules if (found := _name_and_version(module))))


def version(module: str) -> str | None:
    """The version of the package that provides a top-level module."""
    return next(iter(versions([module]).values()), None)


def about(module: str) -> dict[str, str | None]:
    """The version, summary and home page of the package that provides a module."""
    if not (package := _provider(module)):
        return {}
    fields = package.metadata
    links = [*fields.get_all("Home-page", []), *fields.get_all("Project-URL", [])]
    addresses = (found[0] for link in links if (found := re.search(r"https?://[^\s@]+$", link)))
    summary = next((text for text in fields.get_all("Summary", []) if text != "UNKNOWN"), None)
    return {"version": package.version, "summary": summary or None, "url": next(addresses, None)}


def command_for(missing: str, modules: list[str]) -> str | None:
    """The command that installs a missing module, if the package of one of `modules` requires one of that name."""
    for package in filter(None, map(_provider, modules)):
        by_extra = defaultdict(set)
        for requirement in package.requires or []:
            extra = re.search(r"""extra *== *['"](.+?)['"]""", requirement)
            by_extra[extra[1] if extra else ""].add(_normalised(re.split(r"[^\w.-]", requirement)[0]))
        name = _normalised(missing)
        if extras := [extra for extra, names in by_extra.items() if name in names]:
            smallest = min(extras, key=lambda extra: (bool(extra), len(by_extra[extra])))
            is_for_users = smallest not in ("", "all", "dev", "test", "tests", "testing", "docs")
            return f'pip install "{package.name}[{smallest}]"' if is_for_users else f"pip install {name}"
    return None


def forget() -> None:
    """Read the metadata afresh from now on: a notebook may install a package between two calls."""
    for remembered in (repository, _name_and_version, _provider, _providers):
        remembered.cache_clear()


def _metadata_folders() -> list[Path]:
    found = []
    for entry in dict.fromkeys(sys.path):
        with contextlib.suppress(OSError):
            found += [Path(entry, name) for name in os.listdir(entry or ".") if name.endswith(_METADATA)]  # noqa: PTH208
    return found


def _normalised(name: str) -> str:
    return name.lower().replace("_", "-")


@cache
def repository(module: str) -> str | None:
    """Where the package that provides a module says that its source lives."""
    if package := _provider(module):
        for link in package.metadata.get_all("Project-URL", []):
            if found := re.fullmatch(r"(?i)(?:repository|source|source code|github), *(https://\S+)", link):
                return found[1]
    return None


@cache
def _name_and_version(module: str) -> tuple[str, str] | None:
    package = _provider(module)
    return (_normalised(package.name), package.version) if package else None


@cache
def _provider(module: str) -> metadata.Distribution | None:
    """The package that provides a top-level module. Most have its name, which spares reading all the others."""
    namesakes = (package for package in metadata.distributions(name=module) if module in _modules_of(package))
    return (next(namesakes, None) if module else None) or _providers().get(module)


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
