"""`wrong-space`: a stated shape, size or kind of space."""

import re
from typing import Any

from envdoc.check.claims import spaces
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.claims.phrases import SHAPE
from envdoc.check.claims.values import as_shape, evaluate
from envdoc.check.rule import ClaimRule
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.features import Feature


def _judge(claim: Claim, env: Env, _: Catalog) -> Verdict | None:
    if claim.about == "space":
        kind, arguments = claim.value
        return _judge_literal(kind, arguments, claim.part, env)
    leaves = env.leaves(claim.part)
    if [leaf.key for leaf in leaves] != [claim.part]:  # of a Dict or a Tuple, it may be about any part
        return None
    if (holds := _holds(claim, leaves[0])) is None:
        return None
    return Verdict(holds, f"it is {leaves[0].text}" + (", of shape ()" if leaves[0].values else ""))


def _holds(claim: Claim, leaf: Feature) -> bool | None:
    if claim.about == "shape" and leaf.shape is not None:
        return bool(leaf.shape == claim.value)
    if claim.about == "size" and leaf.shape is not None:
        counts_axes = len(leaf.shape) > 1 and claim.value == len(leaf.shape)  # "a 2-dimensional ndarray"
        return bool(counts_axes or claim.value == leaf.size)
    if claim.about == "count" and leaf.values:
        return bool(len(leaf.values) == claim.value)
    if claim.about == "kind" and leaf.continuous is not None:
        return leaf.continuous == (claim.stated == "continuous")
    return None


def _judge_literal(kind: str, arguments: str | None, role: str, env: Env) -> Verdict | None:
    if not (space := env.space(role)):
        return None
    if kind in ("Tuple", "Dict"):
        return Verdict(space.kind == kind, f"it is {space.text}")
    return Verdict(
        any(leaf.kind == kind and _fits(arguments, leaf) for leaf in env.leaves(role)), f"it is {space.text}"
    )


def _fits(arguments: str | None, leaf: Feature) -> bool:
    """Whatever can't be read in the call is taken to fit."""
    inside = (arguments or "()")[1:-1]
    first = _read(re.split(r",(?![^[]*\])", inside)[0].removeprefix("n="))
    if leaf.kind == "Discrete":
        return not isinstance(first, int) or first == len(leaf.values)
    if leaf.kind == "MultiBinary":
        return first is None or leaf.shape == (first if isinstance(first, list) else [first])
    if leaf.kind == "MultiDiscrete":
        counts = [(high or 0) - (low or 0) + 1 for low, high in map(leaf.bounds, range(leaf.rows))]
        return not isinstance(first, list) or len(leaf.shape or []) != 1 or first == counts
    if isinstance(first, int) and inside.strip(" ,").isdigit():  # old Gym printed Box(4,)
        return first == leaf.size
    shape = re.search(rf"(?<![\w\]]){SHAPE}(?=\s*(,\s*(dtype|np|float|u?int|<)|$))", inside)
    return not shape or leaf.shape == as_shape(shape[0])


def _read(text: str) -> Any:
    try:
        return evaluate(text)
    except ValueError:
        return None


RULE = ClaimRule(
    name="wrong-space",
    explanation="A stated shape, size or kind of space is not the env's",
    read=spaces.read,
    judge=_judge,
    wording={
        "space": "the {part} is {stated}",
        "shape": "the {part} is of shape {stated}",
        "size": "the {part} has {stated} elements",
        "count": "the {part} is one of {stated} actions",
        "kind": "the {part} is {stated}",
    },
)
