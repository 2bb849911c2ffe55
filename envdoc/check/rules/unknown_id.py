"""`unknown-id`: an example that makes an id which is not registered."""

import re

from envdoc.check.claims import examples
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.rule import ClaimRule
from envdoc.errors import suggest
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env


def _judge(claim: Claim, env: Env, catalog: Catalog) -> Verdict | None:
    ids = {id for suite in catalog.suites for id in (*(spec.id for spec in suite.registered), *suite.other_ids)}
    if claim.stated in ids:
        return Verdict(True)
    if not env.spec.in_registry:  # what registers it may not have been imported
        return None
    known = ids | {re.sub(r"-v\d+$", "", id) for id in ids}  # an id with no version means the latest
    if claim.stated in known:
        return Verdict(True)
    namespace, _slash, name = claim.stated.rpartition("/")
    if namespace and name not in known and not suggest(namespace, {id.rpartition("/")[0] for id in ids}):
        return None  # of a suite that is not chosen
    return Verdict(False, f"that id is not registered.{suggest(claim.stated, known)}".rstrip("."))


RULE = ClaimRule(
    name="unknown-id",
    explanation="An example makes an id that is not registered",
    read=examples.ids,
    judge=_judge,
    wording={"id": "gym.make takes '{stated}'"},
)
