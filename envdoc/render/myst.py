"""Fits a site's files into a Sphinx project: its pages get toctrees, and its assets a folder that Sphinx copies."""

import posixpath
from collections import defaultdict
from pathlib import PurePosixPath

from envdoc.render.environment import BUILT_IN

EXTRA = "envs/_extra"  # what `html_extra_path` names. Sphinx copies its contents to the top of the HTML
_TOP = PurePosixPath("envs")
_PAGE = "index.md"


def arranged(site: dict[str, bytes], prefix: str = "") -> dict[str, bytes]:
    """The files of `site`, which was rendered in the "sphinx" flavour, by their paths in the Sphinx project.

    `prefix` leads from the project's top folder to the one that holds `envs/`, and ends in a slash.
    """
    site = site | {"envs/assets/sphinx.css": (BUILT_IN / "sphinx/sphinx.css").read_bytes()}
    home = site.pop(_PAGE)  # the project has its own
    site.setdefault(f"{_TOP}/{_PAGE}", home.replace(b"](datasets/", b"](../datasets/"))
    for folder, entries in _toctrees(site).items():
        site[f"{folder}/{_PAGE}"] += "\n".join(["", "```{toctree}", ":hidden:", "", *entries, "```", ""]).encode()
    return {f"{EXTRA}/{prefix}{name}" if name.startswith("envs/assets/") else name: site[name] for name in site}


def _toctrees(site: dict[str, bytes]) -> dict[PurePosixPath, list[str]]:
    """By the folder of a page, the pages that come under it. Those of datasets come under the envs' first."""
    folders = [path.parent for path in map(PurePosixPath, site) if path.name == _PAGE]
    with_page = set(folders)
    entries = defaultdict(list)
    for folder in folders:
        if folder != _TOP:
            above = next((parent for parent in folder.parents if parent in with_page), _TOP)
            entries[above].append(posixpath.relpath(folder / "index", above))
    return entries
