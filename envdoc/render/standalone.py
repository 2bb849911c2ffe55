"""An env's page, or one section of it, for places with no site around them: a terminal, a README or a notebook."""

from collections.abc import Sequence
from functools import cache

import jinja2
from markdown_it import MarkdownIt

from envdoc.errors import EnvdocError
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.render import templating
from envdoc.render.env_page import EnvPages
from envdoc.render.placement import Placement

SECTIONS = (
    "description", "facts", "make", "agents", "observation", "action", "rewards", "start", "episode-end", "ending",
    "info", "arguments", "randomness", "tags",
)  # fmt: skip
_FRAGMENTS: dict[str | None, str] = {"episode-end": "ending"}  # the first is the config's name for it
_NO_MATHJAX = "tex2jax_ignore mathjax_ignore"  # or Jupyter would typeset "$5 and $10"
_STYLE = ".envdoc td, .envdoc th { text-align: left !important } .envdoc table { margin-left: 0 !important }"


def markdown(catalog: Catalog, env: Env, findings: Sequence[Finding] = (), section: str | None = None) -> str:
    """Markdown that GitHub renders as it is.

    A section has no heading and, `description` apart, none of the author's text: it goes into the author's own file.
    """
    return _filled(catalog, env, findings, section, for_browser=False)


def html(catalog: Catalog, env: Env, findings: Sequence[Finding] = (), section: str | None = None) -> str:
    """The same as HTML, for a notebook's cell."""
    body = MarkdownIt("commonmark").enable("table").render(_filled(catalog, env, findings, section, for_browser=True))
    return f'<div class="envdoc {_NO_MATHJAX}"><style>{_STYLE}</style>\n{body}</div>\n'


def _filled(catalog: Catalog, env: Env, findings: Sequence[Finding], section: str | None, for_browser: bool) -> str:
    if section is not None and section not in SECTIONS:
        raise EnvdocError(f"An env's page has no section {section!r}. It has: {', '.join(SECTIONS)}.")
    if section is not None:
        env = env.model_copy(update={"documents": []})  # a region would hold the file that holds it
    values = EnvPages(catalog, findings).context(env)
    if section is not None:
        values["placed"] = Placement(opening=values["placed"].opening)
    values |= {"catalog": catalog, "section": _FRAGMENTS.get(section, section), "for_browser": for_browser}
    return templating.fill(_templates(), "alone.md", values).strip() + "\n"


@cache
def _templates() -> jinja2.Environment:
    return templating.create(None, "plain")
