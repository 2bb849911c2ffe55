"""Reads the amounts that a text says are paid: a list of values, and the reward of each step or of the last."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from envdoc.check.claims import Claim
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.values import COUNT, NUMBER, STEP, any_case, as_number, either

MAX_SENTENCES = 100  # each is held against all the others; a longer section is left alone
_AMOUNT = rf"(?<![\w.+−-]){NUMBER}"
_STATED = rf"(?P<stated>{_AMOUNT})"
_POINTS = r"(?: (?:reward|points?|penalty))?"
_IS_PAID = r"(?: is (?:given|awarded|received|paid|returned|incurred))?"
_EVERY = either("per", "(?:for|at|on|in) (?:each|every)", "each", "every")
_A_STEP = rf"(?:non-terminat\w+ |other )?(?:{STEP}|frame|move)\b"
_PAYS = either("incurs?", "costs?", "gives?", "yields?", "earns?", "pays?", "receives?", "gets?", "is rewarded with")
_A_REWARD_OF = r"(?:an? (?:\w+ )?(?:reward|penalty|cost) of )?"
_EACH_STEP = [
    any_case(rf"{_STATED}{_POINTS}{_IS_PAID} {_EVERY} {_A_STEP}"),
    any_case(rf"\b(?:each|every|all|per) (?:{STEP}|frame|move)s?,?(?: [a-z]+){{0,7}}? {_PAYS} {_A_REWARD_OF}{_STATED}"),
    any_case(rf"\b(?:each|every|per) {_A_STEP}(?: taken)?(?:: |, the reward is ){_STATED}"),
    any_case(rf"\breward is always {_STATED}(?=\.?$)"),
]
_LAST = either(r"terminat\w+", "terminal", "(?:last|final) (?:time ?)?step", "ends the episode", "episode ends")
_ENDS_IT = any_case(rf"(?<!non-)\b{_LAST}", r"\b(goal|success\w*|wins?|winning|crash\w*|dies?|falls?|lands?)\b")
_EVERY_LAST_STEP = any_case(
    rf"\b(?:last|final|terminal|terminating) {STEP} (?:{_PAYS}|is) {_A_REWARD_OF}{_STATED}{_POINTS}\.?$",
)
_AN_AMOUNT = any_case(rf"(?:(?:reward|penalty|bonus) (?:of|is)|{_PAYS}) {_STATED}", rf"(?P<signed>(?=[-+−]){_AMOUNT})")
_EXHAUSTIVE = any_case(
    rf"{_AMOUNT}{_POINTS} (?:otherwise|else)\b",
    rf"\b(?:otherwise|else),? (?:it is |the reward is )?{_AMOUNT}",
    rf"\b{COUNT} (?:possible )?values:",
    rf"\brewards? (?:is|are) (?:either|one of|in \{{) ?{_AMOUNT}",
)
_EXCEPTION = any_case(r"\b(unless|except)\b")
_CLAUSE = re.compile(r"[,;] (?:and |but |while )?| and (?=an? |[-+−\d])| but ")
_ASIDE = re.compile(r"\([^()]*[A-Za-z]{3}[^()]*\)")
_INDEX = re.compile(r"^\d: (?=[-+−\d])")  # of a component, before its amount
_LOSS = any_case(r"penal|cost|\blos[et]|minus|negative|decreas|subtract|deduct")
_FORMULA = any_case(
    r"[*×^=|]|\w ?/ ?\w|\\[a-z]",
    r"\b(proportion\w*|times|scaled|multipl\w+|discount\w*|weight\w*|squared?|norm|shap(ed|ing)|dense|depend\w*)\b",
    rf"\b(?:per|for (?:each|every)) (?!{_A_STEP})",
)
_MORE = any_case(r"\b(also|addition\w*|bonus\w*|includ\w+|plus|extra|besides|added|such as|terms?|sum)\b")
_SPEAKS_OF_REWARD = any_case(r"reward|penal|cost|bonus|points|\bpa(ys?|id)\b")
_QUALIFIES = any_case(r"\b(if|when|unless|that|which|while|until|and|in which|spent|where)\b")


@dataclass(frozen=True)
class Payment:
    """Stated amounts, and what else the text says that bears on them."""

    amounts: frozenset[float]
    others: frozenset[float]  # the section's other numbers, which may be paid beside them or added to them
    is_complete: bool = False  # the text leaves room for no other reward
    adds_up: bool = True  # several amounts may be paid at once, or none
    is_computed: bool = False  # the section has a formula, so a reward near a stated one may be it
    unsigned: frozenset[float] = frozenset()  # "a penalty of 1" is in `amounts` with both signs
    component: tuple[int, int] | None = None  # which of how many, for a vector reward


def read(markdown: str) -> Iterator[Claim]:
    for _, group in groupby(sentences(markdown), key=lambda sentence: sentence.section.line):
        found = list(group)
        section = found[0].section
        if section.topic in ("rewards", "description") and not section.nested:
            found = [each for each in found if section.topic == "rewards" or _SPEAKS_OF_REWARD.search(each.text)]
            for setting in dict.fromkeys(each.setting for each in found) if len(found) <= MAX_SENTENCES else []:
                yield from _Passage([each for each in found if each.setting == setting]).claims()


class _Passage:
    """The sentences of one section that are about one setting."""

    def __init__(self, found: list[Sentence]) -> None:
        self._all = found
        self._sure = [each for each in found if not each.follows_condition and not _is_aside(each)]
        self._is_rewards_section = found[0].section.topic == "rewards"
        has_block = any(node.type in ("fence", "math_block", "code_block") for node in found[0].section.nodes)
        self._is_computed = has_block or any(_FORMULA.search(each.text) for each in self._sure)

    def claims(self) -> Iterator[Claim]:
        items = [each for each in self._sure if each.depth == 1 and each.opens_block]
        if self._is_rewards_section and len(items) > 1 and len({item.introduction for item in items}) == 1:
            yield from self._from_list(items)
        for sentence in self._sure:
            if _EXHAUSTIVE.search(sentence.text) and not _FORMULA.search(sentence.text):
                yield from self._listed([sentence], adds_up=False)
                continue
            yield from self._from_sentence(sentence)
            amounts = frozenset(as_number(stated or signed) for stated, signed in _AN_AMOUNT.findall(sentence.text))
            if _EXCEPTION.search(sentence.text) and len(amounts) > 1:
                payment = self._payment(amounts, [], is_complete=False)
                yield sentence.claim("values", "reward", _listing(amounts), payment, tentative=True, is_guess=True)

    def _from_list(self, items: list[Sentence]) -> Iterator[Claim]:
        if all(_amounts(item) and not _FORMULA.search(item.text) for item in items):
            yield from self._listed(items, adds_up=True)
        for at, item in enumerate(items):
            body = item.text.rpartition(": ")[2]
            if re.match(_AMOUNT, body) and not _FORMULA.search(body):
                amounts = frozenset(map(as_number, re.findall(_AMOUNT, body)))
                is_complete, adds_up = not self._has_more([item]), not _EXHAUSTIVE.search(body)
                payment = Payment(amounts, frozenset(), is_complete, adds_up, component=(at, len(items)))
                part, stated = f"reward[{at}]", _listing(amounts)
                yield item.claim("values", part, stated, payment, at=body, tentative=True, is_guess=not is_complete)

    def _listed(self, own: list[Sentence], adds_up: bool) -> Iterator[Claim]:
        amounts = frozenset(amount for sentence in own for amount in _amounts(sentence))
        is_complete = self._is_rewards_section and self._says_nothing_beside(own)
        payment = replace(self._payment(amounts, own, is_complete), adds_up=adds_up)
        yield own[0].claim("values", "reward", _listing(amounts), payment, tentative=True, is_guess=not is_complete)

    def _from_sentence(self, sentence: Sentence) -> Iterator[Claim]:
        clauses = _CLAUSE.split(_ASIDE.sub("", sentence.text))
        if found := next(filter(None, (pattern.search(sentence.text) for pattern in _EACH_STEP)), None):
            is_complete = len(clauses) == 1 and not _QUALIFIES.search(sentence.text)
            yield self._single("each-step", sentence, found["stated"], is_complete and self._is_alone(sentence))
        if found := _EVERY_LAST_STEP.search(sentence.text):
            yield self._single("last-step", sentence, found["stated"], not _QUALIFIES.search(sentence.text))
            return
        without_steps = [clause for clause in clauses if not any(pattern.search(clause) for pattern in _EACH_STEP)]
        opens_with_ending = sentence.text.startswith(("If", "When", "On", "Upon")) and _ENDS_IT.search(clauses[0])
        for clause in without_steps:
            is_at_the_end = opens_with_ending or _ENDS_IT.search(_EXCEPTION.split(clause)[0])
            if is_at_the_end and (found := _AN_AMOUNT.search(clause)):
                yield self._single("last-step", sentence, found["stated"] or found["signed"], is_complete=False)

    def _single(self, about: str, sentence: Sentence, stated: str, is_complete: bool) -> Claim:
        amounts = _with_signs(stated, sentence)
        payment = self._payment(amounts, [], is_complete and not self._is_computed)
        return sentence.claim(about, "", stated, payment, is_guess=not payment.is_complete)

    def _payment(self, amounts: frozenset[float], own: list[Sentence], is_complete: bool) -> Payment:
        others = {amount for each in self._all if each not in own and not _is_aside(each) for amount in _amounts(each)}
        stated = (_with_signs(number, each) for each in self._all for number in re.findall(_AMOUNT, each.text))
        unsigned = frozenset(max(signs) for signs in stated if len(signs) > 1)
        return Payment(
            amounts, frozenset(others - amounts), is_complete, is_computed=self._is_computed, unsigned=unsigned
        )

    def _is_alone(self, sentence: Sentence) -> bool:
        return self._is_rewards_section and not sentence.in_list and self._says_nothing_beside([sentence])

    def _says_nothing_beside(self, own: list[Sentence]) -> bool:
        rest = [each for each in self._all if each not in own and each.text != own[0].introduction]
        return not (rest or self._is_computed or self._has_more(own))

    def _has_more(self, own: list[Sentence]) -> bool:
        prose = [each for each in self._all if not each.in_list]
        return any(_MORE.search(each.text) for each in (*own, *prose))


def _is_aside(sentence: Sentence) -> bool:
    """Whether it is about an example, the return or another variant, and not what a step pays here."""
    return bool(
        re.search(r"(?i)\b(for example|e\.g|threshold|total\w*|solved?|solution|variant|mode)\b", sentence.text)
    )


def _amounts(sentence: Sentence) -> set[float]:
    text = _ASIDE.sub("", _INDEX.sub("", sentence.text))
    return {amount for stated in re.findall(_AMOUNT, text) for amount in _with_signs(stated, sentence)}


def _with_signs(stated: str, sentence: Sentence) -> frozenset[float]:
    """The amount. "A penalty of 1" may be paid as 1 or as -1."""
    amount = as_number(stated)
    return frozenset({amount, -amount} if stated[0].isdigit() and _LOSS.search(sentence.text) else {amount})


def _listing(amounts: frozenset[float]) -> str:
    return ", ".join(f"{amount + 0.0:g}" for amount in sorted(amounts))
