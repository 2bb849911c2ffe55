"""Where a project keeps its docs, site and notes."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
import yaml_env_tag

from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.plumbing import files

NEW_SITE = {"docs_dir": "site/docs", "site_dir": "site/html", "markdown_extensions": ["attr_list"]}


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
    notes: Path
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
        notes=_notes_folder(project, site),
        theme_files=[root / name for name in _theme_files(settings)],
        has_attr_list="attr_list" in str(settings.get("markdown_extensions")),
        nav_lacks_envs=bool(settings.get("nav")) and "envs/" not in str(settings["nav"]),
    )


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


def _notes_folder(project: Project, site: Path) -> Path:
    """Where the notes are: `site/notes`, unless the config says otherwise or MkDocs would empty that."""
    usual, outside = project.root / "site/notes", project.root / "envdoc-notes"
    if project.notes:
        folder = project.root / project.notes
    elif usual.resolve().is_relative_to(site):
        folder = usual if any(usual.rglob("*.md")) else outside
    else:
        folder = outside if outside.is_dir() and not usual.is_dir() else usual
    if folder.resolve().is_relative_to(site):
        raise EnvdocError(
            f"The notes folder {files.shown(folder)} lies inside site_dir ({files.shown(site)}), which MkDocs empties. "
            "Move it, to envdoc-notes/ for example."
        )
    return folder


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
