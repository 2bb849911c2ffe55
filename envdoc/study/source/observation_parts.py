"""Reads how one step put its observation together, and so says what each number of it should be.

It goes back from the `return` along the statements that ran (see `traces`), through lists, concatenations and helpers.
What it finds is only a claim. `watchers/code_names.py` holds it against the numbers that the step gave.
"""

import ast
import math
import re
from typing import NamedTuple

import numpy as np

from envdoc.study.source import formulas, syntax, writes
from envdoc.study.source.functions import Function
from envdoc.study.source.live import UNKNOWN
from envdoc.study.source.state import Attributes
from envdoc.study.source.traces import Moment, Trace
from envdoc.study.source.writes import AccessPath, Write

MAX_FOLLOWED = 100  # expressions, for one part of the observation
_COLLECTION = re.compile(r"obs|state|feature")  # in the name of an array that only gathers other quantities
_JOINING = ("concatenate", "concat", "hstack", "stack", "vstack")


class Row(NamedTuple):
    """One number of the observation. Either field is None where it can't be told, and a belied value is NaN."""

    name: str | None = None
    value: float | None = None

    def agrees_with(self, number: float) -> bool:
        """Whether nothing but the rounding to a float32 parts its value, if it has one, from a number."""
        return self.value is None or math.isclose(self.value, number, rel_tol=1e-5, abs_tol=1e-7)


Rows = list[Row | None]  # None stands for a stretch of unknown length


def fitted(rows: Rows, size: int) -> Rows:
    """Rows for so many numbers. Positions count from either end up to the first stretch of unknown length."""
    if None not in rows:
        return rows if len(rows) == size else [Row()] * size
    first, last = rows[: rows.index(None)], rows[len(rows) - rows[::-1].index(None) :]
    between = size - len(first) - len(last)
    return [*first, *[Row()] * between, *last] if between >= 0 else [Row()] * size


