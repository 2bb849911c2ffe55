"""The last experiments of a study, in order. They use the search's runs, and feed no range, `info` key or status."""

from functools import partial

from envdoc.model.experiments import Experiments
from envdoc.model.jobs import Study
from envdoc.study.adapters.base import Adapter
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
)
from envdoc.study.experiments.runs import Runs
from envdoc.study.experiments.trials import trial
from envdoc.study.play import actions
from envdoc.study.play.subject import Subject
from envdoc.study.source import draws
from envdoc.study.source.functions import attempt

WATCHED_STEPS = 3


def run(subject: Subject, job: Study) -> None:
    draft, adapter, runs = subject.draft, subject.adapter, Runs(subject)
    is_plain = actions.is_plain(subject.env.action_space)
    can_clip = type(adapter).clips is not Adapter.clips
    generators.settle()
    found: dict[str, object] = {
        "shares_actions": adapter.shares_actions,
        "refused": trial(subject, "check_env", checker.refusal),
        "clips": trial(subject, "clipping", _clips) if can_clip and not draft.inner else None,
    }
    if not adapter.costly_seeding and (lines := trial(subject, "draws", _lines_that_draw)):
        draft.code = draft.code.model_copy(update=lines)
    if draft.starts and draft.starts.varies_with_history:
        found["ignores_seed"] = trial(subject, "resets", flaws.ignores_seed)

    if draft.randomness.can_replay or _repeats_when_pinned(subject, runs):
        may_restore = job.may_restore and draft.extras.has_restored
        found["actions"] = trial(subject, "actions", lambda _: action_effects.measure(subject, runs, may_restore))
        if is_plain and not adapter.costly_seeding:
            draft.reached.endings = trial(subject, "endings", partial(causes.named, runs=runs)) or draft.reached.endings
            found["solved_start"] = trial(subject, "starts", flaws.solved_start)
            found["reward_loop"] = trial(subject, "reward loops", flaws.reward_loop)
        if is_plain and chance.can_be_set(draft):
            found["chance"] = trial(subject, "chance", lambda _: chance.spread(subject, runs, may_restore))
            if draft.hidden_state.value is None and draft.has_recurring_steps:
                draft.hidden_state = trial(subject, "hidden state", chance.hidden_state) or draft.hidden_state
        # An env that touches the outside is stopped here, and so never gets a second copy or other arguments.
        if trial(subject, "one more copy", lambda _: _starts(subject), is_guarded=True):
            found |= _with_other_copies(subject, runs)
    draft.experiments = Experiments.model_validate({name: value for name, value in found.items() if value is not None})


def _clips(subject: Subject) -> object:
    subject.reset(0)
    return subject.call("step", subject.adapter.clips, subject.env.unwrapped)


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
            while event.age < WATCHED_STEPS and not event.ended:
                event = subject.step(event, policy(event))
        found["step_draws"] = attempt(draws.code_of, env, "step", calls, root)
    return found


def _repeats_when_pinned(subject: Subject, runs: Runs) -> bool:
    """An env that is not reproducible can still explain itself, if setting every generator makes its runs repeat."""
    subject.pin = partial(generators.reseed, randomness.OTHER_SEED)
    return bool(trial(subject, "pinned generators", lambda _: not randomness.FRESH.difference(subject, runs.short)))


def _starts(subject: Subject) -> bool:
    if not subject.adapter.costly_seeding:
        list(subject.play(0, 2, subject.random_policy(0)))
    return True


def _with_other_copies(subject: Subject, runs: Runs) -> dict[str, object]:
    found: dict[str, object] = {"can_be_copied": trial(subject, "deepcopy", isolation.can_be_copied, is_guarded=True)}
    if subject.draft.randomness.can_replay and not subject.adapter.costly_seeding:
        found["shares_state"] = trial(
            subject, "two copies", lambda _: isolation.shares_state(subject, runs.short), is_guarded=True
        )
    return found | {"arguments": argument_effects.measure(subject, runs)}
