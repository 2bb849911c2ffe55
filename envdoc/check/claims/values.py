"""Turns the numbers and literals of a text into values. It runs nothing."""

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Any

from envdoc.check.claims.phrases import COUNT_WORDS

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
_CONSTANTS = {"inf": math.inf, "infinity": math.inf, "pi": math.pi, "true": True, "false": False, "none": None}


def as_count(word: str) -> int:
    return int(word) if word.isdigit() else COUNT_WORDS.index(word.lower()) + 1


def as_shape(text: str) -> list[int]:
    return [int(size) for size in re.findall(r"\d+", text)]


def as_number(text: str) -> float:
    return float(text.replace(",", "").replace("−", "-"))


def last_digit(text: str) -> float:
    """The size of one unit in the last printed digit."""
    digits, _, exponent = text.lower().partition("e")
    return 10.0 ** min(int(exponent or 0) - len(digits.partition(".")[2]), 300)


def rounds_to(stated: str, actual: float) -> bool:
    """Whether a stated number is the actual one, or a rounding of it: 0.333 is a third, but 0.1 is not 0.15."""
    significant = len(re.sub(r"\D", "", stated.lower().partition("e")[0]).lstrip("0"))
    slack = last_digit(stated) * 0.999 if significant > 1 and "." in stated else 0
    return math.isclose(as_number(stated), actual, rel_tol=1e-6, abs_tol=slack)


def evaluate(text: str) -> Any:
    """The value of a literal, with arithmetic, pi and inf. Raises ValueError for anything else. Runs nothing."""
    source = (
        text.strip().replace("−", "-").replace("∞", "inf").replace("\\", "").replace("π", "pi").replace("infty", "inf")
    )
    try:
        return _value(ast.parse(source[:500], mode="eval").body)
    except (SyntaxError, TypeError, KeyError, ArithmeticError, RecursionError, MemoryError) as error:
        raise ValueError(text) from error


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=value):
            return value
        case ast.Name(id=name) | ast.Attribute(attr=name, value=ast.Name(id="np" | "numpy" | "math")):
            return _CONSTANTS[name.lower()]
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return [_value(item) for item in items]
        case ast.UnaryOp(op=op, operand=operand):
            return _OPERATORS[type(op)](_value(operand))
        case ast.BinOp(op=op, left=left, right=right):
            return _OPERATORS[type(op)](_value(left) + 0.0, _value(right) + 0.0)
        case ast.Call(func=ast.Name(id="float"), args=[argument]):
            return float(_value(argument))
        case ast.Call(func=ast.Name(id="array") | ast.Attribute(attr="array"), args=[argument]):
            return _value(argument)
    raise TypeError
