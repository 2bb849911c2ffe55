"""`wrong-bound`: a stated bound of a space."""

import math

from envdoc.check.claims import bounds
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.claims.literals import Literal
from envdoc.check.claims.values import Figure, Interval
from envdoc.check.ids import Ids
from envdoc.check.rule import ClaimRule
from envdoc.check.rules.wrong_space import fits
from envdoc.model.envs import Env
from envdoc.model.features import Feature
from envdoc.plumbing import wording


def _judge(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    if claim.about in ("min", "max"):
        return _judge_cell(claim.value, claim.about == "max", env)
    leaves = [leaf for leaf in env.features if claim.part in (leaf.key, leaf.role) and leaf.low]
    if claim.about == "box":
        return _judge_box(claim.value, [leaf for leaf in leaves if fits(claim.value, leaf)])
    return _judge_range(claim, leaves[0]) if [leaf.key for leaf in leaves] == [claim.part] else None


def _judge_cell(cell: bounds.Cell, is_max: bool, env: Env) -> Verdict | None:
    feature, rows = cell.table.feature(env.features), cell.table.rows.keys()
    if not feature or feature.kind != "Box" or feature.layout != "each":
        return None
    others = [rival for rival in cell.rivals if rival.feature(env.features) is feature]
    # Of several tables for one space, only the one that alone fits it is surely about it.
    if others and (rows != set(range(feature.rows)) or any(rival.rows.keys() == rows for rival in others)):
        return None
    first = 1 if rows == set(range(1, feature.rows + 1)) else 0
    if (
        max(rows) - first >= feature.rows
        or cell.row < 0
        or (actual := feature.bounds(cell.row - first)[is_max]) is None
    ):
        return None
    truth = f"the space's is {wording.number(actual, 6)}"
    if cell.figure.agrees(actual):
        return Verdict(True)
    if feature.role == "observation" and all(map(math.isinf, (*feature.low, *feature.high))):
        # The space declares no bound at all, so the table gives those of the values. Only a value refutes them.
        seen = feature.stats.at(cell.row - first)["max" if is_max else "min"] if feature.stats else None
        if seen is None or cell.figure.agrees(seen) or (seen > cell.figure.number) != is_max:
            return None
        truth += f", and random play met {wording.number(seen, 6)}"
    return Verdict(False, truth)


def _judge_box(box: Literal, leaves: list[Feature]) -> Verdict | None:
    """A Box of another shape is `wrong-space`'s to report."""
    if not leaves or not box.low or not box.high:
        return None
    holds = any(
        _agree(box.low, leaf.low, min(leaf.low)) and _agree(box.high, leaf.high, max(leaf.high)) for leaf in leaves
    )
    return Verdict(holds, f"it is {leaves[0].text}")


def _agree(stated: list[Figure], actual: list[float], widest: float) -> bool:
    if len(stated) == 1:  # old Gym printed the widest bound for all
        return stated[0].agrees(widest)
    each = actual * len(stated) if len(actual) == 1 else actual
    return len(each) == len(stated) and all(map(Figure.agrees, stated, each))


def _judge_range(claim: Claim, leaf: Feature) -> Verdict | None:
    """A range in prose may be that of some dimensions, or of the values that occur in a wider space."""
    stated: Interval = claim.value
    low, high = min(leaf.low), max(leaf.high)
    pairs = {(low, high), *map(leaf.bounds, range(leaf.rows))}
    if any(least is not None and most is not None and stated.agrees(least, most) for least, most in pairs):
        return Verdict(True)
    if claim.hedged or leaf.kind not in ("Box", "Discrete"):
        return None
    if leaf.values and _may_name_values(claim, leaf.values):
        return None
    space = Interval(Figure(low), Figure(high))
    if leaf.role == "action" or not (space.contains(stated.low.number) and space.contains(stated.high.number)):
        return Verdict(False, f"it is {leaf.text}")
    seen = [value for value in (*leaf.stats.min, *leaf.stats.max) if value is not None] if leaf.stats else []
    if outside := [value for value in seen if not stated.contains(value)]:
        return Verdict(False, f"it is {leaf.text}, and random play met {wording.number(outside[0], 6)}")
    return None


def _may_name_values(claim: Claim, values: range) -> bool:
    """Whether it leaves out its end, or gives what the actions stand for, such as the forces -1 to 1."""
    stated: Interval = claim.value
    is_half_open = claim.stated.endswith(")") and stated.agrees(values.start, values.stop)
    return is_half_open or stated.low.number < values.start


RULE = ClaimRule(
    name="wrong-bound",
    explanation="A bound in a table of dimensions, in a `Box(...)` or in prose is not the space's",
    read=bounds.read,
    judge=_judge,
    wording={
        "min": "the minimum of {part} is {stated}",
        "max": "the maximum of {part} is {stated}",
        "box": "the bounds of the {part} are {stated}",
        "range": "the {part} lies in {stated}",
    },
)
