"""Searches the env once more, with probes in its code, for the shortest way to each outcome."""

import contextlib
import functools

from envdoc.model.behaviour import SAMPLE_SEED
from envdoc.model.jobs import LockRuns
from envdoc.model.runs import Run
from envdoc.study.best_runs import Aim, BestRuns
from envdoc.study.lock.probes import Outcome, Probes
from envdoc.study.play import actions
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Subject
from envdoc.study.search import tactics
from envdoc.study.search.archive import Archive, Cells
from envdoc.study.search.player import SEED, Player
from envdoc.study.watchers.base import EVERY_STAGE, Watcher, Watchers
from envdoc.study.watchers.dimensions import Dimensions
from envdoc.study.watchers.endings import EndingWatch
from envdoc.study.watchers.observations import ExtremeWatch
from envdoc.study.watchers.rewards import RewardWatch

GUIDED, HELD, DEEP = 0.1, 0.1, 0.55  # shares of the steps; other starts get the rest
OTHER_STARTS, OTHER_SEEDS = 12, 200_000
TIME_SHARE = 8  # of the budget. The steps are those that the study could afford, so this is seldom reached


class OutcomeWatch(Watcher):
    """Offers each outcome of the probes as an aim. A new one also draws the search to that state."""

    stages = EVERY_STAGE

    def __init__(self, subject: Subject, probes: Probes) -> None:
        super().__init__(subject)
        self._outcomes = probes.outcomes
        self._earliest: dict[Outcome, int] = {}

    def add(self, event: Event) -> None:
        earliest, age = self._earliest, event.age
        for outcome in sorted(outcome for outcome in self._outcomes if earliest.get(outcome, age + 1) > age):
            earliest[outcome] = age
            self.subject.best_runs.offer(Aim(None, outcome), 0, event)

    scout = add


def lock_watchers(subject: Subject, probes: Probes) -> Watchers:
    """They offer `subject.best_runs` all that a lock should guard."""
    return Watchers([OutcomeWatch(subject, probes), RewardWatch(subject), EndingWatch(subject), ExtremeWatch(subject)])


def explore(subject: Subject, job: LockRuns, probes: Probes, horizon: float) -> BestRuns:
    """What a search meets, none of it confirmed. Its archives keep to runs of `horizon` steps."""
    found, earlier = BestRuns(), subject.best_runs
    if actions.is_plain(subject.env.action_space) and not subject.adapter.costly_seeding:
        subject.best_runs = found
        with probes.installed(), contextlib.suppress(Exception):  # an env that raises only ends the search
            _search(subject, job, lock_watchers(subject, probes), horizon)
        subject.best_runs = earlier
    return found


def _search(subject: Subject, job: LockRuns, watchers: Watchers, horizon: float) -> None:
    dimensions = Dimensions(subject)
    subject.fresh()
    for event in subject.play(SAMPLE_SEED, job.steps // 4, subject.random_policy(SAMPLE_SEED)):
        dimensions.add(event)
        watchers.show("sample", event)

    player, cells = Player(subject, watchers), Cells(subject, dimensions.sampled())
    if job.may_restore:
        player.try_restoring()
    archive = Archive(player, cells)
    part = functools.partial(player.part, out_of_time=subject.clock.timer("lock search", TIME_SHARE))
    with part(round(GUIDED * job.search)):
        for run in sorted(job.runs, key=lambda run: run.steps):
            if run.steps <= horizon:
                _follow(player, archive, run)
    with part(round(HELD * job.search)):
        tactics.hold_each_action(player, archive)
    with part(round(DEEP * job.search)):
        archive.explore(SEED, lambda: False, horizon)
    randomness = subject.draft.randomness
    starts = OTHER_STARTS if randomness.random_start.value or randomness.random_step.value else 0
    for left in range(starts, 0, -1):
        with part((job.search - player.steps) // left):
            Archive(player, cells).explore(OTHER_SEEDS + left, lambda: False, horizon)


def _follow(player: Player, archive: Archive, run: Run) -> None:
    """Plays one of the study's runs, so that the archive can explore from what it reached."""
    event = player.start(run.seed)
    policy = actions.following(run, event.env.action_space)
    for _ in range(run.steps):
        if not event.ended:
            archive.consider(event := player.step(event, policy(event)))
