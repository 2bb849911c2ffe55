"""`wrong-reward`: holds the stated range, components and amounts of the reward against what runs were paid."""

import math
import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from envdoc.check.claims import UNCONFIRMED, Claim, Verdict, payments
from envdoc.check.claims.payments import Payment
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.values import (
    BOUND,
    COUNT,
    INTERVAL,
    Figure,
    Interval,
    any_case,
    as_count,
    as_figure,
    as_interval,
    either,
)
from envdoc.check.rule import ClaimRule, Ids, run_at, shown_by
from envdoc.model.envs import Env
from envdoc.model.runs import Reached, Run
from envdoc.plumbing import wording

# The range.
_OF_A_STEP = r"(?: (?:per|for each|at each|on each|in one|of a) (?:time ?)?step)?"
# No other word may come before it: "the forward reward" is one term of the reward.
_THE_REWARD = r"(?:^|, |\b(?:the|an?|each|every|all) )(?:(?:per-)?step |returned |scalar )?rewards?"
_LIES = either("is", "are", "lies?", "falls?", "ranges?", "stays?", "takes? values", "range(?: is|:| of)?")
_BOUNDED = either("always", "bounded", "clipped", "normali[sz]ed", "an? (?:float|value|number|scalar)")
_WITHIN = either("in", "within", "to", "by", "the", "range", "interval", "of")
_RANGE = any_case(rf"{_THE_REWARD}{_OF_A_STEP}[ _]{_LIES}(?: {either(_BOUNDED, _WITHIN)})*? (?P<stated>{INTERVAL})")
_SIDE = either("(?P<min>minimum|minimal|lowest|smallest|worst)", "maximum", "maximal", "highest", "largest", "best")
_OBTAINABLE = either(" that can be (?:obtained|achieved|reached)", " possible", " achievable")
_WORKING = r"(?:[^=,]{1,80} = )?"
_EXTREME = any_case(
    rf"\b{_SIDE} (?:possible |(?:per-)?step )?reward{_OBTAINABLE}?{_OF_A_STEP}(?: is| of|:) {_WORKING}"
    rf"(?P<stated>{BOUND}|zero)(?! ?[*/×x^+-] ?[\w(])"
)
_SIGNS = {"negative": "max", "non-positive": "max", "positive": "min", "non-negative": "min"}
_SIGN = any_case(rf"{_THE_REWARD} (?:is|are) always (?P<stated>{either(*_SIGNS)})\b")
_OF_AN_EPISODE = any_case(r"\b(total|cumulative|returns?|episod\w+|sum|score|threshold|average|expected|game)\b")
_A_CASE = any_case(r"\b(if|when|unless|except|until|for (?!each (time ?)?step))\b")
_ON_TOP = any_case(r"\b(in addition|additional\w*|extra|on top|bonus|plus|added)\b")
_RETURN = either("(?:episodi?[ce] )?return", "(?:total|cumulative|episodi?[ce]) rewards?")
_GREATEST_RETURN = any_case(
    rf"\b(?:max(?:imum|imal)?|highest|greatest|best)(?:{_OBTAINABLE})? {_RETURN}{_OBTAINABLE}?"
    rf"(?: (?:per|in an|of an|in one) episode)?(?: is| of|:) {_WORKING}(?P<stated>{BOUND})(?! ?[*/×x^+-] ?[\w(])"
)

# The number of components.
_DIMENSIONS = any_case(
    rf"{_THE_REWARD}(?: space)? is (?:an? )?({COUNT})(?:[- ]dimensional|-?D vector|-element vector)",
    rf"{_THE_REWARD}(?: space)? is a vector (?:of|with) (?:length |size )?({COUNT})\b",
    rf"{_THE_REWARD}(?: space| vector) has ({COUNT}) (?:dimensions|components|elements)",
)
_PARTS = any_case(  # the terms of a scalar reward are counted in the same words
    rf"{_THE_REWARD} (?:has|consists of) ({COUNT}) (?:components|objectives|dimensions)",
    rf"\b(?:there are|has) ({COUNT}) objectives",
)

