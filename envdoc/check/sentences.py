"""Reads a docstring or a note sentence by sentence, with the numbers that each states."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from envdoc.written.docstring import Prose, Section, plain, sections

NUMBER = r"[-+−]?(?:\d{1,3}(?:[,_]\d{3})+|\d+\.\d+|\.\d+|\d+)(?:[eE][-+]?\d+)?(?![\w%]|\.\d)"
MAX_SENTENCE = 1000
_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s+(?=[A-Z`*$])")
# The sentence is about another setting, another time or another env.
_ELSEWHERE = re.compile(
    r"\b(?!dt\b)[a-z_]+ ?= ?(True|False|None|[\"'\d])|\bin (this|that|which) case|\botherwise\b"
    r"|\be\.g\b|\bfor (example|instance)"
    r"|\b(was|were|used to|previous(ly)?|formerly|original(ly)?|unlike|instead of"
    r"|would|could|may|might|should|can be|not|no longer)\b"
    r"|\b(if|when|unless|with|setting)\b[^,.]*\b(true|false|set|enabled|disabled|passed|given|wrapp\w+|mode|option|flag)\b"
    r"|\b(in|for|with) (the )?[\w-]+ (mode|variant|version|setting|configuration)\b",
    re.IGNORECASE,
)
_OPENS_CONDITION = re.compile(r"(If|When|With|Setting|Passing)\b[^,]*[`=]")
_ANCHOR = re.compile(r"<a [^<>\n]*></a>")
_BY_DEFAULT = re.compile(r"\bby default\b|\bthe default\b", re.IGNORECASE)
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
_CONSTANTS = {"inf": math.inf, "infinity": math.inf, "pi": math.pi, "true": True, "false": False, "none": None}


@dataclass(frozen=True)
class Sentence:
    section: Section
    line: int
    raw: str
    text: str  # without Markdown marks
    opens_block: bool
    in_list: bool
    follows_condition: bool  # an earlier sentence of its paragraph is about a setting

    def line_of(self, words: str) -> int:
        return self.line + self.raw.count("\n", 0, max(self.raw.find(words), 0))

    def is_plain_fact(self, claim_start: int) -> bool:
        """Whether the sentence speaks of the env as it is made, with no condition attached."""
        default = _BY_DEFAULT.search(self.text)
        if default and default.start() <= claim_start:
            return not _ELSEWHERE.search(self.text[default.end() : claim_start].replace("set to", ""))
        return not self.follows_condition and not _ELSEWHERE.search(self.text)


@lru_cache(maxsize=256)
def sentences(markdown: str) -> list[Sentence]:
    """Version history is left out: its values are old on purpose."""
    found: list[Sentence] = []
    for section in sections(markdown):
        for block in section.blocks if section.topic != "history" else []:
            if isinstance(block, Prose):
                found += _sentences_of(block, section)
    return found


def _sentences_of(block: Prose, section: Section) -> Iterator[Sentence]:
    text, follows_condition = _ANCHOR.sub("", block.text), False
    starts = [0, *(gap.end() for gap in _END.finditer(text))]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        raw, line = text[start:end][:MAX_SENTENCE], block.line + text.count("\n", 0, start)
        yield Sentence(section, line, raw, plain(raw).replace("$", ""), start == 0, block.in_list, follows_condition)
        follows_condition |= bool(_OPENS_CONDITION.match(raw))


def scoped_numbers(text: str) -> Iterator[tuple[str, str | None]]:
    """From "500 for v1 and 200 for v0" or "500 (200 for v0)": each number, and what it is for."""
    item = re.compile(rf"({NUMBER})(?: ?(?:time ?)?steps)?(?: \(?(?:for|in) (?:the )?([\w/-]+))?")
    position = 0
    while found := item.match(text, position):
        if position and not found[2]:
            return
        yield found[1], found[2]
        if not (joint := re.compile(r"\)?(?:, and |, | and | \()").match(text, found.end())):
            return
        position = joint.end()


def as_number(text: str) -> float:
    return float(text.replace(",", "").replace("−", "-"))


def last_digit(text: str) -> float:
    """The size of one unit in the last printed digit."""
    digits, _, exponent = text.lower().partition("e")
    return 10.0 ** min(int(exponent or 0) - len(digits.partition(".")[2]), 300)


def rounds_to(stated: str, actual: float) -> bool:
    """Equal, or rounded to several digits: 0.333 is a third, but 0.1 is not 0.15."""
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
