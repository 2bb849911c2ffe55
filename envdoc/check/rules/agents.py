"""`wrong-agents`: reads the stated number and names of an env's agents, and the APIs that it is said to have."""

import re
from collections.abc import Iterator

from envdoc.check.claims import Claim, Verdict, examples, header
from envdoc.check.claims.sentences import sentences
from envdoc.check.claims.values import COUNT, any_case, as_count, either
from envdoc.check.rule import ClaimRule, Ids
from envdoc.model.agents import Agents
from envdoc.model.envs import Env
from envdoc.views import agents

MAX_RUN = 10_000  # of names between two that a list spells out
_LABELLED = any_case(rf"^(?:agents|agent count|(?:number of|num\.?) (?:agents|players)): ({COUNT})(?=\.?$| \()")
_IN_PROSE = any_case(rf"\b{either('(?:env(?:ironment)?|game|it) has', 'there are')} ({COUNT}) (?:agents|players)\b")
_NAMES = re.compile(r"(?:\w+ ?= ?)?\[(.+)\]")
_PLAIN_NAME = re.compile(r"[\w{}-]+")  # what is more than a name may stand for any
_RANGE = re.compile(r"(\w*?)\[(\d{1,9}) ?[-–] ?(\d{1,9})\]")  # red_[0-80]
_ELLIPSIS = ("...", "…")


def _read(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        if found := _LABELLED.match(sentence.text):
            yield sentence.claim("count", "", found[1], as_count(found[1]), tentative=True)
        found = _IN_PROSE.search(sentence.text) if sentence.section.topic == "description" else None
        if found and sentence.says_only(*found.span()) and sentence.is_plain_fact(*found.span()):
            yield sentence.claim("count", "", found[1], as_count(found[1]), tentative=True, is_guess=True)
    for line, label, cell in header.rows(markdown):
        if label == "agents" and (listed := _NAMES.fullmatch(cell)):
            names = [name.strip(" '\"") for name in listed[1].split(",") if name.strip()]
            as_runs = _RANGE.sub(r"\1\2, ..., \1\3", ", ".join(names)).split(", ")
            if all(name in _ELLIPSIS or _PLAIN_NAME.fullmatch(name) for name in as_runs):
                yield Claim("names", "", ", ".join(names), line, as_runs)
        elif label == "parallel api" and cell.lower() in ("yes", "no"):
            yield Claim("parallel", "", "a" if cell.lower() == "yes" else "no", line)
    for found, _ in examples.calls(examples.MAKE, markdown):
        if found["api"]:
            yield Claim(
                "api", examples.as_id(found["id"]), found["api"], markdown.count("\n", 0, found.start()), tentative=True
            )


def _judge(claim: Claim, env: Env, ids: Ids) -> Verdict | None:
    if claim.about == "api":
        apis = ids.apis.get(claim.part)
        return Verdict(claim.stated in apis, f"it is registered only as {' and '.join(apis)}") if apis else None
    if not env.agents or (claim.about != "parallel" and not env.agents.are_listed):
        return None
    if claim.about == "parallel":
        return _judge_parallel(claim.stated == "a", env, env.agents)
    actual = env.agents.names
    if claim.about == "count":
        return Verdict(claim.value == len(actual), f"it has {len(actual)}")
    stated, is_whole = _spelt_out(claim.value)
    holds = set(stated) == set(actual) if is_whole else set(stated) <= set(actual)
    return Verdict(holds, f"they are {agents.label(actual)}")


def _judge_parallel(is_said_to: bool, env: Env, found: Agents) -> Verdict | None:
    if "parallel" in env.spec.apis:
        return Verdict(is_said_to, "it has one")
    if env.spec.api == "aec" and found.turns == "turn-based":  # its module may still offer one, with a wrapper
        registered = ", and it is not in the parallel registry" if env.spec.in_registry else ""
        truth = f"its metadata does not call it parallelizable{registered}"
        return Verdict(not is_said_to, truth, is_guess=not env.spec.in_registry)
    return Verdict(True) if is_said_to and env.spec.api == "aec" else None


def _spelt_out(written: list[str]) -> tuple[list[str], bool]:
    """The names, with those that `a_0, ..., a_9` stands for. And whether that is all: `a_N` may be any."""
    names, is_whole = [], True
    for before, name, after in zip(["", *written], written, [*written[1:], ""], strict=False):
        first, last = map(agents.NUMBERED_NAME.fullmatch, (before, after))
        if name not in _ELLIPSIS:
            is_formula = before in _ELLIPSIS and not re.fullmatch(r"[^\W\d]\w*?\d+", name)
            names += [] if is_formula else [name]
        elif first and last and first[1] == last[1] and int(last[2]) <= MAX_RUN:
            names += [f"{first[1]}{number}" for number in range(int(first[2]), int(last[2]))]
        else:
            is_whole = False
    return names, is_whole


WRONG_AGENTS = ClaimRule(
    name="wrong-agents",
    explanation="The stated number or names of the agents, or the APIs that the env is said to have, are not right",
    read=_read,
    judge=_judge,
    wording={
        "count": "the number of agents is {stated}",
        "names": "the agents are {stated}",
        "parallel": "the env has {stated} Parallel API",
        "api": "{part} can be made as {stated}",
    },
)
