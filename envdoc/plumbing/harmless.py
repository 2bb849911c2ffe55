"""Decides whether a string is plainly harmless, and so may be published.

No list of what keys look like is ever complete, so the question is turned round. A string is harmless if it reads as
words and numbers, and its name allows that much. The more a name suggests a credential, the less it allows.
"""

import enum
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise


class Allows(enum.IntEnum):
    """What may be shown under a name, from the least to the most."""

    NOTHING = 0  # `password`, `api_key`
    A_SHORT_WORD = 1  # `goal_token`
    AN_IDENTIFIER = 2  # `obs_key`
    PLAIN_TEXT = 3  # any other name


_OF_A_SERVICE = (
    "api|access|secret|private|auth|licen[cs]e|app|client|signing|encryption|subscription|service|ssh|"
    "session|refresh|bearer|bot|hf|hub|github"
)
_NAMES = {
    Allows.NOTHING: re.compile(
        rf"passw|passphrase|passcode|credential|({_OF_A_SERVICE}) ?(key|token)s?\b|"
        r"\b(pass|pwd?|secret|creds?|auth|authorization|login|cookies?)( id| value| ?\d+)?$|^-p$"
    ),
    Allows.A_SHORT_WORD: re.compile(r"(token|\bpat)( id| value| ?\d+)?$|\b(secrets?|pwd|bearer)\b"),
    Allows.AN_IDENTIFIER: re.compile(r"\bkeys?$"),
}
_SHAPES = {
    Allows.NOTHING: re.compile(""),
    Allows.A_SHORT_WORD: re.compile(r"[\W_]*([A-Z]?[a-z]{1,11}|[A-Z]{1,12}|\d{1,3})?[\W_]*"),
    Allows.AN_IDENTIFIER: re.compile(r"[\w./{}()]*|[A-Za-z-]{1,16}|\W*|\S*\s.*", re.DOTALL),  # or a sentence
}
_NO_VALUE = ("None", "True", "False", "null", "true", "false")

_LABEL = re.compile(r"""(?<![\w-])(?P<name>[\w-]{2,60}+)(?:(?P<sign>\\?['"]?\]? ?[=:] *)| +)""")
_VALUE = re.compile(r"""b?\\?(['"])(?P<quoted>.{0,2000}?)\\?\1|\{(?P<braced>[^{}'"]{1,200})\}|[^\s;&,'"()]{1,2000}""")
_LOGIN = re.compile(
    r"""(?<=://)(?![\w.-]+(:\d+)?/)[^\s'"]{1,2000}(?=@)|(?<![\w.-])[\w.-]{1,60}+:[^\s/'"]{1,200}(?=@\w)"""
)
_WORD = re.compile(r"""[^\s/\\'"`(),:;=<>\[\]{}&?]+""")
_RUN = re.compile(r"[A-Za-z0-9]{8,}")
_NUMBERED = r"[a-z]{2,14}+(?:V?\d{1,4}+[a-z]?+)?+"  # the rest of a word, as in Walker2d
_WORDS_OR_NUMBER = re.compile(rf"[A-Z]?{_NUMBERED}(?:[A-Z]{_NUMBERED}){{0,2}}|[A-Z]{{1,12}}|\d+")
_SHORT_DIGEST = re.compile(r"[0-9a-f]{8}")  # too short for a key, and the form of envdoc's own
_UUID = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}")
_JUMBLED = re.compile(r"\d[a-z]+\d+[a-z](?!\d)|[A-Z]\d+[a-z]{3}|[a-z][A-Z]{2,}[a-z]{1,2}[A-Z]{2}|[A-Z\d]{16}")
_HEXADECIMAL = re.compile(r"(?i)(0x)?[0-9a-f]+")
_DIGITS_INSIDE = re.compile(r"[A-Za-z]\d+(?=[a-wyzA-Z])")  # but for the x of 8x8x8
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+(?:x\d+)*")
# The 300 commonest pairs of letters in the words of Python's standard library: each letter, and those that follow it.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aceijlorsuy c:acehiklmorstu d:abdefilnorstu e:abcdefgiklmnopqrstvwxy f:aefilorstu "
    "g:aehilnorsu h:aeiort i:abcdefglmnoprstvxz j:u k:eilsw l:acdeilopstuy m:abdeimopstu n:acdefgiklnopstuvy "
    "o:abcdfgiklmnoprstuvw p:adefiloprstuy q:u r:abcdefgiklmnoprstuvwy s:acdefghiklmnoprstuwy t:acdefhilmnoprstuwy "
    "u:abcdefgilmnoprst v:aeio w:aehinors x:ceipt y:einpst z:e "
)
_USUAL_PAIRS = {entry[0] + letter for entry in _FOLLOWERS.split() for letter in entry[2:]}
MAX_ODDITIES = 6
MAX_SYMBOLS = 5  # kinds of character in a row of a map


