"""Tells an env's state from its settings. The reward's formula reads both, but how the state moves is no part of it."""

import ast
import dataclasses
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from envdoc.study.source import functions, stack, syntax
from envdoc.study.source.functions import Function
from envdoc.study.source.reward import parts, writes
from envdoc.study.source.reward.writes import Path, Write

REWARD_LIKE = re.compile(r"rew(ard)?s?(\b|_)|cost|bonus|penalt", re.IGNORECASE)
_CONFIG_LIKE = re.compile(r"config|cfg|settings")


class Variables:
    """The attributes of one env, wrapper or helper object, and the code that writes them."""

    def __init__(self, holder: Any) -> None:
        self._holder = holder

    @cached_property
    def step_code(self) -> list[Function]:
        found = stack.step_code(self._holder) if hasattr(type(self._holder), "unwrapped") else []
        return [function for function in found if function.this is self._holder]

    def is_state(self, function: Function, variable: str) -> bool:
        """Whether a variable goes into the observation."""
        owner = None if variable.startswith(".") else function.node
        return (owner, variable) in self._observed and not REWARD_LIKE.search(variable)

    def written_in_step(self, variable: str) -> list[tuple[Function, Write]]:
        users = [method for method in self.step_code if method.node in method.file.mentioning(variable)]
        found = [(method, write) for method in users for write in writes.of_attribute(method, variable)]
        return [(called, write) for method, write in found for called in self._each_call(method)]

    def _each_call(self, method: Function) -> list[Function]:
        """A method as each of its calls in the step runs it, since each may give it another amount."""
        name = method.node.name
        calls = [
            caller.callee(statement, node)
            for caller in self.step_code
            if name != "step" and caller.node in caller.file.mentioning(name)
            for statement in caller.statements
            for node in syntax.nodes(statement)
            if isinstance(node, ast.Call) and syntax.called_name(node) == name
        ]
        return [called for called in calls if called and called.node is method.node] or [method]

    def written_anywhere(self, variable: str) -> list[tuple[Function, Write]]:
        """By the object's methods, or by another class of their files, such as a listener for collisions."""
        methods = {method.node: method for method in functions.methods(type(self._holder))}
        found = []
        for file, scope in {method.file: method.scope for method in methods.values()}.items():
            for node in file.mentioning(variable):
                if method := methods.get(node):
                    written = writes.of_attribute(method, variable)
                    found += [(dataclasses.replace(method, this=self._holder), write) for write in written]
                else:
                    holder = getattr(file.parents.get(node), "name", None)
                    other = Function(node, file, f"{holder}.{node.name}" if holder else node.name, scope)
                    found += [(other, write) for write in _written_from_outside(other, variable)]
        return found

    def is_setting(self, variable: str, path: Path) -> bool:
        """Whether an attribute keeps the value that it was made with."""
        later = [write for function, write in self.written_anywhere(variable) if function.node.name != "__init__"]
        if _CONFIG_LIKE.search(variable):  # a method that takes in a whole config changes none of it by itself
            later = [write for write in later if write.into and write.into[:1] == path[:1]]
        return not any(write.affects(path) for write in later)

    @cached_property
    def _observed(self) -> set[tuple[ast.FunctionDef | None, str]]:
        """What `step` returns first, what that is read from, and the local names that are stored there."""
        found: set[tuple[ast.FunctionDef | None, str]] = set()
        for step in (function for function in self.step_code if function.node.name == "step"):
            for statement in step.statements:
                if isinstance(statement, ast.Return) and statement.value:
                    for observation, _ in parts.picked(statement.value, (0,)) or []:
                        found |= {(step.node, name) for name in _names(observation)}
                        found |= {(None, name) for name in self._attributes_read(step, statement, observation)}
        for variable in [variable for owner, variable in found if owner is None]:
            for function, write in self.written_in_step(variable):
                if write.replaces:
                    found |= {(function.node, name) for name in _stored_names(write.value)}
        return found

    def _attributes_read(self, step: Function, statement: ast.stmt, observation: ast.expr) -> set[str]:
        sources = [write.value for name in _names(observation) for write in writes.reaching(step, statement, name)[0]]
        uses = [(step, node) for source in (observation, *sources) for node in ast.walk(source)]
        called = [callee for _, node in uses if (callee := step.callee(statement, node))]
        helpers = [helper for helper in called if helper.this is self._holder and helper.node.name != "step"]
        for helper in functions.reachable(helpers, lambda function: function.this is self._holder):
            uses += [(helper, node) for node in helper.nodes]
        return {f".{node.attr}" for user, node in uses if isinstance(node, ast.Attribute) and user.is_this(node.value)}


def _written_from_outside(function: Function, variable: str) -> Iterator[Write]:
    """Writes such as `self.env.reward += 1`."""
    for statement in function.statements:
        for write in writes.of_statement(function, statement):
            if write.into[-1:] == (variable,):
                yield write._replace(variable=variable, into=())


def _names(expression: ast.expr) -> set[str]:
    return {node.id for node in ast.walk(expression) if isinstance(node, ast.Name)}


def _stored_names(value: ast.expr) -> set[str]:
    """The names whose values are kept as they are: `x` and `y` in `np.array([x, y])`, but not in `x + y`."""
    if isinstance(value, ast.Name):
        return {value.id}
    inner = value.elts if isinstance(value, ast.Tuple | ast.List) else getattr(value, "args", [])[:1]
    return {name for item in inner for name in _stored_names(item)}
