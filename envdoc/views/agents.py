"""An env's agents in words, and its record as one group of like agents has it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from envdoc.model.agents import MASK, Agents, ApiName, Group, Sharing
from envdoc.model.behaviour import Answer
from envdoc.model.envs import Env
from envdoc.model.experiments import ActionEffect
from envdoc.model.features import Feature, Space
from envdoc.plumbing import wording
from envdoc.views.cells import Grid, Verbatim, grid
from envdoc.views.fact import Phrase

Value = TypeVar("Value")
MAX_NAMES = 8
APIS: dict[ApiName, str] = {
    "gymnasium": "Gymnasium's API",
    "vector": "Gymnasium's vector API",
    "aec": "PettingZoo's AEC API",
    "parallel": "PettingZoo's Parallel API",
}
SHARING = {
    "zero-sum": "the agents' rewards added up to 0",
    "shared": "every agent was paid the same",
    "general": "the agents' rewards sometimes differed, and sometimes did not add up to 0",
}
NUMBERED_NAME = re.compile(r"(.*?)(\d{1,9})")


class GroupView(NamedTuple):
    label: str  # who they are; empty for an env of one agent
    env: Env  # with only their features, called `observation` and `action`
    is_of_first: bool = False  # what was measured is of the first member, and not of all
    actor: str = ""  # whose action was varied, if one agent's was


def several(env: Env) -> Agents | None:
    """The agents, where there is more than one."""
    return env.agents if env.several_agents.value else None


def count(env: Env) -> int | None:
    """Where the env does not list them, the most that were seen at once."""
    if env.agents:
        return max(len(env.agents.names), env.agents.most_at_once)
    return 1 if env.several_agents.value is False else None


def count_in_words(env: Env) -> str | None:
    if (most := count(env)) is None:
        return None
    return f"varies; up to {most} seen" if env.agents and not env.agents.are_listed else str(most)


def in_brief(env: Env) -> Phrase | None:
    if not (agents := several(env)):
        return None
    sharing = f"rewards were {_sharing_in_words(agents.sharing)}" if agents.sharing else ""
    return Phrase(f"{count_in_words(env)}, {agents.turns}", sharing)


def _sharing_in_words(sharing: Sharing) -> str:
    return "neither shared nor zero-sum" if sharing == "general" else sharing


def label(names: Sequence[str]) -> str:
    """Their names, with a numbered run as `piston_0 to piston_19`. Indices and other bare numbers are `agent 0`."""

    def run_of(item: tuple[int, str]) -> object:
        found = NUMBERED_NAME.fullmatch(item[1])
        return (found[1], int(found[2]) - item[0]) if found else item

    runs = [[name for _, name in run] for _, run in groupby(enumerate(names), run_of)]
    text = wording.listed([f"{run[0]} to {run[-1]}" if run[2:] else ", ".join(run) for run in runs], MAX_NAMES)
    return f"agent{'s' * (len(names) > 1)} {text}" if all(map(str.isdigit, names)) else text


def alike(env: Env, values: Sequence[Value]) -> list[tuple[str, Value]]:
    """A value for each agent, with those that are equal given once. It is empty unless they line up with the agents."""
    if not (agents := several(env)) or len(values) != len(agents.names):
        return []
    distinct = [value for at, value in enumerate(values) if value not in values[:at]]
    holders = ([name for name, own in zip(agents.names, values, strict=True) if own == value] for value in distinct)
    return [
        (label(names) if distinct[1:] else "each agent", value) for names, value in zip(holders, distinct, strict=True)
    ]


def objectives(env: Env) -> int | None:
    """How many of the reward's components each agent has, if they are the agents'."""
    found = several(env)
    if not (found and found.are_listed and env.sample) or env.sample.rewards.components % len(found.names):
        return None
    return env.sample.rewards.components // len(found.names) or None


def reward_part(env: Env, row: int) -> str | None:
    """Whose reward a component is."""
    if not (env.agents and (each := objectives(env))):
        return None
    agent, objective = divmod(row, each)
    return label(env.agents.names[agent : agent + 1]) + (f", objective {objective}" if each > 1 else "")


def groups(env: Env) -> list[GroupView]:
    """The env as each group has it. One agent has the env as it is."""
    if not env.agents or not env.observation_space:
        return [GroupView("", env)]
    has_own_features = not env.spec.has_spaces_by_agent
    is_anyones = not several(env) or (env.agents.step == "move" and len(env.agents.groups) == 1)
    return [
        GroupView(
            label(group.members),
            _as_seen_by(env, group),
            has_own_features and len(group.members) > 1,
            "" if is_anyones else label(group.members[:1]),
        )
        for group in env.agents.groups
    ]


def is_mask(leaf: Feature) -> bool:
    return leaf.key.endswith(f".{MASK}")


def without_mask(env: Env) -> Env:
    """Where the observation is a mask and one more part, the env with only that part. Docs call it the observation."""
    leaves = env.leaves("observation")
    others = [leaf for leaf in leaves if leaf.key != f"observation.{MASK}"]
    if len(leaves) != 2 or len(others) != 1:
        return env
    (part,) = others
    space = Space(kind=part.kind, text=part.text, size=part.size, bytes=part.bytes)
    seen = _rekeyed(env, {part.key: "observation", "action": "action"})
    return seen.model_copy(update={"observation_space": space})


def renamed(features: Sequence[Feature], keys: dict[str, str]) -> list[Feature]:
    """Those that are under one of the keys, each under the key's new name."""
    return [
        feature.model_copy(
            update={"key": key, "cells": feature.cells and feature.cells.model_copy(update={"key": key})}
        )
        for feature in features
        if (key := _new_key(feature.key, keys))
    ]


