"""Reads single numbers stated in prose: the time limit, the reward threshold and the duration of a step."""

import re
from collections.abc import Iterator

from envdoc.check.claims.claim import Claim
from envdoc.check.claims.phrases import NUMBER, any_case, either
from envdoc.check.claims.sentences import Sentence, sentences

_STEPS = r"(?:time ?-?|env(?:ironment)? |agent )?steps\b"
_NO_OTHER_UNIT = r"(?! ?(?:s\b|ms\b|sec|min|frame|[*x×/]|times|consecutive))"
_NO_OTHER_COUNT = r"(?! (?:without|with no|of|in a row|since|outside))"
_ENDS = either(r"truncat\w+", r"episodes? (?:ends?|lasts?|is (?:limited|capped|cut off))", r"times? out")
_LENGTH = either(r"episode(?:'s)? (?:length|duration)", r"(?:length|duration) of (?:the|an|each) episode")
_LIMIT_NAME = either(r"time ?limit", "step limit", r"max(?:imum)?[ _](?:episode[ _](?:length|steps)|number of steps)")
_LIMIT = any_case(
    rf"{_ENDS}\W+(?:[a-z]+ ){{0,3}}?(?:after|at|to|for|most) (?={NUMBER} {_STEPS}{_NO_OTHER_COUNT})",
    rf"{_LENGTH} (?:is|reaches|exceeds)(?: greater than| limited to| at most)? (?={NUMBER}{_NO_OTHER_UNIT})",
    rf"{_LIMIT_NAME}(?:,? which)?(?: by default)?(?: is| of|:)(?: set to)? (?={NUMBER}{_NO_OTHER_UNIT})",
)
_AVERAGE = any_case(r"\b(average|typical(ly)?|about|around|usually|at least|random|optimal)\b")

_THRESHOLD_NAME = either(r"reward[ _]threshold", r"threshold for (?:the )?rewards?")
_THRESHOLD = any_case(rf"{_THRESHOLD_NAME}(?: is| of|:| =) (?={NUMBER})")

_WORKING = r"(?: ?= ?[^=,;]{1,40}?(?= ?=))?"  # the middle of `dt = 5 * 0.01 = 0.05`
_NO_MORE_WORKING = r"(?! ?(?:[*×x/=]|\\times|\\cdot|ms|milli))"
_DT_IS = rf"(?<![\w.(])dt{_WORKING}(?: ?=| is| of) ?({NUMBER}){_NO_MORE_WORKING}"
_STEP_LASTS = rf"\b(?i:each|every|one) (?:time ?)?step (?:lasts|is|takes|represents) ({NUMBER}) ?(?:s|seconds?)\b"
_DT = re.compile(either(_DT_IS, _STEP_LASTS))
_SIMULATOR = any_case("simulat", "physics", "integrat", "internal", "sub-?step")  # its step is shorter

_SCOPED_NUMBER = re.compile(rf"({NUMBER})(?: ?(?:time ?)?steps)?(?: \(?(?:for|in) (?:the )?([\w/-]+))?")
_JOINT = re.compile(r"\)?(?:, and |, | and | \()")


def limits(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        if not _AVERAGE.search(sentence.text):
            yield from _scoped("limit", _LIMIT, sentence)


def thresholds(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        yield from _scoped("threshold", _THRESHOLD, sentence)


def durations(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        for found in _DT.finditer(sentence.text):
            is_simulators = _SIMULATOR.search(sentence.text, endpos=found.start())
            if sentence.is_plain_fact(found.start()) and not is_simulators:
                stated = found[1] or found[2]
                yield Claim("dt", "", stated, sentence.line_of(stated))


def _scoped(about: str, lead_in: re.Pattern[str], sentence: Sentence) -> Iterator[Claim]:
    """A claim for each number that follows the lead-in."""
    found = lead_in.search(sentence.text)
    if not found or not sentence.is_plain_fact(found.end()):
        return
    named = re.findall(r"\b(?:in|for) ([\w/-]*v\d+)\b", sentence.text[: found.start()], re.IGNORECASE)
    numbers = list(_scoped_numbers(sentence.text[found.end() :]))
    for stated, scope in numbers:
        exceptions = tuple(other for _, other in numbers if other and not scope)
        line = sentence.line_of(stated)
        yield Claim(about, "", stated, line, scope=scope or next(iter(named), None), exceptions=exceptions)


def _scoped_numbers(text: str) -> Iterator[tuple[str, str | None]]:
    """From "500 for v1 and 200 for v0" or "500 (200 for v0)": each number, and what it is for."""
    position = 0
    while found := _SCOPED_NUMBER.match(text, position):
        if position and not found[2]:
            return
        yield found[1], found[2]
        if not (joint := _JOINT.match(text, found.end())):
            return
        position = joint.end()
