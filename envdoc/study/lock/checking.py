"""Plays a lock's runs again, for `check`."""

from envdoc.model.fingerprints import OF_KEPT_RUNS, Fingerprint, KeptRuns, Replays, Site, differences_in
from envdoc.model.jobs import CheckRuns
from envdoc.study import declared
from envdoc.study.lock import replays
from envdoc.study.lock.nudges import Nudger
from envdoc.study.lock.numbers import Checkpoints
from envdoc.study.lock.probes import Coverage, Outcome, Probes
from envdoc.study.lock.sensitivity import ROUGH_PLAYS
from envdoc.study.play.subject import Subject
from envdoc.study.watchers.limits import LimitWatch


def check(subject: Subject, job: CheckRuns) -> None:
    """Writes down afresh all that a lock is compared with, but for a time limit that only a study finds."""
    draft = subject.draft
    declared.describe(subject, reads_code=False)
    draft.limit = LimitWatch(subject).declared()
    draft.replays = _replays(subject, job)
    draft.fingerprints = [replays.random_run(subject, run.seed, run.checkpoints[-1].step) for run in job.random_runs]


def _replays(subject: Subject, job: CheckRuns) -> Replays:
    kept = job.kept
    player = _Replayer(subject, kept)
    fingerprints = list(map(player.fingerprint, kept.fingerprints))
    for at, run in enumerate([] if job.is_trial else kept.fingerprints):
        if player.agrees(run, fingerprints[at]):
            continue
        if not (nudged := player.agreeing_under_a_nudge(run)):
            break  # the env has changed, so the other runs need no second chance
        fingerprints[at] = nudged
    return Replays(
        kept=KeptRuns(fingerprints=fingerprints, info_keys=sorted(player.info_keys)),
        readings=player.checkpoints.readings,
        sites=_sites_if_edited(subject, kept) if kept.code and not job.is_trial else [],
    )


class _Replayer:
    def __init__(self, subject: Subject, kept: KeptRuns) -> None:
        self._subject, self._kept = subject, kept
        self.checkpoints = Checkpoints(subject.observed, subject.setting.root)
        self._tolerance = OF_KEPT_RUNS._replace(slack=[reading.slack for reading in self.checkpoints.readings])
        self._keys_by_run: dict[tuple[object, ...], set[str]] = {}

    @property
    def info_keys(self) -> set[str]:
        return set().union(*self._keys_by_run.values())

    def fingerprint(self, run: Fingerprint, before_step: replays.BeforeStep | None = None) -> Fingerprint:
        """The run as it plays now, at the lock's own steps."""
        steps, each_step, keys = [checkpoint.step for checkpoint in run.checkpoints], [], set[str]()
        for event in replays.play(self._subject, run, _most_steps(run), before_step):
            each_step.append(self.checkpoints.as_locked(self.checkpoints.checkpoint(event), self._kept))
            keys.update(self.checkpoints.info_keys(event) if event.step <= steps[-1] else [])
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
            with nudger.nudging(attempt) as nudge:
                nudged = self.fingerprint(run, nudge)
            if self.agrees(run, nudged):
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
