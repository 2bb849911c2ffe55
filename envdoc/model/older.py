"""Converts what older versions of the catalog stored, as a file is opened. No other code knows of them.

The lock stored some of the same things, so `check/lock/older.py` builds on this.
"""

from typing import Any, Self

from pydantic import TypeAdapter, model_validator

from envdoc.model import findings_v1
from envdoc.model.base import Number, Record
from envdoc.model.fingerprints import Checkpoint, Fingerprint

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


_ROLLOUTS = TypeAdapter(list[Rollout])


def cutoffs(effort: dict[str, int]) -> dict[str, int]:
    return {_TIMERS.get(timer, timer): count for timer, count in effort.items()}


def catalog(stored: Any) -> Any:
    """A catalog's data in today's form. What has the wrong shape is left for validation to name."""
    if not isinstance(stored, dict) or not isinstance(stored.get("envs"), list):
        return stored
    return stored | {"envs": list(map(_env, stored["envs"]))}


def _env(stored: Any, variant: str | None = None) -> Any:
    if not isinstance(stored, dict):
        return stored
    env = dict(stored)
    if variant:  # version 1 names it only in its key
        env["variant"] = variant
    if "rollouts" in env:
        env["fingerprints"] = [rollout.converted() for rollout in _ROLLOUTS.validate_python(env.pop("rollouts"))]
    if isinstance(env.get("effort"), dict):
        env["cutoffs"] = cutoffs(env.pop("effort"))
    if isinstance(env.get("remarks"), list):
        env["remarks"] = [_remark(text) if isinstance(text, str) else text for text in env["remarks"]]
    if isinstance(env.get("variants"), dict):
        env["variants"] = {name: _env(record, name) for name, record in env["variants"].items()}
    return env


def _remark(text: str) -> dict[str, str]:
    """Version 1 holds the text alone, and its baselines know a remark by what follows its place."""
    return {"key": findings_v1.key_of("unfit-note", text.partition(": ")[2]), "text": text}
