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
