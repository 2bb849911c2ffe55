"""The rules for the promises of an env's API."""

import re
from collections.abc import Callable, Iterator

from envdoc.check.rule import Breach, EnvRule, Rule, run_at, shown_by
from envdoc.check.rules.dataset_features import not_finite_frames
from envdoc.config import Project
from envdoc.errors import as_sentence
from envdoc.model.behaviour import Answer
from envdoc.model.envs import Env

_CHECK_ENV = "Gymnasium's `check_env`"
_OWN_TESTS = {"aec": "PettingZoo's `api_test`", "parallel": "PettingZoo's `parallel_api_test`"}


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
    if env.agents and (fits := env.agents.state_fits).value is False:
        yield Breach(f"It declares a `state_space`, but {fits.reason}.", "state")


OUTSIDE_SPACE = EnvRule(
    name="outside-space",
    explanation="The env returned an observation or a global state outside its space, "
    "or a reward outside its `reward_range` or `reward_space`",
    needs="run",
    find=_outside_space,
)
NOT_FINITE = EnvRule(
    name="not-finite",
    explanation="The env returned a reward that is NaN or infinite, "
    "or a dataset's frames hold a value that is NaN, infinite or null",
    needs="run",
    find=lambda env, _: faults(env, "not-finite"),
    find_in_dataset=not_finite_frames,
)
ALIASED_OUTPUT = EnvRule(
    name="aliased-output",
    explanation="A later step overwrote an observation or `info` value that was already returned. "
    "A replay buffer that keeps such values keeps the wrong ones",
    needs="run",
    find=lambda env, _: faults(env, "aliased-output"),
)


ACTION_MUTATED = EnvRule(
    name="action-mutated",
    explanation="`step` changed the caller's action in place. A replay buffer then keeps another action than was taken",
    needs="run",
    find=lambda env, _: faults(env, "action-mutated"),
)


def _cannot_render(env: Env, _: Project) -> Iterator[Breach]:
    if env.preview and env.preview.broken and "rgb_array" in env.render_modes:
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
    if fact.value is False and not env.spec.nondeterministic:
        if env.randomness.can_replay:
            advice = "Draw from `self.np_random`, and make no new generator in a reset with no seed."
            yield Breach(f"Only its first episode follows its seed: {fact.reason}. {advice}")
        elif env.rounding is None:
            yield Breach(f"It does not follow its seed: {fact.reason}.")


NOT_REPRODUCIBLE = EnvRule(
    name="not-reproducible",
    explanation="Two fresh envs differed by more than rounding, given one seed and the same actions, "
    "in the seeded episode or after a later reset with no seed. The spec does not declare `nondeterministic`",
    needs="run",
    find=_not_reproducible,
)


def _if_seen(
    name: str, explanation: str, answer_of: Callable[[Env], Answer | None], message: str, *gives_way_to: str
) -> EnvRule:
    """A rule for a yes that took two runs to see. `message` has a place for its `{reason}`."""

    def find(env: Env, _: Project) -> Iterator[Breach]:
        if (answer := answer_of(env)) and answer.value:
            yield Breach(message.format(reason=answer.reason))

    causes = ("not-reproducible", *gives_way_to)
    return EnvRule(name=name, explanation=explanation, needs="run", gives_way_to=causes, find=find)


HISTORY_DEPENDENT = _if_seen(
    "history-dependent",
    "A reused env, reset with a seed, differed from a fresh one, and the spec does not declare `nondeterministic`",
    lambda env: None if env.spec.nondeterministic else env.randomness.history_dependent,
    "reset does not clear all state: {reason}.",
    "seed-ignored",
)
SEED_IGNORED = _if_seen(
    "seed-ignored",
    "The start varies from reset to reset, but not with the seed",
    lambda env: None if env.spec.nondeterministic else env.experiments.ignores_seed,
    "reset ignores its seed: {reason}. Call `super().reset(seed=seed)`, and draw from `self.np_random`.",
)
SHARED_STATE = _if_seen(
    "shared-state",
    "Two live copies in one process disturb each other, as they would in a vector env",
    lambda env: env.experiments.shares_state,
    "Two copies disturb each other: {reason}. "
    "Look for state in the class, a module or a default argument, and for draws from a global generator.",
)
RENDER_CHANGES_STATE = _if_seen(
    "render-changes-state",
    "A run plays otherwise when `render` is called",
    lambda env: env.preview.changes_run if env.preview else None,
    "Rendering changes the run: {reason}. `render` must change no state, and draw nothing from `self.np_random`.",
)


def _api_violations(env: Env, _: Project) -> Iterator[Breach]:
    wrong_types = list(faults(env, "wrong-type", key="type"))
    yield from wrong_types
    if env.preview and env.preview.wrong_frame:
        wanted = "an array of uint8 with the shape (height, width, 3)"
        yield Breach(f"In rgb_array mode, render gave {env.preview.wrong_frame}, and not {wanted}.", "frame")
    if (refused := env.experiments.refused) and not wrong_types and not _has_a_closer_name(refused, env):
        yield Breach(f"{_OWN_TESTS.get(env.spec.api, _CHECK_ENV)} refuses it: {as_sentence(refused)}", "check_env")


def _has_a_closer_name(refused: str, env: Env) -> bool:
    """Whether another rule reports the fault that the checker met."""
    answers, met = env.randomness, {fault.kind for fault in env.reached.faults} if env.reached else set()
    is_unseeded = (
        answers.reproducible.value is False or answers.history_dependent.value or env.experiments.shares_state.value
    )
    causes = {
        r"(?i)determinis|random|seed": is_unseeded,
        r"not within the observation space|Out of bounds observation": "observation-outside" in met,
        r"share an object": "aliased-output" in met,
        r"^\w+(Error|Exception)\b": "raises" in met,
    }
    return any(holds and re.search(words, refused) for words, holds in causes.items())


API_VIOLATION = EnvRule(
    name="api-violation",
    explanation="Gymnasium's `check_env` or PettingZoo's API test refuses the env, and no other rule names the fault. "
    "Or `close` raises, an end flag is no boolean, `info` is no dict, or an `rgb_array` frame is no picture of `uint8`",
    needs="run",
    find=_api_violations,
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
