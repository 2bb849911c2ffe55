"""Plays a lock's runs again, for `check`."""

from envdoc.model.fingerprints import OF_KEPT_RUNS, Fingerprint, KeptRuns, Replays, Site, differences_in
from envdoc.model.jobs import CheckRuns
from envdoc.study import declared
from envdoc.study.lock import replays
from envdoc.study.lock.nudges import Nudger
from envdoc.study.lock.probes import Coverage, Outcome, Probes
from envdoc.study.lock.sensitivity import ROUGH_PLAYS
from envdoc.study.play.events import info_items
from envdoc.study.play.fingerprints import Portable, with_info
from envdoc.study.play.subject import Subject
from envdoc.study.watchers.limits import LimitWatch


def check(subject: Subject, job: CheckRuns) -> None:
    """Writes down afresh all that a lock is compared with, but for a time limit that only a study finds."""
    draft = subject.draft
    declared.describe(subject, reads_code=False)
    draft.limit = LimitWatch(subject).declared()
    draft.replays = _replays(subject, job.kept)
    draft.fingerprints = [replays.random_run(subject, run.seed, run.checkpoints[-1].step) for run in job.random_runs]


def _replays(subject: Subject, kept: KeptRuns) -> Replays:
    player, locked = _Replayer(subject, kept.info_numbers), kept.fingerprints
    fingerprints = [player.fingerprint(run) for run in locked]
    has_changed = False
    for at, run in enumerate(locked):
        if not player.agrees(run, fingerprints[at]):
            if has_changed := not (agreeing := player.agreeing_under_a_nudge(run)):
                break
            fingerprints[at] = agreeing
    return Replays(
        kept=KeptRuns(fingerprints=fingerprints, info_keys=sorted(player.info_keys)),
        readings=player.portable.readings,
        sites=[] if has_changed or not kept.code else _sites_if_edited(subject, kept),
    )


class _Replayer:
    def __init__(self, subject: Subject, info_numbers: list[str]) -> None:
        self._subject, self._info_numbers = subject, info_numbers
        self.portable = Portable(subject.observed)
        self._tolerance = OF_KEPT_RUNS._replace(slack=[reading.slack for reading in self.portable.readings])
        self._keys_by_run: dict[tuple[object, ...], set[str]] = {}

    @property
    def info_keys(self) -> set[str]:
        return set().union(*self._keys_by_run.values())

    def fingerprint(self, run: Fingerprint, before_step: replays.BeforeStep | None = None) -> Fingerprint:
        """The run as it plays now, at the lock's own steps."""
        steps, each_step, keys = [checkpoint.step for checkpoint in run.checkpoints], [], set[str]()
        for event in replays.play(self._subject, run, _most_steps(run), before_step):
            each_step.append(with_info(self.portable.checkpoint(event), self._info_numbers))
            keys.update(key for key, _ in info_items(event.info if event.step <= steps[-1] else {}))
        self._keys_by_run[run.key] = keys
        rough_end = run.rough_end and replays.rough_end(each_step[-1])
        return run.model_copy(update={"checkpoints": replays.as_stored(each_step, steps), "rough_end": rough_end})

    def agrees(self, was: Fingerprint, now: Fingerprint) -> bool:
        return not differences_in(was, now, self._tolerance)

    def agreeing_under_a_nudge(self, run: Fingerprint) -> Fingerprint | None:
        """A play that agrees with the lock. On this machine a sensitive run may just have tipped the other way."""
        nudger = Nudger(self._subject)
        self.fingerprint(run, nudger.learn)
        for attempt in range(ROUGH_PLAYS):
            if self.agrees(run, nudged := self.fingerprint(run, nudger.nudging(attempt))):
                return nudged
            if not nudger.has_moved:
                break
        return None


def _most_steps(run: Fingerprint) -> int:
    return run.rough_end.step + run.rough_end.step_slack if run.rough_end else run.checkpoints[-1].step


def _sites_if_edited(subject: Subject, kept: KeptRuns) -> list[Site]:
    """Which lines the runs reach now. That matters only where the code is not as it was locked."""
    probes, coverage, later = Probes(subject), Coverage(set(), set()), set[Outcome]()
    if probes.code == kept.code:
        return []
    with probes.installed():
        for run in kept.fingerprints:
            for event in replays.play(subject, run, _most_steps(run)):
                if event.step <= run.checkpoints[-1].step:
                    coverage.add(event, probes.outcomes)
                else:
                    later |= probes.outcomes
    return probes.sites(coverage.all, coverage.all | later)
