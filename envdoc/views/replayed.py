"""How two envs played the same random runs, in sentences: `v5 pays 1 less on the terminating step`."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from envdoc.model.envs import Env
from envdoc.model.fingerprints import OF_RANDOM_RUNS, Difference, Fingerprint
from envdoc.plumbing import wording
from envdoc.views import episodes


class _Stretch(NamedTuple):
    """The steps between two checkpoints, with what each env paid in all."""

    steps: int
    endings: int
    was: float
    now: float


def sentence(a: Env, b: Env, run: Fingerprint, found: Difference, has_same_dynamics: bool) -> str:
    """What a difference between the two means, said of `b`."""
    name = f"v{b.spec.version}" if a.spec.name == b.spec.name and a.spec.version != b.spec.version else b.name
    if found.part == "observation":
        if not found.step:
            return f"{name} starts with another observation, given the same seed."
        return f"{name} gives other observations for the same seed and actions, by step {found.step}."
    if found.part == "ending":
        when = "sooner" if found.now > found.was else "later"
        return f"{name} ends an episode {when}, given seed {run.seed} and the same actions."
    stretches = list(_stretches(a, b))
    steps = wording.count(sum(one.steps for one in stretches), "random step")
    if not stretches:
        return f"{name} pays other rewards, in runs that also end elsewhere."
    how = _exactly(stretches, b) or _on_average(stretches)
    return f"{name} pays {how}, over {steps}{'' if has_same_dynamics else ' in which its observations differ too'}."


def _stretches(a: Env, b: Env) -> Iterator[_Stretch]:
    """As far as the episodes of both end alike."""
    others = {run.key: run for run in b.fingerprints}
    for run in (run for run in a.fingerprints if run.key in others):
        before = 0
        for was, now in zip(run.checkpoints, others[run.key].checkpoints, strict=False):
            if (was.step, was.endings) != (now.step, now.endings):
                break
            if was.step:
                yield _Stretch(was.step - before, was.endings, was.total, now.total)
            before = was.step


def _exactly(stretches: list[_Stretch], env: Env) -> str | None:
    """One rule that gives every difference, if there is one. The weights of a vector reward would distort it."""
    if env.sample and env.sample.rewards.components > 1:
        return "another reward"
    can_truncate = (episodes.max_steps(env) or math.inf) <= max(run.checkpoints[-1].step for run in env.fingerprints)
    if amount := _factor(stretches, lambda one: one.steps):
        return f"{_more_or_less(amount)} on every step"
    if amount := _factor(stretches, lambda one: one.endings):
        return f"{_more_or_less(amount)} on the {'last step of an episode' if can_truncate else 'terminating step'}"
    if share := _factor(stretches, lambda one: one.was):
        return f"{wording.number(1 + share)} times as much"
    return None


def _factor(stretches: list[_Stretch], measure: Callable[[_Stretch], float]) -> float | None:
    """The number by which every stretch's measure gives its difference."""
    most = max(stretches, key=lambda one: abs(measure(one)))
    factor = (most.now - most.was) / (measure(most) or math.inf)
    share = OF_RANDOM_RUNS.reward
    fits = (math.isclose(one.was + factor * measure(one), one.now, rel_tol=share, abs_tol=share) for one in stretches)
    return factor if all(fits) else None


def _on_average(stretches: list[_Stretch]) -> str:
    mean = sum(one.now - one.was for one in stretches) / sum(one.steps for one in stretches)
    return f"{_more_or_less(mean, digits=2)} a step on average"


def _more_or_less(amount: float, digits: int = 4) -> str:
    return f"{wording.number(abs(amount), digits)} {'more' if amount > 0 else 'less'}"
