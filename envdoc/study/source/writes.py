"""Follows values within one function: the statements that write a variable, and the parts of what they write.

A variable is a local name (`reward`) or an attribute of `self` (`.reward`). An access path leads into a value, a key
at a time: `(1,)` to the second item of a tuple, `("cost",)` to one key of a dict, `(".qpos", 0)` to `value.qpos[0]`.
With paths, following one result of `step` does not bring in the four others that travel in the same tuple.
"""

import ast
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from envdoc.study.source import syntax
from envdoc.study.source.functions import Function

ANY = ...  # in a path, a key that only running the code would tell
AccessPath = tuple[object, ...]
Part = tuple[ast.expr, AccessPath]  # an expression, with a path into its value
CONVERSIONS = ("float", "int", "tuple", "list", "dict", "array", "asarray", "float32", "float64", "copy", "deepcopy")


class Rest(NamedTuple):
    """Ends the path to the items that `*rest` takes from a sequence."""

    start: int


class Write(NamedTuple):
    """`variable[into] = value[out_of]`"""

    statement: ast.stmt
    variable: str
    into: AccessPath
    value: ast.expr
    out_of: AccessPath = ()
    replaces: bool = False  # nothing of the earlier value is left

    def affects(self, path: AccessPath) -> bool:
        """Whether it may change this part of the variable."""
        return all(map(_may_be_same, self.into, path))

    def source_of(self, path: AccessPath) -> AccessPath:
        """The part of the written value that becomes this part of the variable."""
        within = path[len(self.into) :]
        match self.out_of, within:
            case (*outer, Rest(start)), (int(index), *inner) if index >= 0:
                return (*outer, start + index, *inner)
            case (*outer, Rest()), _:
                return (*outer, ANY, *within[1:])
        return self.out_of + within


def key_of(expression: ast.Attribute | ast.Subscript) -> object:
    """The key that an attribute or a subscript adds to a path."""
    if isinstance(expression, ast.Attribute):
        return f".{expression.attr}"
    return expression.slice.value if isinstance(expression.slice, ast.Constant) else ANY


def is_attribute(key: object) -> bool:
    return isinstance(key, str) and key.startswith(".")


def of_statement(function: Function, statement: ast.stmt) -> list[Write]:
    return _of_statement(statement, _self_name(function))


def of_attribute(function: Function, variable: str) -> list[Write]:
    """A function's writes to an attribute, also those through a name for a part of it: `row = self.table[0]`."""
    return _of_attribute(function.node, _self_name(function), variable)


def reaching(function: Function, statement: ast.stmt, name: str) -> tuple[list[Write], bool]:
    """The writes whose value a local name may have at a statement, and whether it may have had none before."""
    found: list[Write] = []

    def visit(earlier: ast.stmt) -> bool:
        writes = [write for write in of_statement(function, earlier) if write.variable == name]
        found.extend(writes)
        return any(write.replaces for write in writes)

    for parent, block, child in function.file.enclosing(statement):
        if _walk_back(block[: block.index(child)], visit):
            return found, False
        if isinstance(parent, ast.For) and any(write.variable == name for write in of_statement(function, parent)):
            visit(parent)
            return found, False
        if isinstance(parent, ast.For | ast.While | ast.Try):  # an earlier round, or the attempt that failed
            _walk_back(parent.body, visit)
        visit(parent)
    return found, True


def assignments_to(function: Function, statement: ast.stmt, name: str) -> list[Write]:
    """The writes that reach a local name, if its value surely comes from them and each is a plain `name = value`."""
    found, may_have_none = reaching(function, statement, name)
    are_plain = all(write.replaces and not write.out_of for write in found)
    return found if are_plain and not may_have_none else []


def select(expression: ast.expr, path: AccessPath) -> list[Part] | None:
    """The parts of an expression that a path leads to: `b` for `(1,)` in `(a, b)`.

    None where the expression computes its value, and does not just hold or convert another.
    """
    match expression:
        case ast.Tuple(items) | ast.List(items) if path:
            return _items(items, path)
        case ast.Dict(keys, values) if path:
            names = [key and (key.value if isinstance(key, ast.Constant) else ANY) for key in keys]
            return _entries(list(zip(names, values, strict=True)), path)
        case ast.Call(ast.Name("dict"), [], keywords) if path:
            return _entries([(keyword.arg, keyword.value) for keyword in keywords], path)
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), [value]) if name in CONVERSIONS:
            return [(value, path)]
        case ast.Call(ast.Attribute(holder, "get" | "pop"), [ast.Constant(key), *default]):
            return [(holder, (key, *path)), *((value, path) for value in default)]
        case ast.ListComp(item, [ast.comprehension()]) | ast.DictComp(_, item) if path and _is_empty(item):
            return []
    return None


def for_each_key(expression: ast.expr) -> ast.expr | None:
    """What a dict gives each agent: `done` in `dict.fromkeys(agents, done)` or `{one: done for one in agents}`."""
    match expression:
        case ast.DictComp(_, value) | ast.Call(ast.Attribute(ast.Name("dict"), "fromkeys"), [_, value]):
            return value
    return None


