"""Jinja environments: one for pages, where every value is escaped, and one for plain files."""

import json
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import jinja2
from markupsafe import Markup, escape

from envdoc.errors import EnvdocError
from envdoc.model.datasets import BOOKKEEPING
from envdoc.model.tags import TAGS
from envdoc.plumbing import escaping, files, wording
from envdoc.render import plots, prose
from envdoc.views import datasets, phrases, profile

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the templates inside the package, and a checkout beside it.
BUILT_IN = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"
_LAYOUT: dict[str, Any] = {
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
    "undefined": jinja2.StrictUndefined,
}


def create(overrides: Path | None) -> jinja2.Environment:
    """A file in `overrides` replaces the template of its name, and may extend `default/NAME`."""
    if overrides and not overrides.is_dir():
        raise EnvdocError(f"The templates folder {files.shown(overrides)} does not exist.")
    built_in = jinja2.FileSystemLoader(BUILT_IN)
    own = [jinja2.FileSystemLoader(overrides, encoding="utf-8-sig")] if overrides else []
    loader = jinja2.ChoiceLoader([*own, jinja2.PrefixLoader({"default": built_in}), built_in])
    pages = jinja2.Environment(loader=loader, autoescape=True, finalize=_as_text, auto_reload=False, **_LAYOUT)
    pages.globals |= {
        "wording": _joined(wording, phrases),
        "profile": _joined(datasets, profile),
        "plots": plots,
        "TAGS": TAGS,
        "BOOKKEEPING": BOOKKEEPING,
    }
    pages.filters |= {
        "number": wording.number,
        "page_title": _page_title,
        "preformatted": prose.preformatted,
        "web_address": _web_address,
    }
    return pages


def project_file(name: str, **values: Any) -> str:
    return _plain().get_template(f"project/{name}").render(values)


def snippet(**values: Any) -> Markup:
    return Markup(_plain().get_template("snippet.py.jinja").render(values).strip())


@cache
def _plain() -> jinja2.Environment:
    return jinja2.Environment(loader=jinja2.FileSystemLoader(BUILT_IN), auto_reload=False, **_LAYOUT)


def _joined(*modules: ModuleType) -> SimpleNamespace:
    """Several modules under the one name that users' templates call them by."""
    return SimpleNamespace(**{name: value for module in modules for name, value in vars(module).items()})


def _as_text(value: object) -> Markup:
    return value if isinstance(value, Markup) else Markup(escaping.markdown("" if value is None else str(value)))


def _page_title(title: str) -> Markup:
    """A YAML string. Themes write a title into HTML as it is."""
    return Markup(json.dumps(str(escape(escaping.terminal(title))), ensure_ascii=False))


def _web_address(url: str | None) -> str | None:
    """A saved catalog may hold any text where a link belongs."""
    return url if url and url.startswith(("https://", "http://")) else None
