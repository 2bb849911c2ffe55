"""Writes what a suite's repository needs to adopt envdoc. It never overwrites."""

import json
import re
import shlex
from functools import partial
from pathlib import Path

from envdoc.config import Project
from envdoc.model.envs import Env, Registration
from envdoc.plumbing import files
from envdoc.publish import installation
from envdoc.render import folders, templating

WORKFLOWS = ("envdoc.yml", "envdoc-pages.yml")
READMES = ("readme.md", "readme.markdown", "readme.rst")
MAX_LISTED_IDS = 8

_quoted = partial(json.dumps, ensure_ascii=False)  # JSON's strings and lists are TOML's and YAML's too


def config_file(project: Project, suites: list[str], specs: list[Registration]) -> dict[Path, str]:
    """A config for these suites, which register `specs`."""
    readme = find_readme(project.root)
    ids = [spec.id for spec in specs]
    config = templating.project_file(
        "envdoc.toml",
        quoted=_quoted,
        suites=suites,
        project=project,
        readme=readme and readme.name,
        ids=ids if len(ids) <= MAX_LISTED_IDS else ["*"],
        readme_describes_them=readme and _describes(readme, specs),
    )
    return {project.root / "envdoc.toml": config}


def workflow_files(root: Path, site: Path, source: str | None, python: str) -> dict[Path, str]:
    """The workflows of the project in `root`. They go to the top of its repository, where GitHub looks."""
    top = installation.repository_folders(root)[-1]
    values = {
        "quoted": _quoted,
        "source": source,
        "python": python,
        "requirements": shlex.join(installation.suite_requirements(root)),
        "subfolder": files.portable(root, top) if root != top else None,
        "site": files.portable(site, top.resolve()),
    }
    return {top / ".github/workflows" / name: templating.project_file(name, **values) for name in WORKFLOWS}


def find_readme(root: Path) -> Path | None:
    present = {path.name.lower(): path for path in root.iterdir() if path.is_file()}
    return next((present[name] for name in READMES if name in present), None)


def note_stubs(envs: list[Env], folder: Path) -> dict[Path, str]:
    """A note to start from for each env, by path."""
    names = folders.note_names(envs, (file.name for file in folder.glob("*.md")))
    return {
        folder / name: templating.project_file("note.md", env=env, quote=json.dumps)
        for env, name in zip(envs, names, strict=True)
    }


def write_new(wanted: dict[Path, str]) -> dict[Path, bool]:
    """Write the files that don't exist yet, and return whether each was written."""
    is_new = {path: not path.exists() and not path.is_symlink() for path in wanted}
    for path in filter(is_new.get, wanted):
        files.write_whole(path, wanted[path])
    return is_new


def _describes(readme: Path, specs: list[Registration]) -> bool:
    """Whether a README can stand for the ids' docstring: they share one class, and it names one of them."""
    if len({spec.entry_point for spec in specs}) != 1:
        return False
    text = files.read_text(readme, files.MAX_TYPED_BYTES)
    names = {spec.name.rpartition("/")[2] for spec in specs}
    return any(re.search(rf"\b{re.escape(name)}\b", text, re.IGNORECASE) for name in names)
