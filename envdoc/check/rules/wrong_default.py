"""`wrong-default`: a stated default of an argument."""

import math
import re
from typing import Any

from envdoc.check.claims import defaults
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.claims.phrases import NUMBER
from envdoc.check.claims.values import evaluate, rounds_to
from envdoc.check.ids import Ids
from envdoc.check.rule import ClaimRule
from envdoc.model.envs import Env
from envdoc.plumbing import secrets


def _judge(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    constructors = env.code.passed_on | env.defaults
    if claim.hedged and not _is_meant_as_default(claim, constructors):
        return None
    of_make = {"max_episode_steps": str(env.spec.max_episode_steps)}
    actual = (of_make | constructors | env.spec.kwargs).get(claim.part)
    holds = agrees(claim.stated, actual)
    return None if holds is None else Verdict(holds, f"{env.id} is made with {actual}")


def _is_meant_as_default(claim: Claim, constructors: dict[str, str | None]) -> bool:
    """`hard=True` may show a setting to try. It is a default if it repeats the constructor's, or all its like do."""
    others: dict[str, str] = claim.value or {}
    all_are_defaults = bool(others) and all(agrees(stated, constructors.get(name)) for name, stated in others.items())
    return all_are_defaults or bool(agrees(claim.stated, constructors.get(claim.part)))


def agrees(stated: str, actual: str | None) -> bool | None:
    """Whether a value in a text is the one that the source text `actual` gives. None if either can't be read."""
    if secrets.MASK in (actual or ""):  # the record hides a secret there
        return None
    if actual and stated.isidentifier() and actual[0] in "'\"" and stated.islower():  # a string without its quotes
        stated = repr(stated)
    try:
        said, real = evaluate(stated), evaluate(actual or "")
    except ValueError:
        return None
    if re.fullmatch(NUMBER, stated.strip()) and isinstance(real, int | float):
        return rounds_to(stated.strip(), real)
    return _equal(said, real)


def _equal(said: Any, real: Any) -> bool | None:
    if real is None:  # often stands for a default that the constructor works out
        return True if said is None else None
    if isinstance(said, list) and isinstance(real, list):
        parts = list(map(_equal, said, real))
        return False if len(said) != len(real) or False in parts else None if None in parts else True
    if isinstance(said, str) and isinstance(real, str):
        if real == said or real.endswith(f"/{said}"):
            return True
        return None if real.startswith(("~", ".")) or "/" in real else False  # a path is stored in a portable form
    if isinstance(said, int | float) and isinstance(real, int | float):
        return math.isclose(said, real, rel_tol=1e-6)
    return False if said is None else None


RULE = ClaimRule(
    name="wrong-default",
    explanation="A stated default is not what the id is made with",
    read=defaults.read,
    judge=_judge,
    wording={"default": "{part} defaults to {stated}"},
)
