"""`wrong-reward`: a reward that the docs rule out."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from envdoc.check import evidence
from envdoc.check.claims import payments, rewards
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.claims.payments import Payment
from envdoc.check.claims.values import Interval
from envdoc.check.ids import Ids
from envdoc.check.rule import ClaimRule
from envdoc.model.envs import Env
from envdoc.model.runs import Reached, Run
from envdoc.plumbing import wording

MAX_ADDED = 3  # stated amounts that one step may pay at once
LIKE_WITHIN = 5  # a factor
MAX_AMOUNTS = 24  # the sums of more would explain anything


class _Paid(NamedTuple):
    amount: float
    run: Run | None


def _read(markdown: str) -> Iterator[Claim]:
    for reader in (rewards.ranges, rewards.components, payments.read):
        yield from reader(markdown)


def _judge(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    if claim.about == "components":
        return _judge_components(claim, env)
    if not env.reached or not env.reached.reward_min:
        return None
    if isinstance(claim.value, Payment):
        return _judge_payment(claim.value, claim.about, env, env.reached)
    return _judge_range(claim, env, env.reached)


def _judge_components(claim: Claim, env: Env) -> Verdict | None:
    actual = len(env.reached.reward_min if env.reached else env.reward_range)
    if not actual or (claim.hedged and actual == 1):
        return None
    return Verdict(actual == claim.value, f"it has {actual}" if actual > 1 else "it is one number")


def _judge_range(claim: Claim, env: Env, reached: Reached) -> Verdict | None:
    stated: Interval = claim.value
    extremes = [paid for component in range(len(reached.reward_min)) for paid in _extremes(reached, component)]
    outside = [paid for paid in extremes if not stated.contains(paid.amount)]
    if not outside:
        return Verdict(True)
    returns = env.sample.returns if env.sample else None
    totals = [total for total in (*returns.min, *returns.max) if total is not None] if returns else []
    may_mean_the_return = len(outside) == len(extremes) and totals and all(map(stated.contains, totals))
    return None if claim.hedged or may_mean_the_return else _refuted_by(outside[0], env)


def _judge_payment(payment: Payment, about: str, env: Env, reached: Reached) -> Verdict | None:
    """Unless the text is complete, it takes an amount that is never paid and a like one that is never stated."""
    component, components = payment.component or (0, 1)
    if components != len(reached.reward_min) or len(payment.amounts | payment.others) > MAX_AMOUNTS:
        return None
    paid = _paid(reached, about, component)
    pool = payment.amounts | payment.others
    explained = _sums(pool) if payment.adds_up else set(pool)
    if about != "values" and payment.is_complete:
        explained = set(payment.amounts)
    unexplained = [each for each in paid if not _is_among(each.amount, explained)]
    unpaid = [amount for amount in payment.amounts if not _is_paid(amount, pool, paid)]
    if about != "values" and len(unpaid) < len(payment.amounts):  # its amounts are one number, with either sign
        unpaid = []
    if unexplained and payment.is_complete:
        return _refuted_by(unexplained[0], env)
    if paid and (not unpaid or (about == "values" and not unexplained)):
        return Verdict(True)
    is_settled = bool(reached.values) or about == "last-step"
    for each in unexplained if is_settled else []:
        is_like = any(_is_like(each.amount, amount, about) or not payment.adds_up for amount in unpaid)
        if is_like and (not payment.is_computed or float(each.amount).is_integer()):
            return _refuted_by(each, env)
    return None


def _is_like(paid: float, stated: float, about: str) -> bool:
    """Whether a reward may be the one that is stated. A list does not say on which steps to look, so it takes more."""
    ratio = paid / stated if stated else 0
    return 1 / LIKE_WITHIN <= ratio <= LIKE_WITHIN if about == "values" else ratio > 0


def _paid(reached: Reached, about: str, component: int) -> list[_Paid]:
    """The rewards that runs met on the steps that the claim is about. Of many, the record has only the extremes."""

    def kept(index: int | None) -> Run | None:
        return None if index is None else reached.runs[index]

    if reached.values:
        return [
            _Paid(value.value[component], kept(value.run))
            for value in reached.values
            if {"each-step": value.ongoing, "last-step": value.terminated}.get(about, True)
        ]
    if about == "last-step":
        steady = (
            one for one in reached.endings if one.terminated and one.reward_min and one.reward_min == one.reward_max
        )
        return [_Paid(ending.reward_min[component], kept(ending.run)) for ending in steady]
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
    """Whether a step paid the amount, alone or on top of others."""
    with_others = {amount + rest for rest in _sums(pool - {amount, -amount})}
    return any(_is_among(each.amount, with_others) for each in paid)


def _is_among(paid: float, amounts: set[float]) -> bool:
    tolerance = 1e-6 if float(paid).is_integer() else 0.011  # texts round a third to 0.33
    return any(math.isclose(paid, amount, rel_tol=tolerance, abs_tol=1e-9) for amount in amounts)


def _refuted_by(paid: _Paid, env: Env) -> Verdict:
    return Verdict(False, f"a step paid {wording.number(paid.amount, 6)}{evidence.shown_by(env, paid.run)}")


RULE = ClaimRule(
    name="wrong-reward",
    explanation="A reward lies outside a stated range or closed list of values; a value stated for each step or for "
    "the last one is not what was paid; or a stated number of components is wrong",
    needs="run",
    read=_read,
    judge=_judge,
    wording={
        "range": "rewards lie in {stated}",
        "min": "the least reward is {stated}",
        "max": "the greatest reward is {stated}",
        "sign": "rewards are always {stated}",
        "components": "the reward has {stated} components",
        "values": "the values of the {part} are {stated}",
        "each-step": "each step pays {stated}",
        "last-step": "an episode's last step pays {stated}",
    },
)
