"""Finds what an env's code calls the values and the dimensions of its action.

A name counts only where the code ties it to the action as the agent gave it (see `action_flow`). What gets two
different names from one kind of evidence gets none from it.
"""

import ast
import enum
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from envdoc.model.code import CODE_VARIABLES
from envdoc.model.features import Feature, Label
from envdoc.study.source import action_flow, live, stack, writes
from envdoc.study.source.action_clues import CONSTANTS, ENUM, TABLE, Clue, Names, Reader, names_in
from envdoc.study.source.action_flow import Flow, Place

_ENUM_ATTRIBUTES = ("actions", "Actions", "Action", "ACTIONS")
# Variables that say only that they hold the action, or that keep it for another purpose.
_NO_MEANING = re.compile(r"(\w*action|act|[aiu]|val(ue)?|idx|index|te?mp|)s?_?\d*|\w*(last|prev|old|reward|cost)\w*")


def named(env: Any, features: list[Feature]) -> list[Feature]:
    """An unwrapped env's features, with the names that its code gives to the action."""
    flows = action_flow.flows(env)
    dimensions: dict[Place, set[str]] = defaultdict(set)
    for place, name in (found for flow in flows for found in _variables(flow)):
        dimensions[place].add(name)
    clues: dict[range, list[Clue]] = {}
    result = []
    for feature in features:
        if feature.role == "action" and feature.layout == "each":
            if (values := _choices(feature)) and values not in clues:
                clues[values] = [clue for flow in flows for clue in Reader(flow, values).clues()]
            meanings = _meanings(feature, values, clues[values]) if values else {}
            meanings = meanings or _declared_enum(env, feature)
            feature = feature.model_copy(update={"meanings": meanings, "labels": _labels(feature, dimensions)})
        result.append(feature)
    return result


def _choices(feature: Feature) -> range:
    """The values of a Discrete, or those that all the numbers of a MultiDiscrete have."""
    is_uniform = feature.kind in ("Discrete", "MultiDiscrete") and len(feature.low) == 1
    values = range(int(feature.low[0]), int(feature.high[0]) + 1) if is_uniform else range(0)
    return values if len(values[: action_flow.MAX_SIZE + 1]) <= action_flow.MAX_SIZE else range(0)


def _meanings(feature: Feature, values: range, clues: list[Clue]) -> dict[int, Label]:
    """The names of the values, from the surest kind of clue that has more than one: a lone constant may be anything."""
    places = {Place(feature.key, row, is_continuous=False) for row in range(feature.rows)}
    for source in (ENUM, CONSTANTS, TABLE):
        offered = [clue.names for clue in clues if clue.source == source and places <= clue.places]
        names = _unambiguous({value: {names[value] for names in offered if value in names} for value in values})
        if len(names) > 1:
            return {value: Label(name=name, source=source) for value, name in names.items()}
    return {}


def _labels(feature: Feature, dimensions: dict[Place, set[str]]) -> dict[int, Label]:
    names = _unambiguous({place.row: names for place, names in sorted(dimensions.items()) if place.key == feature.key})
    if feature.key == "action" and feature.values:  # its values have the names
        return {}
    own_name = feature.key.rpartition(".")[2]
    return {row: Label(name=name, source=CODE_VARIABLES) for row, name in names.items() if name != own_name}


def _unambiguous(offered: dict[int, set[str]]) -> Names:
    """Those that have one name, which no other has."""
    single = {index: min(names) for index, names in offered.items() if len({name.lower() for name in names}) == 1}
    return {index: name for index, name in single.items() if [*single.values()].count(name) == 1}


def _declared_enum(env: Any, feature: Feature) -> dict[int, Label]:
    """An enum that the env offers as its actions, unless `step` uses it for something other than the action."""
    for attribute in _ENUM_ATTRIBUTES if feature.key == "action" and feature.values else ():
        members = live.member(env, attribute)
        names = names_in(members) if isinstance(members, enum.EnumMeta) else {}
        if all(value in names for value in feature.values):
            code = stack.code_run_by(env, "step")
            if not any(function.value(node) is members for function in code for node in function.nodes):
                return {value: Label(name=names[value], source=ENUM) for value in feature.values}
    return {}


def _variables(flow: Flow) -> Iterator[tuple[Place, str]]:
    """The variables that take one number of the action, as in `steer, gas = action`, or a slice of them."""
    for statement in flow.function.statements:
        for write in writes.of_statement(flow.function, statement):
            name = write.variable.strip("._")
            if not write.replaces or _NO_MEANING.fullmatch(name.lower()) or not (shape := flow.written(write)):
                continue
            if isinstance(shape, tuple) and len(shape) > 1:
                slices = (node for node in ast.walk(write.value) if isinstance(node, ast.Slice))
                is_slice = any(part.lower or part.upper for part in slices)
                for index, part in enumerate(shape if is_slice else ()):
                    yield from ((place, f"{name}[{index}]") for place in action_flow.as_number(part))
            else:
                yield from ((place, name) for place in action_flow.as_number(shape))
