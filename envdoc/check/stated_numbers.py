"""`wrong-limit`, `wrong-threshold` and `wrong-dt`: single numbers stated in prose."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from envdoc.check.claim import Claim, Verdict
from envdoc.check.sentences import NUMBER, Sentence, as_number, rounds_to, scoped_numbers, sentences
from envdoc.model.envs import Env
from envdoc.views import phrases

_STEPS = r"(?:time ?-?|env(?:ironment)? |agent )?steps\b"
_NOT_STEPS = r"(?! ?(?:s\b|ms\b|sec|min|frame|[*x×/]|times|consecutive))"
_LIMIT = re.compile(
    rf"(?:truncat\w+|episodes? (?:ends?|lasts?|is (?:limited|capped|cut off))|times? out)\W+(?:[a-z]+ ){{0,3}}?"
    rf"(?:after|at|to|for|most) (?={NUMBER} {_STEPS}(?! (?:without|with no|of|in a row|since|outside)))"
    rf"|(?:episode(?:'s)? (?:length|duration)|(?:length|duration) of (?:the|an|each) episode)"
    rf" (?:is|reaches|exceeds)(?: greater than| limited to| at most)? (?={NUMBER}{_NOT_STEPS})"
    rf"|(?:time ?limit|step limit|max(?:imum)?[ _](?:episode[ _](?:length|steps)|number of steps))"
    rf"(?:,? which)?(?: by default)?(?: is| of|:)(?: set to)? (?={NUMBER}{_NOT_STEPS})",
    re.IGNORECASE,
)
_THRESHOLD = re.compile(
    rf"(?:reward[ _]threshold|threshold for (?:the )?rewards?)(?: is| of|:| =) (?={NUMBER})", re.IGNORECASE
)
_DT = re.compile(
    rf"(?<![\w.(])dt(?: ?= ?[^=,;]{{1,40}}?(?= ?=))?(?: ?=| is| of) ?({NUMBER})"
    rf"(?! ?(?:[*×x/=]|\\times|\\cdot|ms|milli))"
    rf"|\b(?i:each|every|one) (?:time ?)?step (?:lasts|is|takes|represents) ({NUMBER}) ?(?:s|seconds?)\b"
)
_SIMULATOR = re.compile(r"simulat|physics|integrat|internal|sub-?step", re.IGNORECASE)  # its step is shorter
_AVERAGE = re.compile(r"\b(average|typical(ly)?|about|around|usually|at least|random|optimal)\b", re.IGNORECASE)


def claims(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        if not _AVERAGE.search(sentence.text):
            yield from _scoped("wrong-limit", "the time limit is {} steps", _LIMIT, _judge_limit, sentence)
        yield from _scoped("wrong-threshold", "the reward threshold is {}", _THRESHOLD, _judge_threshold, sentence)
        for found in _DT.finditer(sentence.text):
            is_simulators = _SIMULATOR.search(sentence.text, endpos=found.start())
            if sentence.is_plain_fact(found.start()) and not is_simulators:
                stated = found[1] or found[2]
                yield Claim(
                    "wrong-dt", sentence.line_of(stated), f"a step lasts {stated} s", partial(_judge_dt, stated)
                )


def _scoped(
    rule: str, says: str, pattern: re.Pattern[str], judge: Callable[[str, Env], Verdict | None], sentence: Sentence
) -> Iterator[Claim]:
    found = pattern.search(sentence.text)
    if not found or not sentence.is_plain_fact(found.end()):
        return
    named = re.findall(r"\b(?:in|for) ([\w/-]*v\d+)\b", sentence.text[: found.start()], re.IGNORECASE)
    numbers = list(scoped_numbers(sentence.text[found.end() :]))
    for stated, scope in numbers:
        yield Claim(
            rule,
            sentence.line_of(stated),
            says.format(stated),
            partial(judge, stated),
            scope or next(iter(named), None),
            exceptions=tuple(other for _, other in numbers if other and not scope),
        )


def _judge_limit(stated: str, env: Env) -> Verdict | None:
    steps, sample = as_number(stated), env.sample
    lengths = [*(sample.lengths.max if sample.lengths else []), sample.unfinished_steps] if sample else []
    longest = max(filter(None, lengths), default=0)
    if env.limit and (env.limit.shortest or env.limit.steps) <= steps <= env.limit.steps:
        return Verdict(True, "")
    if longest == steps and sample and sample.terminated:  # it ends itself there, by termination
        return None
    if env.limit:
        return Verdict(False, f"it is {phrases.limit_steps(env.limit)} ({env.limit.source})")
    return Verdict(False, f"an episode ran for {longest:g} steps") if longest > steps else None


def _judge_threshold(stated: str, env: Env) -> Verdict:
    actual = env.spec.reward_threshold
    if actual is None:
        return Verdict(False, f"{env.id} is registered without one")
    return Verdict(rounds_to(stated, actual), f"{env.id} is registered with {actual:g}")


def _judge_dt(stated: str, env: Env) -> Verdict | None:
    return None if env.dt is None else Verdict(rounds_to(stated, env.dt), f"dt is {env.dt:g} s")
