"""`wrong-limit`, `wrong-threshold` and `wrong-dt`: single numbers stated in prose."""

from envdoc.check.claims import numbers
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.claims.values import as_number, rounds_to
from envdoc.check.rule import ClaimRule
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.views import phrases


def _judge_limit(claim: Claim, env: Env, _: Catalog) -> Verdict | None:
    steps, sample = as_number(claim.stated), env.sample
    lengths = [*(sample.lengths.max if sample.lengths else []), sample.unfinished_steps] if sample else []
    longest = max(filter(None, lengths), default=0)
    if env.limit and (env.limit.shortest or env.limit.steps) <= steps <= env.limit.steps:
        return Verdict(True)
    if longest == steps and sample and sample.terminated:  # it ends itself there, by termination
        return None
    if env.limit:
        return Verdict(False, f"it is {phrases.limit_steps(env.limit)} ({env.limit.source})")
    return Verdict(False, f"an episode ran for {longest:g} steps") if longest > steps else None


def _judge_threshold(claim: Claim, env: Env, _: Catalog) -> Verdict:
    actual = env.spec.reward_threshold
    if actual is None:
        return Verdict(False, f"{env.id} is registered without one")
    return Verdict(rounds_to(claim.stated, actual), f"{env.id} is registered with {actual:g}")


def _judge_dt(claim: Claim, env: Env, _: Catalog) -> Verdict | None:
    return None if env.dt is None else Verdict(rounds_to(claim.stated, env.dt), f"dt is {env.dt:g} s")


LIMIT = ClaimRule(
    name="wrong-limit",
    explanation="A stated time limit is not the env's",
    needs="run",
    read=numbers.limits,
    judge=_judge_limit,
    wording={"limit": "the time limit is {stated} steps"},
)
THRESHOLD = ClaimRule(
    name="wrong-threshold",
    explanation="A stated reward threshold is not the registered one",
    read=numbers.thresholds,
    judge=_judge_threshold,
    wording={"threshold": "the reward threshold is {stated}"},
)
DT = ClaimRule(
    name="wrong-dt",
    explanation="A stated step duration is not the env's",
    read=numbers.durations,
    judge=_judge_dt,
    wording={"dt": "a step lasts {stated} s"},
)
