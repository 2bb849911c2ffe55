"""Guards the files that a build would lose: it replaces the whole of `site_dir`."""

from collections.abc import Iterable
from pathlib import Path

from envdoc.collect.layout import Layout
from envdoc.errors import EnvdocError
from envdoc.plumbing import files


def require_apart(layout: Layout) -> None:
    """Refuse a site_dir that is not a folder of its own. MkDocs cannot check it, since it is given another."""
    site = layout.site
    if (
        layout.docs.is_relative_to(site)
        or site.is_relative_to(layout.docs)
        or layout.mkdocs_file.resolve().is_relative_to(site)
    ):
        raise EnvdocError(
            f"{layout.mkdocs_file.name}: site_dir is emptied by each build, so it cannot hold the project "
            "or docs_dir, or lie inside docs_dir."
        )
    if not layout.mkdocs_file.exists() and any(site.glob("*")) and not (site / "envs/catalog.json").exists():
        raise EnvdocError(
            f"{files.shown(site)} holds files that a build would remove. Move them, or write an mkdocs.yml."
        )


def require_outside(site: Path, inputs: Iterable[Path]) -> None:
    """Refuse where an input lies in `site`, or is reached through a link that does."""
    for path in inputs:
        link_itself = path.parent.resolve() / path.name
        if path.exists() and (path.resolve().is_relative_to(site) or link_itself.resolve().is_relative_to(site)):
            raise EnvdocError(
                f"{files.shown(path)} lies inside site_dir ({files.shown(site)}), which each build empties. "
                "Move it out."
            )
