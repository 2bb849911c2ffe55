"""The columns of the table of envs. A new column is one entry here."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from envdoc.model.base import Number
from envdoc.model.envs import Env
from envdoc.plumbing import wording
from envdoc.views import phrases
from envdoc.views.columns import Column, by_key


def _of_space(role: str, name: str) -> Callable[[Env], Any]:
    return lambda env: getattr(env.space(role), name, None)


def _span(ranges: Iterable[Sequence[Number | None]]) -> list[Number] | None:
    """The least and greatest end of the ranges of a reward's components."""
    ends = [end for pair in ranges for end in pair if end is not None]
    return [min(ends), max(ends)] if ends else None


def _reward_end(choose: Callable[..., Any]) -> Callable[[Env], Any]:
    return lambda env: choose(_span(phrases.seen_ranges(env)) or [], default=None)


def _random_return(env: Env) -> Number | None:
    """The mean return of random play. A vector reward has no single one."""
    returns = env.sample.returns if env.sample else None
    return returns.mean[0] if returns and len(returns.mean) == 1 else None


def _randomness(name: str, heading: str, meaning: str, width: float = 7) -> Column[Env]:
    return Column(
        name,
        heading,
        meaning,
        "yes-no",
        lambda env: getattr(env.randomness, name).value,
        words=lambda env: phrases.randomness(env, name),
        width=width,
    )


def _threshold(env: Env) -> str:
    return "none" if env.spec.reward_threshold is None else wording.number(env.spec.reward_threshold, 6)


# fmt: off
ENV_COLUMNS: dict[str, Column[Env]] = by_key(
    Column("id", "Id", "The id that `gym.make` takes", "text", lambda env: env.id, width=16),
    Column("suite", "Suite", "The suite that registers the id", "text", lambda env: env.suite, width=8.5),
    Column("status", "Status", "`ok`, `missing-dependency`, `error`, `crashed` or `timeout`", "text",
           lambda env: env.status, width=8),
    Column("error", "Error", "The exception's type, message and place", "text",
           lambda env: env.failure and str(env.failure), words=lambda env: str(env.failure or ""), width=24),
    Column("observation_space", "Observation", "The space, with its declared bounds", "text",
           _of_space("observation", "text"), width=17),
    Column("action_space", "Action", "The space, with its declared bounds", "text",
           _of_space("action", "text"), width=12),
    Column("obs_size", "Observation size", "Scalars. `Discrete(16)` is one; a size that varies is unknown", "number",
           _of_space("observation", "size"), width=8),
    Column("act_size", "Action size", "Scalars in an action", "number", _of_space("action", "size")),
    Column("obs_bytes", "Observation bytes", "Bytes in an observation", "number",
           _of_space("observation", "bytes"), width=8),
    Column("act_bytes", "Action bytes", "Bytes in an action", "number", _of_space("action", "bytes")),
    Column("obs_continuous", "Continuous observation", "Tag 1B", "yes-no", lambda env: env.tag("1B").value, width=8),
    Column("act_continuous", "Continuous action", "Tag 2B", "yes-no", lambda env: env.tag("2B").value, width=8),
    Column("max_steps", "Time limit",
           "In agent steps; the largest, where it varies. Unknown does not mean unlimited", "number",
           lambda env: env.limit.steps if env.limit else env.spec.max_episode_steps, words=phrases.time_limit),
    Column("reward_threshold", "Threshold", "The return at which the registry calls the task solved", "number",
           lambda env: env.spec.reward_threshold, words=_threshold, width=8),
    Column("declared_reward", "Reward range", "The range of one step's reward that the env declares", "range",
           lambda env: _span(env.reward_range), words=phrases.declared_reward, width=8, listed=False),
    Column("reward", "Reward seen", "The range of one step's reward over every run. It is no bound", "range",
           lambda env: _span(phrases.seen_ranges(env)), words=phrases.rewards_seen, width=8, listed=False),
    Column("reward_min", "Least reward seen", "Of one step, over every run and component. It is no bound", "number",
           _reward_end(min)),
    Column("reward_max", "Most reward seen", "Of one step, over every run and component. It is no bound", "number",
           _reward_end(max)),
    Column("random_return", "Random return",
           "The random policy's mean over whole episodes; unknown for a vector reward", "number", _random_return),
    Column("dt", "Step (s)", "The seconds that one of the agent's steps simulates", "number", lambda env: env.dt),
    _randomness("reproducible", "Reproducible", "One seed and the same actions give the same episode", width=9.5),
    _randomness("random_start", "Random start", "The first observation differs between seeds"),
    _randomness("random_step", "Random step", "From one state, the same actions can give different outcomes"),
    _randomness("history_dependent", "History dependent", "A reused env differs from a fresh one with its seed", 8),
    Column("tags", "Tags", "The challenge tags that the env has", "list", lambda env: env.tag_list, width=9),
    Column("steps_sampled", "Steps sampled", "Steps of random play", "number",
           lambda env: env.sample and env.sample.steps),
    Column("episodes_sampled", "Episodes sampled", "Whole episodes of random play", "number",
           lambda env: env.sample and env.sample.terminated + env.sample.truncated),
    Column("cut_short", "Cut short", "The time budget cut a stage of the study", "yes-no", lambda env: env.cut_short),
)
# fmt: on
