"""Reads the lists and dicts in which code looks things up, as in `MOVES[action]` or `handlers[action](board)`."""

import ast
import dataclasses
import enum
from collections import ChainMap
from typing import Any, NamedTuple

from envdoc.study.source import functions, live, syntax, writes
from envdoc.study.source.functions import Function
from envdoc.study.source.state import Attributes


class Written(NamedTuple):
    """An expression, with the function that says what its names stand for."""

    function: Function
    expression: ast.expr

    @property
    def value(self) -> Any:
        is_literal = isinstance(self.expression, ast.Constant)
        return ast.literal_eval(self.expression) if is_literal else self.function.value(self.expression)


def lookup(expression: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    """The table and the key of `table[key]` or `table.get(key)`."""
    match expression:
        case ast.Subscript(table, key, ast.Load()) | ast.Call(ast.Attribute(table, "get"), [key, *_]):
            return table, key
    return None


def entries(function: Function, statement: ast.stmt, table: ast.expr) -> dict[Any, Any]:
    """A table's live values, by key or position. Empty for anything else."""
    value = function.value(table)
    if type(value) in (dict, list, tuple):
        return dict(value if type(value) is dict else enumerate(value))
    writer, source = definition(function, statement, table)
    match source:
        case ast.List(items) | ast.Tuple(items) if not any(isinstance(item, ast.Starred) for item in items):
            return {index: Written(writer, item).value for index, item in enumerate(items)}
        case ast.Dict(keys, values):
            pairs = [(Written(writer, key).value, item) for key, item in zip(keys, values, strict=True) if key]
            return {key: Written(writer, item).value for key, item in pairs if isinstance(key, int | str | enum.Enum)}
        case ast.Call(ast.Name("list" | "tuple"), [listed]):
            members = writer.value(listed)
            return dict(enumerate(members)) if isinstance(members, enum.EnumMeta) else {}
    return {}


def keys(function: Function, statement: ast.stmt, table: ast.expr) -> list[Written]:
    """What `in` looks through, as it was written: the keys of a dict, or the items of a list."""
    writer, source = definition(function, statement, table)
    found = source.keys if isinstance(source, ast.Dict) else getattr(source, "elts", [])
    return [Written(writer, key) for key in found if key]


def definition(function: Function, statement: ast.stmt, variable: ast.expr) -> Written:
    """The expression that gave a variable its value, if only one did. Else the variable itself."""
    found: list[Written] = []
    match variable:
        case ast.Name(name) if function.is_local(name):
            found = [Written(function, write.value) for write in writes.assignments_to(function, statement, name)]
        case ast.Name(name) if assignment := function.file.constant(name):
            found = [Written(function, syntax.expressions(assignment)[-1])]
        case ast.Attribute(holder, name) if function.is_this(holder):
            written = Attributes(function.this).written_anywhere(f".{name}")
            if all(write.replaces and not write.out_of for _, write in written):
                found = [Written(writer, write.value) for writer, write in written] or _in_class(function.this, name)
    return found[0] if len(found) == 1 else Written(function, variable)


def callees(function: Function, statement: ast.stmt, call: ast.AST) -> list[Function]:
    """The functions that a call may run, where it picks one from a table."""
    if not isinstance(call, ast.Call):
        return []
    is_variable = isinstance(call.func, ast.Name) and function.is_local(call.func.id)
    picked = lookup(definition(function, statement, call.func).expression if is_variable else call.func)
    options = entries(function, statement, picked[0]).values() if picked else []
    return [callee for option in options if (callee := function.calling(statement, call, functions.read(option)))]


def _in_class(this: Any, name: str) -> list[Written]:
    """The assignment to a name in the body of an object's class."""
    cls = next((base for base in live.own_bases(type(this)) if name in vars(base)), None)
    for method in functions.defined_in(cls)[:1] if cls else []:
        within = dataclasses.replace(method, scope=ChainMap(dict(vars(cls)), dict(method.scope)))
        if assignment := method.file.constant(name, within=method.file.parents.get(method.node)):
            return [Written(within, syntax.expressions(assignment)[-1])]
    return []
