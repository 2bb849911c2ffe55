"""Finds what writes an object's attributes, and so tells its state from its settings.

State is what goes into the observation of `step`. A setting keeps the value that the object was made with.
"""

import ast
import dataclasses
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from envdoc.study.source import functions, stack, syntax, writes
from envdoc.study.source.functions import Function
from envdoc.study.source.stack import Method
from envdoc.study.source.writes import AccessPath, Write

_CONFIG_LIKE = re.compile(r"config|cfg|settings")


class Attributes:
    """The attributes of one env, wrapper or helper object, and the code that writes them."""

    def __init__(self, holder: Any, env: Any = None) -> None:
        """`env` is the one whose `step` and `reset` call on a helper object."""
        self._holder, self._env = holder, holder if env is None else env
        self._code: dict[Method, list[Function]] = {}

    def is_state(self, function: Function, variable: str) -> bool:
        """Whether an attribute, or a local name of a function, goes into the observation."""
        return (None if writes.is_attribute(variable) else function.node, variable) in self._observed

    def is_setting(self, variable: str, path: AccessPath) -> bool:
        later = [write for function, write in self.written_anywhere(variable) if function.node.name != "__init__"]
        if _CONFIG_LIKE.search(variable):  # a method that takes in a whole config changes none of it by itself
            later = [write for write in later if write.into and write.into[:1] == path[:1]]
        return not any(write.affects(path) for write in later)

    def written_in(self, method: Method, variable: str) -> list[tuple[Function, Write]]:
        """The writes that `step` or `reset` runs. A helper's come once for each call, which may give another amount."""
        code, found = self._run_by(method), list[tuple[Function, Write]]()
        for function in code:
            for write in writes.of_attribute(function, variable):
                calls = [callee for caller in code for callee in caller.callees if callee.node is function.node]
                is_helper = bool(calls) and function.node.name != method
                found += [(call, write) for call in calls] if is_helper else [(function, write)]
        return found

    def written_anywhere(self, variable: str) -> list[tuple[Function, Write]]:
        """The writes of the object's methods, and of other classes in their files, such as a collision listener."""
        methods = {method.node: method for method in functions.methods(type(self._holder))}
        found = []
        for file, scope in {method.file: method.scope for method in methods.values()}.items():
            for node in file.mentioning(variable):
                if method := methods.get(node):
                    written = writes.of_attribute(method, variable)
                    if written and not _drives_the_env(method):
                        found += [(dataclasses.replace(method, this=self._holder), write) for write in written]
                else:
                    owner = getattr(file.parents.get(node), "name", None)
                    other = Function(node, file, f"{owner}.{node.name}" if owner else node.name, scope)
                    found += [(other, write) for write in _written_from_outside(other, variable)]
        return found

    def written_into_others(self, method: Method, variable: str) -> list[tuple[Function, Write]]:
        """What `step` or `reset` writes to an attribute of other objects, as in `player.reward = 0`."""
        code = self._run_by(method)
        return [(function, write) for function in code for write in _written_from_outside(function, variable)]

    def _run_by(self, method: Method) -> list[Function]:
        """The object's own methods among those that its `step` or `reset` runs, or its env's."""
        if method not in self._code:
            code = stack.code_run_by(self._env, method, self._holder) if hasattr(type(self._env), "unwrapped") else []
            self._code[method] = [function for function in code if function.this is self._holder]
        return self._code[method]

    @cached_property
    def _observed(self) -> set[tuple[ast.FunctionDef | None, str]]:
        """What `step` returns first, what that is read from, and the local names that are stored there."""
        found: set[tuple[ast.FunctionDef | None, str]] = set()
        for step in (function for function in self._run_by("step") if function.node.name == "step"):
            for statement in step.statements:
                if isinstance(statement, ast.Return) and statement.value:
                    for observation, _ in writes.select(statement.value, (0,)) or []:
                        found |= {(step.node, name) for name in syntax.names(observation)}
                        found |= {(None, name) for name in self._attributes_read(step, statement, observation)}
        for variable in [variable for owner, variable in found if owner is None]:
            for function, write in self.written_in("step", variable):
                if write.replaces:
                    found |= {(function.node, name) for name in _stored_names(write.value)}
        return found

    def _attributes_read(self, step: Function, statement: ast.stmt, observation: ast.expr) -> set[str]:
        """The attributes that an observation is built from, in `step` itself or in the methods that it calls."""
        names = syntax.names(observation)
        sources = [write.value for name in names for write in writes.reaching(step, statement, name)[0]]
        uses = [(step, node) for source in (observation, *sources) for node in ast.walk(source)]
        called = [callee for _, node in uses if (callee := step.callee(statement, node))]
        helpers = [helper for helper in called if helper.this is self._holder and helper.node.name != "step"]
        for helper in functions.reachable(helpers, lambda function: function.this is self._holder):
            uses += [(helper, node) for node in helper.nodes]
        return {f".{node.attr}" for user, node in uses if isinstance(node, ast.Attribute) and user.is_this(node.value)}


def _drives_the_env(method: Function) -> bool:
    """Whether it calls `self.step`, as a loop for human play does. Then it is no part of a step."""
    called = (node.func for node in method.nodes if isinstance(node, ast.Call))
    return method.node.name not in (*stack.METHODS, "__init__") and "self.step" in map(ast.unparse, called)


def _written_from_outside(function: Function, variable: str) -> Iterator[Write]:
    """Writes such as `self.env.reward += 1`."""
    for statement in function.statements:
        for write in writes.of_statement(function, statement):
            if write.into[-1:] == (variable,):
                yield write._replace(variable=variable, into=())


def _stored_names(value: ast.expr) -> set[str]:
    """The names whose values are kept as they are: `x` and `y` in `np.array([x, y])`, but not in `x + y`."""
    if isinstance(value, ast.Name):
        return {value.id}
    inner = value.elts if isinstance(value, ast.Tuple | ast.List) else getattr(value, "args", [])[:1]
    return {name for item in inner for name in _stored_names(item)}
