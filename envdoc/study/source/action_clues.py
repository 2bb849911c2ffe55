"""Finds where one function ties names to the values of an action: by an enum, by constants or by a table."""

import ast
import enum
import re
from collections.abc import Iterator
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from envdoc.plumbing import harmless
from envdoc.study.source import functions, live, syntax, tables, writes
from envdoc.study.source.action_flow import Flow, Place
from envdoc.study.source.functions import Function
from envdoc.study.source.state import Attributes
from envdoc.study.source.tables import Written

ENUM, CONSTANTS, TABLE = "action enum", "constants in the code", "table in the code"  # the surest first
_WORDS = re.compile(r"[A-Za-z][\w +-]{0,39}")
# A table of texts is taken for the action's names only if its own name, or that of what is read from it, says so.
_TABLE_OF_NAMES = re.compile(r"act|name|meaning|label|move|command|dir|choice|option|button|key", re.IGNORECASE)
_TABLE_OF_OTHERS = re.compile(r"opposite|revers|invers|beat|next|prev|slip|turn|_of\b|colou?r|file", re.IGNORECASE)
# The action is compared with these too, but they are a count or the right answer.
_NO_CHOICE = re.compile(r"(^|_)(n|num|max|min|size|count|default|best|correct|target|goal)(_|$)", re.IGNORECASE)
Names = dict[int, str]


class Clue(NamedTuple):
    """Names that one place in the code gives to the values of some numbers of the action."""

    source: str
    places: frozenset[Place]
    names: Names


class Reader:
    """Finds the clues in one function to the names of an action with these values."""

    def __init__(self, flow: Flow, values: range) -> None:
        self._flow, self._function, self._values = flow, flow.function, values

    def clues(self) -> Iterator[Clue]:
        for statement in self._function.statements:
            for action, found in self._uses(statement):
                if places := self._flow.places(statement, action):
                    yield from (Clue(source, places, names) for source, names in found)

    def _uses(self, statement: ast.stmt) -> Iterator[tuple[ast.expr, Iterator[tuple[str, Names]]]]:
        """Each expression that is compared or looked up, with the names that this gives if it is the action."""
        if isinstance(statement, ast.Match):
            for pattern in (node for case in statement.cases for node in ast.walk(case.pattern)):
                if isinstance(pattern, ast.MatchValue):
                    yield statement.subject, self._constant(Written(self._function, pattern.value))
        for node in syntax.nodes(statement):
            match node:
                case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.Is() | ast.IsNot()], [right]):
                    yield left, self._constant(Written(self._function, right))
                    yield right, self._constant(Written(self._function, left))
                case ast.Compare(left, [ast.In() | ast.NotIn()], [table]):
                    yield left, self._keys(statement, table)
                case ast.Call(called, [given]) if isinstance(members := self._function.value(called), enum.EnumMeta):
                    yield given, iter([(ENUM, names_in(members))])
                case _ if looked_up := tables.lookup(node):
                    yield looked_up[1], self._keys(statement, looked_up[0], of_dict_only=True)
                    yield looked_up[1], self._listed(statement, looked_up[0])

    def _constant(self, constant: Written) -> Iterator[tuple[str, Names]]:
        """What it says that the action is compared with a constant: its name, and those of its like."""
        function, expression = constant
        match expression:
            case ast.Attribute(member, "value") | ast.Call(ast.Name("int"), [member]):
                expression = member
        value = function.value(expression)
        if not isinstance(value, int | enum.Enum) or isinstance(value, bool):
            return
        match expression:
            case ast.Name(name):
                like = dict(function.scope)
            case ast.Attribute(holder, name):
                like = _namespace(function.value(holder), name)
            case ast.Subscript(holder, ast.Constant(str(name))) if _is_words(name):
                like = function.value(holder)
            case _:
                return
        if not _is_constant(function, expression):
            return
        if isinstance(value, enum.Enum):
            if name.isupper() or name == value.name:
                yield ENUM, names_in(type(value))
        elif not _NO_CHOICE.search(name):
            row = self._row_of(name, like)
            if row or name.isupper():
                others = {number: other for number, other in row.items() if not _NO_CHOICE.search(other)}
                unused = {number: other for number, other in others.items() if not self._has_other_use(other)}
                yield CONSTANTS, unused | {value: name}

    def _row_of(self, name: str, like: dict[str, Any]) -> Names:
        """The constants that are defined in a row with one, if they are just the action's values."""
        order = list(like)
        for start in range(max(order.index(name) - len(self._values) + 1, 0), order.index(name) + 1):
            row = {like[other]: other for other in order[start : start + len(self._values)] if type(like[other]) is int}
            if row.keys() == set(self._values) and (len(like) == len(row) or list(row) == list(self._values)):
                return {value: other for value, other in row.items() if _is_words(other)}
        return {}

    def _has_other_use(self, name: str) -> bool:
        """Whether the code reads a constant. One that the action is not compared with may then be about anything."""
        read = (node for node in _code_around(self._function) if isinstance(getattr(node, "ctx", None), ast.Load))
        return any(name in (getattr(node, "id", None), getattr(node, "attr", None)) for node in read)

    def _keys(self, statement: ast.stmt, table: ast.expr, of_dict_only: bool = False) -> Iterator[tuple[str, Names]]:
        """The constants among which the action is looked for."""
        if not of_dict_only or isinstance(tables.definition(self._function, statement, table).expression, ast.Dict):
            for key in tables.keys(self._function, statement, table):
                yield from self._constant(key)
        for key in tables.entries(self._function, statement, table):
            if isinstance(key, enum.Enum):
                yield ENUM, names_in(type(key))

    def _listed(self, statement: ast.stmt, table: ast.expr) -> Iterator[tuple[str, Names]]:
        """The names, members of an enum or functions that a table has for the action's values."""
        entries = tables.entries(self._function, statement, table)
        if entries.keys() != set(self._values) or not _is_constant(self._function, table):
            return
        variables = [write.variable for write in writes.of_statement(self._function, statement)]
        is_display = isinstance(table, ast.List | ast.Tuple | ast.Dict)
        title = " ".join(variables if is_display else [*variables, ast.unparse(table)])
        holds_names = _TABLE_OF_NAMES.search(title) and not _TABLE_OF_OTHERS.search(title)
        names = {}
        for value, entry in entries.items():
            if type(entry) in (FunctionType, MethodType):
                names[int(value)] = entry.__name__.strip("_")
            elif holds_names and isinstance(entry, str | enum.Enum):
                names[int(value)] = getattr(entry, "name", entry)
        if len(names) == len(entries) and all(map(_is_words, names.values())):
            yield TABLE, names


