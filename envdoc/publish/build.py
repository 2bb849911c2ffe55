"""A whole build: the catalog, its pages, and the HTML."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock
import jinja2

from envdoc.check import gate
from envdoc.collect import layout
from envdoc.collect.gather import Collection, collect
from envdoc.collect.measure import Progress
from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.plumbing import files
from envdoc.probe.runner import cache
from envdoc.publish import mkdocs_runner, pages
from envdoc.render import environment
from envdoc.render.site import render


def build(
    project: Project, progress: Progress, *, with_html: bool, previews: bool, strict: bool
) -> tuple[Collection, Path]:
    """Build the project's site. Returns what was collected, and the folder that holds the result."""
    places = layout.find(project)
    mkdocs_runner.require_safe_site_dir(places)
    templates = environment.create(project.templates and project.root / project.templates)
    with _only_build(project.root):
        collection = collect(project, progress, details=True, previews=previews)
        progress("Writing pages", 0, 1)
        _write_pages(collection, project, places, templates)
        if not places.mkdocs_file.exists():
            files.write_whole(places.mkdocs_file, environment.project_file("mkdocs.yml"))
            if not (project.root / "site/.gitignore").exists():
                files.write_whole(project.root / "site/.gitignore", environment.project_file("gitignore"))
        if places.nav_lacks_envs and collection.catalog.envs:
            collection.warnings.append(
                f"{places.mkdocs_file.name} has a nav without the envs. Add `- Environments: envs/index.md`."
            )
        if with_html:
            progress("Building HTML", 0, 1)
            collection.warnings += mkdocs_runner.build(places, strict)
    return collection, places.site if with_html else places.docs


def _write_pages(
    collection: Collection, project: Project, places: layout.Layout, templates: jinja2.Environment
) -> None:
    """Render the pages into the docs folder. They are freed on return, before MkDocs holds them all again."""
    findings = gate.for_pages(collection.catalog, project)
    rendered = render(collection.catalog, findings, templates, places.has_attr_list)
    pictures = {f"envs/{name}": picture for name, picture in collection.pictures.items()}
    pages.write(places.docs, pictures | rendered)


@contextlib.contextmanager
def _only_build(root: Path) -> Iterator[None]:
    """Keep a second build out of the project. The system frees the lock when its process dies."""
    lock = filelock.FileLock(cache.prepared_folder(root) / "build.lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout as error:
        raise EnvdocError("Another envdoc build is running in this folder. Wait for it to finish.") from error
    try:
        yield
    finally:
        lock.release()
