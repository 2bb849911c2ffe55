"""Finds the suites in a repository: the modules that register envs, or that make a PettingZoo env."""

import ast
import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model.envs import Registration
from envdoc.workers.prober import Prober
from envdoc.workers.suites import top_module

_Module = tuple[list[str], ast.Module]  # the parts of its dotted name, and its source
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
    known: set[str] = set()
    faults = []
    modules = list(_modules(project.root))
    with contextlib.closing(Prober(project)) as prober:

        def consider(target: str) -> None:
            if any(target.partition(":")[0] == suite.partition(":")[0] for suite in found):
                return
            try:
                specs = prober.list_suites([target])[0].registered
            except EnvdocError as error:
                faults.append(str(error))
                return
            # One env may be offered by two modules.
            if new := {spec.id if spec.in_registry else str(spec.entry_point) for spec in specs} - known:
                found.append(target)
                known.update(new)

        for target in dict.fromkeys(_registering(modules)):
            consider(target)
        with_ids = set(map(top_module, found))
        for target in dict.fromkeys(_creators(modules)):
            if top_module(target) not in with_ids:
                consider(target)
    if not found:
        cause = next((fault for fault in faults if "cannot be imported" in fault), "Name it with --suite MODULE.")
        raise EnvdocError(f"No module here was found to register a Gymnasium env, or to make a PettingZoo env. {cause}")
    return found


def selected_specs(project: Project, suites: list[str]) -> list[Registration]:
    """What these suites register, less what the project's globs leave out."""
    with contextlib.closing(Prober(project)) as prober:
        listed = prober.list_suites(suites)
    return [spec for suite in listed for spec in suite.registered if project.selects(spec.id, suite.name)]


def _modules(root: Path) -> Iterator[_Module]:
    """Each of the project's files, under each name that may import it."""
    for path in _python_files(root):
        try:
            tree = ast.parse(path.read_bytes())
        except (SyntaxError, ValueError, OSError):
            continue
        projects = [folder for folder in path.parents if folder.is_relative_to(root) and _is_a_project(folder)]
        for names in dict.fromkeys(tuple(_module_names(path, folder)) for folder in (*projects[:1], root)):
            if names and all(name.isidentifier() for name in names):
                yield list(names), tree


def _registering(modules: list[_Module]) -> Iterator[str]:
    """Imports that may register envs: each file that calls `register`, after its packages, before its functions."""
    for names, tree in modules:
        if (holders := list(filter(_calls_register, tree.body))) and re.search("gym|pettingzoo", ast.dump(tree)):
            yield from (".".join(names[:length]) for length in range(1, len(names) + 1))
            yield from (f"{'.'.join(names)}:{node.name}" for node in holders if isinstance(node, ast.FunctionDef))


def _creators(modules: list[_Module]) -> Iterator[str]:
    """What may make a PettingZoo env that is not registered. A module with a version in its name comes first."""
    mentioning = [(names, tree) for names, tree in modules if "pettingzoo" in ast.dump(tree)]
    versioned = [(names, tree) for names, tree in modules if mentioning and re.search(r"_v\d+$", names[-1])]
    bases = {ast.unparse(base) for _, tree in mentioning for node in tree.body for base in getattr(node, "bases", [])}
    for names, tree in (*versioned, *mentioning):
        defined = set(_defined(tree, with_imports=(names, tree) in versioned))
        envs = [node.name for node in tree.body if isinstance(node, ast.ClassDef) and _is_pettingzoos(node)]
        offered = [name for name in ("env", "parallel_env", *envs) if name in defined and name not in bases]
        yield from (f"{'.'.join(names)}:{name}" for name in offered[:1])


def _defined(tree: ast.Module, with_imports: bool) -> Iterator[str]:
    """The module's functions and classes, and the names that it gives to what `parallel_wrapper_fn` and such return."""
    for node in tree.body:
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign([ast.Name(name)], ast.Call(_, [_], [])):
                yield name
            case ast.ImportFrom(_, aliases) if with_imports:
                yield from (alias.asname or alias.name for alias in aliases)


def _is_pettingzoos(node: ast.ClassDef) -> bool:
    return any(re.search(r"\b(AEC|Parallel)Env\b", ast.unparse(base)) for base in node.bases)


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
    """Whether the code calls something that looks like Gymnasium's or PettingZoo's `register`."""
    calls = (ast.unparse(call.func) for call in ast.walk(node) if isinstance(call, ast.Call))
    return any(re.fullmatch(r"_?register|(gym|regist|pettingzoo|pz).*\.register", call) for call in calls)