def names_in(members: Any) -> Names:
    """The names in an enum, by their numbers."""
    return {member.value: member.name for member in members if isinstance(member.value, int)}


def _code_around(function: Function) -> list[ast.AST]:
    """The nodes of a function, and of all the methods of its object."""
    return [node for method in (function, *functions.methods(type(function.this))) for node in method.nodes]


def _is_words(name: object) -> bool:
    return isinstance(name, str) and bool(_WORDS.fullmatch(name)) and harmless.is_harmless(name)


def _namespace(holder: Any, name: str) -> dict[str, Any]:
    """The attributes of the object, module or class that defines one, in their order."""
    kinds = holder.__mro__ if isinstance(holder, type) else () if type(holder) is ModuleType else type(holder).__mro__
    fields = getattr(type(holder), "_fields", ()) if isinstance(holder, tuple) else ()
    owners = [dict.fromkeys(fields), live.attributes(holder), *map(vars, kinds)]
    owner = next((owner for owner in owners if name in owner), {name: None})
    return {other: live.member(holder, other) for other in owner if not other.startswith("__") or other == name}


def _is_constant(function: Function, expression: ast.expr) -> bool:
    """Whether what an expression reads of an object is written in the code, and is neither drawn nor changed later."""
    variable, path = writes.named_by(expression, function.parameters[0] if function.parameters else None) or ("", ())
    if not writes.is_attribute(variable) or function.this is live.UNKNOWN:
        return True
    attributes = Attributes(function.this)
    calls = (node for node in _code_around(function) if isinstance(node, ast.Call))
    shuffles = (call for call in calls if syntax.called_name(call) == "shuffle")
    if not attributes.is_setting(variable, path) or any(variable in ast.unparse(call) for call in shuffles):
        return False
    is_field = any(map(writes.is_attribute, path))  # the field's name holds, whatever object the user gave
    written = attributes.written_anywhere(variable)
    return is_field or all(_is_spelled_out(writer, write.value) for writer, write in written)


def _is_spelled_out(function: Function, expression: ast.expr) -> bool:
    """Whether an expression uses no argument or variable, and draws nothing."""
    calls = (node for node in ast.walk(expression) if isinstance(node, ast.Call))
    is_local = any(map(function.is_local, syntax.names(expression) - set(function.parameters[:1])))
    is_computed = any(syntax.called_name(call) not in ("range", *writes.CONVERSIONS) for call in calls)
    return not (is_local or is_computed)
