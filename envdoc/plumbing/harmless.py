"""Decides whether a string is plainly harmless, and so may be published.

No list of what keys look like is ever complete, so the question is turned round. A string is harmless if it reads as
words and numbers, and its name allows that much. The more a name suggests a credential, the less it allows.

`tests/benchmarks/hidden_keys.py` counts the keys that pass for words, and the words that pass for keys.
"""

import enum
import os
import re
import string
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

MIN_KEY = 8  # characters
MAX_SYMBOLS = 5  # kinds of character in a row of a map
MAX_ODDITIES = 6  # in one run of letters and digits

_WORD = re.compile(r"""[^\s/\\'"`(),:;=<>\[\]{}&?]+""")
_RUN = re.compile(rf"[A-Za-z0-9]{{{MIN_KEY},}}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+(?:x\d+)*")  # Key, Corridor, S, 3 and 8x8

# What is readable at a glance.
_NUMBERED = r"[a-z]{2,14}+(?>V?\d{1,4}+[a-z]?+|)"  # the rest of a word, as in Walker2d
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
_END = r"( id| value| str| string| code| header| ?\d+)?$"
# Each is searched for in a name's words, and the first that is found decides.
_NAMES = [
    (Allows.PLAIN_TEXT, r" (error|exception|length|len|size)$"),  # a message, or a measure of the secret
    (Allows.PLAIN_TEXT, r"\b(allow|can|render|first|second|single|multi|low|high|band|by|com) ?pass$"),
    (Allows.NOTHING, r"passw|passphrase|passcode|credential"),
    (Allows.NOTHING, rf"({_OF_A_SERVICE}) ?(key|token)s?\b"),
    (Allows.NOTHING, rf"(pass|\b(pwd?|psk|secret|creds?|auth|authorization|login|cookies?)){_END}"),
    (Allows.A_SHORT_WORD, rf"(token|\bpat){_END}|\b(secrets?|pwd|bearer)\b"),
    (Allows.AN_IDENTIFIER, r"\bkeys?$"),
]
_FLAGS = {"-p": Allows.NOTHING, "-u": Allows.AN_IDENTIFIER, "--user": Allows.AN_IDENTIFIER}  # as in `-u me:X`
_SHAPES = {
    Allows.NOTHING: re.compile(""),
    Allows.A_SHORT_WORD: re.compile(
        r"[\W_]*([A-Z]?[a-z]{1,11}|[A-Z]{1,12}|\d{1,3})?[\W_]*"
        r"|[<\[][\w|/]{1,24}[>\]]"  # a language model's, such as <|im_end|>
    ),
    Allows.AN_IDENTIFIER: re.compile(r"[\w./{}()]*(-[A-Za-z]{1,10})*|\W*|\S*\s.*", re.DOTALL),  # or a sentence
}
_ALPHABETS = re.compile(rf"(?>({string.ascii_lowercase}|{string.ascii_uppercase}|{string.digits}|[\W_])*)")
_NO_VALUE = ("None", "True", "False", "null", "true", "false")

_LABEL = re.compile(r"""(?<![\w-])(?P<name>[\w-]{2,60}+)(?:(?P<sign>\\?['"]?\]? ?[=:] *)| +)""")
_VALUE = re.compile(r"""b?\\?(['"])(?P<quoted>.{0,2000}?)\\?\1|\{(?P<braced>[^{}'"]{1,200})\}|[^\s;&,'"()]{1,2000}""")
_LOGIN = re.compile(
    r"""(?<=://)(?![\w.-]+(:\d+)?/)[^\s'"]{1,2000}(?=@)"""  # sim://me:X@host
    r"""|(?<![\w.-])[\w.-]{1,60}+:[^\s/'"]{1,200}(?=@\w)"""  # me:X@host
    r"""|(?<![\w./-])\w{1,60}+/[^\s/'"]{1,200}(?=@[\w.-]+[:/]\w)"""  # me/X@host:1521
)
_PLAIN_PARAMETER = re.compile(r"([a-z_]+|[\d.]{1,6})(?![^&#\s])")


@lru_cache(4096)
def allowed_under(name: str) -> Allows:
    """What a name allows, in whichever style it is written."""
    if name in _FLAGS:
        return _FLAGS[name]
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).strip().lower()
    return next((allows for allows, pattern in _NAMES if re.search(pattern, words)), Allows.PLAIN_TEXT)


def is_harmless(text: str, allows: Allows = Allows.PLAIN_TEXT) -> bool:
    is_readable = not any(unreadable_words(text)) or bool(_ALPHABETS.fullmatch(text))
    return fits(text, allows) and is_readable and not any(named_secrets(text))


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
            is_plain = _PLAIN_PARAMETER.match(text, label.end())  # services name the key in a URL as they please
            allows = allows if is_plain else min(allows, Allows.A_SHORT_WORD)
        if allows is Allows.PLAIN_TEXT or not (found := _VALUE.match(text, label.end())):
            continue
        value = found["quoted"] if found["quoted"] is not None else found["braced"] or found[0]
        if label["sign"] or label["name"].startswith("-"):
            is_secret = value not in _NO_VALUE and not fits(value, allows)
        elif label["name"] == "Bearer":
            is_secret = not value.startswith(("token", "{"))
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
