"""A whole build: the catalog, its pages, and the HTML."""

import contextlib
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import filelock
import jinja2

from envdoc import config, paths
from envdoc.check import gate
from envdoc.collect import layout, summary
from envdoc.collect.gather import Collection, collect
from envdoc.collect.layout import Layout
from envdoc.collect.measure import Progress
from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model.catalog import Catalog
from envdoc.plumbing import files
from envdoc.publish import mkdocs_runner, pages
from envdoc.publish.mkdocs_runner import Stamp
from envdoc.render import site, templating
from envdoc.workers.runner import cache

Accept = Callable[[Catalog], None]


@dataclass(frozen=True)
class Built:
    """What a build made. It holds no catalog, so that MkDocs can have that memory."""

    folder: Path  # holds the result
    written: set[Path]  # the files outside site_dir that it changed
    env_files: set[Path]  # the files that define the envs
    files_read: set[Path]  # by the envs
    summary: list[str]
    warnings: list[str]

    @classmethod
    def of(cls, collection: Collection, project: Project, folder: Path, written: set[Path]) -> "Built":
        env_files, lines = _env_files(collection.catalog, project.root), list(summary.lines(collection))
        return cls(folder, written, env_files, collection.files_read, lines, collection.warnings)


def for_mkdocs(
    project: Project,
    progress: Progress,
    *,
    previews: bool,
    with_html: bool = True,
    strict: bool = False,
    accept: Accept = lambda _: None,
) -> Built:
    """Build the project's own site. `accept` may raise, to stop before anything is written."""
    places = layout.find(project)
    _require_apart(places)
    if with_html:
        unchosen = layout.named_files(config.load(project.root))  # flags may have set the config's sources aside
        _require_outside(places.site, [*layout.named_files(project), *unchosen, *places.theme_files])

    def accept_if_safe(catalog: Catalog) -> None:
        accept(catalog)
        if with_html:
            _require_outside(places.site, _env_files(catalog, project.root))

    with contextlib.ExitStack() as held:
        built = _write_docs(
            project, places, partial(_collect, project, progress, previews, held), progress, accept_if_safe
        )
        if not with_html:
            return built
        progress("Building HTML", 0, 1)
        stamp = Stamp(places, cache.prepared_folder(project.root) / "site.stamp") if project.cache else None
        warnings = mkdocs_runner.build(places, strict, stamp)
    return replace(built, folder=places.site, warnings=built.warnings + warnings)


def _collect(project: Project, progress: Progress, previews: bool, held: contextlib.ExitStack) -> Collection:
    """Probe the envs. A second build is kept out until `held` closes, but shards probe side by side and then queue."""
    if not project.shard:
        held.enter_context(_only_build(project.root))
    collection = collect(project, progress, details=True, previews=previews)
    if project.shard:
        held.enter_context(cache.turn(project.root, "build"))
    return collection


def _write_docs(
    project: Project, places: Layout, probe: Callable[[], Collection], progress: Progress, accept: Accept
) -> Built:
    """Probe the envs, and write what MkDocs reads."""
    templates = _templates(project, "mkdocs")
    collection = probe()
    accept(collection.catalog)
    progress("Writing pages", 0, 1)
    written = pages.write(places.docs, _pages(collection, project, templates, places.has_attr_list))
    if not places.mkdocs_file.exists():
        written |= _start_mkdocs_project(places.mkdocs_file)
    if places.nav_lacks_envs and collection.catalog.envs:
        collection.warnings.append(
            f"{places.mkdocs_file.name} has a nav without the envs. Add `- Environments: envs/index.md`."
        )
    return Built.of(collection, project, places.docs, written)


