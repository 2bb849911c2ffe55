"""Converts what older versions of the catalog stored, as a file is opened. No other code knows of them.

The lock and the baseline stored some of the same things, so their readers build on this.
"""

import contextlib
import math
import re
from typing import Any, Self

from pydantic import ValidationError, model_validator

from envdoc.model.base import Number, Record
from envdoc.model.behaviour import Sample
from envdoc.model.fingerprints import Checkpoint, Fingerprint
from envdoc.model.scores import RANDOM, RANDOM_LEGAL, Score

# Up to version 2, a timer went by its stage and its place there.
_TIMERS = {
    "sample 1": "sample",
    "sample 2": "sample overtime",
    "randomness 1": "recordings",
    "randomness 2": "fresh replays",
    "randomness 3": "reseeded replays",
    "randomness 4": "native replays",
    "openings 1": "openings",
    "search 1": "search",
    "search 2": "confirming",
    "limit 1": "long episode",
    "limit 2": "longest truncation",
    "limit 3": "shortest truncation",
    "rollouts 1": "random runs",
    "rollouts 2": "random run 11",
    "rollouts 3": "random run 2011",
    "rollouts 4": "random run 4011",
}
_ROLE = r"the (?P<part>observation|action)"
# Version 1 knows a finding by an English statement.
# By rule: a statement's pattern, and its key. The first that fits is used.
_FINDING_KEYS = {
    "wrong-space": [
        (rf"{_ROLE} is of shape (?P<value>.*)", "shape:{part}={value}"),
        (rf"{_ROLE} is one of (?P<value>\w+) actions", "count:{part}={value}"),
        (rf"{_ROLE} is a \w+ (?:of|with) (?P<value>\w+) \w+", "size:{part}={value}"),
        (rf"{_ROLE} is a (?P<value>\w+?)(?i:[- ]dimensional|[- ]element|-?D) .*", "size:{part}={value}"),
        (rf"{_ROLE} is (?P<value>discrete|continuous)", "kind:{part}={value}"),
        (rf"{_ROLE} is (?P<value>.*)", "space:{part}={value}"),
    ],
    "wrong-bound": [
        (r"the (?P<side>min|max)imum of (?P<part>\w+) (?P<row>\S+) is (?P<value>.*)", "{side}:{part}[{row}]={value}")
    ],
    "wrong-default": [(r"(?P<part>.*?) defaults to (?P<value>.*)", "default:{part}={value}")],
    "wrong-limit": [(r"the time limit is (?P<value>.*) steps", "limit={value}")],
    "wrong-threshold": [(r"the reward threshold is (?P<value>.*)", "threshold={value}")],
    "wrong-dt": [(r"a step lasts (?P<value>.*) s", "dt={value}")],
    "unknown-info-key": [(r"info has the key '(?P<value>.*)'", "info={value}")],
    "unknown-id": [(r"gym\.make takes '(?P<value>.*)'", "id={value}")],
    "implausible-stats": [
        (r"(?P<part>.*): (?P<lower>\w+) is above (?P<upper>\w+)", "{part}:{lower}>{upper}"),
        (r"(?P<part>.*): (?P<value>\w+) is not finite", "{part}:{value}"),
        (r"(?P<part>.*): std is negative", "{part}:std<0"),
        (r"(?P<part>.*): std is too small .*", "{part}:flat"),
    ],
    "unfit-note": [
        (r"the note names '(?P<part>.*?)', but .*", "names:{part}"),
        (r"the note names index (?P<row>\S+) of (?P<part>.*?), which is .*", "names:{part}[{row}]"),
        (r"it cannot be made: .*", "variant"),
        (r"it failed: .*", "policy"),
    ],
}


