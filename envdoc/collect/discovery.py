"""Finds the suites in a repository: the modules that register envs."""

import ast
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model.envs import Registration
from envdoc.workers.prober import Prober

_NOT_SOURCE = {
    "test",
    "tests",
    "testing",
    "example",
    "examples",
    "docs",
    "site",
    "build",
    "dist",
    "scripts",
    "node_modules",
}


def find_suites(project: Project) -> list[str]:
    """The project's suites. Each is the shortest import that registers ids which the others don't."""
    found: list[str] = []
    known_ids: set[str] = set()
    faults = []
    with contextlib.closing(Prober(project)) as prober:
        for target in dict.fromkeys(_candidates(project.root)):
            if any(target.partition(":")[0] == suite.partition(":")[0] for suite in found):
                continue
            try:
                ids = {spec.id for spec in prober.list_suites([target])[0].registered}
            except EnvdocError as error:
                faults.append(str(error))
                continue
            if ids - known_ids:
                found.append(target)
                known_ids |= ids
    if not found:
        cause = next((fault for fault in faults if "cannot be imported" in fault), "Name it with --suite MODULE.")
        raise EnvdocError(f"No module here was found to register a Gymnasium env. {cause}")
    return found


def selected_specs(project: Project, suites: list[str]) -> list[Registration]:
    """What these suites register, less what the project's globs leave out."""
    with contextlib.closing(Prober(project)) as prober:
        listed = prober.list_suites(suites)
    return [spec for suite in listed for spec in suite.registered if project.selects(spec.id, suite.name)]


def _candidates(root: Path) -> Iterator[str]:
    """Imports that may register envs: each file that calls `register`, after its packages, before its functions."""
    for path in _python_files(root):
        try:
            tree = ast.parse(path.read_bytes())
        except (SyntaxError, ValueError, OSError):
            continue
        holders = [node for node in tree.body if _calls_register(node)]
        if not holders or "gym" not in ast.dump(tree):
            continue
        projects = [folder for folder in path.parents if folder.is_relative_to(root) and _is_a_project(folder)]
        for names in (_module_names(path, folder) for folder in (*projects[:1], root)):
            if names and all(name.isidentifier() for name in names):
                yield from (".".join(names[:length]) for length in range(1, len(names) + 1))
                yield from (f"{'.'.join(names)}:{node.name}" for node in holders if isinstance(node, ast.FunctionDef))


def _is_a_project(folder: Path) -> bool:
    """Whether pip can install it. A repository may hold several such folders."""
    return any((folder / name).is_file() for name in ("pyproject.toml", "setup.py"))


def _module_names(path: Path, root: Path) -> list[str]:
    """The parts of the dotted name that imports a file."""
    source = root / "src"
    is_src_layout = path.is_relative_to(source) and not (source / "__init__.py").exists()
    parts = path.relative_to(source if is_src_layout else root).with_suffix("").parts
    return [name for name in parts if name != "__init__"]


def _python_files(root: Path) -> Iterator[Path]:
    """The project's own source files, without tests, examples and virtual environments."""
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(
            name
            for name in subfolders
            if name.isidentifier() and name not in _NOT_SOURCE and not Path(folder, name, "pyvenv.cfg").exists()
        )
        for name in sorted(names):
            if name.endswith(".py") and not name.startswith(("test_", "conftest", "setup.")):
                yield Path(folder, name)


def _calls_register(node: ast.AST) -> bool:
    """Whether the code calls something that looks like Gymnasium's `register`."""
    calls = (ast.unparse(call.func) for call in ast.walk(node) if isinstance(call, ast.Call))
    return any(
        call == "register" or (call.endswith(".register") and call.startswith(("gym", "regist"))) for call in calls
    )
