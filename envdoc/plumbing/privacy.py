"""Keeps secrets out of all that envdoc writes or prints.

A secret is the value of a kwarg or an environment variable that is named like a credential, or a password in a URL.
Once this process has learned one, it is hidden wherever it turns up, such as in the text of an error.
"""

import contextlib
import os
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus

from pydantic import BaseModel

from envdoc.plumbing import literals

Value = TypeVar("Value")
MASK = "***"
MIN_LEARNED = 6  # characters; hiding a shorter value wherever it turns up would garble other text
_KEPT_FIELDS = {"id", "suite", "moves", "pictures"}  # they identify a record, or hold no words

_KINDS_OF_KEY = "api|access|secret|private|auth|licen[cs]e|app|client|signing|encryption|subscription|service|ssh"
_CREDENTIAL = re.compile(
    rf"(password|passwd|passphrase|_pwd|db_pass|secret|credentials?|auth|authorization|token|({_KINDS_OF_KEY})_?key)"
    r"(_id|_value|_?\d+)?$"
)
_LANGUAGE_TOKEN = re.compile(r"(^|_)(pad|eos|bos|unk|sep|cls|mask|start|end|stop|blank|empty|action|player)_token")
_MAY_BE_CREDENTIAL = re.compile(r"(^|_)(keys?|tokens?|secrets?|pass|password|pwd|pat|auth|cookie)(_|$)")
_URL_PASSWORD = re.compile(r"(?<=://)(?P<before>[^\s/:@'\"]{0,200}:)(?P<value>[^\s/'\"]{1,2000})(?=@)")
_BEARER = re.compile(r"(?P<before>\bBearer )(?P<value>(?=[\w.~+/=-]*\d)[\w.~+/=-]{8,})")
_URL_PARAMETER = re.compile(r"(?P<before>[?&](?P<name>[\w-]{1,60})=)(?P<value>[^\s&#'\"]+)")
_ASSIGNMENT = re.compile(
    r"(?P<before>(?<![\w-])(?P<name>[\w-]{3,60}+)"
    r"(?:['\"]\]? ?[:=]|(?:: [\w |\[\]]{1,30})? ?=|:) ?b?(?P<quote>['\"]))"
    r"(?P<value>(?:\\.|(?!(?P=quote)).){1,4000}+)(?=(?P=quote))"
)
_PATTERNS = (_URL_PASSWORD, _BEARER, _URL_PARAMETER, _ASSIGNMENT)

_learned: set[str] = set()


def is_credential(name: str) -> bool:
    """Whether the name alone says so: `api_key` and `hfToken` do, `key_color` and `max_tokens` don't."""
    words = _words(name)
    return bool(_CREDENTIAL.search(words)) and not _LANGUAGE_TOKEN.search(words)


def learn(name: str, value: object, depth: int = 0) -> None:
    """Remembers the secrets in a kwarg's value, however they are nested."""
    if isinstance(value, Mapping) and depth < 8:
        for key, item in value.items():
            learn(name if is_credential(name) else str(key), item, depth + 1)
    elif isinstance(value, list | tuple) and depth < 8:
        for item in value[:100]:
            learn(name, item, depth + 1)
    elif isinstance(value, bytes):
        learn(name, value.decode(errors="replace"))
    elif isinstance(value, str):
        if _is_secret(name, value):
            _remember(value)
        for found in (found for pattern in _PATTERNS for found in pattern.finditer(value)):
            if _holds_secret(found):
                _remember(found["value"])


def learn_variables(environment: Mapping[str, str]) -> None:
    """Remembers the secrets among environment variables."""
    for name, value in environment.items():
        if name.upper().endswith("_KEY") and len(value) >= 16:  # unlike an `obs_key`, a variable's is seldom a name
            _remember(value)
        learn(name, value)


def hide(text: str) -> str:
    """The text with `***` for each secret."""
    if _learned:
        text = _any_of(frozenset(_learned)).sub(MASK, text)
    for pattern in _PATTERNS if "=" in text or ":" in text or "Bearer" in text else ():
        text = pattern.sub(lambda found: found["before"] + MASK if _holds_secret(found) else found[0], text)
    return text


def hidden(value: Value, clean: Callable[[str], str] = hide) -> Value:
    """Records, lists and dicts with every string cleaned, and `'***'` for the source of each credential."""
    known = len(_learned)
    cleaned: Value = _cleaned(value, clean)
    return cleaned if len(_learned) == known else _cleaned(cleaned, clean)  # it may stand earlier in the value too


def same_kwarg(name: str, stored: str | None, now: str | None) -> bool:
    """Whether a kwarg's source is as a lock holds it, even where the lock spells out what is hidden today."""
    if stored == now or is_credential(name):  # CI may lack a secret altogether
        return True
    if stored is None or now is None:
        return False
    folder = r"(?:/|[A-Z]:)[^'\"]*"
    pattern = re.sub(r"(?<=['\"/:])(\\~|\\\.(?=['\"]))", lambda _: folder, re.escape(now))
    return bool(re.fullmatch(pattern.replace(re.escape(MASK), ".*"), stored))


def _cleaned(value: Any, clean: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, BaseModel):
        names = value.model_fields_set - _KEPT_FIELDS
        return value.model_copy(update={name: _cleaned(getattr(value, name), clean) for name in names})
    if isinstance(value, dict):
        return {key: _cleaned(_without_credential(key, item), clean) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(item if isinstance(item, float | int) else _cleaned(item, clean) for item in value)
    return value


def _without_credential(name: object, source: object) -> object:
    """An entry of a dict of kwargs. None, a flag or a small number stays, since it gives nothing away."""
    if not isinstance(name, str) or not isinstance(source, str):
        return source
    with contextlib.suppress(ValueError):
        if "'" in source or '"' in source:
            learn(name, literals.value(source))
    text = re.fullmatch(r"(?s)(?:b?['\"]|[\[({](?=.*['\"])|(?=\d{5}))(.+?)['\"]?", source)
    return repr(MASK) if text and source not in ("''", '""') and _is_secret(name, text[1]) else source


def _is_secret(name: str, value: str) -> bool:
    if is_credential(name):
        return len(value) > 2 or "pass" in name.lower()  # a board game's token may be "X"
    looks_generated = len(value) >= 12 and " " not in value and len(re.findall(r"(?i)[a-z]\d|\d[a-z]", value)) > 1
    return looks_generated and "/" not in value[:1] and bool(_MAY_BE_CREDENTIAL.search(_words(name)))


def _holds_secret(found: re.Match[str]) -> bool:
    return "name" not in found.groupdict() or _is_secret(found["name"], found["value"])


def _remember(value: str) -> None:
    value = value.strip()
    is_placeholder = value.isalpha() and is_credential(value)  # such as "password"
    if len(value) >= MIN_LEARNED and not is_placeholder:
        _learned.update({value, repr(value)[1:-1], quote(value, safe=""), quote_plus(value)})


@cache
def _words(name: str) -> str:
    """A name in any style as lower-case words with `_` between them."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", name).strip("_").lower()


@cache
def _any_of(secrets: frozenset[str]) -> re.Pattern[str]:
    """A pattern for any of the secrets. A short one counts only as a whole word."""
    longest_first = sorted(secrets, key=lambda secret: (-len(secret), secret))
    forms = (
        re.escape(secret) if len(secret) >= 12 else rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])"
        for secret in longest_first
    )
    return re.compile("|".join(forms))


learn_variables(os.environ)  # on import, so that no text can be cleaned before they are known