# For judging amounts.
MAX_ADDED = 3  # stated amounts that one step may pay at once
LIKE_WITHIN = 5  # a factor
MAX_AMOUNTS = 24  # the sums of more would explain anything


def _read(markdown: str) -> Iterator[Claim]:
    for reader in (_read_ranges, _read_returns, _read_components, payments.read):
        yield from reader(markdown)


def _read_ranges(markdown: str) -> Iterator[Claim]:
    found = [sentence for sentence in sentences(markdown) if _is_about_the_reward(sentence)]
    has_extras = any(_ON_TOP.search(sentence.text) for sentence in found if sentence.section.topic == "rewards")
    for sentence in found:
        if not _OF_AN_EPISODE.search(sentence.text):
            yield from _ranges_in(sentence, hedged=has_extras)


def _read_returns(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        found = _GREATEST_RETURN.search(sentence.text)
        if found and sentence.is_plain_fact(*found.span()) and (figure := as_figure(found["stated"])):
            is_guess = not sentence.says_only(*found.span()) or bool(_A_CASE.search(sentence.text))
            yield sentence.claim("max-return", "", found["stated"], _up_to("max", figure), is_guess=is_guess)


def _read_components(markdown: str) -> Iterator[Claim]:
    for sentence in filter(_is_about_the_reward, sentences(markdown)):
        for pattern in (_DIMENSIONS, _PARTS):
            if (found := pattern.search(sentence.text)) and sentence.is_plain_fact(*found.span()):
                stated = next(filter(None, found.groups()))
                is_guess = not sentence.opens_with(found.start())
                yield sentence.claim(
                    "components", "", stated, as_count(stated), hedged=pattern is _PARTS, is_guess=is_guess
                )


def _is_about_the_reward(sentence: Sentence) -> bool:
    """A subsection or a labelled item is about one term of the reward, or one of several kinds."""
    is_of_a_term = sentence.in_list and sentence.label and not sentence.label.lower().startswith("reward")
    return sentence.section.topic in ("rewards", "description") and not sentence.section.nested and not is_of_a_term


def _ranges_in(sentence: Sentence, hedged: bool) -> Iterator[Claim]:
    def claim(found: re.Match[str], about: str, stated: str, interval: Interval, is_a_case: object = None) -> Claim:
        doubts = {"hedged": hedged or bool(is_a_case), "is_guess": not sentence.says_only(*found.span())}
        return sentence.claim(about, "", stated, interval, at=found["stated"], **doubts)

    text = sentence.text
    if (found := _RANGE.search(text)) and sentence.is_plain_fact(*found.span()):
        ends, is_a_case = found.groups()[1:], _A_CASE.search(text[: found.start()] + text[found.end() :])
        if interval := as_interval(ends):
            yield claim(found, "range", f"[{', '.join(filter(None, ends))}]", interval, is_a_case)
    for found in _EXTREME.finditer(text):
        stated = found["stated"].lower().replace("zero", "0")
        if sentence.is_plain_fact(0, len(text)) and (figure := as_figure(stated)):
            side, is_a_case = "min" if found["min"] else "max", _A_CASE.search(text[: found.start()])
            yield claim(found, side, stated, _up_to(side, figure), is_a_case)
    if (found := _SIGN.search(text)) and sentence.is_plain_fact(*found.span()) and not _A_CASE.search(text):
        yield claim(found, "sign", found["stated"], _up_to(_SIGNS[found["stated"].lower()], Figure(0)))


def _up_to(side: str, figure: Figure) -> Interval:
    return Interval(figure, Figure(math.inf)) if side == "min" else Interval(Figure(-math.inf), figure)


class _Paid(NamedTuple):
    amount: float
    run: Run | None


def _judge(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    if claim.about == "components":
        return _judge_components(claim, env)
    if not env.reached or not env.reached.reward_min:
        return None
    if claim.about == "max-return":
        return _judge_return(claim.value, env, env.reached)
    if isinstance(claim.value, Payment):
        return _judge_payment(claim.value, claim.about, env, env.reached)
    return _judge_range(claim, env, env.reached)


def _judge_return(stated: Interval, env: Env, reached: Reached) -> Verdict | None:
    """No search can show that a return is the greatest, so the claim is never confirmed."""
    if reached.best_return is None or stated.contains(reached.best_return):
        return UNCONFIRMED
    run = reached.run_that_shows("best-return")
    return Verdict(False, f"an episode returned {wording.number(reached.best_return, 6)}{shown_by(env, run)}")


def _judge_components(claim: Claim, env: Env) -> Verdict | None:
    actual = len(env.reached.reward_min if env.reached else env.reward_range)
    if not actual or env.agents or (claim.hedged and actual == 1):
        return None
    return Verdict(actual == claim.value, f"it has {actual}" if actual > 1 else "it is one number")


def _judge_range(claim: Claim, env: Env, reached: Reached) -> Verdict | None:
    stated: Interval = claim.value
    extremes = [paid for component in range(len(reached.reward_min)) for paid in _extremes(reached, component)]
    outside = [paid for paid in extremes if not stated.contains(paid.amount)]
    if agents := env.several_agents.value and env.agents:
        if not agents.are_listed:  # the record has only their total
            return None
        has_idle_agents = agents.step == "move" or agents.leave.value or agents.join.value
        outside = [paid for paid in outside if paid.amount or not has_idle_agents]  # those count as paid 0
    if not outside:
        return Verdict(True) if stated.is_filled_by(min(reached.reward_min), max(reached.reward_max)) else UNCONFIRMED
    returns = env.sample.returns if env.sample else None
    totals = [total for total in (*returns.min, *returns.max) if total is not None] if returns else []
    may_mean_the_return = len(outside) == len(extremes) and totals and all(map(stated.contains, totals))
    return None if claim.hedged or may_mean_the_return else _refuted_by(outside[0], env)


def _judge_payment(payment: Payment, about: str, env: Env, reached: Reached) -> Verdict | None:
    """Unless the text is complete, it takes an amount that is never paid and a like one that is never stated."""
    component, components = payment.component or (0, 1)
    fits = components == len(reached.reward_min)
    if agents := env.several_agents.value and env.agents:  # an amount is surely everyone's only if all are paid alike
        fits = components == 1 and agents.sharing == "shared" and env.acts_jointly and not agents.leave.value
    if not fits or len(payment.amounts | payment.others) > MAX_AMOUNTS:
        return None
    paid = _paid(env, reached, about, component)
    pool = payment.amounts | payment.others
    explained = _sums(pool) if payment.adds_up else set(pool)
    if about != "values" and payment.is_complete:
        explained = set(payment.amounts)
    unexplained = [each for each in paid if not _is_among(each.amount, explained)]
    unpaid = _unpaid(payment, paid)
    if unexplained and payment.is_complete:
        return _refuted_by(unexplained[0], env)
    if paid and not unpaid:
        return Verdict(True)
    if paid and not unexplained:
        return UNCONFIRMED
    is_settled = bool(reached.values) or about == "last-step"
    for each in unexplained if is_settled else []:
        is_like = any(_is_like(each.amount, amount, about) or not payment.adds_up for amount in unpaid)
        if is_like and (not payment.is_computed or float(each.amount).is_integer()):
            return _refuted_by(each, env)
    return None


def never_paid(payment: Payment, env: Env) -> list[float]:
    """The stated amounts that no step was paid, alone or in a sum. A formula may stand for any amount."""
    component, components = payment.component or (0, 1)
    if (
        not env.reached
        or components != len(env.reached.reward_min)
        or len(payment.amounts | payment.others) > MAX_AMOUNTS
    ):
        return []
    unpaid = [] if payment.is_computed else _unpaid(payment, _paid(env, env.reached, "values", component))
    return [amount for amount in unpaid if amount]


def _unpaid(payment: Payment, paid: list[_Paid]) -> list[float]:
    pool = payment.amounts | payment.others if payment.adds_up else frozenset()
    unpaid = [amount for amount in payment.amounts if not _is_paid(amount, pool, paid)]
    return [amount for amount in unpaid if abs(amount) not in payment.unsigned or -amount in unpaid]


def _is_like(paid: float, stated: float, about: str) -> bool:
    """Whether a reward may be the one that is stated. A list does not say on which steps to look, so it takes more."""
    ratio = paid / stated if stated else 0
    return 1 / LIKE_WITHIN <= ratio <= LIKE_WITHIN if about == "values" else ratio > 0


def _paid(env: Env, reached: Reached, about: str, component: int) -> list[_Paid]:
    """The rewards that runs met on the steps that the claim is about. Of many, the record has only the extremes."""

    if reached.values:
        return [
            _Paid(value.value[component], run_at(env, value.run))
            for value in reached.values
            if {"each-step": value.ongoing, "last-step": value.terminated}.get(about, True)
        ]
    if about == "last-step":
        steady = (
            one for one in reached.endings if one.terminated and one.reward_min and one.reward_min == one.reward_max
        )
        return [_Paid(ending.reward_min[component], run_at(env, ending.run)) for ending in steady]
    extremes = _extremes(reached, component)
    if about == "each-step":
        runs = {paid.amount: paid.run for paid in extremes}
        ends = (values[component] for values in (reached.ongoing_min, reached.ongoing_max) if values)
        return [_Paid(amount, runs.get(amount)) for amount in ends]
    return extremes


def _extremes(reached: Reached, component: int) -> list[_Paid]:
    def run_that_pays(amount: float) -> Run | None:
        return next((run for run in reached.runs if run.reward[component : component + 1] == [amount]), None)

    ends = (reached.reward_min[component], reached.reward_max[component])
    return [_Paid(amount, run_that_pays(amount)) for amount in ends]


def _sums(amounts: frozenset[float]) -> set[float]:
    return {sum(chosen) for size in range(MAX_ADDED + 1) for chosen in combinations(amounts, size)}


def _is_paid(amount: float, pool: frozenset[float], paid: list[_Paid]) -> bool:
    """Whether a step paid the amount: alone, or on top of others of the pool where nothing else explains the sum."""
    rests = _sums(pool - {amount, -amount})
    with_others = {amount} | ({amount + rest for rest in rests} - rests)
    return any(_is_among(each.amount, with_others) for each in paid)


def _is_among(paid: float, amounts: set[float]) -> bool:
    tolerance = 1e-6 if float(paid).is_integer() else 0.011  # texts round a third to 0.33
    return any(math.isclose(paid, amount, rel_tol=tolerance, abs_tol=1e-9) for amount in amounts)


def _refuted_by(paid: _Paid, env: Env) -> Verdict:
    return Verdict(False, f"a step paid {wording.number(paid.amount, 6)}{shown_by(env, paid.run)}")


WRONG_REWARD = ClaimRule(
    name="wrong-reward",
    explanation="A reward lies outside a stated range or closed list of values; a value stated for each step or for "
    "the last one is not what was paid; a run beat a stated greatest return; or a stated number of components is wrong",
    needs="run",
    read=_read,
    judge=_judge,
    wording={
        "range": "rewards lie in {stated}",
        "min": "the least reward is {stated}",
        "max": "the greatest reward is {stated}",
        "max-return": "the greatest return is {stated}",
        "sign": "rewards are always {stated}",
        "components": "the reward has {stated} components",
        "values": "the values of the {part} are {stated}",
        "each-step": "each step pays {stated}",
        "last-step": "an episode's last step pays {stated}",
    },
)
