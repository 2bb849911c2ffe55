"""What runs showed of an env's rewards and endings, in words and small tables."""

import math
from collections.abc import Sequence
from itertools import zip_longest

from envdoc.model.base import Number
from envdoc.model.behaviour import Sample
from envdoc.model.envs import Env
from envdoc.model.features import Stats
from envdoc.model.runs import Ending, Fault, Run
from envdoc.plumbing import wording
from envdoc.views import phrases
from envdoc.views.cells import Grid, Verbatim, grid

SHOWS = {
    "reward-min": "least reward",
    "reward-max": "greatest reward",
    "best-return": "best return",
    "termination": "a termination",
    "truncation": "a truncation",
    "reward-value": "another reward",
    "observation-extreme": "an extreme observation",
    "fault": "a fault",
    "policy": "the note's policy",
}


def effort(env: Env) -> str:
    """How much was played, such as `2,000 random steps and 8,000 steps of search`."""
    random = wording.count(env.sample.steps if env.sample else 0, "random step")
    searched = env.reached.steps if env.reached else 0
    return f"{random} and {wording.count(searched, 'step')} of search" if searched else random


def weighted_sum(env: Env) -> str | None:
    """The reward as Python, in terms of `info`, where that held on every step."""
    if not env.reached or not env.reached.terms:
        return None
    text = ""
    for key, weight in sorted(env.reached.terms.items(), key=lambda term: term[1] < 0):
        factor = "" if math.isclose(abs(weight), 1) else f"{wording.number(abs(weight), 6)} * "
        text += f' {"-" if weight < 0 else "+"} {factor}info["{key}"]'
    return "reward =" + text.removeprefix(" +")


def reward_components(env: Env) -> Grid:
    """A row for each component of a vector reward, which is hard to read on one line. A plain reward has none."""
    seen = phrases.seen_ranges(env)
    stated = env.reward_range if len(seen) in (0, len(env.reward_range)) else []  # a wrapper may have summed them
    returns = env.sample.returns if env.sample else None
    rows = [
        {
            "Component": str(row),
            "Reached in one step": reached and wording.interval(*reached),
            "Declared": declared and wording.interval(*declared),
            "Random return": _spread_at(returns, row) if returns and row < len(returns.mean) else None,
        }
        for row, (reached, declared) in enumerate(zip_longest(seen, stated))
    ]
    return grid(rows if len(rows) > 1 else [])


def reward_values(env: Env, cites_runs: bool) -> Grid:
    """Each of an env's few rewards, and whether it came with an ending."""
    rows = []
    for seen in env.reached.values if env.reached else []:
        kinds = {"goes on": seen.ongoing, "terminates": seen.terminated, "is truncated": seen.truncated}
        then = " or ".join(kind for kind, happened in kinds.items() if happened)
        rows.append(
            {
                "Reward seen": _components(seen.value),
                "Then the episode": then,
                "Shown by run": _run_number(seen.run) if cites_runs else None,
            }
        )
    return grid(rows)


def reward_statistics(sample: Sample) -> Grid:
    """Each component and `info` term of the reward, under one policy."""
    rewards = sample.rewards
    names = ["Reward"] if rewards.components == 1 else [f"Component {row}" for row in range(rewards.components)]
    statistics = [(name, rewards.stats.at(row)) for row, name in enumerate(names)]
    statistics += [(Verbatim(f'info["{key}"]'), term.at(0)) for key, term in rewards.terms.items()]
    return grid(
        {
            "Per step": name,
            "Seen": wording.interval(at["min"], at["max"]),
            "Mean": wording.number(at["mean"]),
            "Std": wording.number(at["std"]),
        }
        for name, at in statistics
    )


def endings(env: Env, cites_runs: bool) -> Grid:
    """Each kind of ending that was seen."""
    return grid(
        {
            "Ending seen": _how_it_ended(ending),
            "True in info": ", ".join(ending.info_flags),
            "Last reward": "; ".join(map(wording.interval, ending.reward_min, ending.reward_max)),
            "Fewest steps found": f"{ending.fewest_steps:,}",
            "Shown by run": _run_number(ending.run) if cites_runs else None,
        }
        for ending in (env.reached.endings if env.reached else [])
    )


def terminates(env: Env) -> bool:
    """Whether a termination was seen, or lies within reach in the env's transition table."""
    return bool(
        (env.reached and env.reached.terminates)
        or any(sample.terminated for sample in (env.sample, env.policy_sample) if sample)
        or (env.transitions and env.transitions.fewest_steps_to_end)
    )


def numbered_runs(env: Env) -> dict[int, Run]:
    """The kept runs that take a step, by the number that a page cites."""
    return {number: run for number, run in enumerate(env.reached.runs if env.reached else [], 1) if run.steps}


def runs(env: Env) -> Grid:
    """What each kept run shows."""
    return grid(
        {
            "Run": str(number),
            "Shows": shown_by(run),
            "Seed": str(run.seed),
            "Steps": f"{run.steps:,}",
            "Last reward": _components(run.reward),
            "Return": _components(run.total),
        }
        for number, run in numbered_runs(env).items()
    )


def info_keys(env: Env) -> list[str]:
    """The keys of `info` that any reset or step gave."""
    return sorted({*(env.sample.info_keys if env.sample else []), *(env.reached.info_keys if env.reached else [])})


def previewed(env: Env) -> str:
    """Which run the env's preview shows."""
    return "the best run that was found" if env.preview and env.preview.shows == "best-return" else "random actions"


def place_of(fault: Fault) -> str:
    """The run or episode in which a fault was seen."""
    if fault.run is not None:
        return f"run {_run_number(fault.run)}"
    return "an episode" if fault.seed is None else f"an episode with seed {fault.seed}"


def shown_by(run: Run) -> str:
    """What a run was kept for. That it shows some reward goes without saying, where it shows more."""
    notable = [what for what in run.shows if what != "reward-value"]
    return ", ".join(SHOWS.get(what, what) for what in notable or run.shows)


def spread(stats: Stats | None) -> str:
    """The mean and standard deviation of each component."""
    if not stats or not stats.mean:
        return "unknown"
    return "; ".join(_spread_at(stats, row) for row in range(len(stats.mean)))


def _spread_at(stats: Stats, row: int) -> str:
    at = stats.at(row)
    mean, std = wording.number(at["mean"]), wording.number(at["std"], 3)
    return mean if stats.count == 1 else f"{mean} ± {std}"


def _how_it_ended(ending: Ending) -> str:
    if ending.terminated and ending.truncated:
        return "terminated and truncated"
    return "terminated" if ending.terminated else "truncated"


def _components(reward: Sequence[Number]) -> str:
    numbers = ", ".join(map(wording.number, reward))
    return f"({numbers})" if len(reward) > 1 else numbers


def _run_number(index: int | None) -> str | None:
    return None if index is None else str(index + 1)
