"""An env's scores in words and rows: each with its policy, and with no more digits than its error supports."""

import json
import math
from typing import NamedTuple

from envdoc.model.base import Number
from envdoc.model.envs import Env
from envdoc.model.scores import (
    CONSTANT,
    ENOUGH_EPISODES,
    LEARNED,
    OPTIMAL,
    OWN_POLICIES,
    RANDOM,
    RANDOM_LEGAL,
    Score,
)
from envdoc.plumbing import wording
from envdoc.views import agents
from envdoc.views.cells import Grid, Row, grid
from envdoc.views.fact import Phrase

KEYS = ("subject", "policy", "mean", "stderr", "episodes", "basis", "source", "url", "measured_on", "components")
MAX_ACTION = 40  # characters
MAX_SCALE = 90  # characters
ROUNDING = 1e-6


class Mark(NamedTuple):
    """One row of the plot: its label, and the returns that it marks."""

    label: str
    returns: dict[str, Number]


def listed(env: Env) -> list[Score]:
    """One score for each policy, exact where that is known, and then the published ones."""
    policies = dict.fromkeys([*OWN_POLICIES, *(score.policy for score in env.scores)])
    own = (score for policy in policies if (score := of(env, policy)))
    return [*own, *(score for score in env.scores if score.basis == "published")]


def of(env: Env, policy: str) -> Score | None:
    """The score of a policy that envdoc played or worked out."""
    found = (score for score in env.scores if score.policy == policy and score.basis != "published")
    return max(found, key=lambda score: score.basis == "exact", default=None)


def measured(env: Env, policy: str) -> Score | None:
    return next((score for score in env.scores if score.policy == policy and score.basis == "measured"), None)


def random_policy(env: Env) -> str:
    """The name of the policy that played the sample."""
    return RANDOM_LEGAL if env.sample and env.sample.masked else RANDOM


def best_return(env: Env) -> Number | None:
    """The greatest return of any one episode. It is unknown where play fell short of what a policy expects."""
    seen = [score.greatest[0] for score in env.scores if len(score.greatest) == 1]
    seen += [env.reached.best_return] if env.reached and env.reached.best_return is not None else []
    best = max((value for value in seen if math.isfinite(value)), default=None)
    exact = (score.mean[0] for score in env.scores if score.basis == "exact" and score.mean)
    return None if best is None or any(is_above(mean, best) for mean in exact) else best


def one_number(env: Env, values: list[Number]) -> Number | None:
    """A mean or an error as one number. Several agents have one where they share their reward."""
    is_shared = env.agents and env.agents.sharing == "shared" and len(agents.alike(env, values)) == 1
    return values[0] if len(values) == 1 or is_shared else None


def is_above(value: Number, other: Number) -> bool:
    """By more than rounding."""
    return value > other + ROUNDING * (1 + abs(other))


def varied_share(env: Env) -> float | None:
    """The share of random episodes whose return was not the commonest one."""
    score = measured(env, random_policy(env))
    if not score or score.differing is None or (score.episodes or 0) < ENOUGH_EPISODES:
        return None
    return round(score.differing / (score.episodes or 1), 4)


def varied_in_words(env: Env) -> str | None:
    score = measured(env, random_policy(env))
    if not score or varied_share(env) is None:
        return None
    return f"{score.differing or 'none'} of {score.episodes:,}"


def figure(score: Score, component: int | None = None) -> str:
    """The mean of one component or of all, with as much as must be said of how well it is known."""
    count = score.episodes or 0
    if not score.mean:
        return f"no episode ended in {wording.count(score.unfinished_steps, 'step')}"
    rows = range(len(score.mean)) if component is None else [component]
    episodes = wording.count(count, "episode")
    is_measured, is_few = score.basis == "measured", count < ENOUGH_EPISODES
    if is_measured and score.least and all(score.least[row] == score.greatest[row] for row in rows):
        means = "; ".join(wording.number(score.mean[row]) for row in rows)
        if means == "0":
            return f"none in {episodes}"
        if count > 1:
            return f"{means} in each of {episodes}"
    if is_measured and is_few:
        return f"about {'; '.join(wording.rough(score.mean[row]) for row in rows)}, from only {episodes}"
    digits = 6 if score.basis == "published" else 4
    errors = score.stderr or [0] * len(score.mean)
    return "; ".join(wording.estimate(score.mean[row], errors[row], digits) for row in rows)


