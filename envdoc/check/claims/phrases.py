"""The pieces that the readers build their patterns from."""

import re


def either(*phrases: str) -> str:
    return f"(?:{'|'.join(phrases)})"


def any_case(*phrases: str) -> re.Pattern[str]:
    """A pattern for any of the phrases, in capitals or not."""
    return re.compile(either(*phrases), re.IGNORECASE)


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
