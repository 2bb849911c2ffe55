"""`unknown-id`: an example that makes an id which is not registered."""

from envdoc.check.claims import examples
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.ids import Ids
from envdoc.check.rule import ClaimRule
from envdoc.errors import suggest
from envdoc.model.envs import Env


def _judge(claim: Claim, env: Env, ids: Ids) -> Verdict | None:
    if claim.stated in ids.registered:
        return Verdict(True)
    if not env.spec.in_registry:  # what registers it may not have been imported
        return None
    if claim.stated in ids.makeable:
        return Verdict(True)
    namespace, _slash, name = claim.stated.rpartition("/")
    if namespace and name not in ids.makeable and not suggest(namespace, ids.namespaces):
        return None  # of a suite that is not chosen
    return Verdict(False, f"that id is not registered.{suggest(claim.stated, ids.makeable)}".rstrip("."))


RULE = ClaimRule(
    name="unknown-id",
    explanation="An example makes an id that is not registered",
    read=examples.ids,
    judge=_judge,
    wording={"id": "gym.make takes '{stated}'"},
)
