"""An env's time limit, rewards and randomness in words, the same wherever they are shown."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from envdoc.model.base import Number
from envdoc.model.behaviour import Answer, Limit
from envdoc.model.envs import CONTACTS, Env, HeldBack
from envdoc.plumbing.wording import UNKNOWN, interval, number, yes_no

Ends = tuple[Number, Number]
ROUNDING = 1e-6  # a float32 reward may pass a bound by this share of it


class RewardRange(NamedTuple):
    """The least and greatest reward of one step, per component, and how they are known."""

    ends: list[Ends]
    basis: Literal["exact", "declared", "reached"]  # a reached range is no bound

    @property
    def text(self) -> str:
        return _intervals(self.ends)


def reward_range(env: Env) -> RewardRange | None:
    """The best range that is known. One that is infinite, or that a run has left, says nothing."""
    seen = seen_ranges(env)
    tabled = env.transitions.rewards if env.transitions else []
    if tabled and _holds(exact := [(min(tabled), max(tabled))], seen):
        return RewardRange(exact, "exact")
    if env.reward_range and _holds(env.reward_range, seen):
        return RewardRange(env.reward_range, "declared")
    return RewardRange(seen, "reached") if seen else None


def reward_range_text(env: Env) -> str:
    """Such as `0 to 1 (exact)`."""
    known = reward_range(env)
    return f"{known.text} ({known.basis})" if known else UNKNOWN


def seen_ranges(env: Env) -> list[Ends]:
    """The least and greatest reward of one step that any run gave, per component."""
    if env.reached and env.reached.reward_min:
        return list(zip(env.reached.reward_min, env.reached.reward_max, strict=False))
    if not env.sample:
        return []
    stats = env.sample.rewards.stats
    pairs = zip(stats.min, stats.max, strict=False)
    return [(math.nan if low is None else low, math.nan if high is None else high) for low, high in pairs]


def rewards_seen(env: Env) -> str:
    return _intervals(seen_ranges(env)) or UNKNOWN


def declared_reward(env: Env) -> str:
    if not env.observation_space:
        return UNKNOWN
    return _intervals(env.reward_range) or "undeclared"


def threshold(env: Env) -> str:
    return "none" if env.spec.reward_threshold is None else number(env.spec.reward_threshold, 6)


def limit_steps(limit: Limit) -> str:
    return f"{limit.shortest} to {limit.steps}" if limit.shortest else str(limit.steps)


def time_limit(env: Env) -> str:
    if env.limit:
        return limit_steps(env.limit)
    if env.spec.max_episode_steps:
        return str(env.spec.max_episode_steps)
    return "none found" if env.status == "ok" else UNKNOWN


def randomness(env: Env, name: str) -> str:
    """The answer to a question of `Env.randomness`. Runs can show that something happens, never that it cannot."""
    fact: Answer = getattr(env.randomness, name)
    if fact.origin == "measured":
        if name == "reproducible" and fact.value:
            return "no difference seen"
        if name != "reproducible" and fact.value is False:
            return "not seen"
    return yes_no(fact.value)


def determinism(env: Env) -> str | None:
    """Where chance enters an episode, in a few words."""
    facts = env.randomness
    if facts.reproducible.value is False:
        return "not reproducible"
    if facts.random_step.value:
        return "random start and steps" if facts.random_start.value else "random steps"
    if facts.random_step.value is None:
        return "random start, steps unknown" if facts.random_start.value else None
    if facts.random_start.value is None:
        return "no random step seen"
    return "random start" if facts.random_start.value else "no randomness seen"


def _holds(bounds: Sequence[Ends], seen: Sequence[Ends]) -> bool:
    """Whether the bounds are finite, and every reward that was seen lies within them."""
    if not all(math.isfinite(end) for ends in bounds for end in ends):
        return False
    if seen and len(seen) != len(bounds):
        return False
    for (low, high), (least, most) in zip(bounds, seen, strict=False):
        slack = ROUNDING * max(abs(low), abs(high))
        if least < low - slack or most > high + slack:
            return False
    return True


def _intervals(ends: Sequence[Ends]) -> str:
    return "; ".join(interval(low, high) for low, high in ends)


def held_back(kind: HeldBack, contact: str | None = None) -> str:
    """Why an env was not played, and how to allow it. It completes "It was"; `contact` is just what it opened."""
    if kind == "file":
        advice = "To measure it, pass a function that makes one with files of its own."
        return f"held back, since a copy might have changed {contact or CONTACTS[kind]}. {advice}"
    advice = "If random and extreme actions are safe there, use --depth full, or set depth in the config or a note."
    return f"held back for opening {contact or CONTACTS[kind]}. {advice}"
