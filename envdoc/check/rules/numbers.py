"""The rules for single numbers in prose: the time limit, the reward threshold and the duration of a step."""

import re
from collections.abc import Iterator
from dataclasses import replace

from envdoc.check.claims import Claim, Verdict
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.values import NUMBER, STEP, any_case, as_number, either, rounds_to
from envdoc.check.rule import ClaimRule, Ids
from envdoc.model.envs import Env
from envdoc.views import episodes

_STEPS = rf"(?:{STEP}|cycle)s\b"
# What may follow a limit. Any other word makes it a count of something else, as in "3 steps into a wall".
_LINK = either("or", "and", "if", "when", "unless", "for", "in", "by default", "per episode", "long", "have", "has")
_THEN = rf"(?: ?(?:$|[,:;()]|\.(?!\d))| {_LINK}\b)"
_SO_MANY_STEPS = rf"(?={NUMBER}[ -]{_STEPS}{_THEN})"
_SO_MANY = rf"(?={NUMBER}(?:[ -]{_STEPS})?{_THEN})"
_GO_BY = either(" (?:have|has) (?:passed|elapsed|been taken)", " pass", " elapse")
_CONSTANT = r"(?:\w+ ?= ?)?"  # as in "after MAX_TS=200 steps"
_STOPS = either("ends?", "lasts?", "runs?", "terminates?", "is over", "(?:is|are) (?:limited|capped|cut off)")
_ENDS = either(r"truncat\w+", rf"(?:episode|game)s? (?:also |always |will )?{_STOPS}", r"time[sd]?[ -]?out")
_LENGTH = either(
    r"episode(?:'s)? (?:length|duration|horizon)",
    r"(?:length|duration) of (?:the|an|each) episode",
    r"(?:(?:time|task) |^)horizon",
)
_REACHES = (
    either(" is", " reaches", " exceeds", " of", ":", " >=?") + "(?: greater than| limited to| at most| fixed at)?"
)
_MAXIMUM = either("episode[ _](?:length|steps)", "number of (?:time ?)?steps", "(?:time ?)?steps")
_LIMIT_NAME = either(r"time ?limit", "step limit", rf"max(?:imum)?\.?[ _]{_MAXIMUM}(?: per episode)?")
_LIMIT = any_case(
    rf"{_ENDS}\W+(?:[a-z]+ ){{0,3}}?(?:(?:after|at|to|for|most|of|exactly) {_CONSTANT})?{_SO_MANY_STEPS}",
    rf"{_LENGTH}{_REACHES} {_SO_MANY}",
    rf"{_LIMIT_NAME}(?:,? which)?(?: by default)?(?: is| of|:)(?: set to)? {_SO_MANY}",
    rf"\bepisodes? (?:has|have|consists? of|(?:is|are)) (?:at most |up to |a maximum of |exactly )?{_SO_MANY_STEPS}",
    rf"\b(?:at most|up to|maximum of) (?={NUMBER} {_STEPS} per episode)",
)
_ENDING_ITEM = any_case(rf"^(?:after )?(?={NUMBER} {_STEPS}{_GO_BY}?\.?$)")
_TERMINATES = any_case(r"(?:episode|game)s? (?:always |will )?(?:ends?|lasts?|terminates?) (?:after|for|exactly|\d)")
_ANOTHER_CAUSE = any_case(r"\b(if|when|once|unless|or|within|at most|up to)\b")
_UNLESS_FIRST = any_case(r"\b(if|when|once|unless|within)\b")
_AVERAGE = any_case(r"\b(average|typical(ly)?|about|around|usually|at least|random|optimal)\b")

_THRESHOLD_NAME = either(r"reward[ _]threshold", r"threshold for (?:the )?rewards?")
_THRESHOLD = any_case(rf"{_THRESHOLD_NAME}(?: is| of|:| =) (?={NUMBER})")

_WORKING = r"(?: ?= ?[^=,;]{1,40}?(?= ?=))?"  # the middle of `dt = 5 * 0.01 = 0.05`
_NO_MORE_WORKING = r"(?! ?(?:[*×x/=]|\\times|\\cdot|ms|milli))"
_DT_IS = rf"(?<![\w.(])dt{_WORKING}(?: ?=| is| of) ?({NUMBER}){_NO_MORE_WORKING}"
_STEP_LASTS = rf"\b(?i:each|every|one) (?:time ?)?step (?:lasts|is|takes|represents) ({NUMBER}) ?(?:s|seconds?)\b"
_STEP_OF = rf"\b(?i:time ?step|step (?:size|duration|length))(?: is| of|:) ({NUMBER}) ?(?:s|seconds?)\b"
_DT = re.compile(either(_DT_IS, _STEP_LASTS, _STEP_OF))
_FREQUENCY = any_case(rf"\b(?:control|policy) (?:frequency|rate)\b[^.,;\d]{{0,40}}({NUMBER}) ?Hz")
_SIMULATOR = any_case("simulat", "physics", "integrat", "internal", "sub-?step")  # its step is shorter

_SCOPED_NUMBER = re.compile(
    rf"({NUMBER})(?:[ -]?{_STEPS})?(?: (?:have|has) [a-z ]+|{_GO_BY}|(?: \(?(?:for|in) (?:the )?([\w/-]+))?)"
)
_JOINT = re.compile(r"\)?(?:, and |, | and | \()")

MIN_EPISODES = 3  # of one length, before that counts as the env's own


