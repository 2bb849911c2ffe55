"""Turns the statements that a result of `step` or `reset` depends on into excerpts that a person can read."""

import ast
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from envdoc import paths
from envdoc.model.code import Excerpt, ResultCode
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import syntax, writes
from envdoc.study.source.functions import Function
from envdoc.study.source.slicing import TERMINATED, TRUNCATED, CodeSlice, Dependency, Result, Use
from envdoc.study.values import literal, number

MAX_WIDTH = 200
MAX_STATEMENT = 30  # lines
MAX_SETTINGS = 30
MAX_LISTED = 8  # numbers in one setting
_CLAUSE = re.compile(r"\s*(else|except|finally|case)\b")
_MODE = re.compile(r"[a-z_]{1,16}")


def code_of(env: AnyEnv, result: Result, root: Path, around: Sequence[Use] = ()) -> ResultCode | None:
    """The lines of an env's source that compute a result, such as `slicing.REWARD`. None if it has no source."""
    return _as_code({result: CodeSlice(env, result, around)}, root)


def code_of_ending(env: AnyEnv, root: Path) -> ResultCode | None:
    """The lines of both end flags, as one listing."""
    return _as_code({flag: CodeSlice(env, flag) for flag in (TERMINATED, TRUNCATED)}, root)


def _as_code(slices: dict[Result, CodeSlice], root: Path) -> ResultCode | None:
    shown: dict[ast.FunctionDef, tuple[Function, set[ast.stmt]]] = {}
    for result, found in slices.items():
        for function, kept in found.statements.items():
            if not _hands_on(function, kept, result):
                shown.setdefault(function.node, (function, set()))[1].update(kept)
    if not shown:
        return None
    settings = {
        ast.unparse(expression): literal(value)
        for result, found in slices.items()
        for read in found.settings
        if read.function.node in shown
        for expression, value in _values(read, result)
        if _is_plain(value, read.function, expression)
    }
    return ResultCode(
        excerpts=[_excerpt(function, kept, root) for function, kept in shown.values()],
        settings=dict(sorted(settings.items())[:MAX_SETTINGS]),
        native=next((found.native for found in slices.values() if found.native), None),
        cut=any(found.cut for found in slices.values()),
    )


def _hands_on(function: Function, statements: set[ast.stmt], result: Result) -> bool:
    """Whether a `step` or `reset` only returns the result of another as it is."""

    def only_passes(statement: ast.stmt) -> bool:
        match statement:
            case ast.Return(ast.Call() as call) | ast.Assign(_, ast.Call() as call):
                return syntax.called_name(call) == result.method and function.callee(statement, call) is not None
            case ast.Return(ast.Name()):
                return len(statements) > 1
            case ast.Return(ast.Tuple(items)) if len(items) > result.position:
                return len(statements) > 1 and isinstance(items[result.position], ast.Name)
        return False

    return function.node.name == result.method and all(map(only_passes, statements))


def _excerpt(function: Function, statements: set[ast.stmt], root: Path) -> Excerpt:
    file = function.file
    numbers = {number for statement in statements for number in _lines(file, statement)}
    lines = [(number, _shortened(file.lines[number - 1])) for number in sorted(numbers)]
    return Excerpt(
        function=function.name,
        location=paths.locate(file.path, function.node.lineno, root),
        lines=[(number, text) for number, text in lines if text],
    )


def _lines(file: syntax.SourceFile, statement: ast.stmt) -> Iterator[int]:
    """The lines of a statement, and the headings that it stands under, up to its function's."""
    yield from _heading(file, statement) if syntax.blocks(statement) else syntax.own_lines(statement)[:MAX_STATEMENT]
    for parent, block, _ in file.enclosing(statement):
        yield from _heading(file, parent)
        start = block[0].lineno
        is_elif = file.lines[start - 1].lstrip().startswith("elif")
        if block is not getattr(parent, "body", None) and not is_elif:  # the tree has no line for an `else`
            above = range(start, parent.lineno, -1)
            yield next((number for number in above if _CLAUSE.match(file.lines[number - 1])), start)


def _heading(file: syntax.SourceFile, parent: ast.stmt) -> list[int]:
    """The lines from `if` or `def` to the colon."""
    body = syntax.blocks(parent)[0][0]
    end = parent.lineno + 1 if isinstance(parent, ast.Match) else max(body.lineno, parent.lineno + 1)
    return [number for number in range(parent.lineno, end) if not file.lines[number - 1].lstrip().startswith("#")]


def _shortened(line: str) -> str:
    text = line.rstrip().expandtabs(4)
    return text if len(text) <= MAX_WIDTH else f"{text[:MAX_WIDTH]}…"


def _values(read: Dependency, result: Result) -> Iterator[tuple[ast.expr, Any]]:
    """A setting with its value. Of a dict that is read by a computed key, the entries that may be meant."""
    expression = _with_keys(read.expression, read.path)
    value = read.function.value(expression)
    yield expression, value
    if type(value) is dict:
        for key in value:
            if isinstance(key, str) and (len(value) <= MAX_LISTED or result.is_named_in(key)):
                yield ast.Subscript(expression, ast.Constant(key)), value[key]


def _with_keys(expression: ast.expr, path: writes.AccessPath) -> ast.expr:
    """An expression with the names that a path starts with: `self.config["speed"]` for `self.config`."""
    for key in path:
        if not isinstance(key, str):
            break
        if writes.is_attribute(key):
            expression = ast.Attribute(expression, key[1:])
        else:
            expression = ast.Subscript(expression, ast.Constant(key))
    return expression


def _is_plain(value: Any, function: Function, expression: ast.expr) -> bool:
    """Whether a value is a number, a few of them, or the name of a mode. Other text may be private."""
    if ast.unparse(expression).endswith((".pi", ".inf", ".e")):
        return False
    if type(value) is str:
        comparisons = (node for node in ast.walk(function.node) if isinstance(node, ast.Compare))
        compared = {ast.unparse(node.left) for node in comparisons if isinstance(node.comparators[0], ast.Constant)}
        return bool(_MODE.fullmatch(value)) and ast.unparse(expression) in compared
    if type(value) is np.ndarray:
        return 0 < value.size <= MAX_LISTED and value.dtype.kind in "biuf"
    if type(value) in (tuple, list):
        return 0 < len(value) <= MAX_LISTED and all(number(item) is not None for item in value)
    return number(value) is not None and not hasattr(value, "name")  # a member of an enum says it all
