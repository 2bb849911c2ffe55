"""What a newcomer asks of an env first, answered in plain words: its key facts, its randomness, and what is unknown."""

from typing import NamedTuple

from envdoc.model.behaviour import Answer
from envdoc.model.envs import Env
from envdoc.model.tags import TAGS
from envdoc.plumbing import wording
from envdoc.views import episodes, phrases, spaces
from envdoc.views.cells import Grid, Verbatim, grid

QUESTIONS = {
    "reproducible": "Same seed, same episode",
    "history_dependent": "Earlier episodes affect a seeded one",
    "random_start": "The start is random",
    "random_step": "An action's effect is random",
}
_BASES = {
    "declared": "declared by the env",
    "exact": "exact, from its transition table",
    "reached": "reached in runs; it may go further",
}


class KeyFact(NamedTuple):
    heading: str
    value: str
    detail: str = ""


class Asked(NamedTuple):
    question: str
    answer: str
    fact: Answer


def of_env(env: Env) -> list[KeyFact]:
    """The handful of facts that open a page. One that is unknown is left out."""
    found = [
        KeyFact(role.capitalize(), spaces.in_words(env, role), spaces.brief(env, role))
        for role in ("observation", "action")
        if env.space(role)
    ]
    if reward := phrases.reward_range(env):
        found.append(KeyFact("Reward per step", wording.shorten(reward.text, 80), _BASES[reward.basis]))
    found += filter(None, [_episode(env), _same_seed(env), _chance(env)])
    return found


def randomness(env: Env) -> list[Asked]:
    """The questions about chance that have an answer, each with its evidence."""
    facts: dict[str, Answer] = dict(env.randomness)
    return [
        Asked(question, _answer(name, facts[name]), facts[name])
        for name, question in QUESTIONS.items()
        if facts[name].value is not None
    ]


def unanswered(env: Env) -> dict[str, list[str]]:
    """The questions about chance that have no answer, by the reason for that."""
    by_reason: dict[str, list[str]] = {}
    for name, question in QUESTIONS.items():
        fact: Answer = getattr(env.randomness, name)
        if fact.value is None:
            by_reason.setdefault(fact.reason, []).append(question)
    return by_reason


def undecided_tags(env: Env) -> list[str]:
    return [tag for tag in TAGS if tag in env.tags and env.tags[tag].value is None]


def noted_properties(env: Env) -> list[str]:
    """The D-SOAKED properties that a note gives, such as `staticness: static`."""
    return [f"{name}: {known.value}" for name, known in env.properties.items() if known.fact.origin == "noted"]


def registration(env: Env) -> dict[str, str]:
    """How the id is registered, and what it was measured with. What is not known is left out."""
    fps = f", at {wording.number(env.render_fps)} frames a second" if env.render_fps else ""
    found = {
        "Entry point": Verbatim(env.spec.entry_point or ""),
        "Source": str(env.source or ""),
        "Registered with": ", ".join(map("=".join, env.spec.kwargs.items())),
        "Registered time limit": str(env.spec.max_episode_steps or ""),
        "Reward threshold": "" if env.spec.reward_threshold is None else phrases.threshold(env),
        "Declared nondeterministic": wording.yes_no(env.spec.nondeterministic),
        "Wrappers": ", ".join(env.wrappers),
        "Render modes": ", ".join(env.render_modes) + fps if env.render_modes else "",
        "Why there is no preview": env.preview.problem if env.preview else "",
        "Status": f"{env.status}: {env.failure}" if env.failure else "",
        "Played": f"{episodes.effort(env)}, from seed {env.sample.seed}" if env.sample else "",
        "Measured with": ", ".join(map(" ".join, env.packages.items())),
    }
    return {field: value for field, value in found.items() if value}


def arguments(env: Env) -> Grid:
    """What the id is made with, and who says so."""
    rows = []
    own_first = sorted(env.arguments.items(), key=lambda argument: argument[0] not in env.defaults)
    for name, value in own_first:
        default = env.defaults.get(name, env.code.passed_on.get(name))
        rows.append(
            {
                "Argument": Verbatim(name),
                "Value": Verbatim(value) if value else "required",
                "From": _set_by(env, name),
                "Default": Verbatim(default) if default and default != value else None,
            }
        )
    return grid(rows)


def _set_by(env: Env, name: str) -> str:
    if name in env.made_with:
        return "a note or a flag"
    if name in env.spec.kwargs:
        return "the registration"
    return "its class" if name in env.defaults else "a base class"


def _answer(name: str, fact: Answer) -> str:
    """Runs can show that something happens, never that it cannot."""
    if name != "reproducible" and fact.origin == "measured" and not fact.value:
        return "not seen"
    return wording.yes_no(fact.value)


def _episode(env: Env) -> KeyFact | None:
    if not env.observation_space:
        return None
    limit = env.limit.steps if env.limit else env.spec.max_episode_steps
    length = f"up to {wording.count(limit, 'step')}" if limit else "no time limit found"
    if episodes.terminates(env):
        return KeyFact("Episode", length, "it can terminate sooner" if limit else "it can terminate")
    return KeyFact("Episode", length, "no run terminated" if env.sample else "")


def _same_seed(env: Env) -> KeyFact | None:
    question, reproducible = QUESTIONS["reproducible"], env.randomness.reproducible
    if reproducible.value is None:
        return None
    if not reproducible.value:
        return KeyFact(question, "no")
    if env.randomness.history_dependent.value:
        return KeyFact(question, "only in a fresh env", "earlier episodes leave a trace")
    basis = "in every replay" if reproducible.origin == "measured" else reproducible.origin
    return KeyFact(question, "yes, up to rounding" if env.rounding else "yes", basis)


def _chance(env: Env) -> KeyFact | None:
    start, step = env.randomness.random_start.value, env.randomness.random_step.value
    if start and step:
        return KeyFact("Randomness", "in the start and the steps")
    if start:
        return KeyFact("Randomness", "in the start", "" if step is None else "none seen in the steps")
    if step:
        return KeyFact("Randomness", "in the steps", "" if start is None else "none seen in the start")
    return None if start is None or step is None else KeyFact("Randomness", "none seen")
