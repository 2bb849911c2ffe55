"""The rules for the promises of Gymnasium's API."""

from collections.abc import Iterator

from envdoc.check.rule import Breach, EnvRule, Rule
from envdoc.config import Project
from envdoc.model.envs import Env


def _outside_space(env: Env, _: Project) -> Iterator[Breach]:
    if env.sample and (outside := env.sample.outside).value and outside.witness:
        yield Breach(f"At step {outside.witness.step} from seed {outside.witness.seed}, {outside.reason}.")


def _not_reproducible(env: Env, _: Project) -> Iterator[Breach]:
    fact = env.randomness.reproducible
    if fact.value is False and not env.spec.nondeterministic:
        yield Breach(f"It does not follow its seed: {fact.reason}.")


def _history_dependent(env: Env, _: Project) -> Iterator[Breach]:
    fact = env.randomness.history_dependent
    if fact.value and not env.spec.nondeterministic:
        yield Breach(f"reset does not clear all state: {fact.reason}.")


OUTSIDE_SPACE = EnvRule(
    name="outside-space",
    explanation="The env returned an observation outside its space",
    needs="run",
    find=_outside_space,
)
NOT_REPRODUCIBLE = EnvRule(
    name="not-reproducible",
    explanation="Two fresh envs differed, given one seed and the same actions, "
    "and the spec does not declare `nondeterministic`",
    needs="run",
    find=_not_reproducible,
)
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
