"""Runs MkDocs beside the last good site, and swaps the new one in only when it is whole."""

import logging
import os
import shutil
from pathlib import Path

from envdoc.collect.layout import Layout
from envdoc.errors import EnvdocError
from envdoc.plumbing import files


class _Warnings(logging.Handler):
    """Keeps what MkDocs logs, for envdoc to print."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(f"MkDocs: {record.getMessage()}")


def require_safe_site_dir(layout: Layout) -> None:
    """Refuse a site_dir whose replacement would lose files. MkDocs cannot check it, since it is given another."""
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


def build(layout: Layout, strict: bool) -> list[str]:
    """Turn the docs folder into HTML, and return MkDocs' warnings."""
    site = layout.site
    new, old = (site.with_name(f".{site.name}.envdoc-{age}") for age in ("new", "old"))
    _settle(site, old)
    try:
        warnings = _run_mkdocs(layout, new, strict)
        if site.exists():
            site.rename(old)
        new.rename(site)
    finally:
        _settle(site, old)
        shutil.rmtree(new, ignore_errors=True)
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


def _run_mkdocs(layout: Layout, output: Path, strict: bool) -> list[str]:
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    from mkdocs.commands.build import build as build_site  # late: only this step needs MkDocs
    from mkdocs.config import load_config
    from mkdocs.exceptions import MkDocsException

    warnings, logger = _Warnings(), logging.getLogger("mkdocs")
    logger.addHandler(warnings)
    try:
        shutil.rmtree(output, ignore_errors=True)
        config = load_config(str(layout.mkdocs_file), site_dir=str(output), strict=strict or None)
        config.plugins.on_startup(command="build", dirty=False)
        try:
            build_site(config)
        finally:
            config.plugins.on_shutdown()
    except MkDocsException as error:
        raise EnvdocError(" ".join([*warnings.messages[:10], f"MkDocs stopped: {error.message.strip()}"])) from error
    finally:
        logger.removeHandler(warnings)
    return warnings.messages
