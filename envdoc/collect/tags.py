"""Derives an env's challenge tags and D-SOAKED properties from its facts."""

import math

from envdoc.model.behaviour import Answer
from envdoc.model.envs import Env, Property
from envdoc.model.features import Feature
from envdoc.model.tags import PROPERTIES, TAGS
from envdoc.views import agents

_OPPOSITES = {"1A": "1B", "1B": "1A", "3A": "3B", "3B": "3A", "4A": "4B", "4B": "4A"}
_ONLY_NOTED = Answer(reason="only a note can say")


def derive(env: Env) -> dict[str, Answer]:
    """Every tag, in order, with whether the env has it."""
    found = {
        **_observation_tags(env),
        **_action_tags(env),
        "5": _several_rewards(env),
        "6": env.randomness.random_step.model_copy(update={"witness": None}),
        "7": env.goal_varies,
        "8": env.hidden_state,
        "9": env.flat_opening,
        "10": _ONLY_NOTED,
        "11": _ONLY_NOTED,
    }
    return {tag: found.get(tag, Answer(reason="the space does not say")) for tag in TAGS}


def with_noted(tags: dict[str, Answer], add: dict[str, str], remove: dict[str, str]) -> dict[str, Answer]:
    """A note decides the tag, and what it contradicts stays in the reason."""
    implied = {_OPPOSITES[tag]: f"a note gives {tag}" for tag in add if tag in _OPPOSITES}
    changes = {tag: (False, why) for tag, why in (implied | remove).items()} | {t: (True, w) for t, w in add.items()}
    return tags | {
        tag: _noted(value, reason, tags[tag], tags[tag].value != value) for tag, (value, reason) in changes.items()
    }


def properties(tags: dict[str, Answer], several_agents: Answer, noted: dict[str, str]) -> dict[str, Property]:
    continuous = [tags["1B"], tags["2B"]]
    deciding = {
        "determinism": tags["6"],
        "observability": tags["8"],
        "agency": several_agents,
        "discreteness": max(continuous, key=lambda fact: (fact.value is True, fact.value is None)),
    }
    found = {}
    for name, values in PROPERTIES.items():
        fact = deciding.get(name, _ONLY_NOTED)
        value = None if fact.value is None else values[fact.value]
        if name in noted:
            has_own_opponent = name == "agency" and not fact.value  # which no API shows
            value, fact = noted[name], _noted(True, "", fact, noted[name] != value and not has_own_opponent)
        found[name] = Property(value=value, fact=fact)
    return found


def _noted(value: bool, reason: str, before: Answer, differs: bool) -> Answer:
    reason = reason.rstrip(".") or "a note says so"
    if differs and before.value is not None:
        reason += f". Contrary to the note, as {before.origin}: {before.reason}"
    return Answer(value=value, origin="noted", reason=reason)


def _declared(value: bool | None, reason: str) -> Answer:
    if value is None:
        return Answer(reason="a part is a space of the suite's own")
    return Answer(value=value, origin="declared", reason=reason)


def _any_part(leaves: list[Feature], continuous: bool) -> Answer:
    word = "continuous" if continuous else "discrete"
    part = next((leaf for leaf in leaves if leaf.continuous is continuous), None)
    if part:
        is_large = continuous and "float" not in (part.dtype or "float")
        return _declared(True, f"{part.key} is {part.text}" + ", whole numbers with over a million states" * is_large)
    undecided = any(leaf.continuous is None for leaf in leaves)
    return _declared(None if undecided else False, f"no part of the {leaves[0].role} is {word}")


def _observation_tags(env: Env) -> dict[str, Answer]:
    if not (leaves := env.leaves("observation")):
        return {}
    continuous = _any_part([leaf for leaf in leaves if not agents.is_mask(leaf)] or leaves, continuous=True)
    return {
        "1A": _declared(None if continuous.value is None else not continuous.value, continuous.reason),
        "1B": continuous,
    }


def _action_tags(env: Env) -> dict[str, Answer]:
    if not env.action_space or not (leaves := env.leaves("action")):
        return {}
    found = {"2A": _any_part(leaves, continuous=False), "2B": _any_part(leaves, continuous=True)}
    if (size := env.action_space.size) is not None:
        reason = f"the action has {size} scalar{'s' * (size != 1)}"
        found |= {"3A": _declared(size == 1, reason), "3B": _declared(size > 1, reason)}
    discrete = [leaf for leaf in leaves if leaf.continuous is False]
    if found["2A"].value is False:
        found |= dict.fromkeys(("4A", "4B"), found["2A"])
    elif discrete and all(leaf.low and not leaf.within for leaf in discrete):
        each = [group.env for group in agents.groups(env)] if env.spec.has_spaces_by_agent else [env]
        many = any(sum(_bits(leaf) for leaf in one.leaves("action") if leaf.continuous is False) > 1 for one in each)
        reason = f"the discrete actions allow {'more than' if many else 'at most'} two choices"
        found |= {"4A": _declared(not many, reason), "4B": _declared(many, reason)}
    return found


def _bits(leaf: Feature) -> float:
    spans = [(high or 0) - (low or 0) + 1 for low, high in map(leaf.bounds, range(leaf.rows))]
    return sum(math.log2(max(span, 1)) for span in spans) * (leaf.size or 0) / max(leaf.rows, 1)


def _several_rewards(env: Env) -> Answer:
    components = env.sample.rewards.components if env.sample else len(env.reward_range)
    if not env.sample and components < 2:
        return Answer()
    whose = "the reward"
    if env.sample and (found := agents.several(env)):
        whose, components = "each agent's reward", components // len(found.names) if found.are_listed else 1
    reason = f"{whose} has {components} components" if components > 1 else f"{whose} is one number"
    return Answer(value=components > 1, origin="measured" if env.sample else "declared", reason=reason)