class Parts:
    """The reading of the steps that a trace records."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._attribute_writes: dict[tuple[int, str], list[tuple[Function, Write]]] = {}
        self._left = 0

    def rows(self, step: Function, path: AccessPath, size: int) -> list[Row]:
        """The rows of a part of what `step` returned, which has so many numbers."""
        self._left = MAX_FOLLOWED
        return [row or Row() for row in fitted(self._returned(step, path), size)]

    def _returned(self, function: Function, path: AccessPath) -> Rows:
        returns = (statement for statement in function.statements if isinstance(statement, ast.Return))
        ran = [(at, found.value) for found in returns if (at := self._trace.moment(function, found)) and found.value]
        return self._rows(*ran[0], path) if len(ran) == 1 else [None]

    def _rows(self, at: Moment, expression: ast.expr, path: AccessPath = ()) -> Rows:
        """The rows of an expression: from its parts if it has any, and else after its own name."""
        expression = formulas.unconverted(expression)
        own = [] if path else _own_rows(expression, formulas.value(self._trace, at, expression))
        if len(own) == 1 and own[0] and own[0].name:
            return own
        self._left -= 1
        rows: Rows = self._of_parts(at, expression, path) if self._left > 0 else [None]
        if not own:
            return rows
        rows = [_checked(row, whole) for row, whole in zip(fitted(rows, len(own)), own, strict=True)]
        return rows if _say_more(rows, expression) else own

    def _of_parts(self, at: Moment, expression: ast.expr, path: AccessPath) -> Rows:
        if callee := at.function.callee(at.statement, expression):
            return self._of_call(at, expression, callee, path)
        match expression:
            case ast.Name(name):
                return self._of_variable(at, name, path)
            case ast.Attribute(holder, name) if at.function.is_this(holder):
                return self._of_variable(at, f".{name}", path)
            case ast.Subscript(holder, ast.Constant(str(key))):
                return self._rows(at, holder, (key, *path))
            case ast.Call(ast.Name("OrderedDict"), given, keywords):
                return self._rows(at, ast.Call(ast.Name("dict"), given, keywords), path)
            case _ if path:
                parts = writes.select(expression, path) or []
                return self._rows(at, *parts[0]) if len(parts) == 1 else [None]
        return self._of_sequence(at, expression)

    def _of_sequence(self, at: Moment, expression: ast.expr) -> Rows:
        match expression:
            case ast.List(items) | ast.Tuple(items):
                return [row for item in items for row in self._of_item(at, item)]
            case ast.Call(_, [ast.List(parts) | ast.Tuple(parts), *_]) if syntax.called_name(expression) in _JOINING:
                return [row for part in parts for row in self._rows(at, part)]
            case ast.Call(_, [joined, *_]) if syntax.called_name(expression) in _JOINING:
                return self._rows(at, joined)
            case ast.Call(_, [whole, *_]) if syntax.called_name(expression) == "clip":
                return self._clipped(at, expression, self._rows(at, whole))
            case ast.Call(ast.Attribute(_, "append"), [first, second]):
                return self._rows(at, first) + self._rows(at, second)
            case ast.Subscript(ast.Attribute(_, "r_"), ast.Tuple(parts)):
                return [row for part in parts for row in self._rows(at, part)]
            case ast.BinOp(left, ast.Add(), right) if formulas.is_list(self._trace, at, left):
                return self._rows(at, left) + self._rows(at, right)
            case ast.BinOp():
                return self._of_arithmetic(at, expression)
            case ast.Subscript(holder, index) if (picked := self._picked(at, holder, index)) is not None:
                return picked
        return [None]

    def _clipped(self, at: Moment, call: ast.expr, rows: Rows) -> Rows:
        if not (values := formulas.numbers(formulas.value(self._trace, at, call))):
            return rows  # a name then holds only if its number was never clipped
        pairs = zip(fitted(rows, len(values)), values, strict=True)
        return [_derived(f"{row and row.name}, clipped", value, row) for row, value in pairs]

    def _of_arithmetic(self, at: Moment, formula: ast.BinOp) -> Rows:
        """Arithmetic on whole arrays, number by number: `x / scale[0]` for the first of `array([x, y]) / scale`."""
        if not (values := formulas.numbers(formulas.value(self._trace, at, formula))):
            return [None]
        sides = []
        for side in (formula.left, formula.right):
            rows: Rows = self._rows(at, side)
            if isinstance(side, ast.Constant) and rows[0]:
                rows = [rows[0]._replace(name=ast.unparse(side))]
            sides.append([row or Row() for row in fitted(rows * len(values) if len(rows) == 1 else rows, len(values))])
        return [
            _derived(formulas.joined(str(left.name), formula.op, str(right.name)), value, left, right)
            for left, right, value in zip(*sides, values, strict=True)
        ]

    def _of_item(self, at: Moment, item: ast.expr) -> Rows:
        """An item of a list is one number, unless it is seen to be more. If that is wrong, the count won't fit."""
        if isinstance(item, ast.Starred):
            return self._rows(at, item.value)
        rows = self._rows(at, item)
        return [Row(formulas.name(formulas.unconverted(item)))] if rows == [None] else rows

    def _of_call(self, at: Moment, call: ast.expr, callee: Function, path: AccessPath) -> Rows:
        """Names from another object's method say whose they are, as in `robot: angle`."""
        rows = self._returned(callee, path)
        method = getattr(call, "func", call)
        is_anothers = callee.this is not UNKNOWN and callee.this is not at.function.this
        if is_anothers and isinstance(method, ast.Attribute) and (owner := formulas.name(method.value)):
            return [row._replace(name=f"{owner}: {row.name}") if row and row.name else row for row in rows]
        return rows

    def _of_variable(self, at: Moment, variable: str, path: AccessPath) -> Rows:
        """A variable as the writes that ran have built it up."""
        rows = self._of_argument(at.function, variable, path)
        for then, write in self._writes_run(at, variable):
            if not write.affects(path):
                continue
            if isinstance(write.statement, ast.Assign | ast.AnnAssign) and write.into == path[: len(write.into)]:
                rows = self._rows(then, write.value, write.source_of(path))
            else:
                rows = [None] if path else self._changed(rows, then, write)
        return rows

    def _of_argument(self, function: Function, parameter: str, path: AccessPath) -> Rows:
        site, given = function.caller, function.given(parameter)
        then = self._trace.moment(site.function, site.statement) if site and given else None
        return self._rows(then, given[0], path) if then else [None]

    def _changed(self, rows: Rows, at: Moment, write: Write) -> Rows:
        """The rows of a list or an array after a write that adds to it, or fills a part of it."""
        around = [parent for parent, *_ in at.function.file.enclosing(at.statement)]
        is_repeated = any(isinstance(parent, ast.For | ast.While) for parent in around)
        match write.statement:
            case ast.Expr(ast.Call(ast.Attribute(_, "append"))):
                return rows + ([None] if is_repeated else self._of_item(at, write.value))
            case ast.Expr(ast.Call(ast.Attribute(grown, "extend"))) | ast.AugAssign(grown, ast.Add()):
                if formulas.is_list(self._trace, at, grown):
                    return rows + ([None] if is_repeated else self._rows(at, write.value))
            case ast.Assign([ast.Subscript(array, index)]) if len(write.into) == 1 and not is_repeated:
                if places := self._places(at, array, index):
                    size, filled = places
                    rows = fitted(rows, size)
                    for place, row in zip(filled, fitted(self._of_item(at, write.value), len(filled)), strict=True):
                        rows[place] = row
                    return rows
        return [None]

    def _picked(self, at: Moment, array: ast.expr, index: ast.expr) -> Rows | None:
        if not (places := self._places(at, array, index)):
            return None
        rows = fitted(self._rows(at, array), places[0])
        return [rows[place] for place in places[1]]

    def _places(self, at: Moment, array: ast.expr, index: ast.expr) -> tuple[int, range] | None:
        """The length of a flat array, and the positions in it that an index or a slice stands for."""
        held, key = formulas.value(self._trace, at, array), formulas.value(self._trace, at, index)
        size = len(formulas.numbers(held) or ())
        try:
            picked = range(size)[key] if size and size == len(held) and isinstance(key, int | slice) else None
        except (TypeError, IndexError):
            return None
        return None if picked is None else (size, picked if isinstance(picked, range) else range(picked, picked + 1))

    def _writes_run(self, at: Moment, variable: str) -> list[tuple[Moment, Write]]:
        """The writes to a variable that ran before a moment, in their order."""
        function = at.function
        if writes.is_attribute(variable):
            key = id(function.this), variable
            if key not in self._attribute_writes:
                self._attribute_writes[key] = Attributes(function.this).written_in("step", variable)
            found = self._attribute_writes[key]
        else:
            found = [(function, write) for write in writes.reaching(function, at.statement, variable)[0]]
        moments = {write: self._trace.moment(writer, write.statement) for writer, write in found}
        ran = [(then, write) for write, then in moments.items() if then and then.order < at.order]
        return sorted(ran, key=lambda pair: pair[0].order)


