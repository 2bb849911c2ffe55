"""Puts probes into a copy of a file's syntax tree. `probes.py` says what they are for.

With the probes' numbers left out, `if x < low or done:` becomes:

    ran()
    if clause(condition(first(x) < against(low)), lambda: done) or condition(done):
"""

import ast
import copy
import functools
import hashlib
import re
import warnings
from collections import defaultdict
from collections.abc import Callable
from types import CodeType
from typing import Any, Literal, NamedTuple

from envdoc.plumbing.harmless import Allows, allowed_under
from envdoc.plumbing.secrets import MASK, Secrets
from envdoc.study.lock import step_code
from envdoc.study.source import functions, syntax

RECORDER = "_envdoc_recorder"  # the global name that probes are called on
RAN = "ran"
_ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_BOUNDING = ("min", "max", "clip", "minimum", "maximum")  # which argument wins is a branch too
_PURE_CALLS = ("abs", "len", "min", "max", "bool", "int", "float")
_PURE_MODULES = ("np", "numpy", "math")
_HAS_EFFECTS = (ast.NamedExpr, ast.Await, ast.Yield, ast.YieldFrom)


class Probe(NamedTuple):
    """Where a probe stands. Its number is its place in the list of all probes."""

    function: tuple[str, int]  # the file, and the line of the `def`
    line: int
    statement: int  # the number of its statement's probe
    digest: str = ""  # if it stands at a `Site`
    compares: Literal["order", "other"] | None = None  # of a comparison: whether it is by `<` or `>`


def with_probes(file: syntax.SourceFile, probes: list[Probe]) -> ast.Module:
    """The file's tree, with probes in what bears on behaviour. They are added to the list."""
    with warnings.catch_warnings(action="ignore"):  # the import has warned already
        tree = ast.parse("".join(file.lines))
    owners = {
        statement: (file.path, node.lineno)
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef) and _runs_at_each_call(node) and not functions.RENDERING.search(node.name)
        for statement in step_code.behaviour(node.body)
    }
    _Statements(owners, probes, _numeric_constants(tree)).visit(tree)
    return tree


def compiled(tree: ast.Module, path: str) -> CodeType:
    with warnings.catch_warnings(action="ignore"):
        return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)


def _runs_at_each_call(function: ast.FunctionDef) -> bool:
    """Numba and JAX would compile the probes too, and a cached function's lines would seem unreached."""
    return not any(re.search(r"jit|cache\b|memoi", ast.unparse(decorator)) for decorator in function.decorator_list)


def _numeric_constants(tree: ast.Module) -> dict[str, ast.expr]:
    """The names and attributes that the file assigns once, and only numbers. A line that uses one changes with it."""
    assigned = defaultdict(list)
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.value:
            for target in getattr(node, "targets", None) or [node.target]:  # type: ignore[union-attr]
                assigned[_name(target)].append(node.value)
    return {
        name: values[0]
        for name, values in assigned.items()
        if name and len(values) == 1 and allowed_under(name) != Allows.NOTHING and _is_numbers(values[0])
    }


def _is_numbers(expression: ast.expr) -> bool:
    """Whether it is written with numbers alone, as `-1.5` or `{0: 10, 1: 5}` is."""
    return not any(_name(node) or isinstance(getattr(node, "value", 0), str | bytes) for node in ast.walk(expression))


def _name(node: ast.AST) -> str:
    return str(getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "arg", None) or "")


class _Statements(ast.NodeTransformer):
    def __init__(
        self, owners: dict[ast.stmt, tuple[str, int]], probes: list[Probe], constants: dict[str, ast.expr]
    ) -> None:
        self._owners, self._probes, self._constants = owners, probes, constants

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.expr):
            return node
        if not isinstance(node, ast.stmt) or node not in self._owners:
            return self.generic_visit(node)
        number, own = len(self._probes), syntax.expressions(node)
        heading = [type(node).__name__, type(getattr(node, "op", None)).__name__]
        digest = functools.partial(_digest, self._constants, MASK in Secrets().hide_code(_text(node, own)))
        self._probes.append(Probe(self._owners[node], node.lineno, number, digest(own, *heading)))
        expressions = _Expressions(self._probes, number, digest)
        for name, value in ast.iter_fields(node):
            if isinstance(value, ast.expr):
                setattr(node, name, expressions.condition(value) if name == "test" else expressions.visit(value))
        return [ast.copy_location(ast.Expr(_ran(number)), node), self.generic_visit(node)]


