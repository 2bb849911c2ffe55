"""Writes what a suite's repository needs to adopt envdoc. It never overwrites."""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from envdoc.config import Project
from envdoc.model.envs import Env
from envdoc.plumbing import files
from envdoc.render import environment, paths

WORKFLOWS = ("envdoc.yml", "envdoc-pages.yml")
SOURCE_VARIABLE = "${{ vars.ENVDOC_SOURCE }}"


def adoption_files(project: Project, suites: list[str], source: str | None, site: Path) -> dict[Path, str]:
    """The workflows, and a config where there is none, by path."""
    root = project.root
    values = {
        "source": json.dumps(source or SOURCE_VARIABLE),
        "own": _own_requirements(root),
        "site": json.dumps(files.portable(site, root)),
    }
    wanted = {root / ".github/workflows" / name: environment.project_file(name, **values) for name in WORKFLOWS}
    if project.config_file:
        return wanted
    globs = {
        name: json.dumps(given, ensure_ascii=False)
        for name in ("include", "exclude")
        if (given := getattr(project, name))
    }
    config = environment.project_file("envdoc.toml", suites=json.dumps(suites, ensure_ascii=False), globs=globs)
    return {root / "envdoc.toml": config} | wanted


def _own_requirements(root: Path) -> str:
    """The arguments with which pip installs what the suite needs."""
    if (root / "setup.py").exists() or _holds(root / "pyproject.toml", r"^\[(project|build-system|tool\.poetry)\]"):
        return "."
    return "-r requirements.txt" if (root / "requirements.txt").exists() else ""


def own_source() -> str | None:
    """The git URL that envdoc was installed from, without credentials, if CI could install it from there too."""
    try:
        origin = json.loads(metadata.distribution("gymnasium-envdoc").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    url = urlsplit(origin.get("url", ""))
    if url.scheme != "https" or "vcs_info" not in origin:
        return None
    return f"git+https://{url.netloc.rpartition('@')[2]}{url.path}@{origin['vcs_info']['commit_id']}"


def note_stubs(envs: list[Env], folder: Path) -> dict[Path, str]:
    """A note to start from for each env, by path."""
    names = paths.note_names(envs, (file.name for file in folder.glob("*.md")))
    return {
        folder / name: environment.project_file("note.md", env=env, quote=json.dumps)
        for env, name in zip(envs, names, strict=True)
    }


def write_new(wanted: dict[Path, str]) -> dict[Path, bool]:
    """Write the files that don't exist yet, and return whether each was written."""
    is_new = {path: not path.exists() and not path.is_symlink() for path in wanted}
    for path in filter(is_new.get, wanted):
        files.write_whole(path, wanted[path])
    return is_new


def _holds(path: Path, pattern: str) -> bool:
    return path.exists() and bool(re.search(pattern, files.read_text(path, files.MAX_TYPED_BYTES), re.MULTILINE))
