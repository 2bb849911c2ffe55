"""The columns of the table of envs. A new column is one entry here."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from envdoc.model.base import Number
from envdoc.model.envs import Env
from envdoc.views import phrases
from envdoc.views.columns import Column, by_key
from envdoc.views.spaces import kinds
from envdoc.views.summary import summary


def _of_space(role: str, name: str) -> Callable[[Env], Any]:
    return lambda env: getattr(env.space(role), name, None)


def _space_order(role: str) -> Callable[[Env], Any]:
    """Orders spaces by their scalars, then a Discrete by its values. A size that varies comes after all others."""

    def order(env: Env) -> Any:
        if not (space := env.space(role)):
            return None
        choices = sum(part.high[0] - part.low[0] for part in env.leaves(role) if part.kind == "Discrete" and part.low)
        return math.inf if space.size is None else space.size, choices

    return order


def _span(ranges: Iterable[phrases.Ends]) -> list[Number] | None:
    """The least and greatest end among the ranges of a reward's components."""
    ends = [end for pair in ranges for end in pair if not math.isnan(end)]
    return [min(ends), max(ends)] if ends else None


def _reward_range(env: Env) -> list[Number] | None:
    known = phrases.reward_range(env)
    return _span(known.ends) if known else None


def _reward_end(choose: Callable[..., Any]) -> Callable[[Env], Any]:
    return lambda env: choose(_span(phrases.seen_ranges(env)) or [], default=None)


def _random_return(env: Env) -> Number | None:
    """The mean return of random play. A vector reward has no single one."""
    returns = env.sample.returns if env.sample else None
    return returns.mean[0] if returns and len(returns.mean) == 1 else None


def _best_return(env: Env) -> Number | None:
    if env.reached:
        return env.reached.best_return
    returns = env.sample.returns if env.sample else None
    return returns.max[0] if returns and len(returns.max) == 1 else None


def _terminates(env: Env) -> bool | None:
    """True where a run terminated. Runs cannot show that none ever does."""
    in_search = env.reached and env.reached.terminates
    in_sample = env.sample and env.sample.terminated
    return True if in_search or in_sample else None


def _termination_words(env: Env) -> str:
    if _terminates(env):
        return "yes"
    return "not seen" if env.sample else "?"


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


# fmt: off
ENV_COLUMNS: dict[str, Column[Env]] = by_key(
    Column("id", "Id", "The id that `gym.make` takes; `ID@variant` for a variant", "text",
           lambda env: env.name, width=17),
    Column("suite", "Suite", "The suite that registers the id", "text", lambda env: env.suite, width=8.5),
    Column("status", "Status", "`ok`, `missing-dependency`, `error`, `crashed` or `timeout`", "text",
           lambda env: env.status, width=8),
    Column("error", "Error", "The exception's type, message and place", "text",
           lambda env: env.failure and str(env.failure), words=lambda env: str(env.failure or ""), width=24),
    Column("summary", "Summary", "One sentence from the env's own description, of at most 200 characters", "text",
           summary, words=lambda env: summary(env) or "", width=25),
    Column("observation_space", "Observation", "The space, with its declared bounds", "text",
           _of_space("observation", "text"), order=_space_order("observation"), width=15),
    Column("action_space", "Action", "The space, with its declared bounds", "text",
           _of_space("action", "text"), order=_space_order("action"), width=11),
    Column("obs_kinds", "Observation kinds", "Of `discrete`, `vector`, `image`, `text` and `other`, over its parts",
           "list", lambda env: kinds(env, "observation"), width=8.5),
    Column("act_kinds", "Action kinds", "The same kinds, over the action's parts", "list",
           lambda env: kinds(env, "action")),
    Column("obs_size", "Observation size", "Scalars. `Discrete(16)` is one; a size that varies is unknown", "number",
           _of_space("observation", "size"), width=8.5),
    Column("act_size", "Action size", "Scalars in an action", "number", _of_space("action", "size")),
    Column("obs_bytes", "Observation bytes", "Bytes in an observation", "number",
           _of_space("observation", "bytes"), width=8.5),
    Column("act_bytes", "Action bytes", "Bytes in an action", "number", _of_space("action", "bytes")),
    Column("obs_continuous", "Continuous observation", "Tag 1B: a float Box, or one of over a million states",
           "yes-no", lambda env: env.tag("1B").value, width=8.5),
    Column("act_continuous", "Continuous action", "Tag 2B: a part of the action is continuous", "yes-no",
           lambda env: env.tag("2B").value, width=8.5),
    Column("max_steps", "Time limit",
           "In agent steps; the largest, where it varies. Unknown does not mean unlimited", "number",
           lambda env: env.limit.steps if env.limit else env.spec.max_episode_steps,
           words=phrases.time_limit, beside="min_steps", width=6),
    Column("min_steps", "Shortest time limit", "The least time limit, where it varies", "number",
           lambda env: env.limit and env.limit.shortest, listed=False),
    Column("terminates", "Terminates", "True where a run terminated, and otherwise unknown", "yes-no",
           _terminates, words=_termination_words, width=8.5),
    Column("reward_threshold", "Threshold", "The return at which the registry calls the task solved", "number",
           lambda env: env.spec.reward_threshold, words=phrases.threshold, width=7.5),
    Column("reward_range", "Reward range", "Of one step: exact, declared, or else reached, which is no bound", "range",
           _reward_range, words=phrases.reward_range_text, beside="reward_basis", width=9.5, listed=False),
    Column("reward_basis", "Basis of the range", "`exact` (from a transition table), `declared` or `reached`", "text",
           lambda env: getattr(phrases.reward_range(env), "basis", None), listed=False),
    Column("declared_reward", "Declared reward", "The range of one step's reward that the env declares", "range",
           lambda env: _span(env.reward_range), words=phrases.declared_reward, width=8, listed=False),
    Column("reward", "Reward seen", "The range of one step's reward over every run. It is no bound", "range",
           lambda env: _span(phrases.seen_ranges(env)), words=phrases.rewards_seen, width=8, listed=False),
    Column("reward_min", "Least reward seen", "Of one step, over every run and component. It is no bound", "number",
           _reward_end(min)),
    Column("reward_max", "Most reward seen", "Of one step, over every run and component. It is no bound", "number",
           _reward_end(max)),
    Column("reward_terms", "Reward terms",
           "Weights by `info` key, where the reward was their weighted sum on every step", "weights",
           lambda env: env.reached and env.reached.terms, width=18),
    Column("random_return", "Random return",
           "The random policy's mean over whole episodes; unknown for a vector reward", "number", _random_return),
    Column("best_return", "Best return seen", "Of one episode, over every run. It is no benchmark score", "number",
           _best_return),
    Column("dt", "Step (s)", "The seconds that one of the agent's steps simulates", "number", lambda env: env.dt),
    Column("determinism", "Determinism", "Where chance enters an episode: the start, the steps, or past the seed",
           "text", phrases.determinism, width=9, listed=False),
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