def _may_be_same(written: object, wanted: object) -> bool:
    counts_from_end = type(wanted) is int and wanted < 0
    return ANY in (written, wanted) or written == wanted or counts_from_end


def _self_name(function: Function) -> str | None:
    first = function.parameters[:1]
    return first[0] if first and (first == ["self"] or function.is_this(ast.Name(first[0]))) else None


def named_by(expression: ast.AST, this: str | None) -> tuple[str, AccessPath] | None:
    """The variable and the path that an expression such as `self.table[row]["cost"]` names."""
    match expression:
        case ast.Name(name):
            return name, ()
        case ast.Attribute(ast.Name(holder), name) if holder == this:
            return f".{name}", ()
        case ast.Attribute(holder) | ast.Subscript(holder) if found := named_by(holder, this):
            return found[0], (*found[1], key_of(expression))
    return None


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
    found, aliases = [], dict[str, AccessPath]()
    for statement in syntax.statements(function):
        for write in _of_statement(statement, this):
            if write.variable == variable:
                found.append(write)
            elif write.variable in aliases and write.into:
                found.append(write._replace(variable=variable, into=aliases[write.variable] + write.into))
            elif write.replaces and (aliased := named_by(write.value, this)) and aliased[0] == variable:
                aliases[write.variable] = aliased[1]
    return found


@cache
def _of_statement(statement: ast.stmt, this: str | None) -> list[Write]:
    found = []
    for target, into, value, out_of in _assignments(statement):
        if written := named_by(target, this):
            whole = isinstance(statement, ast.Assign | ast.AnnAssign) and not written[1]
            found.append(Write(statement, written[0], written[1] + into, value, out_of, whole))
    return found


def _assignments(statement: ast.stmt) -> Iterator[tuple[ast.expr, AccessPath, ast.expr, AccessPath]]:
    """Each as `target[into] = value[out_of]`."""
    match statement:
        case ast.Assign(targets, value):
            yield from ((name, (), value, path) for target in targets for name, path in unpacked(target))
        case ast.AugAssign(target, _, value) | ast.AnnAssign(target, _, ast.expr() as value):
            yield target, (), value, ()
        case ast.For(target, items):
            yield from ((name, (), items, (ANY, *path)) for name, path in unpacked(target))
        case ast.Expr(ast.Call(ast.Attribute(holder, "append" | "add" | "insert"), [*_, item])):
            yield holder, (ANY,), item, ()
        case ast.Expr(ast.Call(ast.Attribute(holder, "update" | "extend"), others, keywords)):
            yield from ((holder, (), other, ()) for other in others)
            yield from ((holder, (keyword.arg or ANY,), keyword.value, ()) for keyword in keywords)
    yield from ((node.target, (), node.value, ()) for node in syntax.nodes(statement) if type(node) is ast.NamedExpr)


def unpacked(target: ast.expr) -> Iterator[Part]:
    """The names in `a, (b, c) = value`, each with its path into the value."""
    if not isinstance(target, ast.Tuple | ast.List):
        yield target, ()
        return
    after_star = False
    for index, item in enumerate(target.elts):
        if isinstance(item, ast.Starred):
            after_star = True
            yield item.value, (Rest(index),)
        else:
            position = index - len(target.elts) if after_star else index
            yield from ((name, (position, *path)) for name, path in unpacked(item))


def _items(items: list[ast.expr], path: AccessPath) -> list[Part]:
    """The items of a tuple or a list that a path may lead to."""
    index, rest = path[0], path[1:]
    if not isinstance(index, int):
        return [(item.value, path) if isinstance(item, ast.Starred) else (item, rest) for item in items]
    if index < 0:
        return _items(items[::-1], (-index - 1, *rest)) if _has_no_star(items[index:]) else _items(items, (ANY, *rest))
    for position, item in enumerate(items):
        if isinstance(item, ast.Starred):  # its length is not known, so what follows may be meant too
            return [(item.value, (index - position, *rest)), *_items(items[position + 1 :], (ANY, *rest))]
        if position == index:
            return [(item, rest)]
    return []


def _has_no_star(items: list[ast.expr]) -> bool:
    return not any(isinstance(item, ast.Starred) for item in items)


def _entries(entries: list[tuple[object, ast.expr]], path: AccessPath) -> list[Part]:
    """The values of a dict that a path may lead to. A key of None stands for `**other`."""
    named = [(value, path[1:]) for key, value in entries if key is not None and key == path[0] and key is not ANY]
    possible = [(value, path[1:]) for key, value in entries if key is not None and ANY in (key, path[0])]
    return named or possible + [(value, path) for key, value in entries if key is None]


def _is_empty(expression: ast.expr) -> bool:
    """Whether it only lays out a table: `{action: [] for action in actions}`."""
    if isinstance(expression, ast.ListComp | ast.DictComp):
        return _is_empty(expression.elt if isinstance(expression, ast.ListComp) else expression.value)
    return isinstance(expression, ast.List) and not expression.elts
