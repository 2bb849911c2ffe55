"""Writes what a suite's repository needs to adopt envdoc. It never overwrites."""

import json
import os
import shlex
from functools import partial
from pathlib import Path

from envdoc.collect import layout
from envdoc.config import Project
from envdoc.model.envs import Env, Registration
from envdoc.plumbing import files
from envdoc.publish import installation, own_pages
from envdoc.render import first_draft, folders, templating

WORKFLOWS = ("envdoc.yml", "envdoc-pages.yml")
READMES = ("readme.md", "readme.markdown", "readme.rst")
MAX_LISTED_IDS = 8

_quoted = partial(json.dumps, ensure_ascii=False)  # JSON's strings and lists are TOML's and YAML's too


def config_file(project: Project, suites: list[str], specs: list[Registration]) -> dict[Path, str]:
    """A config for these suites, which register `specs`."""
    values = {"quoted": _quoted, "suites": suites, "project": project, "documents": documents(project, specs)}
    return {project.root / "envdoc.toml": templating.project_file("envdoc.toml", **values)}


def documents(project: Project, specs: list[Registration]) -> dict[str, list[str]]:
    """The README and the pages that document ids, each with globs for its ids."""
    folders = layout.find(project)
    generated = [folders.site, folders.docs / "envs", *(folder.resolve() for folder in folders.notes)]
    pages = own_pages.find(project.root, specs, generated)
    readme = find_readme(project.root)
    all_ids = [spec.id for spec in specs]
    return ({readme.name: []} if readme else {}) | {path: _globs(ids, all_ids) for path, ids in pages.items()}


def _globs(ids: list[str], all_ids: list[str]) -> list[str]:
    """A few ids are listed, so that a new one is not documented by accident. For many, a glob stands if one fits."""
    start = os.path.commonprefix(ids)  # noqa: RUF071  ids are not paths
    fits = sum(id.startswith(start) for id in all_ids) == len(ids)
    return [f"{start}*"] if fits and len(ids) > MAX_LISTED_IDS else ids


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


def note_drafts(envs: list[Env], folder: Path) -> dict[Path, str]:
    """A note to start from for each env, by path."""
    names = folders.note_names(envs, (file.name for file in folder.glob("*.md")))
    return {folder / name: first_draft.note(env) for env, name in zip(envs, names, strict=True)}


def write_new(wanted: dict[Path, str]) -> dict[Path, bool]:
    """Write the files that don't exist yet, and return whether each was written."""
    is_new = {path: not path.exists() and not path.is_symlink() for path in wanted}
    for path in filter(is_new.get, wanted):
        files.write_whole(path, wanted[path])
    return is_new
