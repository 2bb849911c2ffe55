"""The stages of one env's study. Each yields all that is known so far, so that a later failure loses little."""

from collections.abc import Iterator

from envdoc.model.behaviour import OPENING_STEPS, SAMPLE_SEED, Randomness
from envdoc.model.runs import Reached
from envdoc.study import declared, randomness, rollouts
from envdoc.study.policies import random_policy
from envdoc.study.sampling import play_sample
from envdoc.study.search import plan
from envdoc.study.subject import Found, Subject
from envdoc.study.watchers.first_trace import FirstTrace
from envdoc.study.watchers.limits import LimitWatch
from envdoc.study.watchers.openings import OpeningWatch
from envdoc.study.watchers.team import Team
from envdoc.study.watchers.transitions import from_table
from envdoc.study.wrapping.stage import look_inside

OPENINGS = 16
OPENING_SEEDS = 100_000


def all_stages(subject: Subject) -> Iterator[Found]:
    declared = _declared(subject)
    yield declared
    if subject.options.depth == "spec":
        return
    declared |= look_inside(subject)
    team = Team(subject)
    team.known |= declared
    try:
        team.watch("sample", play_sample(subject, random_policy(subject.env.action_space, SAMPLE_SEED)))
    finally:  # the steps before a failure still count
        yield team.report()
    subject.clock.begin("randomness")
    yield team.report(_randomness(subject, team))
    subject.clock.begin("openings")
    _play_openings(subject, team)
    subject.clock.begin("search")
    searched = plan.search(subject, team)
    plan.confirm(subject, team)
    yield team.report({"reached": Reached(steps=searched, runs=subject.highlights.runs(subject.env.action_space))})
    subject.clock.begin("limit")
    yield {"limit": team[LimitWatch].measured()}
    measured: Randomness = team.known["randomness"]
    if measured.reproducible.value is not False:
        subject.clock.begin("rollouts")
        yield {"rollouts": rollouts.record(subject, bool(measured.history_dependent.value))}


def _declared(subject: Subject) -> Found:
    env = subject.env
    random_step = subject.adapter.random_step(env.unwrapped)
    setting = subject.setting
    described = declared.describe(
        env, subject.adapter, setting.root, subject.leaves, setting.creator, reads_code=subject.options.reads_code
    )
    return described | {
        "limit": LimitWatch(subject).declared(),
        "randomness": Randomness(random_step=random_step) if random_step else Randomness(),
    }


def _randomness(subject: Subject, team: Team) -> Found:
    table, declared_step = team.known["transitions"], team.known["randomness"].random_step
    if table and table.stochastic:
        declared_step = from_table(True, "an action can have several outcomes")
    return randomness.measure(subject, team[FirstTrace].trace, declared_step)


def _play_openings(subject: Subject, team: Team) -> None:
    """Starts more episodes than the sample had, and plays their first steps for as long as the reward looks flat."""
    needs_fresh_envs = team.known["randomness"].history_dependent.value
    steps = OPENING_STEPS * subject.clock.scaled(randomness.ROUND_STEPS) // randomness.ROUND_STEPS
    count = OPENINGS
    if subject.adapter.costly_seeding:
        count = 0 if subject.options.search else 1  # the search starts from another seed too
    for index in subject.clock.rounds(count):
        if needs_fresh_envs:
            subject.fresh()
        seed = OPENING_SEEDS + index
        policy = random_policy(subject.env.action_space, seed)
        team.watch("openings", subject.episode(seed, 0 if team[OpeningWatch].has_lead else steps, policy))
