"""Finds the statements that give a variable its value.

A variable is a local name (`reward`) or an attribute of `self` (`.reward`). A path leads to a part of its value:
`(1,)` to the second item of a tuple, `("cost",)` to one key of a dict.
"""

import ast
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from envdoc.study.source import syntax
from envdoc.study.source.functions import Function

ANY = ...  # in a path, an index that only running the code would tell
Path = tuple[Any, ...]


class Write(NamedTuple):
    """`variable[into] = value[out_of]`"""

    statement: ast.stmt
    variable: str
    into: Path
    value: ast.expr
    out_of: Path = ()
    replaces: bool = False  # nothing of the earlier value is left

    def affects(self, path: Path) -> bool:
        pairs = zip(self.into, path, strict=False)
        return all(
            ANY in (mine, wanted) or mine == wanted or (type(wanted) is int and wanted < 0) for mine, wanted in pairs
        )

    def source_of(self, path: Path) -> Path:
        """The part of the written value that becomes this part of the variable."""
        return self.out_of + path[len(self.into) :]


def place(expression: ast.AST, this: str | None) -> tuple[str, Path] | None:
    """The variable and the path that an expression such as `self.table[row]["cost"]` names."""
    match expression:
        case ast.Name(name):
            return name, ()
        case ast.Attribute(ast.Name(holder), name) if holder == this:
            return f".{name}", ()
        case ast.Attribute(holder) | ast.Subscript(holder) if found := place(holder, this):
            return found[0], (*found[1], selector(expression))
    return None


def selector(expression: ast.Attribute | ast.Subscript) -> Any:
    """The step of a path that an attribute or a subscript takes."""
    if isinstance(expression, ast.Attribute):
        return f".{expression.attr}"
    return expression.slice.value if isinstance(expression.slice, ast.Constant) else ANY


def is_attribute(step: Any) -> bool:
    return isinstance(step, str) and step.startswith(".")


def self_name(function: Function) -> str | None:
    first = function.parameters[:1]
    return first[0] if first and (first == ["self"] or function.is_this(ast.Name(first[0]))) else None


def of_statement(function: Function, statement: ast.stmt) -> list[Write]:
    return _of_statement(statement, self_name(function))


def of_attribute(function: Function, variable: str) -> list[Write]:
    """A function's writes to an attribute, also those through a name for a part of it: `row = self.table[0]`."""
    return _of_attribute(function.node, self_name(function), variable)


def reaching(function: Function, statement: ast.stmt, name: str) -> tuple[list[Write], bool]:
    """The writes whose value a local name may have at a statement, and whether it may have had none before."""
    found: list[Write] = []

    def visit(earlier: ast.stmt) -> bool:
        writes = [write for write in of_statement(function, earlier) if write.variable == name]
        found.extend(writes)
        return any(write.replaces for write in writes)

    for holder, child in function.file.holders(statement):
        block = next(block for block in syntax.blocks(holder) if child in block)
        if _walk_back(block[: block.index(child)], visit):
            return found, False
        if isinstance(holder, ast.For) and any(write.variable == name for write in of_statement(function, holder)):
            visit(holder)
            return found, False
        if isinstance(holder, ast.For | ast.While | ast.Try):  # an earlier round, or the attempt that failed
            _walk_back(holder.body, visit)
        visit(holder)
    return found, True


def _walk_back(block: list[ast.stmt], visit: Callable[[ast.stmt], bool]) -> bool:
    """Visits statements from the last. True once no earlier value can get through to the block's end."""
    for statement in reversed(block):
        if isinstance(statement, ast.Return | ast.Raise):
            return True
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            continue
        closed = [_walk_back(inner, visit) for inner in syntax.blocks(statement)]
        one_must_run = isinstance(statement, ast.With) or (isinstance(statement, ast.If) and statement.orelse)
        if (one_must_run and all(closed)) or visit(statement):
            return True
    return False


@cache
def _of_attribute(function: ast.FunctionDef, this: str | None, variable: str) -> list[Write]:
    found, aliases = [], dict[str, Path]()
    for statement in syntax.statements(function):
        for write in _of_statement(statement, this):
            if write.variable == variable:
                found.append(write)
            elif write.variable in aliases and write.into:
                found.append(write._replace(variable=variable, into=aliases[write.variable] + write.into))
            elif write.replaces and (aliased := place(write.value, this)) and aliased[0] == variable:
                aliases[write.variable] = aliased[1]
    return found


@cache
def _of_statement(statement: ast.stmt, this: str | None) -> list[Write]:
    found = []
    for target, into, value, out_of in _assignments(statement):
        if written := place(target, this):
            whole = isinstance(statement, ast.Assign | ast.AnnAssign) and not written[1]
            found.append(Write(statement, written[0], written[1] + into, value, out_of, whole))
    return found


def _assignments(statement: ast.stmt) -> Iterator[tuple[ast.expr, Path, ast.expr, Path]]:
    """Each as `target[into] = value[out_of]`."""
    match statement:
        case ast.Assign(targets, value):
            yield from ((name, (), value, path) for target in targets for name, path in _unpacked(target))
        case ast.AugAssign(target, _, value) | ast.AnnAssign(target, _, ast.expr() as value):
            yield target, (), value, ()
        case ast.For(target, items):
            yield from ((name, (), items, (ANY, *path)) for name, path in _unpacked(target))
        case ast.Expr(ast.Call(ast.Attribute(holder, "append" | "add" | "insert"), [*_, item])):
            yield holder, (ANY,), item, ()
        case ast.Expr(ast.Call(ast.Attribute(holder, "update" | "extend"), others, keywords)):
            yield from ((holder, (), other, ()) for other in others)
            yield from ((holder, (keyword.arg or ANY,), keyword.value, ()) for keyword in keywords)
    yield from ((node.target, (), node.value, ()) for node in syntax.nodes(statement) if type(node) is ast.NamedExpr)


def _unpacked(target: ast.expr) -> Iterator[tuple[ast.expr, Path]]:
    """The names in `a, (b, c) = value`, each with its path into the value."""
    if not isinstance(target, ast.Tuple | ast.List):
        yield target, ()
        return
    after_star = False
    for index, item in enumerate(target.elts):
        if isinstance(item, ast.Starred):
            after_star = True
            yield item.value, ()
        else:
            position = index - len(target.elts) if after_star else index
            yield from ((name, (position, *path)) for name, path in _unpacked(item))
