"""The table of all envs: its columns, its filters, and what a comparison of ticked rows shows."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from envdoc.model.catalog import Suite
from envdoc.model.envs import Env
from envdoc.model.specification import Specification
from envdoc.model.tags import TAGS
from envdoc.plumbing import wording
from envdoc.render.explorer import Explorer, Menu, Option, Section
from envdoc.render.folders import Folders
from envdoc.render.relatives import Relatives
from envdoc.views import agents, comparable, diff
from envdoc.views.env_facts import ENV_COLUMNS, ENV_FACTS, OF_AGENTS
from envdoc.views.fact import Fact, by_key
from envdoc.views.spaces import kinds

USUAL = (
    "id", "suite", "summary", "agents", "observation_space", "action_space", "reward_range", "max_steps",
    "reward_threshold", "determinism",
)  # fmt: skip
TAG_LABELS = {name: f"{name} {tag.title}" for name, tag in TAGS.items()}
# Every menu and question on the observation has these words.
_KINDS = {
    "discrete": Option("Discrete", "One of a few values, or several such"),
    "vector": Option("Vector", "A list or a table of numbers"),
    "image": Option("Image or grid", "Pixels, or the cells of a board"),
    "text": Option("Text", "Words, such as a mission"),
    "other": Option("Other", "A graph, a sequence, or a space of the suite's own"),
}
_ACTIONS = {
    "2A": Option("Discrete", "A choice among a few values, or several such"),
    "2B": Option("Continuous", "Real numbers, such as torques"),
}
KINDS_BY_ROLE = [*(("Observation", one) for one in _KINDS.values()), *(("Action", one) for one in _ACTIONS.values())]
_RANDOMNESS = {
    "step": Option("Random step", ENV_FACTS["random_step"].meaning),
    "no-step": Option("No random step seen"),
    "start": Option("Random start", ENV_FACTS["random_start"].meaning),
    "none": Option("No randomness seen"),
    "unreproducible": Option("Not reproducible", "One seed and the same actions gave different episodes"),
    "history": Option("History dependent", ENV_FACTS["history_dependent"].meaning),
}
_HARDSHIPS = {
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


def _tag_column(tag: str) -> Fact[Env]:
    meaning = f"Tag {tag}. {TAGS[tag].rule}"
    return Fact(f"tag_{tag}", _HARDSHIPS[tag], meaning, "yes-no", lambda env: env.tag(tag), width=8.5)


# A page has room for the tags' names, which a terminal lacks, and for a column on each tag that may be unknown.
COLUMNS = ENV_COLUMNS | {"tags": replace(ENV_COLUMNS["tags"], words=_named_tags, width=24)}
COLUMNS |= by_key(*map(_tag_column, _HARDSHIPS))


def scripts(envs: list[Env], folders: Folders, relatives: Relatives) -> dict[str, str]:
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
        placeholder="Any word, such as robot",
        questions="What can your algorithm handle?",
        fails=lambda env: env.status != "ok",
        key=lambda env: ":".join(env.key),
        compared=partial(_compared, relatives=relatives, needless=needless),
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
    """Its kinds of observation, and where its code is: that is what says "atari" or "mujoco"."""
    words = [env.suite, *(kinds(env, "observation") or []), env.family, env.spec.entry_point, *env.packages]
    return " ".join(filter(None, words))


def _compared(env: Env, relatives: Relatives, needless: tuple[str, ...]) -> dict[str, Section]:
    facts = {ENV_FACTS[key].heading: comparable.value(env, key) for key in comparable.FACTS if key not in needless}
    spaces = comparable.spaces(Specification.of(env))
    parts = {name: text for name, text in spaces.items() if name not in ("observation", "action")}  # those are facts
    settings = {name: wording.denoised_text(value) for name, value in comparable.settings(env).items()}
    previous = relatives.previous(env)
    changes = " ".join(line.summary for line in diff.envs(previous, env) if line.summary) if previous else None
    return {
        "Played with the same seeds and actions as": Section(
            {previous.id: changes} if previous and changes else {}, lacking="", names_others=True
        ),
        "Facts": Section(facts | {"Tags": _named_tags(env)}),
        "Parts of the spaces": Section(parts),
        # An env that lacks an argument may well have that value built in.
        "Arguments and settings": Section(settings, lacking=comparable.Sampled("not an argument")),
    }


def _of_observation(env: Env) -> list[str]:
    """The kinds of its parts. An address may also give its tag or its class."""
    parts = ["discrete-part" if kind == "discrete" else kind for kind in kinds(env, "observation") or []]
    return [*parts, *_by_tag_and_class(env, "observation", "1")]


def _of_action(env: Env) -> list[str]:
    parts = [kind for kind in kinds(env, "action") or [] if kind != "discrete"]
    return [*parts, *_by_tag_and_class(env, "action", "2")]


def _by_tag_and_class(env: Env, role: str, tag: str) -> list[str]:
    held = [name for name, letter in (("discrete", "A"), ("continuous", "B")) if env.tag(tag + letter).value]
    return [*held, space.kind] if (space := env.space(role)) else []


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


def _action_tags(env: Env) -> list[str] | None:
    """Unknown where a part is a space of the suite's own."""
    is_known = env.status == "ok" and None not in (env.tag(tag).value for tag in _ACTIONS)
    return [tag for tag in _ACTIONS if env.tag(tag).value] if is_known else None


def _labelled(labels: dict[str, str]) -> dict[str, Option]:
    return {value: Option(label) for value, label in labels.items()}


# Their keys and values are in addresses that people have shared.
MENUS: list[Menu[Env]] = [
    Menu("suite", "Suite", lambda env: [env.suite]),
    Menu("agents", "Agents", _how_many, _labelled({"1": "One", "several": "Several"})),
    Menu("turns", "Turns", _value_of("turns"), _labelled({"turn-based": "Turn-based", "simultaneous": "Simultaneous"})),
    Menu(
        "reward_sharing",
        "Reward sharing",
        _value_of("reward_sharing"),
        _labelled({"shared": "Shared", "zero-sum": "Zero-sum", "general": "Neither"}),
    ),
    Menu(
        "observation",
        "Observation has",
        _of_observation,
        {"discrete-part" if kind == "discrete" else kind: option for kind, option in _KINDS.items()},
        offers_others=False,
    ),
    Menu(
        "action", "Action", _of_action, {"discrete": _ACTIONS["2A"], "continuous": _ACTIONS["2B"]}, offers_others=False
    ),
    Menu("randomness", "Randomness", _randomness, _RANDOMNESS),
    Menu("tag", "Tag", lambda env: env.tag_list, {tag: Option(TAG_LABELS[tag], TAGS[tag].rule) for tag in TAGS}),
    Menu("status", "Status", lambda env: [env.status]),
    Menu(
        "takes",
        "Takes only",
        _if_working(lambda env: kinds(env, "observation")),
        _KINDS,
        test="all",
        question="Which observations can it take?",
    ),
    Menu("gives", "Gives only", _action_tags, _ACTIONS, test="all", question="Which actions can it give?"),
    Menu(
        "cannot",
        "Can't cope with",
        _tags_among(_HARDSHIPS),
        {tag: Option(label, column=f"tag_{tag}") for tag, label in _HARDSHIPS.items()},
        test="none",
        question="What can it not cope with?",
    ),
    Menu("can", "No tags but", _tags_among(TAGS), _labelled(TAG_LABELS), test="all", offered=False),  # as `list --can`
]
