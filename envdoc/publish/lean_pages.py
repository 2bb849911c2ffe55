"""Has MkDocs hold its pages compressed. It keeps the Markdown and the HTML of every page until the site is done."""

import zlib
from typing import Any

from mkdocs.config.base import LegacyConfig
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page

GENERATED = ("envs/", "datasets/")


class _CompressedText:
    """An attribute that reads as the text that it was set to, so that themes and plugins see no difference."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = f"_compressed_{name}"

    def __get__(self, page: Page, _: type) -> str | None:
        packed = getattr(page, self._name)
        return None if packed is None else zlib.decompress(packed).decode()

    def __set__(self, page: Page, text: str | None) -> None:
        setattr(page, self._name, None if text is None else zlib.compress(text.encode(), level=1))


class _LeanPage(Page):
    markdown: Any = _CompressedText()
    content: Any = _CompressedText()


class LeanPages(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    @event_priority(-100)  # after any plugin that brings pages of its own
    def on_files(self, files: Files, /, *, config: Any) -> None:
        for file in files.documentation_pages():
            if file.page is None and file.src_uri.startswith(GENERATED):
                _LeanPage(None, file, config)
