"""The stages of one env's study, in order. The draft is saved between them, so that a later failure loses little."""

from collections.abc import Iterator

from envdoc.model.behaviour import ENOUGH_STEPS, OPENING_STEPS, SAMPLE_SEED
from envdoc.model.jobs import SamplePolicy, Study
from envdoc.plumbing.files import MB
from envdoc.study import declared
from envdoc.study.best_runs import NOT_FLAT
from envdoc.study.clock import FOR_ENOUGH_STEPS, MIN_STEPS, OVERTIME
from envdoc.study.experiments import plan as experiments
from envdoc.study.experiments import randomness, wrappers
from envdoc.study.experiments.experiment import STEPS, Recording
from envdoc.study.lock import replays
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Policy, Subject
from envdoc.study.scoring import plan as scoring
from envdoc.study.scoring.scorer import Scorer
from envdoc.study.search import confirming, plan
from envdoc.study.watchers import SAMPLE_WATCHERS, WATCHERS
from envdoc.study.watchers.base import Watchers
from envdoc.study.watchers.dimensions import Dimensions
from envdoc.study.watchers.limits import LimitWatch
from envdoc.study.watchers.returns import Returns
from envdoc.study.watchers.sample_stats import SampleStats
from envdoc.study.watchers.transitions import TransitionTable

OBSERVED_BYTES_PER_STEP = MB // 20  # larger observations get fewer steps
OPENINGS = 16
OPENING_SEEDS = 100_000


def study(subject: Subject, job: Study) -> None:
    draft = subject.draft
    declared.describe(subject, job.reads_code)
    draft.limit = LimitWatch(subject).declared()
    if job.depth == "spec":
        return
    subject.save()
    wrappers.look_inside(subject)

    # Later stages build on what these five hold.
    dimensions, table, limits = Dimensions(subject), TransitionTable(subject), LimitWatch(subject)
    recorded, returns = Recording(SAMPLE_SEED), Returns(subject, most=job.episodes)
    of_sample = Watchers([dimensions, table, returns, *(kind(subject) for kind in SAMPLE_WATCHERS)])
    watchers = Watchers([limits, limits.of_search, *(kind(subject) for kind in WATCHERS)])

    def report() -> None:
        watchers.report(draft)
        subject.save()

    try:
        for event in play_sample(subject, job.steps, subject.random_policy(SAMPLE_SEED)):
            if event.seed is not None and event.step <= randomness.LONG_STEPS:
                recorded.add(event)
            of_sample.show("sample", event)
            watchers.show("sample", event)
    finally:  # the steps before a failure still count
        of_sample.report(draft)
        report()
    randomness.measure(subject, recorded, job.not_reproducible)
    report()
    _play_openings(subject, job, watchers)
    searched = plan.search(subject, job, watchers, dimensions.sampled())
    scoring.measure(subject, job, watchers, returns, table)
    searched += plan.shorten(subject, job, watchers)
    confirming.confirm(subject, job, watchers)
    draft.reached.steps, draft.reached.runs = searched, subject.best_runs.runs(subject.env.action_space)
    draft.reached.restoring_failed = not job.may_restore
    report()
    draft.limit = limits.measured()
    scoring.add_exact(subject, table)
    subject.save()
    if draft.randomness.can_replay:
        draft.fingerprints = replays.random_runs(subject)
    experiments.run(subject, job)


def sample_policy(subject: Subject, job: SamplePolicy) -> None:
    policy, returns = subject.noted_policy(job.policy), Returns(subject, job.policy.name, job.episodes)
    watchers = Watchers([SampleStats(subject, job.policy.name), returns])
    for event in play_sample(subject, job.steps, policy):
        watchers.show("sample", event)
    watchers.report(subject.draft)
    if returns.totals or job.episodes:
        Scorer(subject, job).play(returns, policy)


def play_sample(subject: Subject, wanted: int, policy: Policy) -> Iterator[Event]:
    """As many of the wanted steps as the time budget allows. It sets the pace of later stages."""
    size = sum(leaf.feature.bytes or 0 for leaf in subject.leaves)
    if subject.team and not subject.team.by_move:  # a leaf stands for each of its group
        size = size * len(subject.seats) // len(subject.groups)
    affordable = wanted * OBSERVED_BYTES_PER_STEP // max(size, 1)
    steps = min(wanted, max(4 * MIN_STEPS, affordable))
    within_budget = 0
    for event in subject.play(SAMPLE_SEED, steps, policy):
        if event.step <= 1:  # the budget starts after the first step, in which an env may compile or load its code
            budget_spent = subject.clock.timer("sample", share=1)
            overtime_spent = subject.clock.timer("sample overtime", share=OVERTIME)
            all_time_spent = subject.clock.timer("enough steps", share=2 * FOR_ENOUGH_STEPS)
        with subject.clock.paused():  # the watchers' time must not make a quick env count as slow
            yield event
        can_finish = event.step * OVERTIME >= steps
        spent = overtime_spent if can_finish else budget_spent
        if MIN_STEPS <= event.step < steps and spent():
            within_budget = within_budget or event.step
            # With too few steps a page can say nothing, so a slow env plays on if enough are within reach.
            if event.step >= ENOUGH_STEPS or within_budget * FOR_ENOUGH_STEPS < ENOUGH_STEPS or all_time_spent():
                break
    subject.clock.pace = (within_budget or event.step) / wanted


def _play_openings(subject: Subject, job: Study, watchers: Watchers) -> None:
    """Starts more episodes than the sample had, and plays their first steps for as long as the reward looks flat."""
    steps = OPENING_STEPS * subject.clock.scaled(STEPS) // STEPS
    count = OPENINGS
    if subject.adapter.costly_seeding:
        count = 0 if job.search else 1  # the search starts from another seed too
    for index in subject.clock.rounds("openings", count):
        if subject.needs_fresh_envs:
            subject.fresh()
        seed, looks_flat = OPENING_SEEDS + index, NOT_FLAT not in subject.best_runs
        for event in subject.episode(seed, steps if looks_flat else 0, subject.random_policy(seed)):
            watchers.show("openings", event)
