"""Tells words that people wrote from those that a program drew at random, as keys and tokens are.

`tests/benchmarks/hidden_keys.py` counts the mistakes of both kinds.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

MIN_KEY = 8  # characters
MAX_SYMBOLS = 5  # kinds of character in a row of a map
MAX_ODDITIES = 6  # in one run of letters and digits

_WORD = re.compile(r"""[^\s/\\'"`(),:;=<>\[\]{}&?]+""")
_RUN = re.compile(rf"[A-Za-z0-9]{{{MIN_KEY},}}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+(?:x\d+)*")  # Key, Corridor, S, 3 and 8x8

# What is readable at a glance.
_NUMBERED = r"[a-z]{2,14}+(?:V?\d{1,4}+[a-z]?+)?+"  # the rest of a word, as in Walker2d
_WORDS_OR_NUMBER = re.compile(rf"[A-Z]?{_NUMBERED}(?:[A-Z]{_NUMBERED}){{0,2}}|[A-Z]{{1,12}}|\d+")
_SHORT_DIGEST = re.compile(r"[0-9a-f]{8}")  # too short for a key, and the form of envdoc's own

# What is not.
_UUID = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}")
_HEXADECIMAL = re.compile(r"(?i)(0x)?[0-9a-f]+")
_DIGITS_INSIDE = re.compile(r"[A-Za-z]\d+(?=[a-wyzA-Z])")  # but for the x of 8x8x8
_JUMBLED = re.compile(
    r"\d[a-z]+\d+[a-z](?!\d)"  # 1x9q
    r"|[A-Z]\d+[a-z]{3}"  # K9hun
    r"|[a-z][A-Z]{2,}[a-z]{1,2}[A-Z]{2}"  # aQRbST
    r"|[A-Z\d]{16}"
)

# The 300 commonest pairs of letters in the words of Python's standard library: each letter, and those that follow it.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aceijlorsuy c:acehiklmorstu d:abdefilnorstu e:abcdefgiklmnopqrstvwxy f:aefilorstu "
    "g:aehilnorsu h:aeiort i:abcdefglmnoprstvxz j:u k:eilsw l:acdeilopstuy m:abdeimopstu n:acdefgiklnopstuvy "
    "o:abcdfgiklmnoprstuvw p:adefiloprstuy q:u r:abcdefgiklmnoprstuvwy s:acdefghiklmnoprstuwy t:acdefhilmnoprstuwy "
    "u:abcdefgilmnoprst v:aeio w:aehinors x:ceipt y:einpst z:e "
)
_USUAL_PAIRS = {entry[0] + letter for entry in _FOLLOWERS.split() for letter in entry[2:]}


def unreadable_words(text: str) -> Iterator[str]:
    """The words that look generated, as keys do."""
    for word in _WORD.findall(text):
        if len(word) < MIN_KEY or _SHORT_DIGEST.fullmatch(word):
            continue
        if (
            _UUID.search(word)
            or len(_DIGITS_INSIDE.findall(word)) > 2
            or not all(map(_is_readable, _RUN.findall(word)))
        ):
            yield word.rstrip(".")


def _is_readable(run: str) -> bool:
    """Whether a run of letters and digits is a word, a number, a row of a map, or a name such as `KeyCorridorS3R1`."""
    if _WORDS_OR_NUMBER.fullmatch(run) or len(set(run)) <= MAX_SYMBOLS:
        return True
    if _HEXADECIMAL.fullmatch(run) or _JUMBLED.search(run):
        return False
    # What is left is weighed: its usual pairs of letters against its odd ones and its scraps.
    pieces = [piece.lower() for piece in _PIECE.findall(run)]
    pairs = [first + second for piece in pieces if piece.isalpha() for first, second in pairwise(piece)]
    odd = [pair for pair in pairs if pair not in _USUAL_PAIRS]
    hard_to_say = [pair for pair in odd if not set(pair) & set("aeiouy")]
    scraps = [piece for piece in pieces if len(piece) < 3 and piece not in _USUAL_PAIRS]
    return len(odd) + 2 * len(hard_to_say) + len(scraps) <= min(len(pairs) - len(odd), MAX_ODDITIES)
