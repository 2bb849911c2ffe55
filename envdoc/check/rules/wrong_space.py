"""`wrong-space`: a stated kind, shape, size or dtype of a space."""

from collections import Counter

from envdoc.check.claims import spaces
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.claims.literals import Literal
from envdoc.check.ids import Ids
from envdoc.check.rule import ClaimRule
from envdoc.model.envs import Env
from envdoc.model.features import Feature


def _judge(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    role = claim.part.partition(".")[0]
    if not (space := env.space(role)):
        return None
    leaf = next((leaf for leaf in env.features if leaf.key == claim.part and not leaf.within), None)
    if leaf:
        holds = _holds_for_leaf(claim, leaf)
        truth = f"it is {leaf.text}" + (", of shape ()" if leaf.values and claim.about == "shape" else "")
    else:
        holds = _holds_for_whole(claim, space.kind, env.leaves(role)) if claim.part == role else None
        truth = f"it is {space.text}"
    return None if holds is None else Verdict(holds, truth)


def _holds_for_leaf(claim: Claim, leaf: Feature) -> bool | None:
    shape = leaf.shape
    match claim.about:
        case "space":
            return fits(claim.value, leaf) and claim.value.dtype in (None, leaf.dtype)
        case "shape" if shape is not None:
            return bool(shape == claim.value)
        case "sides" if shape and len(shape) > 1:  # width and height come in either order
            return Counter(claim.value) <= Counter(shape)
        case "size" | "parts" if (
            shape is not None
        ):  # "2-dimensional" may count axes, and "4 elements" a Discrete's values
            return claim.value in (leaf.size, len(shape) if len(shape) > 1 else None, len(leaf.values) or None)
        case "count" if leaf.values:
            return bool(len(leaf.values) == claim.value)
        case "listed" if leaf.values:
            numbers_the_rows = claim.value == list(range(1, len(leaf.values) + 1))
            return all(value in leaf.values for value in claim.value) or (None if numbers_the_rows else False)
        case "kind" if leaf.continuous is not None:
            return leaf.continuous == (claim.stated == "continuous")
        case "dtype" if leaf.kind == "Box":
            return leaf.dtype == claim.stated
    return None


def _holds_for_whole(claim: Claim, kind: str, leaves: list[Feature]) -> bool | None:
    """For a Dict or a Tuple. Any other statement may be about one of its parts."""
    parts = len({leaf.key.split(".")[1] for leaf in leaves if "." in leaf.key})
    if claim.about == "space":
        return kind == claim.value.kind or any(fits(claim.value, leaf) for leaf in leaves)
    if (claim.about, kind) in (("keys", "Dict"), ("parts", "Tuple")):
        return bool(parts == claim.value)
    return True if claim.about == "size" and parts == claim.value else None


def fits(literal: Literal, leaf: Feature) -> bool:
    """Whether the literal has the leaf's kind and size. Whatever could not be read is taken to fit."""
    first = literal.first
    if literal.kind != leaf.kind:
        return False
    if leaf.kind == "Discrete":
        return not isinstance(first, int) or first == len(leaf.values)
    if leaf.kind == "MultiBinary":
        return first is None or leaf.shape == (first if isinstance(first, list) else [first])
    if leaf.kind == "MultiDiscrete":
        counts = [(high or 0) - (low or 0) + 1 for low, high in map(leaf.bounds, range(leaf.rows))]
        return not isinstance(first, list) or len(leaf.shape or []) != 1 or first == counts
    gives_only_size = not literal.low and literal.shape == [leaf.size]
    return gives_only_size or literal.shape in (None, leaf.shape)


RULE = ClaimRule(
    name="wrong-space",
    explanation="A stated kind, shape, size or dtype of a space is not the env's, or a listed action is not in it",
    read=spaces.read,
    judge=_judge,
    wording={
        "space": "the {part} is {stated}",
        "shape": "the {part} is of shape {stated}",
        "sides": "the {part} is {stated}",
        "size": "the {part} has {stated} elements",
        "count": "the {part} has {stated} possible values",
        "listed": "there is an {part} {stated}",
        "keys": "the {part} has {stated} keys",
        "parts": "the {part} is a {stated}-tuple",
        "kind": "the {part} is {stated}",
        "dtype": "the {part} is of {stated}",
    },
)
