"""Where a project keeps its docs, site and notes."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
import yaml_env_tag

from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model.envs import Env
from envdoc.plumbing import files, git, wording

NEW_SITE = {"docs_dir": "site/docs", "site_dir": "site/html", "markdown_extensions": ["attr_list"]}
USUAL_NOTES = ("site/notes", "envdoc-notes")


class _Loader(yaml.SafeLoader):
    """Reads an `mkdocs.yml` without importing the plugins that it names."""


_Loader.add_constructor("!ENV", yaml_env_tag.construct_env_tag)
_Loader.add_multi_constructor("", lambda *_: None)


@dataclass(frozen=True)
class Layout:
    """A project's folders, and what its MkDocs settings mean for the pages."""

    mkdocs_file: Path  # it may not exist yet
    docs: Path
    site: Path
    notes: list[Path]  # the folders that are read; they need not exist
    theme_files: list[Path]  # the theme's overrides, and hooks
    has_attr_list: bool
    nav_lacks_envs: bool


def find(project: Project) -> Layout:
    """The layout that the project's `mkdocs.yml` gives, or else that of a new site."""
    root = project.root
    file = root / "mkdocs.yml"
    if not file.exists() and (root / "mkdocs.yaml").exists():
        file = root / "mkdocs.yaml"
    settings = _read(file) if file.exists() else NEW_SITE
    docs = (root / str(settings.get("docs_dir") or "docs")).resolve()
    site = (root / str(settings.get("site_dir") or "site")).resolve()
    return Layout(
        mkdocs_file=file,
        docs=docs,
        site=site,
        notes=_notes_folders(project, site),
        theme_files=[root / name for name in _theme_files(settings)],
        has_attr_list="attr_list" in str(settings.get("markdown_extensions")),
        nav_lacks_envs=bool(settings.get("nav")) and "envs/" not in str(settings["nav"]),
    )


def folder_for_new_notes(project: Project) -> Path:
    """One that Git keeps, so that CI sees the notes too. Python's usual `.gitignore` lists `/site`."""
    folders = find(project).notes
    kept = [folder for folder in folders if not git.ignored(project.root, [folder / "note.md"])]
    if not kept:
        raise EnvdocError(
            f"Git ignores {files.shown(folders[-1])}, so a note there would never reach CI. "
            "Take it out of .gitignore, or set another folder as `notes` in the config."
        )
    return next((folder for folder in kept if folder.is_dir()), kept[0])


def ignored_notes(project: Project, envs: list[Env]) -> str | None:
    """A warning, if notes that count here would be missing from a clone."""
    places = {note.text.location.path for env in envs for note in env.notes if note.text.location}
    lost = git.ignored(project.root, sorted(map(Path, places))) if places and not project.catalogs else []
    if not lost:
        return None
    return f"Git ignores {wording.listed(lost, 3)}, so CI will not see it. Move such notes to {USUAL_NOTES[-1]}/."


def named_files(project: Project) -> list[Path]:
    """The files and folders, other than notes, that the config and the flags name."""
    named = [
        *project.catalogs,
        *(dataset.path for dataset in project.datasets),
        *(document.path for document in project.documents),
        project.templates,
        project.lock,
        project.baseline,
    ]
    return [project.root / path.expanduser() for path in named if path]


def _theme_files(settings: dict[str, Any]) -> list[str]:
    theme, hooks = settings.get("theme"), settings.get("hooks")
    overrides = theme.get("custom_dir") if isinstance(theme, dict) else None
    return [name for name in (overrides, *(hooks if isinstance(hooks, list) else [])) if isinstance(name, str)]


def _notes_folders(project: Project, site: Path) -> list[Path]:
    """The config's folder, or else `site/notes` and `envdoc-notes`. None may lie where MkDocs would empty it."""
    folders = [project.root / name for name in ([project.notes] if project.notes else USUAL_NOTES)]
    safe = [folder for folder in folders if not folder.resolve().is_relative_to(site)]
    if folder := next((one for one in folders if one not in safe and (not safe or any(one.rglob("*.md")))), None):
        raise EnvdocError(
            f"The notes folder {files.shown(folder)} lies inside site_dir ({files.shown(site)}), which MkDocs empties. "
            "Move it, to envdoc-notes/ for example."
        )
    return safe


def _read(file: Path) -> dict[str, Any]:
    """The settings of an `mkdocs.yml`, with those that it inherits."""
    from mkdocs.exceptions import MkDocsException  # late: most commands run where there is no site
    from mkdocs.utils.yaml import yaml_load

    source = io.StringIO(files.read_text(file, files.MAX_TYPED_BYTES))
    source.name = str(file)  # INHERIT is relative to it
    try:
        settings = yaml_load(source, _Loader)  # type: ignore[arg-type]
    except (MkDocsException, AttributeError, TypeError, ValueError, RecursionError) as error:
        raise EnvdocError(f"{file.name} cannot be read: {error}") from error
    if not isinstance(settings, dict):
        raise EnvdocError(f"{file.name} holds no MkDocs settings.")
    return settings
