"""An env's time limit and reward range in words, the same wherever they are shown."""

from envdoc.model.behaviour import Limit
from envdoc.model.envs import Env
from envdoc.plumbing.wording import UNKNOWN, interval


def limit_steps(limit: Limit) -> str:
    return f"{limit.shortest} to {limit.steps}" if limit.shortest else str(limit.steps)


def time_limit(env: Env) -> str:
    if env.limit:
        return limit_steps(env.limit)
    return str(env.spec.max_episode_steps or ("none found" if env.status == "ok" else UNKNOWN))


def declared_reward(env: Env) -> str:
    return "; ".join(interval(low, high) for low, high in env.reward_range) or "undeclared"
