"""An env's time limit, rewards and randomness in words, the same wherever they are shown."""

from envdoc.model.base import Number
from envdoc.model.behaviour import Fact, Limit
from envdoc.model.envs import Env
from envdoc.plumbing.wording import UNKNOWN, interval, yes_no


def limit_steps(limit: Limit) -> str:
    return f"{limit.shortest} to {limit.steps}" if limit.shortest else str(limit.steps)


def time_limit(env: Env) -> str:
    if env.limit:
        return limit_steps(env.limit)
    if env.spec.max_episode_steps:
        return str(env.spec.max_episode_steps)
    return "none found" if env.status == "ok" else UNKNOWN


def declared_reward(env: Env) -> str:
    if not env.observation_space:
        return UNKNOWN
    return "; ".join(interval(low, high) for low, high in env.reward_range) or "undeclared"


def seen_ranges(env: Env) -> list[tuple[Number | None, Number | None]]:
    """The least and greatest reward of one step that runs gave, per component."""
    if not env.sample:
        return []
    return list(zip(env.sample.rewards.stats.min, env.sample.rewards.stats.max, strict=False))


def rewards_seen(env: Env) -> str:
    return "; ".join(interval(low, high) for low, high in seen_ranges(env)) or UNKNOWN


def randomness(env: Env, name: str) -> str:
    """The answer to a question of `Env.randomness`. Runs can show that something happens, never that it cannot."""
    fact: Fact = getattr(env.randomness, name)
    if fact.origin == "measured":
        if name == "reproducible" and fact.value:
            return "no difference seen"
        if name != "reproducible" and fact.value is False:
            return "not seen"
    return yes_no(fact.value)