def keys_of(part: str) -> dict[str, str]:
    """The keys of one agent's features, each with what that agent would call it."""
    return {f"{role}.{part}": role for role in ("observation", "action")}


def _as_seen_by(env: Env, group: Group) -> Env:
    if not group.part:
        return env
    spaces = {"observation_space": group.observation_space, "action_space": group.action_space}
    return _rekeyed(env, keys_of(group.part)).model_copy(update=spaces)


def _new_key(key: str, keys: dict[str, str]) -> str | None:
    return next((new + key[len(old) :] for old, new in keys.items() if f"{key}.".startswith(f"{old}.")), None)


def _rekeyed(env: Env, keys: dict[str, str]) -> Env:
    """The env with only these features, under their new keys wherever the record names one."""

    def by_key(values: dict[str, Value]) -> dict[str, Value]:
        return {new: value for key, value in values.items() if (new := _new_key(key, keys))}

    def of_effect(effect: ActionEffect) -> Iterator[ActionEffect]:
        if feature := _new_key(effect.feature, keys):
            own = ((move, key) for move in effect.moves if (key := _new_key(move.dimension.feature, keys)))
            moves = [
                move.model_copy(update={"dimension": move.dimension.model_copy(update={"feature": key})})
                for move, key in own
            ]
            further = effect.further_moves + len(effect.moves) - len(moves)
            yield effect.model_copy(update={"feature": feature, "moves": moves, "further_moves": further})

    effects = [own for effect in env.experiments.actions for own in of_effect(effect)]
    update = {
        "features": renamed(env.features, keys),
        "experiments": env.experiments.model_copy(update={"actions": effects}),
        "starts": env.starts and env.starts.model_copy(update={"features": by_key(env.starts.features)}),
        "reached": env.reached and env.reached.model_copy(update={"constant": by_key(env.reached.constant)}),
    }
    return env.model_copy(update=update)


def spaces_table(env: Env) -> Grid:
    """A row for each group of like agents."""
    return grid(
        {
            "Agents": label(group.members),
            "How many": str(len(group.members)),
            "Observation": Verbatim(group.observation_space.text),
            "Action": Verbatim(group.action_space.text),
        }
        for group in (env.agents.groups if env.agents else [])
    )


def questions(env: Env) -> Grid:
    """What kind of game it is, and how each answer is known."""
    rows = _questions(env, env.agents) if env.agents else ()
    return grid({"Question": question, "Answer": answer, "How it is known": why} for question, answer, why in rows)


def _questions(env: Env, agents: Agents) -> Iterator[tuple[str, str, str]]:
    apis = " and ".join(APIS[api] for api in env.spec.apis).replace("API and PettingZoo's", "API and")
    yield "API", apis, "declared: by its registration" if env.spec.in_registry else "declared: by its class"
    if several(env):
        yield "Order of play", agents.turns, _why_turns(env, agents)
        yield from _if_known("An agent moves twice in a row", agents.move_twice)
        yield from _if_known("An agent leaves while others play on", agents.leave)
        yield from _if_known("An agent joins during an episode", agents.join)
        if env.sample:
            yield "Reward", *_sharing(agents)
    if env.sample and agents.mask_in:
        yield "Mask of legal actions", Verbatim(f'{agents.mask_in}["{MASK}"]'), "measured: every run here kept to it"
    elif env.sample and not env.sample.masked:
        yield "Mask of legal actions", "none", "measured: not seen in the observation or in info"
    if agents.state_space:
        fits = agents.state_fits
        checked = {True: ", and state() gave values in it", False: f", but {fits.reason}", None: ""}[fits.value]
        yield "Global state", Verbatim(agents.state_space.text), f"declared: by state_space{checked}"
    elif env.spec.has_spaces_by_agent:
        yield "Global state", "none", "declared: it has no state_space"


def _why_turns(env: Env, agents: Agents) -> str:
    if agents.turns == "turn-based":
        return "declared: its metadata does not call it parallelizable"
    if env.spec.api == "aec":
        return "declared: its metadata calls it parallelizable, so it changes only once all have moved"
    return "declared: one step takes an action for each agent"


def _sharing(agents: Agents) -> tuple[str, str]:
    if not agents.sharing:
        return "not known", "no step that was played settles it" if agents.paid_steps else "no step paid anything"
    steps = wording.count(agents.paid_steps, "step")
    extent = f"over the {steps} that paid something" if agents.sharing == "general" else f"on all {steps} that paid"
    return _sharing_in_words(agents.sharing), f"measured: {extent}, {SHARING[agents.sharing]}"


def _if_known(question: str, answer: Answer) -> Iterator[tuple[str, str, str]]:
    if answer.value is not None:
        yield question, "yes" if answer.value else "not seen", f"{answer.origin}: {answer.reason}"
