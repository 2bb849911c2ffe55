"""Tells when MkDocs would only write the same site again, which is most of the work of a rebuild."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from envdoc.collect.layout import Layout
from envdoc.plumbing import files

if TYPE_CHECKING:
    from mkdocs.config.defaults import MkDocsConfig

_TOOLS = ("mkdocs", "mkdocs-material", "markdown", "pymdown-extensions", "pygments", "jinja2")
_OWN_THEMES = ("material", "mkdocs", "readthedocs")
_OWN_PLUGINS = {"search", "material/search"}
_FILE_READERS = {"pymdownx.snippets", "pymdownx.b64"}
_OUTSIDE_SETTINGS = (b"INHERIT", b"!ENV", b"!!python")


class Stamp:
    """The state of MkDocs' inputs now, to compare with that of the last build, which `file` holds."""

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
        found.add(path)
        found.update(Path(folder, name) for folder, _, names in os.walk(path, followlinks=True) for name in names)
    states = ((str(file), file.stat()) for file in sorted(found) if file.is_file())
    listing = [(name, state.st_size, state.st_mtime_ns, state.st_ctime_ns) for name, state in states]
    return hashlib.sha256(ascii(listing).encode()).hexdigest()