def _checked(row: Row | None, whole: Row | None) -> Row | None:
    """A part's row, belied if the array that it went into has another number in its place."""
    is_belied = row and whole and whole.value is not None and not row.agrees_with(whole.value)
    return row._replace(value=math.nan) if row and is_belied else row


def _derived(name: str, value: float, *sources: Row | None) -> Row:
    """A row that is computed from others. It is no surer than they are."""
    if not all(row and row.name for row in sources):
        return Row()
    known = [row.value for row in sources if row and row.value is not None]
    if any(map(math.isnan, known)):
        return Row(name, math.nan)
    return Row(name, value if len(known) == len(sources) else None)


def _say_more(rows: Rows, whole: ast.expr) -> bool:
    """Whether the names of an array's parts say more than its own: `x` and `y` do, but not how it was last moved."""
    names = [row.name for row in rows if row and row.name]
    own = formulas.name(whole) if isinstance(whole, ast.Name | ast.Attribute) else None
    if not own:
        return bool(names)
    are_several = len({name.partition("[")[0] for name in names}) > 1
    return are_several and (bool(_COLLECTION.search(own)) or not any(" " in name for name in names))


def _own_rows(expression: ast.expr, value: object) -> Rows:
    """An expression's numbers under its own name, such as `goal[0]`. Empty if its value is not known."""
    values = formulas.numbers(value) or []
    name = None if isinstance(expression, ast.List | ast.Tuple) else formulas.name(expression)
    if len(values) <= 1 or not name:
        return [Row(name, number) for number in values]
    shape = value.shape if isinstance(value, np.ndarray) else (len(values),)
    whole = f"({name})" if isinstance(expression, ast.BinOp | ast.UnaryOp) else name
    return [Row(f"{whole}{list(index)}", number) for index, number in zip(np.ndindex(shape), values, strict=False)]
