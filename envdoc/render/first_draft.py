"""The note that `envdoc note` writes: all that is known of an env, in sentences and tables that the gate can read."""

import json
import math
from collections.abc import Iterator

from envdoc.model.envs import Env
from envdoc.model.features import MATCH, Feature
from envdoc.plumbing import escaping, wording
from envdoc.render import filters, templating
from envdoc.views import agents, episodes, rewards
from envdoc.views.cells import Grid, grid
from envdoc.written.docstring import DRAFT

MAX_ROWS = 64
MAX_LISTED_REWARDS = 6
Block = str | Grid  # of Markdown


def note(env: Env) -> str:
    sections = {
        "Observation Space": _space(env, "observation"),
        "Action Space": _space(env, "action"),
        "Rewards": _rewards(env),
        "Starting State": _start(env),
        "Episode End": _ending(env),
    }
    listed = [(title, list(blocks)) for title, blocks in sections.items()]
    return templating.project_file("note.md", env=env, quote=json.dumps, todo=DRAFT, sections=listed)


def _space(env: Env, role: str) -> Iterator[Block]:
    if not (space := env.space(role)):
        return
    leaves = env.leaves(role)
    if env.agents and env.spec.has_spaces_by_agent and env.agents.groups[1:]:
        yield f"The {role} depends on the agent. Each group of like agents is named here after its first:"
    elif len(leaves) > 1:
        yield f"The {role} is a {_code(space.kind)} with these parts:"
    for leaf in leaves:
        is_exact = not any(sign in leaf.text for sign in "≤≥[")  # or the table has the bounds
        described = (
            _code(leaf.text) if is_exact else f"a {_code(leaf.kind)} of shape {_code(wording.shape(leaf.shape))}"
        )
        yield f"- {_code(leaf.key.partition('.')[2])}: {described}" if leaves[1:] else f"The {role} is {described}."
        if (table := _names(leaf)).rows:
            yield table


def _names(leaf: Feature) -> Grid:
    """A row for each value or dimension. One with no name has an empty cell to fill in."""
    role, labels = leaf.role.capitalize(), leaf.meanings if leaf.values else leaf.labels
    indices = leaf.values or range(leaf.rows if leaf.layout == "each" and leaf.low else 0)
    if len(indices) > MAX_ROWS or (leaf.values and leaf.role == "observation" and not labels):
        return grid([])
    rows = []
    for index in indices:
        label, bounds = labels.get(index), () if leaf.values else leaf.bounds(index)
        name = escaping.markdown(label.name) if label and label.source != MATCH else ""
        rows.append([str(index), name, *(wording.number(bound, 7) for bound in bounds)])
    return Grid(["Num", role, *(() if leaf.values else ("Min", "Max"))], rows)


def _rewards(env: Env) -> Iterator[Block]:
    if not (known := rewards.best_range(env)):
        return
    if len(known.ends) > 1 and not agents.several(env):
        yield f"The reward has {len(known.ends)} components."
    if formula := rewards.weighted_sum(env):
        yield f"In every measured step, {_code(formula)}."
    if env.reached and len(known.ends) == 1 and 0 < len(env.reached.values) <= MAX_LISTED_REWARDS:
        yield "The measured runs were paid these rewards:"
        yield "\n".join(
            f"- {wording.number(seen.value[0], 7)} when the episode {rewards.what_followed(seen)}"
            for seen in env.reached.values
        )
    elif ends := rewards.span(known.ends):
        opening = "In every measured run, rewards" if known.basis == "reached" else "Rewards"
        yield f"{opening} lie in [{', '.join(_around(*ends))}]."


def _start(env: Env) -> Iterator[Block]:
    leaves = env.leaves("observation")
    if not env.starts or env.randomness.random_start.value is None:
        return
    resets = wording.count(env.starts.resets, "reset")
    yield (
        "The start is random." if env.randomness.random_start.value else f"The start is the same in all {resets} tried."
    )
    if len(leaves) == 1 and (seen := env.starts.features.get(leaves[0].key)) and leaves[0].rows <= MAX_ROWS:
        yield f"Over {resets}, the first observation lies within these values:"
        ends = enumerate(zip(seen.min, seen.max, strict=True))
        rows = [[str(row), *_around(low, high)] for row, (low, high) in ends if low is not None and high is not None]
        yield Grid(["Num", "Min", "Max"], rows)


def _ending(env: Env) -> Iterator[Block]:
    endings = env.reached.endings if env.reached else []
    if causes := list(dict.fromkeys(cause for ending in endings if ending.terminated for cause in ending.causes)):
        yield f"Measured episodes terminated because of {' or '.join(map(_code, causes))}."
    elif env.sample:
        yield "An episode can terminate." if episodes.can_terminate(env) else "No measured run terminated."
    if (steps := episodes.stated_limit(env)) and not (env.limit and env.limit.shortest):
        yield f"The time limit is {wording.count(steps, episodes.unit(env))}."


def _around(low: float, high: float) -> list[str]:
    """Both ends, rounded outwards to a few digits."""
    if not low < high or not math.isfinite(high - low):
        return [wording.number(end, 7) for end in (low, high)]
    unit = 10.0 ** (math.floor(math.log10(high - low)) - 2)
    ends = math.floor(round(low / unit, 6)) * unit, math.ceil(round(high / unit, 6)) * unit
    return [wording.number(float(end), 7) for end in ends]


def _code(text: str) -> str:
    """Unlike `filters.in_backticks`, it leaves `x < 3` as it is: this is no table, and a person will edit it."""
    return f"`{text}`" if "`" not in text and text.isprintable() else str(filters.in_code_tags(text))
