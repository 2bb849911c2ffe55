"""Jinja environments: one for pages, where every value is escaped, and one for plain files."""

import json
import re
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, Literal

import jinja2
from markupsafe import Markup, escape

from envdoc.errors import EnvdocError
from envdoc.model.datasets import BOOKKEEPING
from envdoc.model.tags import TAGS
from envdoc.plumbing import escaping, files, wording
from envdoc.render import plots, prose
from envdoc.views import datasets, phrases, profile

Flavour = Literal["mkdocs", "sphinx", "plain"]  # plain Markdown stands alone, with no site around it

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the templates inside the package, and a checkout beside it.
BUILT_IN = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"
_LAYOUT: dict[str, Any] = {
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
    "undefined": jinja2.StrictUndefined,
}


def create(overrides: Path | None, flavour: Flavour = "mkdocs") -> jinja2.Environment:
    """The templates of pages, for one flavour of Markdown.

    A file in the flavour's folder replaces the built-in template of its name. A file in `overrides` replaces both,
    and may extend `default/NAME`.
    """
    if overrides and not overrides.is_dir():
        raise EnvdocError(f"The templates folder {files.shown(overrides)} does not exist.")
    built_in = jinja2.FileSystemLoader([BUILT_IN / flavour, BUILT_IN])
    own = [jinja2.FileSystemLoader(overrides, encoding="utf-8-sig")] if overrides else []
    loader = jinja2.ChoiceLoader([*own, jinja2.PrefixLoader({"default": built_in}), built_in])
    pages = jinja2.Environment(loader=loader, autoescape=True, finalize=_as_text, auto_reload=False, **_LAYOUT)
    pages.globals |= {
        "flavour": flavour,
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


def fill(templates: jinja2.Environment, name: str, values: dict[str, Any]) -> str:
    """One page from its template. A mistake in a user's template is reported with its place."""
    try:
        text = templates.get_template(name).render(values)
    except jinja2.TemplateSyntaxError as error:
        raise EnvdocError(f"Template {error.name}, line {error.lineno}: {error.message}") from error
    except (jinja2.TemplateError, UnicodeError) as error:
        raise EnvdocError(f"Template {name}: {type(error).__name__}: {error}") from error
    except RecursionError as error:
        raise EnvdocError(f'Template {name} extends itself. Write {{% extends "default/{name}" %}}.') from error
    return re.sub(r"\n{3,}", "\n\n", text)


def project_file(name: str, **values: Any) -> str:
    """A file for the user's repository, such as a workflow or a note to start from."""
    return _plain().get_template(f"project/{name}").render(values)


def snippet(**values: Any) -> Markup:
    """Python for a code fence."""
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
    """A title as a YAML string, escaped because themes write it into HTML as it is."""
    return Markup(json.dumps(str(escape(escaping.terminal(title))), ensure_ascii=False))


def _web_address(url: str | None) -> str | None:
    """The address if it is safe to link to. A saved catalog may hold any text in its place."""
    return url if url and url.startswith(("https://", "http://")) else None
