"""An env's page, or one section of it, for places with no site around them: a terminal, a README or a notebook."""

from collections.abc import Sequence
from functools import cache

import jinja2
from markdown_it import MarkdownIt

from envdoc.errors import EnvdocError
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.render import environment
from envdoc.render.env_page import EnvPages

SECTIONS = (
    "description", "facts", "make", "observation", "action", "rewards", "start", "ending", "arguments", "randomness",
    "tags",
)  # fmt: skip


def markdown(catalog: Catalog, env: Env, findings: Sequence[Finding] = (), section: str | None = None) -> str:
    """Markdown that GitHub renders as it is.

    A section has no heading and, `description` apart, none of the author's text: it goes into the author's own file.
    """
    if section is not None and section not in SECTIONS:
        raise EnvdocError(f"An env's page has no section {section!r}. It has: {', '.join(SECTIONS)}.")
    values = EnvPages(catalog, list(findings)).context(env) | {"catalog": catalog, "section": section}
    return environment.fill(_templates(), "alone.md", values).strip() + "\n"


def html(catalog: Catalog, env: Env, findings: Sequence[Finding] = (), section: str | None = None) -> str:
    """The same as HTML, for a notebook's cell."""
    return str(MarkdownIt("commonmark").enable("table").render(markdown(catalog, env, findings, section)))


@cache
def _templates() -> jinja2.Environment:
    return environment.create(None, "plain")
