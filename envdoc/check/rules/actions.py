"""`wrong-action`: holds the number that a list, a table or an enum gives an action against the env's own names."""

import re
from collections.abc import Iterator

from envdoc.check.claims import Claim, Verdict
from envdoc.check.claims.subjects import action_lists
from envdoc.check.rule import ClaimRule, Ids
from envdoc.model.envs import Env
from envdoc.written.names import WRITTEN

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_IDLE_WORDS = {"move", "go", "action", "the", "to"}


def _read(markdown: str) -> Iterator[Claim]:
    for listed in action_lists(markdown):
        for line, name, value in listed.members:
            yield Claim("number", name, str(value), line, listed, tentative=True)


def _judge(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    action = next((leaf for leaf in env.leaves("action") if leaf.meanings), None)
    if not action or claim.value.numbers_its_rows(action.values):
        return None
    own = {value: label.coded if label.source in WRITTEN else label.name for value, label in action.meanings.items()}
    coded = {value: name for value, name in own.items() if name}
    said, stated = _words(claim.part), int(claim.stated)
    same = [value for value, name in coded.items() if _words(name) == said]
    alike = same or [value for value, name in coded.items() if _words(name) < said]
    if stated in alike:
        return Verdict(True)
    if len(alike) != 1:
        return None
    # An enum of something else, such as directions, may share a name with an action.
    is_guess = not same or not (claim.value.is_of_actions or _has_the_same_names(claim, coded))
    return Verdict(False, f"the env's code has {coded[alike[0]]} as action {alike[0]}", is_guess=is_guess)


def _has_the_same_names(claim: Claim, coded: dict[int, str]) -> bool:
    return {_words(member.name) for member in claim.value.members} == set(map(_words, coded.values()))


def _words(name: str) -> frozenset[str]:
    words = frozenset(word.lower() for word in _WORD.findall(name))
    return words - _IDLE_WORDS or words or frozenset([name])


WRONG_ACTION = ClaimRule(
    name="wrong-action",
    explanation="A list, a table or an enum gives an action another number than the env's code does",
    read=_read,
    judge=_judge,
    wording={"number": "action {stated} is {part}"},
)
