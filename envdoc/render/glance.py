"""The facts that open an env's page: what the agent sees and does, how it is paid, and what a good score is.

Each is measured, and is followed by what makes it mean something: names, or a few words of the author's.
"""

import html
import re
from typing import NamedTuple

from markupsafe import Markup

from envdoc.model.envs import Env
from envdoc.plumbing import wording
from envdoc.render.author_text import Block
from envdoc.render.placement import Placement
from envdoc.views import agents, env_facts, rewards, spaces, summary
from envdoc.views.fact import Phrase

FACTS = (
    "agents", "observation_space", "action_space", "reward_range", "good_score", "terminates", "determinism",
    "reproducible",
)  # fmt: skip
MAX_QUOTE = 300  # characters
_TEXT = ("paragraph", "bullet_list", "ordered_list")
_LIST_ITEM = re.compile(r"<li>((?:(?!<[uo]l).)*?)</li>", re.DOTALL)  # with no list of its own


class Line(NamedTuple):
    title: str
    phrase: Phrase
    explanation: str | None = None
    quote: str | None = None  # of the author's text, in place of an explanation


def lead(env: Env, placed: Placement) -> str | None:
    """A sentence on the task, where the text that opens the page has none."""
    opening = (sentence for block in placed.opening for sentence in summary.sentences(block.words))
    found = None if any(map(summary.says_what_it_is, opening)) else summary.summary(env)
    return found if found and (summary.says_what_it_is(found) or not placed.opening) else None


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
    names, left_out = spaces.contents(one, role) if len(groups) == 1 else ([], 0)
    if names and len(one.leaves(role)) > 1:  # it names the parts, as the detail would
        line = line._replace(phrase=Phrase(line.phrase.text))
    is_wrapped = env.inner and role in env.inner.changed  # the text may be about the env inside
    if (left_out or not names) and not is_wrapped and (quote := _quote(env, placed, role, changes=f"{role}-space")):
        return line._replace(quote=quote)
    return line._replace(explanation="; ".join(names) + (f"; and {left_out:,} more" if left_out else ""))


def _quote(env: Env, placed: Placement, topic: str, changes: str) -> str | None:
    """A few words of the text on a topic, if they say something by themselves and hold for this id."""
    blocks = [block for chapter in placed.topics[topic] for block in chapter.blocks]
    if item := _item_for_this_id(env, blocks):
        return item
    # A text that serves several ids describes the default, and this id may be made otherwise.
    given = {name for name, value in (env.spec.kwargs | env.made_with).items() if value != env.defaults.get(name)}
    changing = {effect.name for effect in env.experiments.arguments if changes in (effect.changes or [])}
    mentioned = set(re.findall(r"\w+", " ".join(block.words for block in blocks)))
    if not blocks or (given & (changing | mentioned) and not env.explainer):
        return None

    start = blocks[: 2 if blocks[0].words.endswith(":") else 1]
    if any(block.kind not in _TEXT or block.findings for block in start):
        return None
    words = " ".join(block.words for block in start)
    quote = Markup(" ").join(block.html for block in start) if len(words) <= MAX_QUOTE else _first_sentences(start[0])
    is_vague = topic == "rewards" and start != blocks and not re.search(r"[\d=]", words)
    leads_on = not quote or re.search(r":$|\b(described|shown|listed|see) (below|above)", Markup(quote).striptags())
    return None if is_vague or leads_on else quote


def _item_for_this_id(env: Env, blocks: list[Block]) -> Markup | None:
    """Of a list such as "sparse: …" and "dense: …", the item that an argument of this id chooses."""
    items = (Markup(item) for block in blocks if not block.findings for item in _LIST_ITEM.findall(block.html))
    chosen = [item for item in items if repr(item.striptags().partition(":")[0].strip()) in env.arguments.values()]
    return chosen[0] if len(chosen) == 1 and len(chosen[0].striptags()) <= MAX_QUOTE else None


def _first_sentences(block: Block) -> str | None:
    """As many as there is room for, as plain text. That would garble a formula."""
    if block.kind != "paragraph" or re.search("<(math|su[bp])", block.marked):
        return None
    return " ".join(wording.fitting(list(summary.sentences(html.unescape(block.words))), MAX_QUOTE))
