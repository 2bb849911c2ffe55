"""Does a job on an env. It needs only a way to make the env, and so runs in a plain test too."""

from typing import assert_never

from envdoc.model.jobs import CheckRuns, Job, LockRuns, Render, RepeatSample, SamplePolicy, Study
from envdoc.study import preview, stages
from envdoc.study.clock import Clock
from envdoc.study.draft import Draft
from envdoc.study.experiments import randomness
from envdoc.study.lock import checking, choosing
from envdoc.study.play.subject import Interrupted, MakeEnv, Setting, Subject


def run(job: Job, make_env: MakeEnv, draft: Draft, setting: Setting | None = None) -> None:
    """Writes what the job finds into the draft."""
    subject = Subject(make_env, draft, Clock(job.budget, job.cutoffs), setting or Setting(), job.skipped)
    try:
        _do(job, subject)
        subject.close()
    except Interrupted:
        subject.close()  # the env is in good order, and may have hardware to release
        raise


def _do(job: Job, subject: Subject) -> None:
    match job:
        case Study():
            stages.study(subject, job)
        case SamplePolicy():
            stages.sample_policy(subject, job)
        case RepeatSample():
            randomness.repeat_sample(subject, job)
        case LockRuns():
            subject.draft.replays = choosing.lock_runs(subject, job)
        case CheckRuns():
            checking.check(subject, job)
        case Render():
            subject.draft.preview = preview.render(subject, job)
        case _:
            assert_never(job)
    subject.save()
