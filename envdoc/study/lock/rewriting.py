"""Puts probes into a copy of a file's syntax tree. `probes.py` says what they are for.

With the probes' numbers left out, `if x < low or done:` becomes:

    ran()
    if clause(condition(first(x) < against(low)), lambda: done) or condition(done):
"""

import ast
import copy
import hashlib
import warnings
from types import CodeType
from typing import Any, NamedTuple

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
    digest: str = ""  # of a statement or a comparison
    orders: bool = False  # it is a comparison with `<` or `>`


def with_probes(file: syntax.SourceFile, probes: list[Probe]) -> ast.Module:
    """The file's tree, with probes in what bears on behaviour. They are added to the list."""
    with warnings.catch_warnings(action="ignore"):  # the import has warned already
        tree = ast.parse("".join(file.lines))
    owners = {
        statement: (file.path, node.lineno)
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef) and _is_run_by_python(node) and not functions.RENDERING.search(node.name)
        for statement in step_code.behaviour(node.body)
    }
    _Statements(owners, probes).visit(tree)
    return tree


def compiled(tree: ast.Module, path: str) -> CodeType:
    with warnings.catch_warnings(action="ignore"):
        return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)


def _is_run_by_python(function: ast.FunctionDef) -> bool:
    """Numba and JAX would compile the probes too."""
    return not any("jit" in ast.unparse(decorator) for decorator in function.decorator_list)


class _Statements(ast.NodeTransformer):
    def __init__(self, owners: dict[ast.stmt, tuple[str, int]], probes: list[Probe]) -> None:
        self._owners, self._probes = owners, probes

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.expr):
            return node
        if not isinstance(node, ast.stmt) or node not in self._owners:
            return self.generic_visit(node)
        number, own = len(self._probes), syntax.expressions(node)
        heading = [type(node).__name__, type(getattr(node, "op", None)).__name__]
        is_secret = MASK in Secrets().hide_code(_text(node, own))
        self._probes.append(Probe(self._owners[node], node.lineno, number, _digest(own, is_secret, heading)))
        expressions = _Expressions(self._probes, number, is_secret)
        for name, value in ast.iter_fields(node):
            if isinstance(value, ast.expr):
                setattr(node, name, expressions.condition(value) if name == "test" else expressions.visit(value))
        ran = ast.Expr(_call("ran", ast.Constant((number, RAN))))  # type: ignore[arg-type]
        return [ast.copy_location(ran, node), self.generic_visit(node)]


class _Expressions(ast.NodeTransformer):
    """Rewrites those of one statement."""

    def __init__(self, probes: list[Probe], statement: int, is_secret: bool) -> None:
        self._probes, self._statement, self._is_secret = probes, statement, is_secret

    def condition(self, node: ast.expr) -> Any:
        """An expression whose truth counts."""
        if isinstance(node, ast.Compare | ast.BoolOp):  # its parts have their own probes
            return self.visit(node)
        return _call("condition", self._new(node), self.visit(node))

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        return ast.IfExp(self.condition(node.test), self.visit(node.body), self.visit(node.orelse))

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
        number = self._new(node, _digest([node], self._is_secret), orders)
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

    def _new(self, node: ast.expr, digest: str = "", orders: bool = False) -> ast.Constant:
        self._probes.append(Probe(self._probes[self._statement].function, node.lineno, self._statement, digest, orders))
        return ast.Constant(len(self._probes) - 1)


def _compared(number: ast.Constant, operands: list[ast.expr], is_chain: bool) -> list[ast.expr]:
    first, *others = operands
    later = (
        _call("against", number, ast.Constant(str(place)), operand, ast.Constant(is_chain))
        for place, operand in enumerate(others)
    )
    return [_call("first", number, first), *later]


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


def _digest(expressions: list[ast.expr], is_secret: bool, heading: list[str] | None = None) -> str:
    """It is the same in every version of Python. It leaves out the constants beside a secret, which it would betray."""
    words = list(heading or [])
    for node in (node for expression in expressions for node in ast.walk(expression)):
        if isinstance(node, ast.Constant):
            words += [] if is_secret or node.value == "" else [ascii(node.value)]
        else:
            words += [type(node).__name__, *(str(getattr(node, name, "")) for name in ("id", "attr", "arg"))]
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:6]
