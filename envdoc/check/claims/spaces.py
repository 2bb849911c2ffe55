"""Reads the stated shapes, sizes and kinds of spaces."""

import re
from collections.abc import Iterator
from dataclasses import replace

from envdoc.check.claims.claim import Claim
from envdoc.check.claims.phrases import COUNT, SHAPE, any_case, either
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.values import as_count, as_shape

_OPENING = either("^", ", ", r"\b(?:the|an|each|every|its|and) ")
_IS = either(" is", " are", " has", " consists of", " contains", " will be", ":")
_FILLER = r"(?:then |now |simply )?(?:an? |the )?"
_SUBJECT = any_case(rf"{_OPENING}(observation|action|state)s?(?: space)?(?:'s)?( shape)?{_IS} {_FILLER}")
_KINDS = either("Box", "Discrete", "MultiDiscrete", "MultiBinary", "Tuple", "Dict")
_ARGUMENTS = r"\((?:[^()]|\([^()]*\))*\)"
_LITERAL = re.compile(rf"(?:[\w.]+\.)?({_KINDS})({_ARGUMENTS})?(?!\w)")
_ARRAY = re.compile(rf"(?:[\w.-]+ ){{0,3}}?(?:(?:with|of) (?:an? |the )?)?shape(?: of| is)? ?({SHAPE})")
_SIZE = any_case(
    rf"({COUNT})(?:[- ]dimensional|[- ]element|-?D) (?:[\w-]+ )?(?:vector|ndarray)",
    rf"(?:vector|array|ndarray) (?:of|with) ({COUNT}) (?:elements|values|floats|numbers)(?=[.:]|$)",
)
_KIND = re.compile(r"(discrete|continuous)(?=[.:]|$| space[.:])")
_QUALITY = either("discrete ", "deterministic ", "possible ", "available ")
_ACTIONS = any_case(rf"\b(?:there are|has) ({COUNT}) {_QUALITY}*actions(?: available)?(?=[.:]|$)")
_CONDITION = any_case(r"\b(if|when|unless|depend\w*|either|or|per|for (the|each|v\d))\b")


def read(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        for found, claim in _statements(sentence):
            start, before, after = found.start(), sentence.text[: found.start()], sentence.text[found.end() :]
            by_default = "default" in before.lower()
            context = re.sub(r"(?i).*default", "", before) + ("" if by_default else " " + after[:30])
            masked = replace(sentence, text=before + after)  # a literal's own `low=-1` is no condition
            if not _CONDITION.search(context) and masked.is_plain_fact(start):
                yield replace(claim, line=sentence.line_of(claim.stated))


def _statements(sentence: Sentence) -> Iterator[tuple[re.Match[str], Claim]]:
    text, section = sentence.text, sentence.section
    if section.topic not in ("observation", "action", "description"):
        return
    if section.topic == "action" and not section.nested and (found := _ACTIONS.search(text)):
        yield found, Claim("count", "action", found[1], 0, as_count(found[1]))
    starts = [(found[1].lower(), found.end(), bool(found[2])) for found in _SUBJECT.finditer(text)]
    stands_alone = not section.nested and not sentence.in_list and _LITERAL.fullmatch(text.rstrip("."))
    if section.topic != "description" and stands_alone:
        starts.append((section.topic, 0, False))
    for word, start, is_shape in starts:
        role = "observation" if word == "state" else word
        # A subsection describes one of several set-ups, and a state is not always what is observed.
        if (section.nested and section.topic == role) or (word == "state" and section.topic != role):
            continue
        if found := _LITERAL.match(text, start):
            yield found, Claim("space", role, found[0], 0, (found[1], found[2]))
        elif found := (re.compile(f"({SHAPE})") if is_shape else _ARRAY).match(text, start):
            yield found, Claim("shape", role, found[1], 0, as_shape(found[1]))
        elif found := _SIZE.match(text, start):
            size = found[1] or found[2]
            yield found, Claim("size", role, size, 0, as_count(size))
        elif role == "action" and (found := _KIND.match(text, start)):
            yield found, Claim("kind", role, found[1], 0)
