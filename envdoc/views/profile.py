"""An env's or a dataset's leading facts in words, the same on its page and in `show`."""

from typing import NamedTuple

from envdoc.model.behaviour import Sample
from envdoc.model.envs import Env
from envdoc.model.features import Space, Stats
from envdoc.plumbing import wording
from envdoc.views import phrases

RANDOMNESS = {
    "reproducible": "Reproducible",
    "random_start": "Random start",
    "random_step": "Random step",
    "history_dependent": "History dependent",
}


class Entry(NamedTuple):
    fact: str
    value: str
    source: str = ""


def of_env(env: Env) -> list[Entry]:
    found = [
        Entry(role.capitalize(), space.text, _size(space))
        for role in ("observation", "action")
        if (space := env.space(role))
    ]
    if env.reward_range:
        found.append(Entry("Reward range", phrases.declared_reward(env), "declared"))
    if sample := env.sample:
        found.append(Entry("Reward seen", rewards_seen(env), f"measured in {wording.count(sample.steps, 'step')}"))
        found.append(Entry("Random return", spread(sample.returns), f"measured in {whole_episodes(sample)}"))
    found.append(Entry("Time limit", _time_limit(env), _limit_source(env)))
    if env.spec.reward_threshold is not None:
        found.append(Entry("Reward threshold", wording.number(env.spec.reward_threshold, 6), "declared"))
    if env.dt is not None:
        found.append(Entry("Step duration (dt)", f"{wording.number(env.dt)} s", "declared"))
    for name, fact in env.randomness if env.observation_space else []:
        found.append(
            Entry(
                RANDOMNESS[name], answer(name, fact.value, fact.origin), fact.origin if fact.value is not None else ""
            )
        )
    return [*found, Entry("Tags", " ".join(env.tag_list))] if env.tag_list else found


def side_by_side(a: Env, b: Env) -> list[tuple[str, str, str]]:
    first, second = ({entry.fact: entry.value for entry in of_env(env)} for env in (a, b))
    return [(fact, first.get(fact, "unknown"), second.get(fact, "unknown")) for fact in first | second]


def answer(name: str, value: bool | None, origin: str) -> str:
    """A fact's value in words. Sampling can show that something happens, never that it cannot."""
    if value is None:
        return "unknown"
    if origin == "measured" and name == "reproducible":
        return "no difference seen" if value else "no"
    if origin == "measured":
        return "yes" if value else "not seen"
    return wording.yes_no(value)


def rewards_seen(env: Env) -> str:
    stats = env.sample.rewards.stats if env.sample else Stats()
    return "; ".join(map(wording.interval, stats.min, stats.max)) or wording.UNKNOWN


def spread(stats: Stats | None) -> str:
    if not stats or not stats.mean:
        return "unknown"
    rows = map(stats.at, range(len(stats.mean)))
    return "; ".join(
        wording.number(row["mean"]) + (f" ± {wording.number(row['std'], 3)}" if stats.count != 1 else "")
        for row in rows
    )


def whole_episodes(sample: Sample) -> str:
    return wording.count(sample.terminated + sample.truncated, "whole episode")


def _size(space: Space) -> str:
    sizes = [
        wording.count(size, noun) for size, noun in ((space.size, "scalar"), (space.bytes, "byte")) if size is not None
    ]
    return f"declared: {', '.join(sizes) or 'no fixed size'}"


def _time_limit(env: Env) -> str:
    limit = phrases.time_limit(env)
    return f"{limit} steps" if limit[0].isdigit() else "unknown" if limit == wording.UNKNOWN else limit


def _limit_source(env: Env) -> str:
    if env.limit:
        return f"{env.limit.origin}: {env.limit.source}"
    if env.spec.max_episode_steps:
        return "declared: spec.max_episode_steps"
    return "none is declared" + (", and no run showed one" if env.sample else "") if env.status == "ok" else ""
