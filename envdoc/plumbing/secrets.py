"""Puts `***` in the place of what is not plainly harmless, in a value, in lines of code or in an error's text."""

import fnmatch
import glob
import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote, quote_plus

from envdoc.plumbing import harmless
from envdoc.plumbing.harmless import Allows, unreadable_words

MASK = "***"
HIDDEN = repr(MASK)  # as Python source
MIN_KNOWN = 4  # characters; hiding a shorter string wherever it turns up would garble other text
MAX_VARIABLE = 10_000  # characters; a longer string is data

# Python's own tokenizer refuses an excerpt, a literal that was cut short and an object's repr.
_TOKEN = re.compile(
    r"""(?P<open>(?i:[rbfu]{0,2})(?:(?P<triple>'{3}|"{3})|(?P<quote>['"])))"""
    r"""(?P<string>(?>(?(triple)(?:\\[\s\S]|(?!(?P=triple))[\s\S])*|(?:\\[\s\S]|(?!(?P=quote)).)*)))"""
    r"""(?P<close>(?P=triple)|(?P=quote)|)"""
    r"""|(?P<comment>\#.*)|(?P<number>\d[\w.]*)|(?P<name>\w+)|\\\n|[=!<>]=|[=:,;\n()\[\]{}]"""
)
_LOOKUP = re.compile(r"([\w\])]\[|\b(get|getenv|pop)\()$")  # what stands before the key of an entry
_OF_THE_ENVIRONMENT = re.compile(r"(environ\.\w+|getenv)\($")
_HEADING = ("if", "elif", "while", "for")
_ORDINARY_WORDS = ("pass", "login")  # in a list, they are more often an action than a name
_GIVES_NOTHING_AWAY = re.compile(r"None|True|False|b?''|\"\"|\[\]|\(\)|\{\}|-?\d{1,3}|-?\d+\.\d+")
_URL = re.compile(r"(?P<scheme>[\w+]+://)(?P<login>\S*@)?(?P<host>[\w.-]+(:\d+)?)(?P<path>/[^\s?]*)?(?P<query>\?\S*)?")
_DIGEST = "… (digest "  # ends a value that was cut short
_LONE_MASK = re.compile(r"'\*{3}'|(?<!\*)\*{3}(?!\*)")


@dataclass
class _Brackets:
    """What the names so far allow, inside one pair of brackets."""

    outside: Allows = Allows.PLAIN_TEXT  # as in `auth=(...)`
    item: Allows = Allows.PLAIN_TEXT  # up to the next comma, as in `password = a or b`
    last: Allows = Allows.PLAIN_TEXT  # by the last name or string, as in `password == a`
    is_heading: bool = False  # the next colon opens a block

    @property
    def allows(self) -> Allows:
        return min(self.outside, self.item, self.last)