def for_sphinx(project: Project, progress: Progress, folder: Path, *, previews: bool) -> Built:
    """Write the pages as MyST into `folder`, which holds the sources of a Sphinx project."""
    folder = folder.resolve()
    if not (folder / "conf.py").exists() and (folder / "source/conf.py").exists():
        raise EnvdocError(f"Sphinx's sources are in {files.shown(folder / 'source')}. Give that to --sphinx.")
    top = next((above for above in (folder, *folder.parents) if (above / "conf.py").exists()), folder)
    prefix = "".join(f"{name}/" for name in folder.relative_to(top).parts)
    templates = _templates(project, "sphinx")
    with contextlib.ExitStack() as held:
        collection = _collect(project, progress, previews, held)
        progress("Writing pages", 0, 1)
        rendered = _pages(collection, project, templates, has_attr_list=False)
        written = pages.write(folder, site.for_sphinx(rendered, prefix))
    settings = top / "conf.py"
    if not settings.exists() or site.SPHINX_EXTRA.encode() not in settings.read_bytes():
        line = f'html_extra_path = ["{prefix}{site.SPHINX_EXTRA}"]'
        collection.warnings.append(f"For styles and tables that sort, add `{line}` to {files.shown(settings)}.")
    return Built.of(collection, project, folder / "envs", written)


def _env_files(catalog: Catalog, root: Path) -> set[Path]:
    """The files that define the envs."""
    places = {env.source.at(None) for env in catalog.envs if env.source}
    return {paths.find(place, root) for place in places}


def _templates(project: Project, flavour: templating.Flavour) -> jinja2.Environment:
    return templating.create(project.templates and project.root / project.templates, flavour)


def _pages(
    collection: Collection, project: Project, templates: jinja2.Environment, has_attr_list: bool
) -> Mapping[str, bytes]:
    """Every generated file, by its path in the docs folder."""
    findings = gate.for_pages(collection.catalog, project)
    pictures = {f"envs/{name}": picture for name, picture in collection.pictures.items()}
    return ChainMap(site.render(collection.catalog, findings, templates, has_attr_list), pictures)


def _start_mkdocs_project(mkdocs_file: Path) -> set[Path]:
    """Write the settings of a new site, and keep what it generates out of Git."""
    ignore_file = mkdocs_file.parent / "site/.gitignore"
    files.write_whole(mkdocs_file, templating.project_file("mkdocs.yml"))
    if not ignore_file.exists():
        files.write_whole(ignore_file, templating.project_file("gitignore"))
    return {mkdocs_file, ignore_file}


@contextlib.contextmanager
def _only_build(root: Path) -> Iterator[None]:
    """Keep a second build out of the project."""
    lock = cache.turn(root, "build", waits=False)
    try:
        lock.acquire()
    except filelock.Timeout as error:
        raise EnvdocError("Another envdoc build is running in this folder. Wait for it to finish.") from error
    try:
        yield
    finally:
        lock.release()


def _require_apart(places: Layout) -> None:
    """Refuse a site_dir that is not a folder of its own. MkDocs cannot check it, since it is given another."""
    site = places.site
    if (
        places.docs.is_relative_to(site)
        or site.is_relative_to(places.docs)
        or places.mkdocs_file.resolve().is_relative_to(site)
    ):
        raise EnvdocError(
            f"{places.mkdocs_file.name}: site_dir is emptied by each build, so it cannot hold the project "
            "or docs_dir, or lie inside docs_dir."
        )
    if not places.mkdocs_file.exists() and any(site.glob("*")) and not (site / "envs/catalog.json").exists():
        raise EnvdocError(
            f"{files.shown(site)} holds files that a build would remove. Move them, or write an mkdocs.yml."
        )


def _require_outside(site: Path, inputs: Iterable[Path]) -> None:
    """Refuse where an input lies in `site`, which a build replaces whole, or is reached through a link that does."""
    for path in inputs:
        link_itself = path.parent.resolve() / path.name
        if path.exists() and (path.resolve().is_relative_to(site) or link_itself.resolve().is_relative_to(site)):
            raise EnvdocError(
                f"{files.shown(path)} lies inside site_dir ({files.shown(site)}), which each build empties. "
                "Move it out."
            )
