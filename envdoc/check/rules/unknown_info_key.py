"""`unknown-info-key`: a documented key that `info` does not have."""

from envdoc.check.claims import info
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.ids import Ids
from envdoc.check.rule import ClaimRule
from envdoc.model.envs import Env
from envdoc.plumbing import wording


def _judge(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    if not env.sample:
        return None
    key, seen = (
        claim.stated,
        list(dict.fromkeys([*env.sample.info_keys, *(env.reached.info_keys if env.reached else [])])),
    )
    if any(key in (name, name.rpartition(".")[2]) for name in seen):
        return Verdict(True)
    # A key that the code mentions, whole or as the start of an f-string, may come in a state that was not reached.
    if claim.hedged or any(key == text or (text[-1] in "_/" and key.startswith(text)) for text in env.code_strings):
        return None
    steps, keys = (
        wording.count(env.sample.steps + (env.reached.steps if env.reached else 0), "step"),
        wording.listed(seen) or "none",
    )
    return Verdict(False, f"it was not seen in {steps}, nor in the env's code. Keys seen: {keys}")


RULE = ClaimRule(
    name="unknown-info-key",
    explanation="A documented key of `info` was not seen, and the env's code does not mention it",
    needs="run",
    read=info.read,
    judge=_judge,
    wording={"info": "info has the key '{stated}'"},
)
