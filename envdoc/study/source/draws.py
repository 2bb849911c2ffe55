"""Finds the lines of a `reset` or a `step` that draw random numbers, and those that call a helper to do so."""

import ast
import contextlib
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import numpy as np

from envdoc.model.code import ResultCode
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import excerpts, functions, live, slicing, stack, syntax
from envdoc.study.source.functions import Function
from envdoc.study.source.live import UNKNOWN

GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)
_METHODS = {name for kind in GENERATORS for name in dir(kind) if not re.search("^_|seed|state|spawn", name)}
_NAMED_AS_GENERATOR = re.compile(r"(rand(om)?(_?state)?|rng|generator|\b_?rs)$", re.IGNORECASE)


class Calls:
    """The functions that some play ran. Reading the source would miss those of the objects in a list, say."""

    def __init__(self) -> None:
        self._seen: dict[CodeType, tuple[dict[str, Any], Any]] = {}  # with its module's names, and its `self`

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        earlier = sys.gettrace()
        sys.settrace(earlier or self._on_call)
        try:
            yield
        finally:
            sys.settrace(earlier)

    def functions(self) -> Iterator[Function]:
        for code, (scope, this) in self._seen.items():
            module = str(scope.get("__name__"))
            is_read = not live.is_library(module) and not module.startswith("envdoc.")
            if is_read and (file := syntax.parse(code.co_filename)) and (node := file.definition(code)):
                yield Function(node, file, code.co_qualname.replace(".<locals>", ""), scope, this)

    def _on_call(self, frame: FrameType, *_: object) -> None:
        if frame.f_code not in self._seen:
            self._seen[frame.f_code] = frame.f_globals, frame.f_locals.get("self", UNKNOWN)


def code_of(env: AnyEnv, method: stack.Method, calls: Calls, root: Path) -> ResultCode | None:
    packages, start = stack.packages(env), stack.outermost(env, method)

    def follows(function: Function) -> bool:
        is_next_episode = method == "step" and function.node.name == "reset"
        return functions.is_own(function, packages) and not is_next_episode

    read = functions.reachable([start] if start else [], follows)
    ran = (one for one in calls.functions() if follows(one) and not functions.RENDERING.search(one.node.name))
    code = list({function.node: function for function in (*ran, *read)}.values())
    drawing: set[ast.FunctionDef] = set()
    while True:  # until no further function is found to call one that draws
        found = [(function, *use) for function in code for use in _draws(function, drawing)]
        if drawing == (drawing := {function.node for function, *_ in found}):
            break
    result = slicing.RESET_OBSERVATION if method == "reset" else slicing.OBSERVATION
    return excerpts.code_of(env, result, root, around=found) if found else None


def _draws(function: Function, drawing: set[ast.FunctionDef]) -> Iterator[tuple[ast.stmt, ast.expr]]:
    for statement, node in syntax.walk(function.node):
        if isinstance(node, ast.Call) and _is_draw(function, node):
            yield statement, node
    for callee in function.callees:
        is_helper = callee.node in drawing and callee.node.name not in stack.METHODS
        if is_helper and (site := callee.caller) and isinstance(site.use, ast.expr):
            yield site.statement, site.use


def _is_draw(function: Function, call: ast.Call) -> bool:
    if isinstance(getattr(function.value(call.func), "__self__", None), GENERATORS):  # as `from random import choice`
        return syntax.called_name(call) != "seed"
    match call.func:
        case ast.Attribute(holder, "sample") if ast.unparse(holder).endswith("space"):
            return True
        case ast.Attribute(holder, name):
            is_generator = isinstance(function.value(holder), GENERATORS)
            is_named = name in _METHODS and _NAMED_AS_GENERATOR.search(ast.unparse(holder))
            return name == "rvs" or bool(is_named or (name in _METHODS and is_generator))
    return False
