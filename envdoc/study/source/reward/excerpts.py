"""Turns the statements that the reward depends on into excerpts that a person can read."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from envdoc import paths
from envdoc.model.code import Excerpt, RewardCode
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import stack, syntax
from envdoc.study.source.functions import Function
from envdoc.study.source.live import UNKNOWN
from envdoc.study.source.reward.slicing import Slice
from envdoc.study.source.reward.state import REWARD_LIKE
from envdoc.study.values import literal, number

MAX_WIDTH = 200
MAX_STATEMENT = 30  # lines
MAX_SETTINGS = 30
MAX_LISTED = 8  # numbers in one setting
_CLAUSE = re.compile(r"\s*(else|except|finally|case)\b")
_MODE = re.compile(r"[a-z_]{1,16}")


def reward_code(env: AnyEnv, root: Path) -> RewardCode | None:
    """The lines of an env's source that compute its reward. None if it has no source."""
    if not (step := stack.step_of(env)):
        return None
    found = Slice(env, step)
    kept = list(found.kept.values())
    telling = [(function, statements) for function, statements in kept if not _only_hands_on(function, statements)]
    if not telling:
        return None
    excerpts = [_excerpt(function, statements, root) for function, statements in telling]
    shown = {function.node for function, _ in telling}
    settings = {
        ast.unparse(expression): literal(value)
        for function, read in found.settings
        for expression, value in _values(function, read)
        if function.node in shown and _is_plain(value, function, expression)
    }
    return RewardCode(
        excerpts=excerpts, settings=dict(sorted(settings.items())[:MAX_SETTINGS]), native=found.native, cut=found.cut
    )


def _only_hands_on(function: Function, statements: set[ast.stmt]) -> bool:
    """Whether a `step` returns the reward of another `step` as it is."""

    def hands_on(statement: ast.stmt) -> bool:
        match statement:
            case ast.Return(ast.Call() as call) | ast.Assign(_, ast.Call() as call):
                return syntax.called_name(call) == "step" and function.callee(statement, call) is not None
            case ast.Return(ast.Name() | ast.Tuple([_, ast.Name(), *_])):
                return len(statements) > 1
        return False

    return function.node.name == "step" and all(map(hands_on, statements))


def _excerpt(function: Function, statements: set[ast.stmt], root: Path) -> Excerpt:
    file = function.file
    numbers = {number for statement in statements for number in _lines(file, statement)}
    lines = [(number, _shortened(file.lines[number - 1])) for number in sorted(numbers)]
    return Excerpt(
        function=function.name,
        location=paths.locate(file.path, function.node.lineno, root),
        lines=[(number, text) for number, text in lines if text],
    )


def _lines(file: syntax.File, statement: ast.stmt) -> Iterator[int]:
    """The lines of a statement, and the headings that it stands under, up to its function's."""
    yield from _heading(file, statement) if syntax.blocks(statement) else syntax.own_lines(statement)[:MAX_STATEMENT]
    for holder, child in file.holders(statement):
        yield from _heading(file, holder)
        first = next(block for block in syntax.blocks(holder) if child in block)[0]
        is_elif = file.lines[first.lineno - 1].lstrip().startswith("elif")
        if first is not getattr(holder, "body", [None])[0] and not is_elif:
            above = range(first.lineno, holder.lineno, -1)
            yield next((number for number in above if _CLAUSE.match(file.lines[number - 1])), first.lineno)


def _heading(file: syntax.File, holder: ast.stmt) -> list[int]:
    """The lines from `if` or `def` to the colon."""
    body = syntax.blocks(holder)[0][0]
    end = holder.lineno + 1 if isinstance(holder, ast.Match) else max(body.lineno, holder.lineno + 1)
    return [number for number in range(holder.lineno, end) if not file.lines[number - 1].lstrip().startswith("#")]


def _shortened(line: str) -> str:
    text = line.rstrip().expandtabs(4)
    return text if len(text) <= MAX_WIDTH else f"{text[:MAX_WIDTH]}…"


def _values(function: Function, expression: ast.expr) -> Iterator[tuple[ast.expr, Any]]:
    """A setting with its value. Of a dict that is read by a computed key, the entries that may be meant."""
    value = _setting(function, expression)
    yield expression, value
    if type(value) is dict:
        for key in value:
            if isinstance(key, str) and (len(value) <= MAX_LISTED or REWARD_LIKE.search(key)):
                yield ast.Subscript(expression, ast.Constant(key)), value[key]


def _setting(function: Function, expression: ast.expr) -> Any:
    """The live value of an expression such as `self.config["speed"]`."""
    match expression:
        case ast.Subscript(holder, ast.Constant(key)):
            table = _setting(function, holder)
            return table.get(key, UNKNOWN) if type(table) is dict else UNKNOWN
    return function.value(expression)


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