def by_agent(score: Score, env: Env) -> list[tuple[str, str]]:
    """Its figure for each agent, or for those that have the same. It is empty for an env of one agent."""
    return agents.alike(env, [figure(score, row) for row in range(len(score.mean))])


def cell(score: Score | None, env: Env) -> str | None:
    """A score where no column says what it rests on."""
    if not score or not score.mean:
        return None
    remarks = {
        "exact": score.basis == "exact",
        "within the mask": score.policy == RANDOM_LEGAL,
        "of the episodes that ended": bool(score.unfinished_steps),
    }
    said = [remark for remark, holds in remarks.items() if holds]
    each = "; ".join(f"{text} for {who}" for who, text in by_agent(score, env))
    return (each or figure(score)) + (f" ({', '.join(said)})" if said else "")


def in_brief(env: Env) -> str:
    """The scores that envdoc found, with all that gives them a scale."""
    own = (score for score in listed(env) if score.basis != "published" and score.mean)
    found = [f"{score.policy} {cell(score, env)}" for score in own]
    if (best := best_return(env)) is not None:
        found.append(f"best episode {wording.number(best)}")
    if env.spec.reward_threshold is not None:
        found.append(f"threshold {wording.number(env.spec.reward_threshold, 6)}")
    return "; ".join(found)


def yardstick(env: Env) -> Phrase | None:
    """What a good return is: the firmest figure that is known, and then the others that give it a scale."""
    threshold, optimal, best = env.spec.reward_threshold, of(env, OPTIMAL), best_return(env)
    random, published = of(env, random_policy(env)), _notable_published(env)
    targets = [f"{figure(optimal)} is the best possible mean"] if optimal and optimal.mean else []
    targets += [f"{wording.number(threshold, 6)} is registered as solved"] if threshold is not None else []
    targets += [_as_published(score, env) for score in published]
    if not env.observation_space or not (targets or env.sample):
        return None

    if not targets:
        is_above_chance = best is not None and random and is_above(best, max(random.mean, default=math.inf))
        targets = [f"{wording.number(best)} is the best episode found here"] if is_above_chance else []
        if not (targets and env.reached and env.reached.shortest_success):  # with no success, it may be far from good
            targets.insert(0, "not known")
    players = {"a simple learned policy": None if published else of(env, LEARNED), "random play": random}
    scale = [
        f"{player} gets {wording.shorten(words, MAX_SCALE).replace('none in', '0 in')}"
        for player, score in players.items()
        if (words := cell(score, env))
    ]
    return Phrase(targets[0], "; ".join(targets[1:] + scale))


def _notable_published(env: Env) -> list[Score]:
    """The best published score, and a human's."""
    ranked = sorted((one for one in env.scores if one.basis == "published"), key=lambda one: one.mean, reverse=True)
    return [*ranked[:1], *(one for one in ranked[1:] if one.policy == "human")]


def _as_published(score: Score, env: Env) -> str:
    version = (score.measured_on or "").partition(",")[0]
    elsewhere = f" for {version}" if version != env.id else ""
    return f"{wording.number(score.mean[0])} is published{elsewhere} ({score.policy})"


def table(env: Env) -> Grid:
    return grid(
        {
            "Policy": score.policy,
            "Agent": who,
            "Mean return": mean,
            "Episodes": "exact" if score.basis == "exact" else f"{score.episodes:,}" if score.episodes else None,
            "What it is": _described(score, env),
        }
        for score in listed(env)
        for who, mean in by_agent(score, env) or [("", figure(score))]
    )


