"""Chooses the runs of a new lock, and says what they guard."""

import math
import statistics
from collections import Counter, deque
from collections.abc import Iterable
from typing import cast

from envdoc.model.fingerprints import Checkpoint, Fingerprint, KeptRuns, Replays, Site
from envdoc.model.jobs import LockRuns
from envdoc.model.runs import Reached, Run, as_moves
from envdoc.study.best_runs import BEST_RETURN, Aim, BestRuns, Moment, as_run
from envdoc.study.draft import DraftRandomness
from envdoc.study.lock import exploring, numbers, replays
from envdoc.study.lock.nudges import Nudger
from envdoc.study.lock.probes import Coverage, Outcome, Probes, is_close, is_relation
from envdoc.study.lock.sensitivity import NudgedRun
from envdoc.study.play import actions
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Subject

TAIL = 6  # steps past what a run is for, since a change there may show only in what follows
HORIZON = 0.7  # of the steps after which runs lose their numbers
MAX_FURTHER_RUNS = 30
FIRST_STEP = 20  # with a checkpoint in a further run; the other runs say enough of the start
MAX_FURTHER_BYTES = 10_000  # of their moves
FURTHER_STEPS = 2  # in samples
# Of a further run, from the greatest.
WORTH = ("termination", "branch", "reward", "relation", "close", "observation-extreme", "truncation")