class _Expressions(ast.NodeTransformer):
    """Rewrites those of one statement."""

    def __init__(self, probes: list[Probe], statement: int, digest: Callable[[list[ast.expr]], str]) -> None:
        self._probes, self._statement, self._digest = probes, statement, digest

    def condition(self, node: ast.expr) -> Any:
        """An expression whose truth counts."""
        if isinstance(node, ast.Compare | ast.BoolOp):  # its parts have their own probes
            return self.visit(node)
        return _call("condition", self._new(node), self.visit(node))

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        return ast.IfExp(self.condition(node.test), self._side(node.body), self._side(node.orelse))

    def _side(self, node: ast.expr) -> ast.expr:
        self._new(node, self._digest([node]))
        return ast.BoolOp(ast.Or(), [_ran(len(self._probes) - 1), self.visit(node)])  # that probe gives None

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        clauses, stops_at = [], ast.Constant(isinstance(node.op, ast.Or))
        for at, value in enumerate(node.values, 1):
            rest = copy.deepcopy(node.values[at:])
            clause = self.condition(value)
            if rest and all(map(_is_pure, rest)):
                later = ast.Lambda(_no_parameters(), ast.BoolOp(node.op, rest) if rest[1:] else rest[0])
                clause = _call("clause", self._new(value), clause, stops_at, later)
            clauses.append(clause)
        return ast.BoolOp(node.op, clauses)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        orders = isinstance(node.ops[0], _ORDERS)
        number = self._new(node, self._digest([node]), "order" if orders else "other")
        self.generic_visit(node)
        if orders or isinstance(node.ops[0], ast.Eq | ast.NotEq):
            node.left, *node.comparators = _compared(number, [node.left, *node.comparators], is_chain=True)
        return _call("condition", number, node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        is_plain = len(node.args) > 1 and not any(isinstance(argument, ast.Starred) for argument in node.args)
        if syntax.called_name(node) in _BOUNDING and is_plain:
            node.args = _compared(self._new(node), node.args, is_chain=False)
        return node

    def _new(self, node: ast.expr, digest: str = "", compares: Any = None) -> ast.Constant:
        self._probes.append(
            Probe(self._probes[self._statement].function, node.lineno, self._statement, digest, compares)
        )
        return ast.Constant(len(self._probes) - 1)


def _compared(number: ast.Constant, operands: list[ast.expr], is_chain: bool) -> list[ast.expr]:
    first, *others = operands
    later = (
        _call("against", number, ast.Constant(str(place)), operand, ast.Constant(is_chain))
        for place, operand in enumerate(others)
    )
    return [_call("first", number, first), *later]


def _ran(number: int) -> ast.expr:
    return _call("ran", ast.Tuple([ast.Constant(number), ast.Constant(RAN)], ast.Load()))


def _call(method: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Attribute(ast.Name(RECORDER, ast.Load()), method, ast.Load()), list(arguments), [])


def _no_parameters() -> ast.arguments:
    return ast.arguments(posonlyargs=[], args=[], kwonlyargs=[], kw_defaults=[], defaults=[])


def _is_pure(expression: ast.expr) -> bool:
    """Whether it can be worked out once more, with no effect on the env."""
    for node in ast.walk(expression):
        match node:
            case ast.Call(ast.Name(name)) if name in _PURE_CALLS:
                continue
            case ast.Call(ast.Attribute(ast.Name(module))) if module in _PURE_MODULES:
                continue
        if isinstance(node, (ast.Call, *_HAS_EFFECTS)):
            return False
    return True


def _text(statement: ast.stmt, own: list[ast.expr]) -> str:
    return "\n".join(map(ast.unparse, own if syntax.blocks(statement) else [statement]))


def _digest(constants: dict[str, ast.expr], has_a_secret: bool, expressions: list[ast.expr], *heading: str) -> str:
    """It is the same in every version of Python. It leaves out the values beside a secret, which it would betray."""
    nodes = [node for expression in expressions for node in ast.walk(expression)]
    nodes += [part for node in nodes if _name(node) in constants for part in ast.walk(constants[_name(node)])]
    words = list(heading)
    for node in nodes:
        if not isinstance(node, ast.Constant):
            words += [type(node).__name__, _name(node)]
        elif not has_a_secret and node.value != "":  # Python 3.12 puts empty strings into some f-strings
            words.append(ascii(node.value))
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:6]
