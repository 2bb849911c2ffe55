"""Loads and fills Jinja templates: those of pages, where every value is escaped, and those of plain files."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal

import jinja2
from markupsafe import Markup

from envdoc.errors import EnvdocError
from envdoc.model.tags import TAGS
from envdoc.plumbing import files, wording
from envdoc.render import author_text, filters, sanitising
from envdoc.render.folders import RULES_PAGE
from envdoc.views import agents, datasets, effects, env_facts, episodes, rewards, runs, scores, spaces

Flavour = Literal["mkdocs", "sphinx", "plain"]  # plain Markdown stands alone, with no site around it
Page = tuple[str, str, dict[str, Any]]  # its folder, its template, and that template's values

MAX_OPEN_ROWS = 32  # a longer table or listing is folded

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the templates inside the package, and a checkout beside it.
BUILT_IN = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"
_LAYOUT: dict[str, Any] = {
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
    "undefined": jinja2.StrictUndefined,
}


def _by_name(*functions: Callable[..., object]) -> SimpleNamespace:
    return SimpleNamespace(**{function.__name__: function for function in functions})


# All that a template may use, besides the values of its own page and those that `site.render` gives every page.
GLOBALS: dict[str, object] = {
    "APIS": agents.APIS,
    "FACTS": env_facts.ENV_FACTS,
    "HEADINGS": author_text.HEADINGS,
    "MAX_OPEN_ROWS": MAX_OPEN_ROWS,
    "PLOT": "Plot",  # the heading of a column that does not sort
    "RULES_PAGE": RULES_PAGE,
    "TAGS": TAGS,
    "section": None,  # the one that is shown alone
    "facts": _by_name(env_facts.named, env_facts.stated),
    "agents": _by_name(agents.groups, agents.label, agents.objectives, agents.questions, agents.spaces_table),
    "effects": _by_name(
        effects.actions, effects.chance, effects.clipping, effects.is_discrete, effects.how_actions_were_tried
    ),
    "episodes": _by_name(
        episodes.can_terminate, episodes.endings, episodes.limit_is_untested, episodes.steps_played, episodes.unit
    ),
    "rewards": _by_name(
        rewards.best_range,
        rewards.by_agent,
        rewards.constant_term,
        rewards.components,
        rewards.names,
        rewards.paid_to,
        rewards.statistics,
        rewards.values,
    ),
    "runs": _by_name(runs.best, runs.cited, runs.listing),
    "scores": _by_name(
        scores.best_return, scores.caption, scores.marks, scores.of, scores.previewed, scores.sources, scores.table
    ),
    "spaces": _by_name(
        spaces.at_reset,
        spaces.dimensions,
        spaces.has_dimensions,
        spaces.in_words,
        spaces.index_heading,
        spaces.meanings,
        spaces.name_sources,
        spaces.parts,
        spaces.row_noun,
        spaces.whole_range,
    ),
    "wording": _by_name(
        wording.count,
        wording.denoised_text,
        wording.id_parts,
        wording.interval,
        wording.shorten,
        wording.spans,
        wording.yes_no,
    ),
}
FILTERS: dict[str, Callable[..., object]] = {
    "fenced": sanitising.fenced,
    "figure": datasets.figure,
    "html_cells": filters.html_cells,
    "measured": wording.measured,
    "number": wording.number,
    "page_title": filters.page_title,
    "positions": filters.positions,
    "preformatted": author_text.preformatted,
    "range_positions": filters.range_positions,
    "web_address": filters.web_address,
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
    as_text = filters.as_markdown if flavour == "plain" else filters.as_html
    pages = jinja2.Environment(loader=loader, autoescape=True, finalize=as_text, auto_reload=False, **_LAYOUT)
    pages.globals |= GLOBALS | {"flavour": flavour}
    code = filters.in_backticks if flavour == "plain" else filters.in_code_tags
    pages.filters |= FILTERS | {"code": code, "with_code": lambda message: filters.with_code(message, code)}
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


def snippet(name: str, **values: Any) -> Markup:
    """Python for a code fence. An import that two of its parts need stands once."""
    head, gap, rest = _plain().get_template(f"snippets/{name}.py.jinja").render(values).strip().partition("\n\n")
    lines = head.split("\n")
    return Markup("\n".join(dict.fromkeys(lines) if "import " in head else lines) + gap + rest)


@cache
def _plain() -> jinja2.Environment:
    return jinja2.Environment(loader=jinja2.FileSystemLoader(BUILT_IN), auto_reload=False, **_LAYOUT)