class Rollout(Record):
    """A random run's fingerprint up to version 2. Each list has a value for each checkpoint."""

    seed: int
    steps: list[int]
    reward: list[Number]
    observation: list[Number]
    episodes: list[int]

    @model_validator(mode="after")
    def _lists_fit(self) -> Self:
        if not len(self.steps) == len(self.reward) == len(self.observation) == len(self.episodes):
            raise ValueError("steps, reward, observation and episodes need a value for each checkpoint")
        return self

    def converted(self) -> Fingerprint:
        rows = zip(self.steps, self.reward, self.observation, self.episodes, strict=True)
        checkpoints = [Checkpoint(step, total=paid, signature=seen, endings=ends) for step, paid, seen, ends in rows]
        return Fingerprint(seed=self.seed, checkpoints=checkpoints)


class _Rollouts(Record):
    rollouts: list[Rollout]


def cutoffs(effort: dict[str, int]) -> dict[str, int]:
    found = {_TIMERS.get(timer, timer): count for timer, count in effort.items()}
    if "limit 1" in effort:  # where no long episode was needed, the next timer was the first
        found.setdefault("longest truncation", effort["limit 1"])
    return found


def env(stored: Any) -> Any:
    """The data of a catalog's env in today's form. What has the wrong shape is left for validation to name."""
    if not isinstance(stored, dict):
        return stored
    data = dict(stored)
    if "spec" in data:
        data["spec"] = registration(data["spec"])
    if "rollouts" in data:
        data["fingerprints"] = [run.converted() for run in _Rollouts(rollouts=data.pop("rollouts")).rollouts]
    if isinstance(data.get("effort"), dict):
        data["cutoffs"] = cutoffs(data.pop("effort"))
    if isinstance(data.get("remarks"), list):
        data["remarks"] = [_remark(text) if isinstance(text, str) else text for text in data["remarks"]]
    with contextlib.suppress(ValidationError):
        samples = (Sample.model_validate(data[key]) for key in ("sample", "policy_sample") if data.get(key))
        data.setdefault("scores", list(map(_score, samples)))
    if isinstance(data.get("variants"), dict):
        data["variants"] = {name: _variant(name, record) for name, record in data["variants"].items()}
    return data


def registration(stored: Any) -> Any:
    """Up to version 2, a registration says only whether it is for a vector env alone."""
    if not isinstance(stored, dict) or "vector_only" not in stored:
        return stored
    data = dict(stored)
    data["apis"] = ["vector" if data.pop("vector_only") else "gymnasium"]
    return data


def _score(sample: Sample) -> Score:
    """Up to version 2, a policy's returns are only those of its sample."""
    policy = RANDOM_LEGAL if sample.policy == RANDOM and sample.masked else sample.policy
    returns, count = sample.returns, sample.terminated + sample.truncated
    if not returns or None in (*returns.mean, *returns.std, *returns.min, *returns.max):
        return Score(policy=policy, episodes=count, unfinished_steps=0 if count else sample.unfinished_steps)
    has_error = count > 1 and any([*returns.min, *returns.max])
    stderr = [(std or 0) / math.sqrt(count - 1) for std in returns.std] if has_error else []
    figures = {"mean": returns.mean, "stderr": stderr, "least": returns.min, "greatest": returns.max}
    return Score.model_validate({"policy": policy, "episodes": count} | figures)


def _variant(name: str, stored: Any) -> Any:
    """Version 1 names a variant only in its key."""
    return env(stored | {"variant": name}) if isinstance(stored, dict) else stored


def _remark(text: str) -> dict[str, str]:
    """Version 1 holds the text alone, and its baselines know a remark by what follows its place."""
    return {"key": finding_key("unfit-note", text.partition(": ")[2]), "text": text}


def finding_rule(rule: str, key: str) -> str:
    """The rule that reports a stored finding today."""
    return "cannot-play" if (rule, key) == ("cannot-make", "raises") else rule


def finding_key(rule: str, statement: str) -> str:
    """The key for a statement. One that is only a name is its own key."""
    for pattern, key in _FINDING_KEYS.get(rule, []):
        if found := re.fullmatch(pattern, statement, re.DOTALL):
            words = found.groupdict()
            return key.format(**words | {"value": "".join(words.get("value", "").split())})
    return statement
