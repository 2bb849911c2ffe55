"""The last experiments of a study, in order. They use the search's runs, and feed no range, `info` key or status."""

from collections.abc import Iterator
from functools import partial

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
)
from envdoc.study.experiments.runs import Runs
from envdoc.study.experiments.trials import trial
from envdoc.study.play import actions
from envdoc.study.play.subject import Subject
from envdoc.study.source import draws
from envdoc.study.source.functions import attempt

WATCHED_STEPS = 3
SLOW_ENV_SHARE = 2  # of the budget, for all of them together, where an earlier stage was cut


def run(subject: Subject, job: Study) -> None:
    clock = subject.clock
    out_of_time = clock.timer("experiments", SLOW_ENV_SHARE if clock.cut_short else OVERTIME)
    generators.settle()
    found: dict[str, object] = {"shares_actions": subject.adapter.shares_actions}
    for fields in _in_order(subject, job):
        found |= {name: value for name, value in fields.items() if value is not None}
        if "arguments" not in fields and out_of_time():  # after the last, there is nothing to cut
            break
    subject.draft.experiments = Experiments.model_validate(found)


def _in_order(subject: Subject, job: Study) -> Iterator[dict[str, object]]:
    """Runs one experiment after another, the most telling first. Each gives its fields of `Experiments`, if any."""
    draft, adapter, runs = subject.draft, subject.adapter, Runs(subject)
    yield {"refused": trial(subject, "check_env", checker.refusal)}
    if draft.starts and draft.starts.varies_with_history:
        yield {"ignores_seed": trial(subject, "resets", flaws.ignores_seed)}
    if type(adapter).clips is not Adapter.clips and not draft.inner:
        yield {"clips": trial(subject, "clipping", _clips)}

    repeats = draft.randomness.can_replay or _repeats_when_pinned(subject, runs)
    may_restore = job.may_restore and draft.extras.has_restored
    if repeats:
        yield {"actions": trial(subject, "actions", lambda _: action_effects.measure(subject, runs, may_restore))}
    if not adapter.costly_seeding:
        draft.code = draft.code.model_copy(update=trial(subject, "draws", _lines_that_draw))
        yield {}
    if repeats and actions.is_plain(subject.env.action_space):
        yield from _on_endings_and_chance(subject, runs, may_restore)
    # An env that touches the outside is stopped here, and so never gets a second copy or other arguments.
    if repeats and trial(subject, "one more copy", lambda _: _starts(subject), is_guarded=True):
        yield from _with_other_copies(subject, runs)


def _on_endings_and_chance(subject: Subject, runs: Runs, may_restore: bool) -> Iterator[dict[str, object]]:
    draft = subject.draft
    if not subject.adapter.costly_seeding:
        draft.reached.endings = trial(subject, "endings", partial(causes.named, runs=runs)) or draft.reached.endings
        yield {}
        yield {"solved_start": trial(subject, "starts", flaws.solved_start)}
        yield {"reward_loop": trial(subject, "reward loops", flaws.reward_loop)}
    if chance.can_be_set(draft):
        yield {"chance": trial(subject, "chance", lambda _: chance.spread(subject, runs, may_restore))}
        if draft.hidden_state.value is None and draft.has_recurring_steps:
            draft.hidden_state = trial(subject, "hidden state", chance.hidden_state) or draft.hidden_state
            yield {}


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
            while event.age < (1 if subject.clock.cut_short else WATCHED_STEPS) and not event.ended:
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


def _with_other_copies(subject: Subject, runs: Runs) -> Iterator[dict[str, object]]:
    yield {"can_be_copied": trial(subject, "deepcopy", isolation.can_be_copied, is_guarded=True)}
    if subject.draft.randomness.can_replay and not subject.adapter.costly_seeding:
        found = trial(subject, "two copies", lambda _: isolation.shares_state(subject, runs.short), is_guarded=True)
        yield {"shares_state": found}
    yield {"arguments": argument_effects.measure(subject, runs)}
