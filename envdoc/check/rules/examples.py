"""The rules for examples that would not run: an id that is not registered, and the values of `step` and `reset`."""

import re
from collections.abc import Iterator

from envdoc.check.claims import Claim, Verdict, examples
from envdoc.check.rule import ClaimRule, Ids
from envdoc.errors import suggest
from envdoc.model.envs import Env

_RESULTS = {"step": "observation, reward, terminated, truncated, info", "reset": "observation, info"}
_RESULTS["last"] = _RESULTS["step"]
_OBSERVATION = re.compile(r"n?_?(obs|observation|state)s?")


def _read_ids(markdown: str) -> Iterator[Claim]:
    registered_here = re.findall(r"""\bregister\(\s*(?:id ?= ?)?["']([^"']+)""", markdown)
    for found, _ in examples.calls(examples.MAKE, markdown):
        if found["id"] not in registered_here:
            yield Claim("id", "", found["id"], markdown.count("\n", 0, found.start("id")), found["api"])


def _judge_id(claim: Claim, env: Env, ids: Ids) -> Verdict | None:
    if (examples.as_id(claim.stated) if claim.value else claim.stated) in ids.registered:
        return Verdict(True)
    if not env.spec.in_registry:  # what registers it may not have been imported
        return None
    if claim.stated in ids.makeable:
        return Verdict(True)
    namespace, _slash, name = claim.stated.rpartition("/")
    if namespace and name not in ids.makeable and not suggest(namespace, ids.namespaces):
        return None  # of a suite that is not chosen
    similar = suggest(claim.stated, ids.makeable)  # with none, it may be a placeholder or another package's id
    return Verdict(False, f"that id is not registered.{similar}".rstrip("."), is_guess=not similar)


UNKNOWN_ID = ClaimRule(
    name="unknown-id",
    explanation="An example makes an id that is not registered",
    read=_read_ids,
    judge=_judge_id,
    wording={"id": "make takes '{stated}'"},
)


def _read_results(markdown: str) -> Iterator[Claim]:
    for found in examples.unpackings(markdown):
        count = len(found.targets)
        if count > 1:
            is_guess = found.is_for_old_gym or not found.section.is_current
            yield Claim("results", found.call, str(count), found.line, found.is_aec, is_guess=is_guess)
        elif found.call == "reset" and _OBSERVATION.fullmatch(found.targets[0]):  # it runs, but the name misleads
            yield Claim("observation-alone", found.call, "1", found.line, found.is_aec, is_guess=True)


def _judge_results(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    """An env that was played has given what its API asks for."""
    if not env.sample or (claim.part == "last" and not env.spec.has_spaces_by_agent):
        return None
    if claim.value and claim.part != "last":
        return Verdict(False, "in the AEC API it gives nothing, and `last` has the results")
    results = _RESULTS[claim.part]
    count = len(results.split())
    return Verdict(int(claim.stated) == count, f"it gives {count} values: {results}")


WRONG_EXAMPLE = ClaimRule(
    name="wrong-example",
    explanation="An example takes another number of values from `step`, `reset` or `last` than they give",
    needs="run",
    read=_read_results,
    judge=_judge_results,
    wording={"results": "{part} gives {stated} values", "observation-alone": "{part} gives the observation alone"},
)
