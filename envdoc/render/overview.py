"""The table of all envs: its columns, its filters, and what a comparison of ticked rows shows."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from envdoc.model.catalog import Suite
from envdoc.model.envs import Env
from envdoc.model.specification import Specification
from envdoc.model.tags import TAGS
from envdoc.render.explorer import Explorer, Menu, Sections
from envdoc.render.folders import Folders
from envdoc.views import agents, comparable
from envdoc.views.env_facts import ENV_COLUMNS, ENV_FACTS, OF_AGENTS
from envdoc.views.spaces import kinds

USUAL = (
    "id", "suite", "summary", "agents", "observation_space", "action_space", "reward_range", "max_steps",
    "reward_threshold", "determinism",
)  # fmt: skip
COMPARED = (
    "suite", "status", *OF_AGENTS,
    "observation_space", "action_space", "obs_size", "act_size", "reward_range", "max_steps",
    "terminates", "reward_threshold", "random_return", "learned_return", "optimal_return", "best_return", "dt",
    "reproducible", "random_start", "random_step", "history_dependent", "tags", "render_modes",
)  # fmt: skip
TAG_LABELS = {name: f"{name} {tag.title}" for name, tag in TAGS.items()}
_KIND_LABELS = {"vector": "Vectors", "image": "Images", "text": "Text", "other": "Other (graphs, custom)"}
_RANDOMNESS_LABELS = {
    "step": "Random step",
    "no-step": "No random step seen",
    "start": "Random start",
    "none": "No randomness seen",
    "unreproducible": "Not reproducible",
    "history": "History dependent",
}
_SHARING_LABELS = {"shared": "Shared", "zero-sum": "Zero-sum", "general": "Neither"}
_HARDSHIP_LABELS = {
    "3B": "Several action dimensions",
    "4B": "More than two discrete actions",
    "5": "Several rewards at once",
    "6": "Actions with random effects",
    "7": "A goal that changes",
    "8": "Incomplete observations",
    "9": "No reward signal near the start",
    "10": "Having to recognise the task",
    "11": "Having to generalise",
}


def _named_tags(env: Env) -> str | None:
    return "; ".join(TAG_LABELS.get(tag, tag) for tag in env.tag_list) or None


# A page has room for the tags' names, which a terminal lacks.
COLUMNS = ENV_COLUMNS | {"tags": replace(ENV_COLUMNS["tags"], words=_named_tags, width=24)}
FACTS = ENV_FACTS | COLUMNS


def scripts(envs: list[Env], folders: Folders) -> dict[str, str]:
    """The scripts of the overview, by path."""
    needless = _needless(envs)
    explorer: Explorer[Env] = Explorer(
        name="envs",
        noun="env",
        columns={key: column for key, column in COLUMNS.items() if key not in needless},
        usual=[key for key in USUAL if key not in needless],
        link=lambda env: folders.envs[env.key],
        search=_search_text,
        menus=[menu for menu in MENUS if menu.key not in needless],
        placeholder="Id, simulator or space",
        questions="What can your algorithm handle?",
        described=COLUMNS["summary"].get,
        fails=lambda env: env.status != "ok",
        key=lambda env: ":".join(env.key),
        compared=partial(_compared, needless=needless),
    )
    return explorer.files(envs)


def page(envs: list[Env], suite: Suite | None) -> dict[str, Any]:
    """The values for its template. `columns` follow the id, in the table that a reader with no JavaScript gets."""
    needless = {"id", *_needless(envs)}
    if len({env.suite for env in envs}) < 2:
        needless.add("suite")
    columns = [COLUMNS[key] for key in (*USUAL, "status") if key not in needless]
    return {"envs": envs, "suite": suite, "columns": columns}


def _needless(envs: list[Env]) -> tuple[str, ...]:
    return () if any(map(agents.several, envs)) else OF_AGENTS


def _search_text(env: Env) -> str:
    """Its names and spaces, and where its code is: that is what says "atari" or "mujoco"."""
    spaces = [space.text for space in (env.observation_space, env.action_space) if space]
    words = [env.name, env.suite, *spaces, env.family, env.spec.entry_point, *env.packages]
    return " ".join(filter(None, words))


def _compared(env: Env, needless: tuple[str, ...]) -> Sections:
    parts = comparable.spaces(Specification.of(env))
    return {
        "Facts": {FACTS[key].heading: FACTS[key].known(env) for key in COMPARED if key not in needless},
        "Parts of the spaces": {name: text for name, text in parts.items() if name not in ("observation", "action")},
        "Arguments and settings": dict(comparable.settings(env)),
    }


def _space(role: str, **tags: str) -> Menu[Env]:
    """A choice of a space by the kinds of its parts, by its tags, or by its class."""

    def values(env: Env) -> list[str]:
        if not (space := env.space(role)):
            return []
        parts = [kind for kind in kinds(env, role) or [] if kind in _KIND_LABELS]
        return [*parts, *(name for name, tag in tags.items() if env.tag(tag).value), space.kind]

    labels = _KIND_LABELS | {"discrete": "Discrete values", "continuous": "Continuous values"}
    return Menu(role, role.capitalize(), values, labels)


def _randomness(env: Env) -> list[str]:
    step, start = env.randomness.random_step.value, env.randomness.random_start.value
    holds = {
        "step": step,
        "no-step": step is False,
        "start": start,
        "none": step is False and start is False,
        "unreproducible": env.randomness.reproducible.value is False,
        "history": env.randomness.history_dependent.value,
    }
    return [name for name, held in holds.items() if held]


def _how_many(env: Env) -> list[str]:
    if not (count := agents.count(env)):
        return []
    return [str(count), "several"] if agents.several(env) else ["1"]


def _value_of(key: str) -> Callable[[Env], list[str]]:
    return lambda env: list(filter(None, [COLUMNS[key].get(env)]))


def _if_working(values: Callable[[Env], Iterable[str] | None]) -> Callable[[Env], Iterable[str] | None]:
    """The values for a question about an algorithm, which can take on no env that fails."""
    return lambda env: values(env) if env.status == "ok" else None


def _tags_among(names: Iterable[str]) -> Callable[[Env], Iterable[str] | None]:
    return _if_working(lambda env: [tag for tag in env.tag_list if tag in names])


# Their keys and values are in addresses that people have shared.
MENUS: list[Menu[Env]] = [
    Menu("suite", "Suite", lambda env: [env.suite]),
    Menu("agents", "Agents", _how_many, {"1": "One", "several": "Several"}),
    Menu("turns", "Turns", _value_of("turns"), {"turn-based": "Turn-based", "simultaneous": "Simultaneous"}),
    Menu("reward_sharing", "Reward sharing", _value_of("reward_sharing"), _SHARING_LABELS),
    _space("observation", discrete="1A", continuous="1B"),
    _space("action", discrete="2A", continuous="2B"),
    Menu("randomness", "Randomness", _randomness, _RANDOMNESS_LABELS),
    Menu("tag", "Tag", lambda env: env.tag_list, TAG_LABELS),
    Menu("status", "Status", lambda env: [env.status]),
    Menu(
        "takes",
        "Takes only",
        _if_working(lambda env: kinds(env, "observation")),
        {"discrete": "Discrete states"} | _KIND_LABELS,
        test="all",
        question="Which observations can it take?",
    ),
    Menu(
        "gives",
        "Gives only",
        _tags_among(("2A", "2B")),
        {"2A": "Discrete actions", "2B": "Continuous actions"},
        test="all",
        question="Which actions can it give?",
    ),
    Menu(
        "cannot",
        "Can't cope with",
        _tags_among(_HARDSHIP_LABELS),
        _HARDSHIP_LABELS,
        test="none",
        question="What can it not cope with?",
    ),
    Menu("can", "No tags but", _tags_among(TAGS), TAG_LABELS, test="all", offered=False),  # as `list --can`
]
