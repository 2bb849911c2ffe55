"""`wrong-bound`: a stated bound of a space."""

import math

from envdoc.check.claims import bounds
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.rule import ClaimRule
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.plumbing import wording

AS_GOOD_AS_INFINITE = 3e38  # float32's largest, which envs use for "no bound"


def _judge(claim: Claim, env: Env, _: Catalog) -> Verdict | None:
    cell: bounds.Cell = claim.value
    feature, rows = cell.table.feature(env.features), cell.table.rows.keys()
    if not feature or feature.kind != "Box" or feature.layout != "each":
        return None
    others = [rival for rival in cell.rivals if rival.feature(env.features) is feature]
    # Of several tables for one space, only the one that alone fits it is surely about it.
    if others and (rows != set(range(feature.rows)) or any(rival.rows.keys() == rows for rival in others)):
        return None
    first = 1 if rows == set(range(1, feature.rows + 1)) else 0
    if max(rows) - first >= feature.rows or cell.row < 0:
        return None
    if (actual := feature.bounds(cell.row - first)[claim.about == "max"]) is None:
        return None
    both_infinite = min(abs(cell.number), abs(actual)) > AS_GOOD_AS_INFINITE and cell.number * actual > 0
    holds = both_infinite or math.isclose(cell.number, actual, rel_tol=1e-6, abs_tol=cell.slack)
    return Verdict(holds, f"the space's is {wording.number(actual, 6)}")


RULE = ClaimRule(
    name="wrong-bound",
    explanation="A Min or Max in a table of dimensions is not the space's",
    read=bounds.read,
    judge=_judge,
    wording={"min": "the minimum of {part} is {stated}", "max": "the maximum of {part} is {stated}"},
)
