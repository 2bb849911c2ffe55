"""What can be asked of an env. Each job needs only a way to make the env, and so runs in a plain test too."""

from collections.abc import Callable, Iterator

from envdoc.model.options import Options
from envdoc.study import preview, replays, sampling, stages
from envdoc.study.subject import Found, Interrupted, MakeEnv, Setting, Subject
from envdoc.study.watchers import echo
from envdoc.study.watchers.tally import Tally


def _policy_sample(subject: Subject) -> Iterator[Found]:
    """Samples the policy that a note names."""
    tally = Tally(subject)
    for event in sampling.play_sample(subject, sampling.noted_policy(subject)):
        tally.add(event)
    yield {"sample": tally.sample(subject.options.policy or "")}


JOBS: dict[str, Callable[[Subject], Iterator[Found]]] = {
    "study": stages.all_stages,
    "policy": _policy_sample,
    "echo": echo.compare,
    "lock": replays.for_lock,
    "check": replays.for_check,
    "preview": preview.render,
}


def study(make_env: MakeEnv, options: Options, setting: Setting | None = None, job: str = "study") -> Iterator[Found]:
    """Yields fields of the env's record, stage by stage. A later value of a field replaces an earlier one."""
    subject = Subject(make_env, options, setting or Setting())
    try:
        for found in JOBS[job](subject):
            yield found | {"cut_short": subject.clock.cut_short, "effort": dict(subject.clock.effort)}
        subject.close()
    except Interrupted:
        subject.close()  # the env is in good order, and may have hardware to release
        raise
