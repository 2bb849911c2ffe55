"""An env on one screen, for `show` and `describe`: what it is, then its leading facts."""

import textwrap

from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.plumbing import escaping
from envdoc.views import env_facts
from envdoc.views.fact import Fact
from envdoc.views.summary import summary

LINES = (
    "status", "install", "made_with", "wrapped_with", "agents", "observation_space", "obs_names", "action_space",
    "act_names", "reward_range", "terminates", "reproducible", "determinism", "reward_terms", "scores", "dt",
    "info_keys", "tags", "variants", "played", "source",
)  # fmt: skip
INDENTED = ("obs_names", "act_names")  # each belongs to the fact above it
MAX_LINES = 2  # for one fact, unless it is the cause of a failure


def as_text(env: Env, catalog: Catalog, width: int = 80) -> str:
    """`catalog` holds the env's suite, and for a variant its id."""
    of_id = next((other for other in catalog.envs if other.key == (env.suite, env.id)), env)
    version = next((suite.version for suite in catalog.suites if suite.name == env.suite), None)
    title = f"{env.name} ({' '.join(filter(None, [env.suite, version]))})"
    lines = [escaping.terminal(title), *_wrapped(summary(of_id) or "", width, 3), ""]

    stated = [(fact, str(phrase)) for fact, phrase in env_facts.stated(env, *LINES) if str(phrase).strip()]
    indent = max((len(_label(fact)) for fact, _ in stated), default=0) + 2
    for fact, text in stated:
        first, *rest = _wrapped(text, max(width - indent, 20), None if fact.key == "status" else MAX_LINES)
        lines += [_label(fact).ljust(indent) + first, *(" " * indent + line for line in rest)]
    return "\n".join(lines).rstrip()


def _label(fact: Fact[Env]) -> str:
    return ("  " if fact.key in INDENTED else "") + (fact.show_heading or fact.title)


def _wrapped(text: str, width: int, most: int | None) -> list[str]:
    return textwrap.wrap(escaping.terminal(text), width, max_lines=most, placeholder=" …", break_on_hyphens=False)
