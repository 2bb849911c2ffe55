"""Reads the stated range of the reward, and its number of components."""

import math
from collections.abc import Iterator

from envdoc.check.claims.claim import Claim
from envdoc.check.claims.phrases import BOUND, COUNT, INTERVAL, any_case, either
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.values import Figure, Interval, as_count, as_figure, as_interval

_OF_A_STEP = r"(?: (?:per|for each|at each|on each|in one|of a) (?:time ?)?step)?"
# No other word may come before it: "the forward reward" is one term of the reward.
THE_REWARD = r"(?:^|, |\b(?:the|an?|each|every|all) )(?:(?:per-)?step |returned |scalar )?rewards?"
_LIES = either("is", "are", "lies?", "falls?", "ranges?", "stays?", "takes? values", "range(?: is|:| of)?")
_BOUNDED = either("always", "bounded", "clipped", "normali[sz]ed", "an? (?:float|value|number|scalar)")
_WITHIN = either("in", "within", "to", "by", "the", "range", "interval", "of")
_RANGE = any_case(rf"{THE_REWARD}{_OF_A_STEP}[ _]{_LIES}(?: {either(_BOUNDED, _WITHIN)})*? (?P<stated>{INTERVAL})")
_SIDE = either("(?P<min>minimum|minimal|lowest|smallest|worst)", "maximum", "maximal", "highest", "largest", "best")
_OBTAINABLE = either(" that can be (?:obtained|achieved|reached)", " possible", " achievable")
_WORKING = r"(?:[^=,]{1,80} = )?"
_EXTREME = any_case(
    rf"\b{_SIDE} (?:possible |(?:per-)?step )?reward{_OBTAINABLE}?{_OF_A_STEP}(?: is| of|:) {_WORKING}"
    rf"(?P<stated>{BOUND}|zero)(?! ?[*/×x^+-] ?[\w(])"
)
_SIGNS = {"negative": "max", "non-positive": "max", "positive": "min", "non-negative": "min"}
_SIGN = any_case(rf"{THE_REWARD} (?:is|are) always ({either(*_SIGNS)})\b")
_OF_AN_EPISODE = any_case(r"\b(total|cumulative|returns?|episod\w+|sum|score|threshold|average|expected|game)\b")
_A_CASE = any_case(r"\b(if|when|unless|except|until|for (?!each (time ?)?step))\b")
_ON_TOP = any_case(r"\b(in addition|additional\w*|extra|on top|bonus|plus|added)\b")

_DIMENSIONS = any_case(
    rf"{THE_REWARD}(?: space)? is (?:an? )?({COUNT})(?:[- ]dimensional|-?D vector|-element vector)",
    rf"{THE_REWARD}(?: space)? is a vector (?:of|with) (?:length |size )?({COUNT})\b",
    rf"{THE_REWARD}(?: space| vector) has ({COUNT}) (?:dimensions|components|elements)",
)
_PARTS = any_case(  # the terms of a scalar reward are counted in the same words
    rf"{THE_REWARD} (?:has|consists of) ({COUNT}) (?:components|objectives|dimensions)",
    rf"\b(?:there are|has) ({COUNT}) objectives",
)


def ranges(markdown: str) -> Iterator[Claim]:
    found = [sentence for sentence in sentences(markdown) if is_about_the_reward(sentence)]
    has_extras = any(_ON_TOP.search(sentence.text) for sentence in found if sentence.section.topic == "rewards")
    for sentence in found:
        if not _OF_AN_EPISODE.search(sentence.text):
            yield from _ranges_in(sentence, hedged=has_extras)


def components(markdown: str) -> Iterator[Claim]:
    for sentence in filter(is_about_the_reward, sentences(markdown)):
        for pattern in (_DIMENSIONS, _PARTS):
            if (found := pattern.search(sentence.text)) and sentence.is_plain_fact(*found.span()):
                stated = next(filter(None, found.groups()))
                yield sentence.claim("components", "", stated, as_count(stated), hedged=pattern is _PARTS)


def is_about_the_reward(sentence: Sentence) -> bool:
    """A subsection or a labelled item is about one term of the reward, or one of several kinds."""
    is_of_a_term = sentence.in_list and sentence.label and not sentence.label.lower().startswith("reward")
    return sentence.section.topic in ("rewards", "description") and not sentence.section.nested and not is_of_a_term


def _ranges_in(sentence: Sentence, hedged: bool) -> Iterator[Claim]:
    text = sentence.text
    if (found := _RANGE.search(text)) and sentence.is_plain_fact(*found.span()):
        ends, is_a_case = found.groups()[1:], _A_CASE.search(text[: found.start()] + text[found.end() :])
        if interval := as_interval(ends):
            stated = f"[{', '.join(filter(None, ends))}]"
            yield sentence.claim("range", "", stated, interval, at=found["stated"], hedged=hedged or bool(is_a_case))
    for found in _EXTREME.finditer(text):
        stated = found["stated"].lower().replace("zero", "0")
        if sentence.is_plain_fact(0, len(text)) and (figure := as_figure(stated)):
            side, is_a_case = "min" if found["min"] else "max", _A_CASE.search(text[: found.start()])
            interval = _up_to(side, figure)
            yield sentence.claim(side, "", stated, interval, at=found["stated"], hedged=hedged or bool(is_a_case))
    if (found := _SIGN.search(text)) and sentence.is_plain_fact(*found.span()) and not _A_CASE.search(text):
        side = _SIGNS[found[1].lower()]
        yield sentence.claim("sign", "", found[1], _up_to(side, Figure(0)), hedged=hedged)


def _up_to(side: str, figure: Figure) -> Interval:
    return Interval(figure, Figure(math.inf)) if side == "min" else Interval(Figure(-math.inf), figure)
