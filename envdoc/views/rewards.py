"""What an env pays: the range of one step's reward, its terms, and a page's tables of them."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from envdoc.model.base import Number
from envdoc.model.behaviour import Sample
from envdoc.model.envs import Env
from envdoc.model.runs import RewardValue
from envdoc.plumbing import wording
from envdoc.views import agents, episodes, runs, scores
from envdoc.views.cells import Grid, Verbatim, grid

Ends = tuple[Number, Number]
MAX_GIST = 200  # characters
MAX_VALUES = 5
ROUNDING = 1e-6  # a float32 reward may pass a bound by this share of it


class RewardRange(NamedTuple):
    """The least and greatest reward of one step, per component, and how they are known."""

    ends: list[Ends]
    basis: Literal["exact", "declared", "reached"]  # a reached range is no bound

    @property
    def text(self) -> str:
        return intervals(self.ends)


def best_range(env: Env) -> RewardRange | None:
    """The best range that is known. One that is infinite, or that a run has left, says nothing."""
    seen = of_one_agent(env, seen_ranges(env))
    tabled = env.transitions.rewards if env.transitions else []
    if tabled and _holds(exact := [(min(tabled), max(tabled))], seen):
        return RewardRange(exact, "exact")
    if env.reward_range and _holds(env.reward_range, seen):
        return RewardRange(env.reward_range, "declared")
    return RewardRange(seen, "reached") if seen else None


def seen_ranges(env: Env) -> list[Ends]:
    """The least and greatest reward of one step that any run gave, per component."""
    if env.reached and env.reached.reward_min:
        return list(zip(env.reached.reward_min, env.reached.reward_max, strict=False))
    if not env.sample:
        return []
    stats = env.sample.rewards.stats
    pairs = zip(stats.min, stats.max, strict=False)
    return [(math.nan if low is None else low, math.nan if high is None else high) for low, high in pairs]


def of_one_agent(env: Env, ranges: list[Ends]) -> list[Ends]:
    """Where the components are the agents', the one range that covers them all."""
    ends = span(ranges) if agents.alike(env, ranges) else None
    return [(ends[0], ends[1])] if ends else ranges


def paid_to(env: Env) -> str:
    """Whose reward a range is, as words that follow it."""
    if not (found := agents.several(env)):
        return ""
    if not found.are_listed:
        return " to all agents together"
    return " per agent" if agents.alike(env, seen_ranges(env)) else ""


def by_agent(env: Env) -> Grid:
    """What one step paid each agent, where they differ."""
    ranges = agents.alike(env, [wording.interval(*ends) for ends in seen_ranges(env)])
    return grid({"Agent": who, "Reached in one step": text} for who, text in ranges if ranges[1:])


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


def intervals(ends: Sequence[Ends]) -> str:
    """The range of each component, such as `0 to 1; -1`."""
    return "; ".join(wording.interval(low, high) for low, high in ends)


def span(ranges: Iterable[Ends]) -> list[Number] | None:
    """The least and greatest end among the ranges of a reward's components."""
    ends = [end for pair in ranges for end in pair if not math.isnan(end)]
    return [min(ends), max(ends)] if ends else None


def weighted_sum(env: Env) -> str | None:
    """The reward as Python, in terms of `info`, where that held on every step."""
    return _sum_of_terms(env, lambda key: _in_info(env, key))


def _sum_of_terms(env: Env, name: Callable[[str], str]) -> str | None:
    if not env.reached or not env.reached.terms:
        return None
    text = ""
    for key, weight in sorted(env.reached.terms.items(), key=lambda term: term[1] < 0):
        factor = "" if math.isclose(abs(weight), 1) else f"{wording.number(abs(weight), 6)} * "
        text += f" {'-' if weight < 0 else '+'} {factor}{name(key)}"
    return "reward =" + text.removeprefix(" +")


def _in_info(env: Env, key: str) -> str:
    """The Python that reads the key. Records write a key of a dict within `info` as `outer.inner`."""
    outer, _, inner = key.partition(".")
    return f'info["{outer}"]["{inner}"]' if inner and outer in episodes.info_keys(env) else f'info["{key}"]'


def constant_term(env: Env) -> str | None:
    """A term that never varied and has a weight of its own. The fit gives it any offset that the reward has."""
    if not env.reached or not env.reached.terms or not env.sample:
        return None
    for key, weight in env.reached.terms.items():
        seen = env.sample.rewards.terms.get(key)
        if seen and seen.min == seen.max and not math.isclose(abs(weight), 1):
            return _in_info(env, key)
    return None


