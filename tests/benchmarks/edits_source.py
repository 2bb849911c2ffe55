"""Makes every small edit of an env's step code, and has the running env take one on."""

import ast
import copy
import gc
import linecache
import sys
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple

from envdoc.study.lock import step_code
from envdoc.study.source import functions, syntax

SLIPS = {
    **{ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq},
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.And: ast.Or, ast.Or: ast.And},
}


class Edit(NamedTuple):
    path: str
    text: str  # of the whole file
    summary: str


def step_functions(env, play):
    """The suite's functions that a step runs: by the source, and by watching the steps of `play`."""
    found = {(function.file.path, function.node) for function in step_code.watched_code(env)}
    package, codes, step = type(env.unwrapped).__module__.partition(".")[0], set(), env.step

    def on_call(frame, *_):
        module = frame.f_globals.get("__name__", "")
        if module.startswith("gymnasium.envs" if package == "gymnasium" else package):
            codes.add(frame.f_code)

    def watched_step(action):
        sys.setprofile(on_call)
        try:
            return step(action)
        finally:
            sys.setprofile(None)

    env.step = watched_step
    play(env)
    for code in codes:
        file = syntax.parse(code.co_filename)
        node = file and file.functions.get((code.co_firstlineno, code.co_name))
        if node and not code.co_name.startswith("<") and not functions.RENDERING.search(code.co_name):
            found.add((file.path, node))
    return sorted(found, key=lambda pair: (pair[0], pair[1].lineno))


def slips(node):
    """What a slip may make of a node: another constant or operator, a lost sign or clause, or no statement at all."""
    other = copy.copy(node)
    match node:
        case ast.Constant(bool(value)):
            yield repr(not value)
        case ast.Constant(int(value)):
            yield repr(value + 1)
        case ast.Constant(float(value)):
            yield repr(float(f"{value * 1.1:.6g}") or 0.1)
        case ast.Compare(ops=[sign, *rest]) if type(sign) in SLIPS:
            other.ops = [SLIPS[type(sign)](), *rest]
            yield ast.unparse(other)
        case ast.BinOp(op=sign) | ast.BoolOp(op=sign) | ast.AugAssign(op=sign) if type(sign) in SLIPS:
            other.op = SLIPS[type(sign)]()
            yield ast.unparse(other)
        case ast.UnaryOp(ast.USub() | ast.Not(), operand):
            yield ast.unparse(operand)
    match node:
        case ast.BoolOp(sign, values):
            yield from (ast.unparse(ast.BoolOp(sign, values[:at] + values[at + 1 :])) for at in range(len(values)))
        case ast.Assign() | ast.AugAssign() | ast.Expr():
            yield "pass"


def every_edit(step_functions):
    for path, function in step_functions:
        for statement in step_code.behaviour(function.body):
            for node in (statement, *syntax.nodes(statement)):
                yield from (_replaced(path, node, text) for text in slips(node))


def _replaced(path, node, text):
    lines = Path(path).read_bytes().splitlines(keepends=True)
    before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
    after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
    summary = f"{Path(path).name}:{node.lineno}: `{ast.unparse(node)[:70]}` -> `{text[:70]}`"
    return Edit(path, before.decode() + (f"({text})" if isinstance(node, ast.expr) else text) + after.decode(), summary)


def refactorings(path):
    """Every line moves and the comments go. Then `a < b` becomes `b > a`, or `a / 3.0` becomes `a * (1 / 3.0)`.

    The second changes the last place of a float, as a real refactoring may.
    """
    turned, multiplied = (ast.parse(Path(path).read_bytes()) for _ in range(2))
    for node in ast.walk(turned):
        if isinstance(node, ast.Compare) and [type(sign) for sign in node.ops] == [ast.Lt]:
            node.left, node.ops, node.comparators = node.comparators[0], [ast.Gt()], [node.left]
    for node in ast.walk(multiplied):
        match node:
            case ast.BinOp(ast.Name() | ast.Attribute() | ast.BinOp(), ast.Div(), ast.Constant(float() | int())):
                node.op, node.right = ast.Mult(), ast.BinOp(ast.Constant(1), ast.Div(), node.right)
    name = Path(path).name
    yield Edit(path, ast.unparse(turned), f"{name}: comparisons turned round")
    yield Edit(path, ast.unparse(multiplied), f"{name}: divisions as products")


def apply(edit):
    """As if the file had been saved and imported again. The file itself is left alone."""
    texts = Path(edit.path).read_text("utf-8"), edit.text
    old, new = (_definitions(compile(text, edit.path, "exec")) for text in texts)
    edited = {(was.co_firstlineno, was.co_name): now for was, now in zip(old, new, strict=True)}
    gc.unfreeze()
    for function in gc.get_objects():
        if type(function) is FunctionType and (code := function.__code__).co_filename == edit.path:
            function.__code__ = edited.get((code.co_firstlineno, code.co_name), code)
    linecache.cache[edit.path] = len(edit.text), None, edit.text.splitlines(keepends=True), edit.path
    syntax.parse.cache_clear()


def _definitions(code):
    for inner in code.co_consts:
        if isinstance(inner, CodeType) and not inner.co_name.startswith("<"):
            yield inner
            yield from _definitions(inner)