def _scoped(about: str, lead_in: re.Pattern[str], sentence: Sentence) -> Iterator[Claim]:
    """A claim for each number that follows the lead-in."""
    found = lead_in.search(sentence.text)
    if not found or not sentence.is_plain_fact(found.end()):
        return
    named = re.findall(r"\b(?:in|for) ([\w/-]*v\d+)\b", sentence.text[: found.start()], re.IGNORECASE)
    numbers = list(_scoped_numbers(sentence.text, found.end()))
    for number in numbers:
        stated, scope = number.groups()
        exceptions = tuple(other[2] for other in numbers if other[2] and not scope)
        is_certain = (named or sentence.opens_with(found.start())) and sentence.ends_at(number.end())
        scope = scope or next(iter(named), None)
        yield sentence.claim(about, "", stated, scope=scope, exceptions=exceptions, is_guess=not is_certain)


def _scoped_numbers(text: str, start: int) -> Iterator[re.Match[str]]:
    """From "500 for v1 and 200 for v0" or "500 (200 for v0)": each number, and what it is for."""
    position = start
    while found := _SCOPED_NUMBER.match(text, position):
        if position > start and not found[2]:
            return
        yield found
        if not (joint := _JOINT.match(text, found.end())):
            return
        position = joint.end()


def read_limits(markdown: str) -> Iterator[Claim]:
    """A claim's value says how the text has the episode end there: `truncated`, `always`, or None."""
    for sentence in sentences(markdown):
        if _AVERAGE.search(sentence.text):
            continue
        stands_alone = sentence.in_list or sentence.opens_block
        is_item = stands_alone and sentence.section.topic == "episode-end" and _ENDING_ITEM.match(sentence.text)
        for claim in _scoped("limit", _ENDING_ITEM if is_item else _LIMIT, sentence):
            before, _, after = sentence.text.partition(claim.stated)
            if "truncat" in before.lower():
                yield replace(claim, value="truncated")
            elif _TERMINATES.search(sentence.text) and not _ANOTHER_CAUSE.search(sentence.text):
                yield replace(claim, value="always")
            else:  # "ends after 10 steps if the door is shut" is about one way to end
                yield replace(claim, hedged=bool(_UNLESS_FIRST.search(after.partition(" or ")[0])))


def _judge_limit(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    steps, lengths = as_number(claim.stated), _episode_lengths(env)
    if env.limit and (env.limit.earliest <= steps <= env.limit.steps or steps == env.limit.cycles):
        return Verdict(True)
    if lengths and max(lengths) == steps and env.sample and env.sample.terminated:  # it ends itself there
        return Verdict(True) if min(lengths) == steps else None
    if claim.hedged or (env.limit and env.limit.steps * env.action_repeat == steps):
        return None
    if env.limit:
        return Verdict(False, f"it is {episodes.limit_steps(env.limit)} ({env.limit.source})")
    if not env.spec.in_registry:  # its registration, which was not used, may set the limit
        return None
    longest = max([*lengths, env.sample.unfinished_steps if env.sample else 0])
    if longest > steps:
        return Verdict(False, f"an episode ran for {longest:g} steps")
    if claim.value == "always" and env.sample and env.sample.terminated >= MIN_EPISODES and len(set(lengths)) == 1:
        return Verdict(False, f"every episode ended after {longest:g} steps")
    return None


def _episode_lengths(env: Env) -> list[float]:
    """The least and greatest lengths of whole episodes."""
    sampled = [*env.sample.lengths.min, *env.sample.lengths.max] if env.sample and env.sample.lengths else []
    endings = env.reached.endings if env.reached else []
    searched = [steps for ending in endings for steps in (ending.fewest_steps, ending.most_steps)]
    return [length for length in (*sampled, *searched) if length]


WRONG_LIMIT = ClaimRule(
    name="wrong-limit",
    explanation="A stated time limit is not the env's",
    needs="run",
    read=read_limits,
    judge=_judge_limit,
    wording={"limit": "the time limit is {stated} steps"},
)


def _read_thresholds(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        yield from _scoped("threshold", _THRESHOLD, sentence)


def _judge_threshold(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    actual = env.spec.reward_threshold
    if not env.spec.in_registry:
        return None
    if actual is None:
        return Verdict(False, f"{env.id} is registered without one")
    return Verdict(rounds_to(claim.stated, actual), f"{env.id} is registered with {actual:g}")


WRONG_THRESHOLD = ClaimRule(
    name="wrong-threshold",
    explanation="A stated reward threshold is not the registered one",
    read=_read_thresholds,
    judge=_judge_threshold,
    wording={"threshold": "the reward threshold is {stated}"},
)


def _read_durations(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        for found in _DT.finditer(sentence.text):
            is_simulators = _SIMULATOR.search(sentence.text, endpos=found.start())
            if sentence.is_plain_fact(found.start()) and not is_simulators:
                is_guess = not found[1] and not sentence.says_only(*found.span())  # `dt` itself is no mere word
                yield sentence.claim("dt", "", next(filter(None, found.groups())), is_guess=is_guess)
        if (rate := _FREQUENCY.search(sentence.text)) and sentence.is_plain_fact(*rate.span()):
            yield sentence.claim("frequency", "", rate[1], is_guess=not sentence.says_only(*rate.span()))


def _judge_dt(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    if not env.dt:
        return None
    in_hertz = claim.about == "frequency"
    durations = (env.dt, env.dt / env.action_repeat)  # the docs may speak of the steps that the env repeats
    holds = any(rounds_to(claim.stated, 1 / dt if in_hertz else dt) for dt in durations)
    return Verdict(holds, f"dt is {env.dt:g} s" + (f", or {1 / env.dt:g} Hz" if in_hertz else ""))


WRONG_DT = ClaimRule(
    name="wrong-dt",
    explanation="A stated step duration or control frequency is not the env's",
    read=_read_durations,
    judge=_judge_dt,
    wording={"dt": "a step lasts {stated} s", "frequency": "it is controlled at {stated} Hz"},
)
