"""Runs MkDocs beside the last good site, unless nothing changed, and swaps the new one in only when it is whole."""

from __future__ import annotations

import contextlib
import gc
import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2

from envdoc.collect.layout import Layout
from envdoc.errors import EnvdocError
from envdoc.plumbing import files
from envdoc.render import templating
from envdoc.workers.runner import cache

if TYPE_CHECKING:
    from mkdocs.config.defaults import MkDocsConfig

# What a stamp covers, and what would let a site depend on more.
_TOOLS = ("mkdocs", "mkdocs-material", "markdown", "pymdown-extensions", "pygments", "jinja2")
_OWN_THEMES = ("material", "mkdocs", "readthedocs")
_OWN_PLUGINS = {"search", "material/search", "envdoc"}
_FILE_READERS = {"pymdownx.snippets", "pymdownx.b64"}
_OUTSIDE_SETTINGS = (b"INHERIT", b"!ENV", b"!!python")


class _Warnings(logging.Handler):
    """Keeps what MkDocs logs, for envdoc to print."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(f"MkDocs: {record.getMessage()}")


def build(layout: Layout, strict: bool, stamp: Stamp | None) -> list[str]:
    """Turn the docs folder into HTML, unless `stamp` shows that nothing changed. Returns MkDocs' warnings."""
    site = layout.site
    new, old = (site.with_name(f".{site.name}.envdoc-{age}") for age in ("new", "old"))
    _settle(site, old)
    shutil.rmtree(new, ignore_errors=True)
    if stamp and stamp.is_current():
        return []
    gc.collect()  # frees the catalog for MkDocs: the pages' templates hold it in a cycle
    try:
        with _logged_warnings() as warnings:
            config = _run_mkdocs(layout.mkdocs_file, new, strict)
        if site.exists():
            site.rename(old)
        new.rename(site)
    finally:
        _settle(site, old)
        shutil.rmtree(new, ignore_errors=True)
    if stamp and not warnings:  # or the next build would not repeat them
        stamp.record(config)
    return warnings


def _settle(site: Path, old: Path) -> None:
    """Finish or undo a swap, this run's or an interrupted one's."""
    if old.exists() and not site.exists():
        old.rename(site)
    elif old.exists():
        for hidden in old.glob(".*"):  # MkDocs spares these too: a site may be a Git worktree
            if not (site / hidden.name).exists():
                hidden.rename(site / hidden.name)
        shutil.rmtree(old)


@contextlib.contextmanager
def _logged_warnings() -> Iterator[list[str]]:
    """Collect MkDocs' warnings, and turn its errors into envdoc's."""
    from mkdocs.exceptions import MkDocsException  # late, as below: only this step needs MkDocs

    warnings, logger = _Warnings(), logging.getLogger("mkdocs")
    logger.addHandler(warnings)
    try:
        yield warnings.messages
    except MkDocsException as error:
        raise EnvdocError(" ".join([*warnings.messages[:10], f"MkDocs stopped: {error.message.strip()}"])) from error
    except jinja2.TemplateError as error:
        raise EnvdocError(f"MkDocs stopped at a template of its theme: {error}") from error
    finally:
        logger.removeHandler(warnings)


def _run_mkdocs(settings: Path, output: Path, strict: bool) -> MkDocsConfig:
    """Build into `output`, and return the settings as MkDocs read them."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    from mkdocs.commands.build import build as build_site
    from mkdocs.config import load_config

    from envdoc.publish.lean_pages import LeanPages

    config = load_config(str(settings), site_dir=str(output), strict=strict or None)
    config.plugins["envdoc"] = LeanPages()
    config.plugins.on_startup(command="build", dirty=False)
    try:
        build_site(config)
    finally:
        config.plugins.on_shutdown()
    if not config.site_url and not _has_own_404(config):
        # The theme's page links its styles from the top of the host, which is wrong under a sub-path.
        files.write_whole(output / "404.html", templating.project_file("404.html"))
    return config


def _has_own_404(config: MkDocsConfig) -> bool:
    """Whether the user wrote a page for addresses that don't exist."""
    folders = filter(None, (config.docs_dir, config.theme.custom_dir))
    return any(Path(folder, name).exists() for folder in folders for name in ("404.html", "404.md"))


class Stamp:
    """Tells when MkDocs would only write the same site again, which is most of the work of a rebuild.

    It compares the state of MkDocs' inputs now with that of the last build, which `file` holds.
    """

    def __init__(self, layout: Layout, file: Path) -> None:
        self._layout, self._file = layout, file
        versions = " ".join(map(metadata.version, _TOOLS))
        self._inputs = f"{versions} {_state([layout.mkdocs_file, layout.docs, *layout.theme_files])}"

    def is_current(self) -> bool:
        """Whether the site was built from these inputs, and is untouched since."""
        return self._file.exists() and self._file.read_bytes() == self._content()

    def record(self, config: MkDocsConfig) -> None:
        """Note that the site was just built, unless `config` lets it depend on more than the stamp covers."""
        if _is_self_contained(config):
            files.write_whole(self._file, self._content())

    def _content(self) -> bytes:
        return f"{self._inputs} {_state([self._layout.site])}\n".encode()


def _is_self_contained(config: MkDocsConfig) -> bool:
    """Whether only `_TOOLS` take part. Another plugin, hook, theme or extension may read anything."""
    offered = (metadata.distribution(tool).entry_points.select(group="markdown.extensions") for tool in _TOOLS)
    known = {entry.name for entries in offered for entry in entries}
    extensions = set(config.markdown_extensions)
    settings = Path(config.config_file_path).read_bytes()
    return (
        config.theme.name in _OWN_THEMES
        and config.plugins.keys() <= _OWN_PLUGINS
        and all(name in known or name.startswith("pymdownx.") for name in extensions)
        and extensions.isdisjoint(_FILE_READERS)
        and not any(word in settings for word in _OUTSIDE_SETTINGS)
    )


def _state(paths: Iterable[Path]) -> str:
    """A digest that changes when one of these files, or a file in one of these folders, is written or removed."""
    found = set()
    for path in paths:
        if path.is_file():
            found.add(path)
        found.update(Path(folder, name) for folder, _, names in os.walk(path, followlinks=True) for name in names)
    return cache.digest(files.stamps(sorted(found)))
