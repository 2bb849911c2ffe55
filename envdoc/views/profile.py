"""An env's leading facts as a list, each with its source: for `show`, comparisons and users' templates."""

from typing import NamedTuple

from envdoc.model.behaviour import Sample
from envdoc.model.envs import Env
from envdoc.model.features import Space
from envdoc.model.runs import Reached
from envdoc.plumbing import wording
from envdoc.views import episodes, phrases

RANDOMNESS = {
    "reproducible": "Reproducible",
    "random_start": "Random start",
    "random_step": "Random step",
    "history_dependent": "History dependent",
}
# Users' templates call these through this module.
spread, rewards_seen = episodes.spread, phrases.rewards_seen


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
    found += _rewards(env)
    found.append(Entry("Time limit", _time_limit(env), _limit_source(env)))
    if env.reached:
        found.append(Entry("Terminates", *_termination(env, env.reached)))
    if env.spec.reward_threshold is not None:
        found.append(Entry("Reward threshold", wording.number(env.spec.reward_threshold, 6), "declared"))
    if env.dt is not None:
        found.append(Entry("Step duration (dt)", f"{wording.number(env.dt)} s", "declared"))
    for name, fact in env.randomness if env.observation_space else []:
        source = "" if fact.value is None else fact.origin
        found.append(Entry(RANDOMNESS[name], answer(name, fact.value, fact.origin), source))
    if env.rounding:
        found.append(Entry("Rounding", f"replays differ by up to {wording.number(env.rounding, 2)}", "measured"))
    return [*found, Entry("Tags", " ".join(env.tag_list))] if env.tag_list else found


def side_by_side(a: Env, b: Env) -> list[tuple[str, str, str]]:
    """Each fact's name, with its value in both envs."""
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


def whole_episodes(sample: Sample) -> str:
    return wording.count(sample.terminated + sample.truncated, "whole episode")


def _rewards(env: Env) -> list[Entry]:
    found = []
    known, played = phrases.reward_range(env), episodes.effort(env)
    if known:
        sources = {"declared": "declared", "exact": "exact: from its transition table"}
        found.append(Entry("Reward range", known.text, sources.get(known.basis, f"reached in {played}")))
    if env.reward_range and not (known and known.basis == "declared"):
        found.append(Entry("Declared reward range", phrases.declared_reward(env), "declared"))
    if known and env.sample and known.text != phrases.rewards_seen(env):
        found.append(Entry("Reward seen", phrases.rewards_seen(env), f"reached in {played}"))
    if formula := episodes.weighted_sum(env):
        found.append(Entry("Reward terms", formula, "measured: it held on every step"))
    if env.sample:
        found.append(Entry("Random return", spread(env.sample.returns), f"measured in {whole_episodes(env.sample)}"))
    if env.reached and env.reached.best_return is not None:
        found.append(Entry("Best return found", wording.number(env.reached.best_return), "one run; not a benchmark"))
    return found


def _termination(env: Env, reached: Reached) -> tuple[str, str]:
    steps = [ending.fewest_steps for ending in reached.endings if ending.terminated]
    if not steps:
        return "not seen", f"measured in {episodes.effort(env)}"
    return "yes", f"measured: the shortest run found has {wording.count(min(steps), 'step')}"


def _size(space: Space) -> str:
    sizes = [
        wording.count(size, noun) for size, noun in ((space.size, "scalar"), (space.bytes, "byte")) if size is not None
    ]
    return f"declared: {', '.join(sizes) or 'no fixed size'}"


def _time_limit(env: Env) -> str:
    if env.limit or env.spec.max_episode_steps:
        return f"{phrases.time_limit(env)} steps"
    return phrases.time_limit(env) if env.status == "ok" else "unknown"


def _limit_source(env: Env) -> str:
    if env.limit:
        return f"{env.limit.origin}: {env.limit.source}"
    if env.spec.max_episode_steps:
        return "declared: spec.max_episode_steps"
    if env.status != "ok":
        return ""
    return "none is declared, and no run showed one" if env.sample else "none is declared"