def how_it_pays(env: Env) -> str | None:
    """What play showed of when each reward comes, for an env whose author does not say it briefly."""
    if not constant_term(env) and (formula := _sum_of_terms(env, str)):
        return Verbatim(wording.shorten(formula, MAX_GIST))
    if (count := len(components(env).rows)) > 1:
        return f"It has {count} components, which the env does not add up."
    if not env.reached or len(env.reached.reward_min) != 1 or env.reached.reward_min == env.reached.reward_max:
        return None
    if 0 < len(env.reached.values) <= MAX_VALUES:
        ongoing = " or ".join(runs.reward_text(seen.value) for seen in env.reached.values if seen.ongoing)
        last = " or ".join(runs.reward_text(seen.value) for seen in env.reached.values if seen.terminated)
    else:
        ongoing = intervals(list(zip(env.reached.ongoing_min, env.reached.ongoing_max, strict=False)))
        ends = (one for one in env.reached.endings if one.terminated and one.reward_min)
        last = " or ".join(dict.fromkeys(wording.interval(one.reward_min[0], one.reward_max[0]) for one in ends))
    if not (ongoing and last):
        return f"Runs were paid only {ongoing}." if " or " in ongoing else None
    return wording.shorten(
        f"Runs were paid {ongoing} during an episode, and {last} on the step that terminated one.", MAX_GIST
    )


def components(env: Env) -> Grid:
    """A row for each component of a vector reward, which is hard to read on one line. A plain reward has none."""
    seen = of_one_agent(env, seen_ranges(env))
    stated = env.reward_range if len(seen) in (0, len(env.reward_range)) else []  # a wrapper may have summed them
    random = scores.of(env, scores.random_policy(env))
    heading = "Random return" + (", within the mask" if env.sample and env.sample.masked else "")
    rows = [
        {
            "Component": agents.reward_part(env, row) or _key(env.sample, row) or str(row),
            "Reached in one step": reached and wording.interval(*reached),
            "Declared": declared and wording.interval(*declared),
            heading: scores.figure(random, row) if random and row < len(random.mean) else None,
        }
        for row, (reached, declared) in enumerate(zip_longest(seen, stated))
    ]
    return grid(rows if len(rows) > 1 else [])


def _key(sample: Sample | None, row: int) -> str | None:
    """A component's key, where the reward is a dict of single numbers."""
    return (
        sample.rewards.names[row] if sample and len(sample.rewards.names) == sample.rewards.components > row else None
    )


def values(env: Env, cites_runs: bool) -> Grid:
    """Each of an env's few rewards, and whether it came with an ending."""
    return grid(
        {
            "Reward seen": runs.reward_text(seen.value),
            "Then the episode": what_followed(seen),
            "Shown by run": runs.cited(seen.run) if cites_runs else None,
        }
        for seen in (env.reached.values if env.reached else [])
    )


def what_followed(seen: RewardValue) -> str:
    """Completes "the episode"."""
    kinds = {"goes on": seen.ongoing, "terminates": seen.terminated, "is truncated": seen.truncated}
    return " or ".join(kind for kind, happened in kinds.items() if happened)


def names(env: Env, sample: Sample) -> dict[int, str]:
    """A name for each component of the reward. Of agents that were paid alike, only the first has one, for them all."""
    count = sample.rewards.components
    figures = [sample.rewards.stats.at(row) for row in range(count)]
    if alike := agents.alike(env, figures):
        return {figures.index(own): who for who, own in alike}
    named = (agents.reward_part(env, row) or f"component {_key(sample, row) or row}" for row in range(count))
    return dict(enumerate(named)) if count > 1 else dict.fromkeys(range(count), "")


def statistics(env: Env, sample: Sample) -> Grid:
    """Each component and `info` term of the reward, under one policy."""
    rewards = sample.rewards
    statistics = [
        (name.replace("component", "Component", 1) or "Reward", rewards.stats.at(row))
        for row, name in names(env, sample).items()
    ]
    statistics += [(Verbatim(_in_info(env, key)), term.at(0)) for key, term in rewards.terms.items()]
    return grid(
        {
            "Per step": name,
            "Seen": wording.interval(at["min"], at["max"]),
            "Mean": wording.measured(at["mean"]),
            "Std": wording.measured(at["std"]),
        }
        for name, at in statistics
    )
