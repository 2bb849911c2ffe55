"""Decides whether a string is plainly harmless, and so may be published.

No list of what keys look like is ever complete, so the question is turned round. A string is harmless if it reads as
words and numbers, and its name allows that much. The more a name suggests a credential, the less it allows.
"""

import enum
import os
import re
import string
from collections.abc import Iterator
from functools import lru_cache

from envdoc.plumbing.readable import unreadable_words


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
_ALPHABETS = re.compile(rf"({string.ascii_lowercase}|{string.ascii_uppercase}|{string.digits}|[\W_])*+")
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
