"""Works out a formula such as `np.cos(self.angle)` from the values that a step was seen to have, and words it.

Only arithmetic on plain numbers is done, so none of the env's code runs.
"""

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from envdoc.study.source import live, syntax, writes
from envdoc.study.source.live import UNKNOWN
from envdoc.study.source.traces import Moment, Trace

MAX_NAME = 60
MAX_NUMBERS = 4096
# These give the same numbers in another type or shape.
_SAME_BY_METHOD = ("astype", "copy", "flatten", "item", "ravel", "reshape", "squeeze", "tolist")
_SAME_BY_FUNCTION = (*writes.CONVERSIONS, "atleast_1d", "ravel")
_PURE = (abs, bool, len, max, min, round, sum, np.clip, np.linalg.norm, np.max, np.mean, np.min, np.sum)
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: np.float_power,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
}
_VAGUE = re.compile(  # words that say no more than that this is the observation
    r"((next|new|raw|full|current|get|compute|make|build)_?)*(obs?|observation|observe|state|feature|result)s?"
    r"|[so]|ns|values|arr|array|vec|vector|res|ret|out|self|np|numpy|math",
    re.IGNORECASE,
)
_PREFIX = re.compile(r"\b(self|np|numpy|math)\.(linalg\.)?|\b_+(?=[a-zA-Z])")


def value(trace: Trace, at: Moment, expression: ast.expr) -> Any:
    """What an expression came to, or `UNKNOWN`."""
    try:
        with np.errstate(all="ignore"):
            return _value(trace, at, expression)
    except (ArithmeticError, LookupError, TypeError, ValueError):  # a part is unknown, or has changed since
        return UNKNOWN


def is_list(trace: Trace, at: Moment, expression: ast.expr) -> bool:
    """Whether `+` joins it to another, where it would add to an array."""
    match expression:
        case ast.List() | ast.Tuple() | ast.ListComp() | ast.Call(ast.Name("list") | ast.Attribute(_, "tolist")):
            return True
        case ast.BinOp(left, sign):
            return isinstance(sign, ast.Add | ast.Mult) and is_list(trace, at, left)
    return type(value(trace, at, expression)) in (list, tuple)


def numbers(found: Any) -> list[float] | None:
    """A number, or an array or a list of them, laid flat. None for anything else."""
    if isinstance(found, int | float | np.integer | np.floating | np.bool_):
        return [float(found)] if not isinstance(found, int) or found.bit_length() < 1000 else None
    if type(found) is np.ndarray and found.dtype.kind in "biuf" and found.size <= MAX_NUMBERS:
        return [float(number) for number in found.flat]
    if (type(found) is list or isinstance(found, tuple)) and len(found) <= MAX_NUMBERS:
        parts = [numbers(item) for item in found]
        return None if None in parts else [number for part in parts for number in part or ()]
    return None


def unconverted(expression: ast.expr) -> ast.expr:
    """An expression without the calls around it that change only its type or shape."""
    match expression:
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("np" | "numpy" | "copy"), name), [inner, *_]):
            return unconverted(inner) if name in _SAME_BY_FUNCTION else expression
        case ast.Call(ast.Attribute(inner, name)) if name in _SAME_BY_METHOD:
            return unconverted(inner)
    return expression


def name(expression: ast.expr) -> str | None:
    """The whole formula, such as `x / width`, since a part of it would mislead. None if it is long or says nothing."""
    if isinstance(expression, ast.Call) and _VAGUE.fullmatch(syntax.called_name(expression).strip("_")):
        return None
    parts = list(ast.walk(expression))
    called = {part.func for part in parts if isinstance(part, ast.Call) and part.args}
    words = (getattr(part, "attr", None) or getattr(part, "id", "self") for part in parts if part not in called)
    says_something = any(not _VAGUE.fullmatch(word.strip("_")) for word in words)
    text = _PREFIX.sub("", ast.unparse(expression))
    return text if says_something and len(text) <= MAX_NAME else None


def joined(left: str, sign: ast.operator, right: str) -> str:
    """The name of a formula, from the names of its two sides."""
    sides = [ast.Name(f"({side})" if " " in side else side) for side in (left, right)]
    return ast.unparse(ast.BinOp(sides[0], sign, sides[1]))


def _value(trace: Trace, at: Moment, expression: ast.expr) -> Any:
    def plain(part: ast.expr) -> Any:
        found = _value(trace, at, part)
        if numbers(found) is None:
            raise TypeError
        return np.array(found) if isinstance(found, list | tuple) or type(found) is np.ndarray else found

    if callee := at.function.callee(at.statement, expression):
        return trace.result(callee)
    if (inner := unconverted(expression)) is not expression:
        return plain(inner)
    match expression:
        case ast.Constant(constant):
            return constant
        case ast.Attribute(holder, attribute) if not at.function.is_this(holder):
            return live.member(_value(trace, at, holder), attribute)
        case ast.Slice(lower, upper, step):
            return slice(*(end and plain(end) for end in (lower, upper, step)))
        case ast.Subscript(holder, index):
            held, key = _value(trace, at, holder), _value(trace, at, index)
            is_plain = type(held) in (dict, list, np.ndarray) or isinstance(held, tuple)
            return held[key] if is_plain and (type(key) in (str, slice) or numbers(key)) else UNKNOWN
        case ast.Tuple(items) | ast.List(items):
            return tuple(map(plain, items))
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](plain(operand))
        case ast.BinOp(left, sign, right) if not is_list(trace, at, left):
            return _OPERATORS[type(sign)](plain(left), plain(right))
        case ast.Call(called, arguments, []):
            function = at.function.value(called)
            if function is UNKNOWN and isinstance(called, ast.Name):
                function = next((pure for pure in _PURE if pure.__name__ == called.id), UNKNOWN)
            is_pure = any(function is pure for pure in (*_PURE, *vars(math).values())) or type(function) is np.ufunc
            return function(*map(plain, arguments)) if is_pure else UNKNOWN
    return at.function.value(expression)