def lock_runs(subject: Subject, job: LockRuns) -> Replays:
    subject.draft.randomness = DraftRandomness(**dict(job.randomness))
    probes = Probes(subject)
    kept = _Kept(subject, probes)
    for seed in replays.random_seeds(subject):
        kept.add(_planned(seed, replays.checkpoint_steps(job.steps // 3)))
    for run, ends in _without_prefixes(job.runs):
        longer = _with_tail(subject, run)
        kept.add(_planned(run.seed, replays.checkpoint_steps(longer.steps, ends), longer))

    found = exploring.explore(subject, job, probes, kept.horizon)
    out_of_time = subject.clock.timer("lock runs", exploring.TIME_SHARE)
    runs_left, bytes_left, steps_left = MAX_FURTHER_RUNS, MAX_FURTHER_BYTES, FURTHER_STEPS * job.steps
    tried = set()
    for aim, moment in _by_worth(found):
        if moment.trajectory in tried or kept.guards(aim, moment) or moment.trajectory.age > steps_left:
            continue
        if not runs_left or out_of_time():
            break
        tried.add(moment.trajectory)
        run = as_run(moment.trajectory, subject.env.action_space)
        if len(run.moves) <= bytes_left and (aim.shows == "termination" or not kept.is_lost_on_the_way(run)):
            runs_left, bytes_left, steps_left = runs_left - 1, bytes_left - len(run.moves), steps_left - run.steps
            longer = _with_tail(subject, run)
            steps = [step for step in replays.checkpoint_steps(longer.steps) if step >= min(FIRST_STEP, run.steps)]
            kept.add(_planned(run.seed, sorted({*steps, run.steps}), longer), only_with_news=True)
    return kept.replays(job.unlocked_info)


class _Kept:
    """The runs so far, with what their locked steps show."""

    def __init__(self, subject: Subject, probes: Probes) -> None:
        self._subject, self._probes, self._nudger = subject, probes, Nudger(subject)
        self._watchers = exploring.lock_watchers(subject, probes)
        self._checkpoints = numbers.Checkpoints(subject.observed, subject.setting.root)
        self._runs: dict[tuple[object, ...], NudgedRun] = {}
        self._coverage = Coverage(set(), set())
        self._before_rough_ends: set[Outcome] = set()  # another machine may go another way there
        self._info_keys: set[str] = set()
        self._unsteady_info: set[str] = set()

    @property
    def horizon(self) -> float:
        """How long a run may be, and still be likely to keep its numbers."""
        lost_at = [run.held[-1].step for run in self._runs.values() if run.is_lost and not run.run.is_random]
        return max(replays.SHORT_STEPS, HORIZON * statistics.median(lost_at)) if lost_at else math.inf

    def guards(self, aim: Aim, moment: Moment) -> bool:
        return self._subject.best_runs.score(aim) >= moment.score

    def is_lost_on_the_way(self, run: Run) -> bool:
        """Whether it begins like a kept run, up to where that one's numbers are lost."""
        lost = (one for one in self._runs.values() if one.is_lost and one.run.seed == run.seed and one.run.moves)
        return any(one.run.run.actions[: len(one.held)] == run.actions[: len(one.held)] for one in lost)

    def add(self, run: Fingerprint, only_with_news: bool = False) -> None:
        """With `only_with_news`, it is dropped if its locked steps show nothing that the others don't."""
        if run.key in self._runs or not (nudged := NudgedRun(self._subject, self._nudger, run)).held:
            return
        before = self._news()
        repeated = []
        with self._probes.installed():
            for at, event in enumerate(replays.play(self._subject, run, nudged.steps)):
                if at < len(nudged.held):
                    repeated.append(self._checkpoints.checkpoint(event))
                    self._info_keys.update(self._checkpoints.info_keys(event))
                    self._coverage.add(event, self._probes.outcomes)
                else:
                    self._before_rough_ends |= self._probes.outcomes
                if not event.error and (at < len(nudged.held) or (event.ended and nudged.rough_end)):
                    self._watchers.show("replay", event)
        if not only_with_news or self._news() != before:
            self._runs[run.key] = nudged
            self._unsteady_info |= nudged.unsteady_info(repeated)

    def _news(self) -> tuple[int, ...]:
        return self._subject.best_runs.news, len(self._info_keys), len(self._before_rough_ends - self._coverage.all)

    def replays(self, unlocked_info: list[str]) -> Replays:
        held = [checkpoint for run in self._runs.values() for checkpoint in run.held]
        is_locked = numbers.repeating(held, [*unlocked_info, *self._unsteady_info])
        info_numbers = [key for key in is_locked if is_locked[key]]
        surely, perhaps = self._coverage.all, self._coverage.all | self._before_rough_ends
        # Another machine's way to a rough end may reach less than this one's, or make further comparisons.
        unreached = [Counter(_unreached(self._probes.sites(surely, reached))) for reached in (surely, perhaps)]
        kept = KeptRuns(
            info_keys=sorted(self._info_keys),
            info_numbers=info_numbers,
            units=numbers.units(held, self._checkpoints.readings, info_numbers),
            code=self._probes.code,
            unreached=" ".join(sorted((unreached[0] | unreached[1]).elements())),
        )
        fingerprints = {one.key: one for one in (run.fingerprint(kept) for run in self._runs.values())}
        in_order = sorted(fingerprints.values(), key=lambda run: (run.is_random, run.checkpoints[-1].step))
        self._watchers.report(draft := self._subject.draft)
        return Replays(
            kept=kept.model_copy(update={"fingerprints": in_order}),
            sites=self._probes.sites(self._coverage.of_steps, perhaps),
            guarded=draft.record().reached or Reached(),
            left_out_info=[key for key in is_locked if not is_locked[key]],
        )


def _unreached(sites: list[Site]) -> list[str]:
    return [site.digest for site in sites if not site.is_reached]


def _planned(seed: int, steps: list[int], run: Run | None = None) -> Fingerprint:
    """A fingerprint with no numbers yet. With no run, its actions are random."""
    moves, draws = (run.moves, run.draws) if run else (None, None)
    return Fingerprint(seed=seed, moves=moves, draws=draws, checkpoints=list(map(Checkpoint, steps)))


def _with_tail(subject: Subject, run: Run) -> Run:
    """The run with a few more legal moves. A large action is held, since it is long to write."""
    if run.terminated or run.truncated or run.draws:
        return run
    space = subject.fresh().env.action_space
    steps, planned = run.steps, actions.following(run, space)
    repertoire = actions.Repertoire(space, steps)

    def policy(last: Event) -> object:
        if last.step < steps:
            return planned(last)
        return repertoire.legal(last.action if repertoire.least_hold > 1 else None, last.mask)

    (last,) = deque(subject.episode(run.seed, steps + TAIL, policy, may_raise=True), maxlen=1)
    taken = map(actions.to_json, last.trajectory.actions())
    return Run(seed=run.seed, moves=as_moves(taken)) if last.step > steps else run


def _by_worth(found: BestRuns) -> list[tuple[Aim, Moment]]:
    """The aims in the order of `WORTH`. Of each kind, the shortest runs come first."""

    def kind(aim: Aim) -> str:
        if not aim.shows:
            outcome = cast(Outcome, aim.detail)
            return "close" if is_close(outcome) else "relation" if is_relation(outcome) else "branch"
        return aim.shows if aim.shows in WORTH else "reward"

    moments = ((aim, moment) for aim in found.aims() if aim != BEST_RETURN and (moment := found.best(aim)))
    return sorted(moments, key=lambda pair: (WORTH.index(kind(pair[0])), pair[1].trajectory.age))


def _without_prefixes(runs: Iterable[Run]) -> list[tuple[Run, list[int]]]:
    """Leaves out each run that a longer one begins with. That one comes with the steps at which they all end."""
    kept: list[tuple[Run, list[int]]] = []
    for run in sorted(runs, key=lambda run: -run.steps):
        longer = (ends for other, ends in kept if run.seed == other.seed and run.actions == other.actions[: run.steps])
        if ends := next(longer, None):
            ends.append(run.steps)
        else:
            kept.append((run, [run.steps]))
    return kept[::-1]
