"""Reads what a text says of the end flags."""

from collections.abc import Iterator
from dataclasses import replace

from envdoc.check.claims import numbers
from envdoc.check.claims.claim import Claim
from envdoc.check.claims.phrases import any_case, either
from envdoc.check.claims.sentences import sentences

_NEVER = either("never(?: be| gets?)?", "(?:does|do|will) not", "doesn't", "won't")
_FLAGS = {
    "terminated": any_case(
        rf"\b{_NEVER} terminate[sd]?\b",
        r"\bterminated(?: flag)? is always false",
        r"(?:\b(?:there is|there are|has|have) |^)no (?:terminal states?|termination(?: conditions?)?)(?=[.,:;]|$)",
        r"^termination: (?:none|never)\b",
    ),
    "truncated": any_case(rf"\b{_NEVER} truncate[sd]?\b", r"\btruncated(?: flag)? is always false"),
}
_QUALIFIED = any_case(
    r"\b(if|when|while|unless|until|except|before|early|as long as|other than|upon|on|at|for|by|due to)\b",
    r"\b(itself|own|wrapper|but|however)\b",
)
_EXPLAINS = any_case(r"\bby default\b", r"[,;:]? (?:since|because|so|and|it)\b.*", r"[;:] .*")


def read(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        if sentence.section.topic not in ("episode-end", "description"):
            continue
        for flag, pattern in _FLAGS.items():
            found = pattern.search(sentence.text)
            if not found or not sentence.is_plain_fact(*found.span()):
                continue
            before, after = sentence.text[: found.start()], _EXPLAINS.sub("", sentence.text[found.end() :])
            if not _QUALIFIED.search(before.lower().replace("by default", "") + after):
                yield sentence.claim("never", "", flag, at=found[0].split()[-1])
    for claim in numbers.limits(markdown):
        if claim.value == "truncated":
            yield replace(claim, about="truncation")
