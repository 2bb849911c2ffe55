"""Numbers, shapes and ranges as people write them: the patterns that find them, and their values."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
_CONSTANTS = {"inf": math.inf, "infinity": math.inf, "pi": math.pi, "true": True, "false": False, "none": None}


AS_GOOD_AS_INFINITE = 3e38  # float32's largest, which envs use for "no bound"
_TEX = {  # a pattern, and the Python for it
    r"\s*(?:\\times|×)\s*10\^\{?(-?\d+)\}?": r"e\1",
    r"\b10\^\{?(-?\d+)\}?": r"1e\1",
    r"\\infty|∞": "inf",
    r"\\pi|π": "pi",
    r"(\d) ?pi": r"\1*pi",
    "−": "-",
}


def either(*phrases: str) -> str:
    return f"(?:{'|'.join(phrases)})"


def any_case(*phrases: str) -> re.Pattern[str]:
    """A pattern for any of the phrases, in capitals or not."""
    return re.compile(either(*phrases), re.IGNORECASE)


# Patterns, which the readers build theirs from.
_DIGITS = either(r"\d{1,3}(?:[,_]\d{3})+", r"\d+\.\d+", r"\.\d+", r"\d+")
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_ENDS_THERE = r"(?![\w%]|\.\d)"
NUMBER = rf"[-+−]?{_DIGITS}{_EXPONENT}{_ENDS_THERE}"

COUNT_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
COUNT = either(r"\d{1,9}", *COUNT_WORDS)
SHAPE = r"\(\s*\d{1,9}\s*(?:,\s*\d{1,9}\s*)*,?\s*\)"

_CONSTANT = r"[-+−]?(?:\d ?\*? ?)?\\?(?:np\.|math\.)?(?:(?i:inf(?:inity|ty)?|pi)\b|∞|π)(?: ?/ ?\d)?"
BOUND = either(_CONSTANT, NUMBER)
_IN_BRACKETS = rf"[\[({{] ?({BOUND}) ?, ?(?:(?:{NUMBER}|\.\.\.|…), ?)*?({BOUND}) ?[\])}}]"
_IN_WORDS = rf"(?:between|from|range(?: of)?) ({BOUND}) (?:and|to) ({BOUND})"
INTERVAL = either(_IN_BRACKETS, _IN_WORDS)  # of its four groups, two hold the ends

STEP = r"(?:time ?-?|env(?:ironment)? |agent )?step"
DTYPE = r"\b(u?int(?:8|16|32|64)|float(?:16|32|64))\b"

_KINDS = either("Box", "Discrete", "MultiDiscrete", "MultiBinary", "Tuple", "Dict")
_ARGUMENTS = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)"
PRINTED_SPACE = re.compile(rf"(?:\w+\.)*({_KINDS})(?: ?({_ARGUMENTS}))?(?!\w)")


class Figure(NamedTuple):
    """A stated number, and how far off it may be for the digits that it has."""

    number: float
    slack: float = 0

    def agrees(self, actual: float) -> bool:
        both_infinite = min(abs(self.number), abs(actual)) > AS_GOOD_AS_INFINITE and self.number * actual > 0
        return both_infinite or math.isclose(self.number, actual, rel_tol=1e-6, abs_tol=max(self.slack, 1e-12))


class Interval(NamedTuple):
    low: Figure
    high: Figure

    def contains(self, actual: float) -> bool:
        return self.low.number <= actual <= self.high.number or self.low.agrees(actual) or self.high.agrees(actual)

    def agrees(self, low: float, high: float) -> bool:
        return self.low.agrees(low) and self.high.agrees(high)

    def is_filled_by(self, least: float, greatest: float) -> bool:
        """Whether values that were seen confirm it: they come within a fifth of its width of each finite end."""
        width = self.high.number - self.low.number
        near = width / 5 if math.isfinite(width) else 0
        ends = ((self.low, least), (self.high, greatest))
        return all(math.isinf(end.number) or end.agrees(seen) or abs(end.number - seen) <= near for end, seen in ends)


def as_figure(text: str) -> Figure | None:
    """From a bound as people print it: `-Inf`, `2*pi`, `~ -0.418 rad (-24°)`."""
    text = re.sub(r"\s+\(.*\)$", "", text.replace("$", "")).strip()
    bare = re.sub(r"^[~≈]\s*|\s*(rad|m)(/s)?$", "", text)
    if re.fullmatch(NUMBER, bare):
        is_exact = bare.lstrip("+-−").isdigit() and text[0] not in "~≈"
        return Figure(as_number(bare), last_digit(bare) * (0.499 if is_exact else 0.999))
    try:
        value = evaluate(bare)
    except ValueError:
        return None
    return Figure(value) if isinstance(value, float) else None


def as_interval(ends: Iterable[str | None]) -> Interval | None:
    """From the groups of a match of `INTERVAL`."""
    low, high = (as_figure(end) for end in ends if end)
    return Interval(low, high) if low and high and low.number <= high.number else None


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
    source = text.strip()[:500]
    for pattern, python in _TEX.items() if source[:1] not in "\"'" else []:
        source = re.sub(pattern, python, source)
    try:
        return _value(ast.parse(source, mode="eval").body)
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
