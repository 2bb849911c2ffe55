"""Finds the lines of an env's step and reward code that some runs never reach, and that a lock so cannot guard."""

import ast
import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from envdoc import paths
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import functions, live, stack, syntax
from envdoc.study.source.functions import Function
from envdoc.study.source.slicing import REWARD, CodeSlice

_REPORTS = ("print", "warn", "warning", "deprecation", "debug", "info", "error")
_DOES_NOTHING = (ast.Pass, ast.Global, ast.Nonlocal, ast.Import, ast.ImportFrom, ast.Try, ast.Assert, ast.Raise)


class Reach:
    """Read from one copy of an env, and then good for runs on any copy. It can trace several times."""

    def __init__(self, env: AnyEnv, root: Path) -> None:
        self._root = root
        # By file and function, each line of the statements not reached yet, with its statement's first line.
        self._pending: dict[tuple[str, str], dict[int, int]] = {}
        for function in functions.attempt(watched_code, env) or []:
            pending = self._pending.setdefault((function.file.path, function.node.name), {})
            for statement in behaviour(function.node.body):
                pending |= dict.fromkeys(syntax.own_lines(statement), statement.lineno)

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        earlier = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(earlier)

    def unreached(self) -> dict[str, list[int]]:
        """By file, the first line of each statement that has not run."""
        found: dict[str, set[int]] = {}
        for (file, _), pending in self._pending.items():
            found.setdefault(paths.locate(file, None, self._root).path, set()).update(pending.values())
        return {file: sorted(lines) for file, lines in sorted(found.items()) if lines}

    def _on_call(self, frame: FrameType, event: str, _: Any) -> Any:
        """Follows a call line by line only while its function has lines left, which keeps tracing cheap."""
        code = frame.f_code
        return self._on_line if self._pending.get((code.co_filename, code.co_name)) else None

    def _on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        pending = self._pending[frame.f_code.co_filename, frame.f_code.co_name]
        if first := pending.get(frame.f_lineno):
            for line in [line for line, start in pending.items() if start == first]:
                del pending[line]
        return self._on_line


def watched_code(env: AnyEnv) -> list[Function]:
    """The step code of each layer and of the envs that it holds, and what else a step runs to compute the reward."""
    layers = [*stack.own_layers(env)[:-1], *stack.simulations(env)]
    found = [function for layer in layers for function in stack.code_run_by(layer, "step")]
    found += [function for function in CodeSlice(env, REWARD).statements if function.runs_in("step")]
    return [function for function in found if not live.is_library(function.module) and _is_used(function, found)]


def _is_used(function: Function, code: list[Function]) -> bool:
    """Whether a function is called for a step's sake, and not only to render it."""
    if not function.caller or function.node.name == "step":
        return True
    name = syntax.called_name(use) if isinstance(use := function.caller.use, ast.Call) else function.node.name
    callers = [other for other in code if other.node is not function.node and other.node in other.file.mentioning(name)]
    statements = (statement for caller in callers for statement in behaviour(caller.node.body))
    return any(name in _names(node) for statement in statements for node in syntax.expressions(statement))


def behaviour(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that bear on what a step returns: not those that render, report or raise."""
    if block and isinstance(block[-1], ast.Raise) and not any(map(_can_leave, block)):
        return
    for statement in block:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef) or _only_shows(statement):
            continue
        if isinstance(statement, ast.If) and _mentions_rendering(statement.test):
            continue
        within = [inner for part in syntax.blocks(statement) for inner in behaviour(part)]
        is_declaration = isinstance(statement, ast.AnnAssign) and not statement.value
        if not isinstance(statement, _DOES_NOTHING) and not is_declaration and (within or not syntax.blocks(statement)):
            yield statement
        yield from within


def _can_leave(statement: ast.stmt) -> bool:
    return any(isinstance(inner, ast.Return) for inner in syntax.statements(statement))


def _only_shows(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call() as call):
            return syntax.called_name(call) in _REPORTS or _mentions_rendering(call.func)
        case ast.Expr(ast.Constant()):
            return True
    return False


def _mentions_rendering(expression: ast.expr) -> bool:
    return any(map(functions.RENDERING.search, _names(expression)))


def _names(expression: ast.expr) -> list[str]:
    return [getattr(node, "attr", None) or getattr(node, "id", "") for node in ast.walk(expression)]
