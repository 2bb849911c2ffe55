"""`wrong-space`: a stated shape, size or kind of space."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from envdoc.check.claim import Claim, Verdict
from envdoc.check.sentences import Sentence, evaluate, sentences
from envdoc.model.envs import Env
from envdoc.model.features import Feature

Test = Callable[[Feature], bool | None]
WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_COUNT = rf"(\d{{1,9}}|{'|'.join(WORDS)})"
_SHAPE = r"\(\s*\d{1,9}\s*(?:,\s*\d{1,9}\s*)*,?\s*\)"
_SUBJECT = re.compile(
    r"(?:^|, |\b(?:the|an|each|every|its|and) )(observation|action|state)s?(?: space)?(?:'s)?( shape)?"
    r"(?: (?:is|are|has|consists of|contains|will be)|:) (?:then |now |simply )?(?:an? |the )?",
    re.IGNORECASE,
)
_LITERAL = re.compile(
    r"(?:[\w.]+\.)?(Box|Discrete|MultiDiscrete|MultiBinary|Tuple|Dict)(\((?:[^()]|\([^()]*\))*\))?(?!\w)"
)
_ARRAY = re.compile(rf"(?:[\w.-]+ ){{0,3}}?(?:(?:with|of) (?:an? |the )?)?shape(?: of| is)? ?({_SHAPE})")
_SIZE = re.compile(
    rf"{_COUNT}(?:[- ]dimensional|[- ]element|-?D) (?:[\w-]+ )?(?:vector|ndarray)"
    rf"|(?:vector|array|ndarray) (?:of|with) {_COUNT} (?:elements|values|floats|numbers)(?=[.:]|$)",
    re.IGNORECASE,
)
_KIND = re.compile(r"(discrete|continuous)(?=[.:]|$| space[.:])")
_ACTIONS = re.compile(
    rf"\b(?:there are|has) {_COUNT} (?:discrete |deterministic |possible |available )*actions(?: available)?(?=[.:]|$)",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(if|when|unless|depend\w*|either|or|per|for (the|each|v\d))\b", re.IGNORECASE)


def claims(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        for role, found, says, judge in _statements(sentence):
            start, before, after = found.start(), sentence.text[: found.start()], sentence.text[found.end() :]
            by_default = "default" in before.lower()
            conditional = _CONDITION.search(
                re.sub(r"(?i).*default", "", before) + ("" if by_default else " " + after[:30])
            )
            masked = replace(sentence, text=before + after)  # a literal's own `low=-1` is no condition
            if not conditional and masked.is_plain_fact(start):
                line = sentence.line_of(says.removeprefix("of shape "))
                yield Claim("wrong-space", line, f"the {role} is {says}", partial(judge, role))


def _statements(sentence: Sentence) -> Iterator[tuple[str, re.Match[str], str, Callable[[str, Env], Verdict | None]]]:
    text, section = sentence.text, sentence.section
    if section.topic not in ("observation", "action", "description"):
        return
    if section.topic == "action" and not section.nested and (found := _ACTIONS.search(text)):
        yield "action", found, f"one of {found[1]} actions", partial(_judge, partial(_has_values, _count(found[1])))
    starts = [(found[1].lower(), found.end(), bool(found[2])) for found in _SUBJECT.finditer(text)]
    if (
        section.topic != "description"
        and not section.nested
        and not sentence.in_list
        and _LITERAL.fullmatch(text.rstrip("."))
    ):
        starts.append((section.topic, 0, False))
    for word, start, is_shape in starts:
        role = "observation" if word == "state" else word
        # A subsection describes one of several set-ups, and a state is not always what is observed.
        if (section.nested and section.topic == role) or (word == "state" and section.topic != role):
            continue
        if found := _LITERAL.match(text, start):
            yield role, found, found[0], partial(_judge_literal, found[1], found[2])
        elif found := re.compile(f"({_SHAPE})").match(text, start) if is_shape else _ARRAY.match(text, start):
            shape = [int(size) for size in re.findall(r"\d+", found[1])]
            yield role, found, f"of shape {found[1]}", partial(_judge, partial(_has_shape, shape))
        elif found := _SIZE.match(text, start):
            yield role, found, f"a {found[0]}", partial(_judge, partial(_has_size, _count(found[1] or found[2])))
        elif role == "action" and (found := _KIND.match(text, start)):
            yield role, found, found[1], partial(_judge, partial(_is_continuous, found[1] == "continuous"))


def _count(word: str) -> int:
    return int(word) if word.isdigit() else WORDS.index(word.lower()) + 1


def _has_shape(shape: list[int], feature: Feature) -> bool | None:
    return None if feature.shape is None else feature.shape == shape


def _has_size(size: int, feature: Feature) -> bool | None:
    # "A 2-dimensional ndarray" may count axes.
    return (
        None
        if feature.shape is None
        else size in (feature.size, len(feature.shape) if len(feature.shape) > 1 else None)
    )


def _has_values(count: int, feature: Feature) -> bool | None:
    return len(feature.values) == count if feature.values else None


def _is_continuous(continuous: bool, feature: Feature) -> bool | None:
    return None if feature.continuous is None else feature.continuous == continuous


def _judge(test: Test, role: str, env: Env) -> Verdict | None:
    """Of a Dict or a Tuple, such a statement may be about any part or the whole, so it is left alone."""
    leaves = env.leaves(role)
    holds = test(leaves[0]) if [leaf.key for leaf in leaves] == [role] else None
    if holds is None:
        return None
    return Verdict(holds, f"it is {leaves[0].text}" + (", of shape ()" if leaves[0].values else ""))


def _judge_literal(kind: str, arguments: str | None, role: str, env: Env) -> Verdict | None:
    if not (space := env.space(role)):
        return None
    if kind in ("Tuple", "Dict"):
        return Verdict(space.kind == kind, f"it is {space.text}")
    return Verdict(
        any(leaf.kind == kind and _fits(arguments, leaf) for leaf in env.leaves(role)), f"it is {space.text}"
    )


def _fits(arguments: str | None, leaf: Feature) -> bool:
    """Whatever can't be read in the call is taken to fit."""
    inside = (arguments or "()")[1:-1]
    first = _read(re.split(r",(?![^[]*\])", inside)[0].removeprefix("n="))
    if leaf.kind == "Discrete":
        return not isinstance(first, int) or first == len(leaf.values)
    if leaf.kind == "MultiBinary":
        return first is None or leaf.shape == (first if isinstance(first, list) else [first])
    if leaf.kind == "MultiDiscrete":
        counts = [(high or 0) - (low or 0) + 1 for low, high in map(leaf.bounds, range(leaf.rows))]
        return not isinstance(first, list) or len(leaf.shape or []) != 1 or first == counts
    if isinstance(first, int) and inside.strip(" ,").isdigit():  # old Gym printed Box(4,)
        return first == leaf.size
    shape = re.search(rf"(?<![\w\]]){_SHAPE}(?=\s*(,\s*(dtype|np|float|u?int|<)|$))", inside)
    return not shape or leaf.shape == [int(size) for size in re.findall(r"\d+", shape[0])]


def _read(text: str) -> Any:
    try:
        return evaluate(text)
    except ValueError:
        return None