def _described(score: Score, env: Env) -> str:
    if score.basis == "published":
        return f"Published by {score.source}, for {score.measured_on}"
    ignores_mask = random_policy(env) == RANDOM_LEGAL
    described = {
        RANDOM: "Any action at random" + (", legal or not" if ignores_mask else ""),
        RANDOM_LEGAL: "Any action at random that the mask allows",
        CONSTANT: f"Always {_action(score, env)}, the best of {score.actions_tried} actions tried"
        + (", legal or not" if ignores_mask else ""),
        LEARNED: f"A linear policy, trained for {wording.count(score.linear.steps if score.linear else 0, 'step')}",
        OPTIMAL: "The best that any policy can expect, by the transition table",
    }.get(score.policy, "The policy of a note")
    if score.mean and score.unfinished_steps:
        return f"{described}. The mean leaves out an episode that had not ended after {score.unfinished_steps:,} steps"
    return described


def _action(score: Score, env: Env) -> str:
    action, leaves = score.action, env.leaves("action")
    if isinstance(action, int) and len(leaves) == 1 and action in leaves[0].meanings:
        return f"action {action} ({leaves[0].meanings[action].name})"
    if isinstance(action, list) and len(action) > 1 and all(value == action[0] for value in action):
        return f"{wording.shorten(json.dumps(action[0]), MAX_ACTION)} in every dimension"
    return f"action {wording.shorten(json.dumps(action), MAX_ACTION)}"


def rows(env: Env) -> list[Row]:
    """The rows of `show --scores`. Several rewards have lists for the mean and its error, named by `components`."""

    def plain(values: list[Number]) -> Number | list[Number] | None:
        return values[0] if len(values) == 1 else values or None

    found, components = [], (env.sample and env.sample.rewards.names) or None
    for score in listed(env):
        figures = plain(score.mean), plain(score.stderr), score.episodes
        source = "the env's transition table" if score.basis == "exact" else score.source
        values = env.name, score.policy, *figures, score.basis, source, score.url, score.measured_on, components
        found.append(dict(zip(KEYS, values, strict=True)))
    return found


def sources(env: Env) -> list[tuple[str, str | None]]:
    """Who published the scores, each with its address."""
    return list(dict.fromkeys((score.source, score.url) for score in env.scores if score.source))


def marks(env: Env) -> list[Mark]:
    """Each mean, with a standard error to both sides, and the least and greatest return."""
    found = []
    for score in listed(env):
        if score.value is None or not math.isfinite(score.value):
            continue
        values = {"mean": score.value} | dict(zip(("least", "greatest"), score.least + score.greatest, strict=False))
        if score.stderr and (score.episodes or 0) >= ENOUGH_EPISODES:
            values |= {"below": score.value - score.stderr[0], "above": score.value + score.stderr[0]}
        found.append(Mark(wording.shorten(f"{score.policy}: {figure(score)}", 2 * MAX_ACTION), values))
    return found


def previewed(env: Env) -> str:
    """Which play the env's preview shows."""
    preview = env.preview
    if not preview or preview.shows == "random":
        return "random actions"
    if not preview.policy:
        return "the best run that was found"
    names = {CONSTANT: "the best constant action", LEARNED: "the learned policy", OPTIMAL: "the optimal policy"}
    return f"a typical episode of {names.get(preview.policy, preview.policy)}"


def caption(env: Env) -> str:
    """What the preview shows, and how good that is, so that a crash is not taken for the best there is."""
    shown, preview = previewed(env), env.preview
    shown = shown[0].upper() + shown[1:]
    if preview and preview.shows == "best-return":
        value = env.reached.best_return if env.reached else None
        worth = None if value is None else f"Return: {wording.number(value)}"
    else:
        score = of(env, (preview and preview.policy) or random_policy(env))
        value = score.value if score else None
        is_brief = score and len(by_agent(score, env)) < 2
        worth = f"Mean return: {words}" if is_brief and (words := cell(score, env)) else None
    if not worth:
        return shown
    threshold = env.spec.reward_threshold
    if threshold is None or value is None:
        return f"{shown}. {worth}."
    beside = "; the threshold is" if value >= threshold else ", short of the threshold of"
    return f"{shown}. {worth}{beside} {wording.number(threshold, 6)}."
