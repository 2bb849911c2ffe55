"""The table of all envs, with its filters, and the figures of the summary."""

import itertools
from dataclasses import replace
from typing import Any

from envdoc.model.envs import Env
from envdoc.render import overview_menus
from envdoc.render.explorer import Explorer, Sections
from envdoc.render.paths import Paths
from envdoc.views import comparable, table
from envdoc.views.columns import Column, row_of
from envdoc.views.env_columns import ENV_COLUMNS

USUAL = (
    "id", "suite", "summary", "observation_space", "action_space", "reward_range", "max_steps", "reward_threshold",
    "determinism",
)  # fmt: skip
COMPARED = (
    "suite", "status", "observation_space", "action_space", "obs_size", "act_size", "reward_range", "max_steps",
    "terminates", "reward_threshold", "random_return", "best_return", "dt", "reproducible", "random_start",
    "random_step", "history_dependent", "tags",
)  # fmt: skip
PIVOT = ("obs_continuous", "act_continuous", "random_start", "random_step")
_ACTION_TAGS = ("2A 3A 4A", "2A 3A 4B", "2A 3B 4B", "2B 3A", "2B 3B", "2A 2B 3B 4A", "2A 2B 3B 4B")
_CHALLENGES = ("5", "6", "7", "8", "9", "10", "11")


def _named_tags(env: Env) -> str:
    return "; ".join(overview_menus.TAG_LABELS.get(tag, tag) for tag in env.tag_list) or "?"


# A page has room for the tags' names, which a terminal lacks.
COLUMNS = ENV_COLUMNS | {"tags": replace(ENV_COLUMNS["tags"], words=_named_tags, width=24)}


def scripts(envs: list[Env], paths: Paths) -> dict[str, str]:
    """The scripts of the overview, by path."""
    explorer: Explorer[Env] = Explorer(
        name="envs",
        noun="env",
        columns=COLUMNS,
        usual=USUAL,
        link=lambda env: paths.envs[env.key],
        search=_search_text,
        menus=overview_menus.MENUS,
        placeholder="Id, simulator or space",
        questions="What can your algorithm handle?",
        described=COLUMNS["summary"].get,
        fails=lambda env: env.status != "ok",
        key=lambda env: ":".join(env.key),
        compared=_compared,
    )
    return explorer.files(envs)


def plain_columns(envs: list[Env]) -> list[Column[Env]]:
    """The columns after the id, in the table that a reader with no JavaScript gets."""
    needless = {"id"}
    if len({env.suite for env in envs}) < 2:
        needless.add("suite")
    return [COLUMNS[key] for key in (*USUAL, "status") if key not in needless]


def _search_text(env: Env) -> str:
    """Its names and spaces, and where its code is: that is what says "atari" or "mujoco"."""
    spaces = [space.text for space in (env.observation_space, env.action_space) if space]
    words = [env.name, env.suite, *spaces, env.family, env.spec.entry_point, *env.packages]
    return " ".join(filter(None, words))


def _compared(env: Env) -> Sections:
    known = {COLUMNS[key].heading: COLUMNS[key].text(env) for key in COMPARED}
    if env.observation_space:
        known["Render modes"] = ", ".join(env.render_modes) or "none"
    parts = comparable.spaces(env)
    return {
        "Facts": {name: None if text == "?" else text for name, text in known.items()},
        "Parts of the spaces": {name: text for name, text in parts.items() if name not in ("observation", "action")},
        "Arguments and settings": dict(comparable.settings(env)),
    }


def summary(envs: list[Env]) -> dict[str, Any]:
    working = [env for env in envs if env.status == "ok"]
    tag_sets = [set(env.tag_list) for env in working]
    by = table.choose(PIVOT, ENV_COLUMNS)
    grid = []
    for spaces in (f"{observation} {action}" for observation, action in itertools.product(("1A", "1B"), _ACTION_TAGS)):
        fitting = [tags for tags in tag_sets if tags - set(_CHALLENGES) == set(spaces.split())]
        grid.append((spaces, len(fitting), [sum(tag in tags for tags in fitting) for tag in _CHALLENGES]))
    return {
        "groups": [row_of(group, table.pivot_columns(by).values()) for group in table.pivot(working, by)],
        "grid": grid,
        "challenges": _CHALLENGES,
        "working": len(working),
    }