@lru_cache(4096)
def allowed_under(name: str) -> Allows:
    """What a name allows, in whichever style it is written."""
    words = name if name == "-p" else re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).strip().lower()
    if words.endswith((" error", " exception")):  # what follows is a message
        return Allows.PLAIN_TEXT
    return next((allows for allows, pattern in _NAMES.items() if pattern.search(words)), Allows.PLAIN_TEXT)


def is_harmless(text: str, allows: Allows = Allows.PLAIN_TEXT) -> bool:
    return fits(text, allows) and not any(named_secrets(text)) and not any(unreadable_words(text))


def fits(text: str, allows: Allows) -> bool:
    """Whether the text has the shape that its name allows."""
    return allows is Allows.PLAIN_TEXT or bool(_SHAPES[allows].fullmatch(text))


def named_secrets(text: str) -> Iterator[str]:
    """The parts that the text itself marks as private: `Password=X`, `--token X`, `Bearer X` or `//me:X@host`."""
    for login in _LOGIN.finditer(text) if "@" in text else ():
        yield from filter(None, [login[0], login[0].partition(":")[2]])
    for label in _LABEL.finditer(text):
        allows = allowed_under(label["name"])
        if label["sign"] == "=" and text[label.start() - 1 : label.start()] in ("?", "&"):
            allows = min(allows, Allows.A_SHORT_WORD)  # services name the key in a URL as they please
        if allows is Allows.PLAIN_TEXT or not (found := _VALUE.match(text, label.end())):
            continue
        value = found["quoted"] if found["quoted"] is not None else found["braced"] or found[0]
        if label["sign"] or label["name"].startswith("-"):
            is_secret = value not in _NO_VALUE and not fits(value, allows)
        else:  # it may be a sentence, such as "the password is wrong"
            is_secret = not fits(value, allows) and bool(re.search(r"(?i)[a-z]\W?\d|\d[a-z]", value))
        if is_secret:
            yield value


@lru_cache(1024)
def secrets_in_variable(name: str, text: str) -> tuple[str, ...]:
    """What a name marks as private in a variable's value. Its shape alone does not: a path may hold a digest."""
    allows = allowed_under(name)
    is_file = text.startswith("/") and os.access(text.partition("\0")[0], os.F_OK)  # as in PWD
    if allows is Allows.PLAIN_TEXT or is_file or re.fullmatch(r"\d{0,3}", text) or is_harmless(text, allows):
        return tuple(named_secrets(text))
    return text, *named_secrets(text)


def unreadable_words(text: str) -> Iterator[str]:
    """The words that look generated, as keys do."""
    for word in _WORD.findall(text):
        if len(word) < 8 or _SHORT_DIGEST.fullmatch(word):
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
    pieces = [piece.lower() for piece in _PIECE.findall(run)]
    pairs = [first + second for piece in pieces if piece.isalpha() for first, second in pairwise(piece)]
    odd = [pair for pair in pairs if pair not in _USUAL_PAIRS]
    hard_to_say = [pair for pair in odd if not set(pair) & set("aeiouy")]
    scraps = [piece for piece in pieces if len(piece) < 3 and piece not in _USUAL_PAIRS]
    return len(odd) + 2 * len(hard_to_say) + len(scraps) <= min(len(pairs) - len(odd), MAX_ODDITIES)
