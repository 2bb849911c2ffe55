"""The facts that open an env's page: what the agent sees and does, how it is paid, and what a good score is.

Each is measured, and is followed by what makes it mean something: names, or a few words of the author's.
"""

import re
from typing import NamedTuple

from envdoc.model.envs import Env
from envdoc.render.author_text import Block
from envdoc.render.placement import Placement
from envdoc.views import agents, env_facts, rewards, spaces
from envdoc.views.fact import Phrase

FACTS = (
    "agents", "observation_space", "action_space", "reward_range", "good_score", "terminates", "determinism",
    "reproducible",
)  # fmt: skip
MAX_QUOTE = 300  # characters


class Line(NamedTuple):
    title: str
    phrase: Phrase
    explanation: str | None = None
    quote: tuple[Block, ...] = ()  # of the author's text, in place of an explanation


def lines(env: Env, placed: Placement) -> list[Line]:
    found = {fact.key: Line(fact.title, phrase) for fact, phrase in env_facts.stated(env, *FACTS)}
    for role in ("observation", "action"):
        if line := found.get(f"{role}_space"):
            found[f"{role}_space"] = _of_space(line, env, role, placed)
    if line := found.get("reward_range"):
        quote = _quote(env, placed, "rewards", changes="reward")
        found["reward_range"] = line._replace(quote=quote, explanation=None if quote else rewards.how_it_pays(env))
    if line := found.get("good_score"):
        scale = line.phrase.detail
        found["good_score"] = Line(line.title, Phrase(line.phrase.text), scale and f"{scale[0].upper()}{scale[1:]}.")
    return list(found.values())


def _of_space(line: Line, env: Env, role: str, placed: Placement) -> Line:
    groups = agents.groups(env)
    one = agents.without_mask(groups[0].env) if agents.several(env) else env
    contents = spaces.contents(one, role) if len(groups) == 1 else None
    if contents and len(one.leaves(role)) > 1:  # it names the parts, as the detail would
        line = line._replace(phrase=Phrase(line.phrase.text))
    is_whole = contents and not contents.endswith(" more")
    is_wrapped = env.inner and role in env.inner.changed  # the text may be about the env inside
    quote = () if is_whole or is_wrapped else _quote(env, placed, role, changes=f"{role}-space")
    return line._replace(quote=quote, explanation=None if quote else contents)


def _quote(env: Env, placed: Placement, topic: str, changes: str) -> tuple[Block, ...]:
    """The start of the text on a topic, if it is short, says something by itself, and holds for this id."""
    blocks = [block for chapter in placed.topics[topic] for block in chapter.blocks]
    start = blocks[: 2 if blocks and blocks[0].words.endswith(":") else 1]
    words = " ".join(block.words for block in start)
    is_text = all(block.kind in ("paragraph", "bullet_list", "ordered_list") and not block.findings for block in start)
    is_concrete = topic != "rewards" or start == blocks or re.search(r"[\d=]", words)
    if not is_text or not is_concrete or len(words) > MAX_QUOTE or words.endswith(":"):
        return ()
    # A text that serves several ids describes the default, and this id may be made otherwise.
    given = {name for name, value in (env.spec.kwargs | env.made_with).items() if value != env.defaults.get(name)}
    changing = {effect.name for effect in env.experiments.arguments if changes in (effect.changes or [])}
    mentioned = set(re.findall(r"\w+", " ".join(block.words for block in blocks)))
    return () if given & (changing | mentioned) and not env.explainer else tuple(start)
