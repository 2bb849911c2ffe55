"""The last experiments of a study, in order. They use the search's runs, and feed no range, `info` key or status."""

from collections.abc import Callable
from functools import partial

from envdoc.model.behaviour import SAMPLE_SEED, Answer
from envdoc.model.experiments import Experiments
from envdoc.model.jobs import Study
from envdoc.study.adapters.base import Adapter
from envdoc.study.clock import OVERTIME
from envdoc.study.experiments import (
    action_effects,
    argument_effects,
    causes,
    chance,
    checker,
    flaws,
    generators,
    isolation,
    randomness,
    vector,
)
from envdoc.study.experiments.runs import Runs
from envdoc.study.experiments.trials import Result, trial
from envdoc.study.play import actions
from envdoc.study.play.containment import SpaceTest
from envdoc.study.play.subject import Subject
from envdoc.study.source import draws
from envdoc.study.source.functions import attempt

WATCHED_STEPS = 3
STATE_STEPS = 100
SLOW_ENV_SHARE = 2  # of the budget, for all of them together, where an earlier stage was cut


def run(subject: Subject, job: Study) -> None:
    generators.settle()
    subject.draft.experiments = _Plan(subject, job).run()


class _Plan:
    def __init__(self, subject: Subject, job: Study) -> None:
        self._subject, self._runs, clock = subject, Runs(subject), subject.clock
        self._may_restore = job.may_restore and subject.draft.extras.has_restored
        self._out_of_time = clock.timer("experiments", SLOW_ENV_SHARE if clock.cut_short else OVERTIME)
        self._found: dict[str, object] = {"shares_actions": subject.adapter.shares_actions}  # fields of `Experiments`

    def run(self) -> Experiments:
        """The most telling come first, since a slow env gets only those."""
        subject, runs, found = self._subject, self._runs, self._found
        draft, adapter = subject.draft, subject.adapter
        subject.restores_starts = adapter.costly_seeding and self._may_restore
        found["refused"] = trial(subject, "check_env", checker.refusal)
        if draft.starts and draft.starts.varies_with_history:
            found["ignores_seed"] = self._try("resets", flaws.ignores_seed)
        if type(adapter).clips is not Adapter.clips and not draft.inner:
            found["clips"] = self._try("clipping", _clips)

        if subject.setting.make_vector:
            draft.vector = trial(subject, "make_vec", vector.beside_the_plain_env, is_guarded=True)
        if draft.agents and draft.agents.state_space:
            fits = self._try("the global state", _state_fits) or Answer()
            draft.agents = draft.agents.model_copy(update={"state_fits": fits})

        repeats = draft.randomness.can_replay or self._repeats_when_pinned()
        if repeats:
            found["actions"] = self._try("actions", lambda _: action_effects.measure(subject, runs, self._may_restore))
        if not adapter.costly_seeding:
            draft.code = draft.code.model_copy(update=self._try("draws", _lines_that_draw))
        if repeats and actions.is_plain(subject.env.action_space):
            self._on_endings_and_chance()
        # An env that touches the outside is stopped here, and so never gets a second copy or other arguments.
        if repeats and self._try("one more copy", _starts, is_guarded=True):
            self._with_other_copies()
        return Experiments.model_validate({name: value for name, value in found.items() if value is not None})

    def _try(
        self, name: str, experiment: Callable[[Subject], Result | None], is_guarded: bool = False
    ) -> Result | None:
        return None if self._out_of_time() else trial(self._subject, name, experiment, is_guarded)

    def _repeats_when_pinned(self) -> bool:
        """An env that is not reproducible can still explain itself, if it repeats once every generator is set."""
        subject = self._subject
        subject.pin = partial(generators.reseed, randomness.OTHER_SEED)
        return bool(
            self._try("pinned generators", lambda _: not randomness.FRESH.difference(subject, self._runs.short))
        )

    def _on_endings_and_chance(self) -> None:
        subject, runs, found, draft = self._subject, self._runs, self._found, self._subject.draft
        if not subject.adapter.costly_seeding:
            draft.reached.endings = self._try("endings", partial(causes.named, runs=runs)) or draft.reached.endings
            found["solved_start"] = self._try("starts", flaws.solved_start)
            found["reward_loop"] = self._try("reward loops", flaws.reward_loop)
        if chance.can_be_set(draft):
            found["chance"] = self._try("chance", lambda _: chance.spread(subject, runs, self._may_restore))
            if draft.hidden_state.value is None and draft.has_recurring_steps:
                hidden = self._try("hidden state", chance.hidden_state)
                if hidden and (hidden.value or not draft.acts_jointly):
                    draft.hidden_state = hidden

    def _with_other_copies(self) -> None:
        subject, runs, found = self._subject, self._runs, self._found
        found["can_be_copied"] = self._try("deepcopy", isolation.can_be_copied, is_guarded=True)
        if subject.draft.randomness.can_replay and not subject.adapter.costly_seeding:
            found["shares_state"] = self._try(
                "two copies", lambda _: isolation.shares_state(subject, runs.short), is_guarded=True
            )
        if not self._out_of_time():
            found["arguments"] = argument_effects.measure(subject, runs)


def _clips(subject: Subject) -> object:
    subject.reset(0)
    return subject.call("step", subject.adapter.clips, subject.env.unwrapped)


def _state_fits(subject: Subject) -> Answer:
    assert subject.team and subject.team.state_space is not None
    test, steps = SpaceTest(subject.team.state_space, "state"), subject.clock.scaled(STATE_STEPS)
    for event in subject.play(SAMPLE_SEED, steps, subject.random_policy(SAMPLE_SEED)):
        try:
            state = None if event.ended else subject.call("state", subject.team.played.state)
        except Exception as error:
            return Answer.measured(False, f"state() raised {type(error).__name__}")
        if not event.ended and (reason := test.why_outside(state)):
            return Answer.measured(False, f"at step {event.step} from seed {SAMPLE_SEED}, {reason}")
    return Answer.measured(True, f"it did on each of {steps} steps")


def _lines_that_draw(subject: Subject) -> dict[str, object]:
    """Only where the env may be random. A little play shows which objects' code a reset and a step run."""
    answers, root, found = subject.draft.randomness, subject.setting.root, dict[str, object]()
    policy, env = subject.random_policy(0), subject.env
    with (calls := draws.Calls()).watching():
        event = subject.reset(0)
    if answers.random_start.value is not False:
        found["start_draws"] = attempt(draws.code_of, env, "reset", calls, root)
    if answers.random_step.value is not False:
        with (calls := draws.Calls()).watching():
            while event.age < (1 if subject.clock.cut_short else WATCHED_STEPS) and not event.ended:
                event = subject.step(event, policy(event))
        found["step_draws"] = attempt(draws.code_of, env, "step", calls, root)
    return found


def _starts(subject: Subject) -> bool:
    if not subject.adapter.costly_seeding:
        list(subject.play(0, 2, subject.random_policy(0)))
    return True
