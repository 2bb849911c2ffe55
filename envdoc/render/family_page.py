"""What a family's page shows: the text that its ids share, and a table of what differs between them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.render import prose, writing
from envdoc.render.relatives import Family
from envdoc.views import phrases
from envdoc.views.grid import Verbatim
from envdoc.written import docstring

MAX_PREVIEWS = 12


def context(family: Family, statements: Sequence[Finding]) -> dict[str, Any]:
    """The values for the page's template. `statements` are those that are false for any of its ids."""
    members = family.members
    working = [env for env in members if env.observation_space]
    traits = {env.key: _traits(env) for env in members}
    names = list(dict.fromkeys(name for own in traits.values() for name in own))
    # An id that was not made has no spaces, and that is no difference between spaces.
    values = {name: {traits[env.key].get(name) for env in working or members} for name in names}
    differing = [name for name in names if len(values[name]) > 1]
    uses = Counter(text.markdown for env in members for text in docstring.texts(env))
    shared = [text for text in docstring.texts(members[0]) if uses[text.markdown] >= len(members)]
    pictured = {env.preview.animation: env for env in reversed(members) if env.preview and env.preview.animation}
    return {
        "family": family,
        "writing": writing.arrange(prose.chapters(text, statements) for text in shared),
        "differing": differing,
        "rows": [(env, [traits[env.key].get(name) for name in differing]) for env in members],
        "common": {name: value for name in names if name not in differing for value in values[name] if value},
        "pictured": list(reversed(pictured.values()))[:MAX_PREVIEWS],
    }


def _traits(env: Env) -> dict[str, str]:
    """What may set one id of a family apart, by heading."""
    found: dict[str, str] = {
        Verbatim(name): Verbatim(value) for name, value in env.arguments.items() if value is not None
    }
    if not env.observation_space or not env.action_space:
        return found
    found |= {"Observation": Verbatim(env.observation_space.text), "Action": Verbatim(env.action_space.text)}
    found |= {"Time limit": phrases.time_limit(env), "Reward threshold": phrases.threshold(env)}
    if phrases.reward_range(env):
        found["Reward per step"] = phrases.reward_range_text(env)
    if chance := phrases.determinism(env):
        found["Randomness"] = chance
    return found
