"""The filters of the table of envs. Their keys and values are in addresses that people have shared."""

from collections.abc import Callable, Iterable

from envdoc.model.envs import Env
from envdoc.model.tags import TAGS
from envdoc.render.explorer import Menu
from envdoc.views.kinds import kinds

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


def _if_working(values: Callable[[Env], Iterable[str] | None]) -> Callable[[Env], Iterable[str] | None]:
    """The values for a question about an algorithm, which can take on no env that fails."""
    return lambda env: values(env) if env.status == "ok" else None


def _tags_among(names: Iterable[str]) -> Callable[[Env], Iterable[str] | None]:
    return _if_working(lambda env: [tag for tag in env.tag_list if tag in names])


MENUS: list[Menu[Env]] = [
    Menu("suite", "Suite", lambda env: [env.suite]),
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
