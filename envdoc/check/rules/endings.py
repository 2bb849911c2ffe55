"""`wrong-ending`: reads what a text says of the end flags, and judges it."""

import math
from collections.abc import Iterator
from dataclasses import replace

from envdoc.check.claims import UNCONFIRMED, Claim, Verdict
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.values import any_case, as_number, either
from envdoc.check.rule import ClaimRule, Ids, run_at, shown_by
from envdoc.check.rules.numbers import read_limits
from envdoc.model.envs import Env
from envdoc.model.runs import Reached

_NEVER = either("never(?: be| gets?)?", "(?:does|do|will) not", "doesn't", "won't")
_FLAGS = {
    "terminated": any_case(
        rf"\b{_NEVER} terminate[sd]?\b",
        r"\bterminated(?: flag)? is always false",
        r"(?:\b(?:there is|there are|has|have) |^)no (?:terminal states?|termination(?: conditions?)?)(?=[.,:;]|$)",
        r"^termination: (?:none|never)\b",
    ),
    "truncated": any_case(rf"\b{_NEVER} truncate[sd]?\b", r"\btruncated(?: flag)? is always false"),
}
_QUALIFIED = any_case(
    r"\b(if|when|while|unless|until|except|before|early|as long as|other than|upon|on|at|for|by|due to)\b",
    r"\b(itself|own|wrapper|but|however)\b",
)
_GOAL = any_case(r"\b(goal|target|succe\w+|reach\w*|arriv\w+|solv\w+|complet\w+|deliver\w*|wins?|won)\b")
_OF_TIME = any_case(r"reach\w* (the |a )?(max|time|limit|\d)", r"\b(steps?|limit|length)\b[^.,]* (reach|complet)")
_EXPLAINS = any_case(r"\bby default\b", r"[,;:]? (?:since|because|so|and|it)\b.*", r"[;:] .*")


def _read(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        if sentence.section.topic not in ("episode-end", "description"):
            continue
        for flag, pattern in _FLAGS.items():
            found = pattern.search(sentence.text)
            if not found or not sentence.is_plain_fact(*found.span()):
                continue
            before, after = sentence.text[: found.start()], _EXPLAINS.sub("", sentence.text[found.end() :])
            if not _QUALIFIED.search(before.lower().replace("by default", "") + after):
                yield sentence.claim(
                    "never", "", flag, at=found[0].split()[-1], is_guess=not sentence.says_only(*found.span())
                )
    yield from _read_goals([one for one in sentences(markdown) if one.section.topic == "episode-end"])
    for claim in read_limits(markdown):
        if claim.value == "truncated":
            yield replace(claim, about="truncation")


def _read_goals(found: list[Sentence]) -> Iterator[Claim]:
    """That success terminates, unless the text lets it truncate too."""
    of_goals = [(one, f"{one.introduction} {one.text}".lower()) for one in found if _GOAL.search(one.text)]
    said = [(one, words) for one, words in of_goals if not _OF_TIME.search(one.text)]
    if not any("truncat" in words for _, words in said):
        for sentence, words in said:
            if "terminat" in words and sentence.is_plain_fact(0):
                yield sentence.claim("goal", "", "terminates", at="erminat", tentative=True)
                return


def _judge_goal(env: Env, reached: Reached) -> Verdict | None:
    """A truncation before the time limit is the goal if `info` calls it a success, or it pays most."""
    if any(ending.terminated and reached.is_success(ending) for ending in reached.endings):
        return None
    limit = env.limit.earliest if env.limit else math.inf
    for ending in (one for one in reached.endings if not one.terminated and one.fewest_steps < limit):
        run = run_at(env, ending.run)
        pays_most = run and reached.reward_min < run.reward == reached.reward_max
        if reached.is_success(ending) or (
            pays_most and all(one.reward_max < reached.reward_max for one in reached.endings if one.terminated)
        ):
            return Verdict(False, f"it is truncated there, and not terminated{shown_by(env, run)}")
    return None


def _judge(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    if not env.reached:
        return None
    if claim.about == "goal":
        return _judge_goal(env, env.reached)
    seen = env.reached.endings
    if claim.about == "never":
        against = [one for one in seen if (one.terminated if claim.stated == "terminated" else one.truncated)]
        if not against:  # only a table of all transitions shows that something never happens
            is_shown = claim.stated == "terminated" and env.transitions and not env.transitions.terminal
            return Verdict(True) if is_shown else UNCONFIRMED
        first = min(against, key=lambda ending: (ending.run is None, ending.fewest_steps))
        return Verdict(False, f"an episode was{shown_by(env, run_at(env, first.run))}")
    steps = as_number(claim.stated)
    if cut_off := [one for one in seen if one.truncated and not one.terminated]:  # when, is `wrong-limit`'s matter
        return Verdict(True) if any(one.fewest_steps <= steps <= one.most_steps for one in cut_off) else None
    # An ending that also comes sooner is the task's own, and may fall on the last step by chance.
    timed = next((one for one in seen if one.terminated and one.fewest_steps == one.most_steps == steps), None)
    if not timed:
        is_limit = (
            env.limit and env.limit.terminates and env.limit.steps == steps and not any(one.truncated for one in seen)
        )
        return Verdict(False, "it is terminated there") if is_limit else None
    return Verdict(False, f"it is terminated there{shown_by(env, run_at(env, timed.run))}")


WRONG_ENDING = ClaimRule(
    name="wrong-ending",
    explanation='"Never terminates", "terminates at the goal" or "truncated at N" is contradicted by a run',
    needs="run",
    read=_read,
    judge=_judge,
    wording={
        "goal": "an episode {stated} at the goal",
        "never": "an episode is never {stated}",
        "truncation": "an episode is truncated after {stated} steps",
    },
)