class Secrets:
    """Hides secrets, and remembers each one, since an error may repeat it without its name."""

    def __init__(self) -> None:
        self._known: set[str] = set()

    def learn(self, variables: Iterable[tuple[str, str]]) -> None:
        """Remembers the secrets among strings that are never published themselves, such as environment variables."""
        for name, text in variables:
            if len(text) <= MAX_VARIABLE:
                self._remember(*harmless.secrets_in_variable(name, text))

    def knows(self, text: str) -> bool:
        """Whether the text holds a known secret. One that is a plain word may stand there by chance."""
        return any(secret in text and len(secret) >= 6 and not secret.isalpha() for secret in self._known)

    def hide_value(self, name: str, source: str) -> str:
        """The source text of a value that goes by a name, such as a kwarg."""
        allows = harmless.allowed_under(name)
        shown = self._hide_tokens(source, allows, is_code=False) if re.search(r"[A-Za-z'\"]", source) else source
        if allows is Allows.NOTHING and not _GIVES_NOTHING_AWAY.fullmatch(source):
            self._remember(source)
            return HIDDEN
        return HIDDEN if shown != source and _DIGEST in source else shown  # the digest covers the secret

    def hide_code(self, lines: str) -> str:
        """Lines of Python, with their strings and comments judged. The number of lines stays."""
        return self._hide_tokens(lines, Allows.PLAIN_TEXT, is_code=True)

    def hide_text(self, text: str) -> str:
        """Free text, such as an error's, word by word."""
        text = _masked(text, {secret for secret in self._known if secret in text})
        return _masked(text, {*harmless.named_secrets(text), *unreadable_words(text)})

    def hide_known(self, text: str) -> str:
        """Text that need not read as words, such as a drawing, less the secrets that are known."""
        return _masked(text, {secret for secret in self._known if secret in text and self.knows(secret)})

    def _remember(self, *secrets: str) -> None:
        for secret in (secret.strip() for secret in secrets):
            if len(secret) >= MIN_KNOWN:
                self._known |= {secret, quote(secret, safe="", errors="replace"), quote_plus(secret, errors="replace")}

    def _hide_tokens(self, source: str, allows: Allows, is_code: bool) -> str:
        """Judges each string under the names that lead up to it. What else a value holds is an object's repr."""
        stack, parts, done = [_Brackets(allows)], [], 0
        previous = ["", ""]  # the last two tokens; a string is `'`
        for token in _TOKEN.finditer(source):
            here, text, shown = stack[-1], token[0], None
            if token["open"]:
                shown, text = self._string_token(token, here, follows_a_comma=previous[1] in ("{", ",")), "'"
            elif token["comment"] and is_code:
                shown = Secrets().hide_text(text)
            elif token["number"] and previous[1] in ("=", ":") and here.last is Allows.NOTHING:
                shown = text if _GIVES_NOTHING_AWAY.fullmatch(text) else HIDDEN
            elif token["name"] and text not in ("or", "in", "not"):
                here.last = harmless.allowed_under(text)
                here.is_heading |= text in _HEADING and len(stack) == 1
            else:
                _follow(stack, text, after_lone_string=previous[1] == "'" and previous[0] in ("(", "[", ","))
            if shown is not None:
                between = source[done : token.start()]
                parts += [between if is_code else Secrets().hide_text(between), shown]
                done = token.end()
            if not text.endswith("\n"):
                previous = [previous[1], text]
        return "".join(parts) + (source[done:] if is_code else Secrets().hide_text(source[done:]))

    def _string_token(self, token: re.Match[str], here: _Brackets, follows_a_comma: bool) -> str:
        """A string as it is shown. It may itself be the name of what comes next."""
        before = token.string[max(token.start() - 20, 0) : token.start()]
        is_key = bool(_LOOKUP.search(before)) or (follows_a_comma and token.string.startswith(":", token.end()))
        content = self._hide_string(token["string"], Allows.PLAIN_TEXT if is_key else here.allows)
        is_name = len(content) <= 60 and " " not in content and (is_key or content not in _ORDINARY_WORDS)
        here.last = harmless.allowed_under(content if is_name else "")
        if here.last is Allows.A_SHORT_WORD and _OF_THE_ENVIRONMENT.search(before):
            here.last = Allows.NOTHING  # a token from the environment is no piece of a game
        return token["open"] + content + token["close"]

    def _hide_string(self, written: str, allows: Allows) -> str:
        """What stands between the quotes. It is hidden whole, but for the harmless parts of an address."""
        text = re.sub(r"\\[nrt]", " ", written)
        if self._may_show(text, allows):
            return written
        self._remember(text, *harmless.named_secrets(text), *unreadable_words(text))
        url = _URL.fullmatch(text) if allows is Allows.PLAIN_TEXT else None
        if not url or not self._may_show(url["host"]):
            return MASK + "\n" * written.count("\n")
        path, query = url["path"] or "", url["query"] or ""
        path, query = (part if self._may_show(part) else part[0] + MASK for part in (path, query))
        return url["scheme"] + (f"{MASK}@" if url["login"] else "") + url["host"] + path + query

    def _may_show(self, text: str, allows: Allows = Allows.PLAIN_TEXT) -> bool:
        return harmless.is_harmless(text, allows) and not self.knows(text)


def may_be_equal(one: str, other: str) -> bool:
    """Whether two values are the same wherever both are shown. What is hidden is never compared."""
    if _DIGEST in one and _DIGEST in other and (MASK in one) != (MASK in other):
        return True  # one digest covers what the other hides
    return any(
        fnmatch.fnmatchcase(text, "*".join(map(glob.escape, _LONE_MASK.split(pattern))))
        for pattern, text in ((one, other), (other, one))
    )


def _follow(stack: list[_Brackets], sign: str, after_lone_string: bool) -> None:
    """Keeps track of which names bear on what comes after a sign."""
    here = stack[-1]
    if sign in ("(", "[", "{"):
        stack.append(_Brackets(outside=here.allows))
    elif sign in (")", "]", "}") and len(stack) > 1:
        stack.pop()
        stack[-1].last = min(stack[-1].last, here.last)  # as in `headers["Authorization"] = a`
    elif sign == ":" and here.is_heading:
        stack[-1] = _Brackets(here.outside)
    elif sign in ("=", ":") or (sign == "," and len(stack) == 1):  # as in `password, user = a, b`
        here.item = min(here.item, here.last)
    elif sign in (",", ";") or (sign == "\n" and len(stack) == 1):
        # A string names the next item in `["--password", a]` and in `os.environ.get("API_KEY", a)`.
        here.item = here.last if after_lone_string else Allows.PLAIN_TEXT
        here.last, here.is_heading = Allows.PLAIN_TEXT, False


def _masked(text: str, secrets: set[str]) -> str:
    """The text with `***` for each of the secrets. A short one counts only as a whole word."""
    forms = [
        re.escape(secret) if len(secret) >= 12 else rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])"
        for secret in sorted(secrets - {""}, key=lambda secret: (-len(secret), secret))
    ]
    return re.sub("|".join(forms), MASK, text) if forms else text
