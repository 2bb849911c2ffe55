"""`wrong-limit`, `wrong-threshold` and `wrong-dt`: single numbers stated in prose."""

from envdoc.check.claims import numbers
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.claims.values import as_number, rounds_to
from envdoc.check.ids import Ids
from envdoc.check.rule import ClaimRule
from envdoc.model.envs import Env
from envdoc.views import phrases

MIN_EPISODES = 3  # of one length, before that counts as the env's own


def _judge_limit(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    steps, lengths = as_number(claim.stated), _episode_lengths(env)
    if env.limit and (env.limit.shortest or env.limit.steps) <= steps <= env.limit.steps:
        return Verdict(True)
    if lengths and max(lengths) == steps and env.sample and env.sample.terminated:  # it ends itself there
        return Verdict(True) if min(lengths) == steps else None
    if claim.hedged or (env.limit and env.limit.steps * env.action_repeat == steps):
        return None
    if env.limit:
        return Verdict(False, f"it is {phrases.limit_steps(env.limit)} ({env.limit.source})")
    if not env.spec.in_registry:  # its registration, which was not used, may set the limit
        return None
    longest = max([*lengths, env.sample.unfinished_steps if env.sample else 0])
    if longest > steps:
        return Verdict(False, f"an episode ran for {longest:g} steps")
    if claim.value == "always" and env.sample and env.sample.terminated >= MIN_EPISODES and len(set(lengths)) == 1:
        return Verdict(False, f"every episode ended after {longest:g} steps")
    return None


def _episode_lengths(env: Env) -> list[float]:
    """The least and greatest lengths of whole episodes."""
    sampled = [*env.sample.lengths.min, *env.sample.lengths.max] if env.sample and env.sample.lengths else []
    endings = env.reached.endings if env.reached else []
    searched = [steps for ending in endings for steps in (ending.fewest_steps, ending.most_steps)]
    return [length for length in (*sampled, *searched) if length]


def _judge_threshold(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    actual = env.spec.reward_threshold
    if not env.spec.in_registry:
        return None
    if actual is None:
        return Verdict(False, f"{env.id} is registered without one")
    return Verdict(rounds_to(claim.stated, actual), f"{env.id} is registered with {actual:g}")


def _judge_dt(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    if not env.dt:
        return None
    in_hertz = claim.about == "frequency"
    durations = (env.dt, env.dt / env.action_repeat)  # the docs may speak of the steps that the env repeats
    holds = any(rounds_to(claim.stated, 1 / dt if in_hertz else dt) for dt in durations)
    return Verdict(holds, f"dt is {env.dt:g} s" + (f", or {1 / env.dt:g} Hz" if in_hertz else ""))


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
    explanation="A stated step duration or control frequency is not the env's",
    read=numbers.durations,
    judge=_judge_dt,
    wording={"dt": "a step lasts {stated} s", "frequency": "it is controlled at {stated} Hz"},
)
