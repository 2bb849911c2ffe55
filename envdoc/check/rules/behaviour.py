"""The rules for the promises of Gymnasium's API."""

from collections.abc import Iterator

from envdoc.check.rule import Breach, EnvRule, Rule, run_at, shown_by
from envdoc.config import Project
from envdoc.model.envs import Env


def faults(env: Env, kind: str, key: str = "") -> Iterator[Breach]:
    """The first fault of a kind that the runs met, with its run."""
    found = next((fault for fault in env.reached.faults if fault.kind == kind), None) if env.reached else None
    if found is None:
        return
    start = "an unseeded reset" if found.seed is None else f"seed {found.seed}"
    if run := run_at(env, found.run):
        yield Breach(f"In one run, {found.reason}{shown_by(env, run)}.", key)
    else:
        yield Breach(f"At step {found.step} from {start}, {found.reason}.", key)


def _outside_space(env: Env, _: Project) -> Iterator[Breach]:
    if met := list(faults(env, "observation-outside")):
        yield from met
    elif env.sample and (outside := env.sample.outside).value and outside.witness:
        yield Breach(f"At step {outside.witness.step} from seed {outside.witness.seed}, {outside.reason}.")
    yield from faults(env, "reward-outside", key="reward")


OUTSIDE_SPACE = EnvRule(
    name="outside-space",
    explanation="The env returned an observation outside its space, "
    "or a reward outside its `reward_range` or `reward_space`",
    needs="run",
    find=_outside_space,
)
NOT_FINITE = EnvRule(
    name="not-finite",
    explanation="The env returned a reward that is NaN or infinite",
    needs="run",
    find=lambda env, _: faults(env, "not-finite"),
)
ALIASED_OUTPUT = EnvRule(
    name="aliased-output",
    explanation="A later step overwrote an observation or `info` value that was already returned. "
    "A replay buffer that keeps such values keeps the wrong ones",
    needs="run",
    find=lambda env, _: faults(env, "aliased-output"),
)


def _cannot_render(env: Env, _: Project) -> Iterator[Breach]:
    if env.preview and env.preview.broken:
        yield Breach(
            f"It declares the render mode rgb_array, but gives no picture: {env.preview.problem}".rstrip(".") + "."
        )


CANNOT_RENDER = EnvRule(
    name="cannot-render",
    explanation="A declared `rgb_array` mode raises or returns no frame. A missing display or package is excused",
    needs="run",
    find=_cannot_render,
)


def _not_reproducible(env: Env, _: Project) -> Iterator[Breach]:
    fact = env.randomness.reproducible
    if fact.value is False and env.rounding is None and not env.spec.nondeterministic:
        yield Breach(f"It does not follow its seed: {fact.reason}.")


NOT_REPRODUCIBLE = EnvRule(
    name="not-reproducible",
    explanation="Two fresh envs differed by more than rounding, given one seed and the same actions, "
    "and the spec does not declare `nondeterministic`",
    needs="run",
    find=_not_reproducible,
)


def _history_dependent(env: Env, _: Project) -> Iterator[Breach]:
    fact = env.randomness.history_dependent
    if fact.value and not env.spec.nondeterministic:
        yield Breach(f"reset does not clear all state: {fact.reason}.")


HISTORY_DEPENDENT = EnvRule(
    name="history-dependent",
    explanation="A reused env, reset with a seed, differed from a fresh one, "
    "and the spec does not declare `nondeterministic`",
    needs="run",
    find=_history_dependent,
)


CHANGED = Rule(
    name="changed",
    explanation="The env differs from the lock, or an id was added or removed",
    needs="run",
)
UNVERIFIED_EDIT = Rule(
    name="unverified-edit",
    explanation="A line of step or reset code was edited since the lock, and none of the lock's runs reaches it",
    severity="warning",
    needs="run",
)
