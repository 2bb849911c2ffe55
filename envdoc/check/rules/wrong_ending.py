"""`wrong-ending`: what the docs say of the end flags."""

from envdoc.check import evidence
from envdoc.check.claims import endings
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.claims.values import as_number
from envdoc.check.ids import Ids
from envdoc.check.rule import ClaimRule
from envdoc.model.envs import Env


def _judge(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    if not env.reached:
        return None
    seen = env.reached.endings
    if claim.about == "never":
        against = [one for one in seen if (one.terminated if claim.stated == "terminated" else one.truncated)]
        if not against:
            return Verdict(True)
        first = min(against, key=lambda ending: (ending.run is None, ending.fewest_steps))
        return Verdict(False, f"an episode was{evidence.shown_by(env, evidence.run_at(env, first.run))}")
    steps = as_number(claim.stated)
    if cut_off := [one for one in seen if one.truncated and not one.terminated]:  # when, is `wrong-limit`'s matter
        return Verdict(True) if any(one.fewest_steps <= steps <= one.most_steps for one in cut_off) else None
    # An ending that also comes sooner is the task's own, and may fall on the last step by chance.
    timed = next((one for one in seen if one.terminated and one.fewest_steps == one.most_steps == steps), None)
    if not timed:
        return None
    return Verdict(False, f"it is terminated there{evidence.shown_by(env, evidence.run_at(env, timed.run))}")


RULE = ClaimRule(
    name="wrong-ending",
    explanation='"Never terminates", or "truncated at N", is contradicted by the end flags of a run',
    needs="run",
    read=endings.read,
    judge=_judge,
    wording={"never": "an episode is never {stated}", "truncation": "an episode is truncated after {stated} steps"},
)
