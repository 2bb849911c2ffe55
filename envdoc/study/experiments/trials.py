"""Runs an experiment so that whatever goes wrong in it costs only its answer.

An experiment is no fair use of an env, so its failure is not the env's. An error or an endless loop ends here. A crash,
a wait or a contact with the outside ends the worker, which has said what it was trying. The job is then done again with
that experiment among its `skipped` ones.
"""

import contextlib
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from typing import TypeVar

from envdoc.model.jobs import EVERY_TRIAL
from envdoc.study.play.subject import Subject
from envdoc.study.source.functions import STRICT

Result = TypeVar("Result")
MAX_NAME = 80  # characters, which a worker's heartbeat has room for
MIN_SECONDS = 4


class _Overdue(BaseException):
    """No handler of an env's errors catches it."""


def trial(
    subject: Subject,
    name: str,
    experiment: Callable[[Subject], Result | None],
    is_guarded: bool = False,
    share: float | None = 3,
) -> Result | None:
    """What the experiment finds on a fresh copy, within its `share` of the budget, if it has one. None if it fails.

    One that `is_guarded` may touch nothing outside, even where the env itself is allowed to.
    """
    name = name[:MAX_NAME]
    if name in subject.skipped or EVERY_TRIAL in subject.skipped:
        return None
    keeps_copy = subject.adapter.costly_seeding  # making one is as slow as seeding it
    if not keeps_copy:
        subject.close()
    subject.setting.on_trial(name, is_guarded)
    found = None
    with contextlib.suppress(_Overdue), _deadline(max(MIN_SECONDS, share * subject.clock.budget) if share else 0):
        found = attempt(subject, experiment, is_strict=bool(os.environ.get(STRICT)))
    if not keeps_copy:
        subject.close()
    subject.setting.on_trial(None, False)
    return found


def attempt(subject: Subject, experiment: Callable[[Subject], Result], is_strict: bool = False) -> Result | None:
    """None if the experiment raises. The project's tests are strict: there an error that is not the env's is a bug."""
    try:
        return experiment(subject)
    except (Exception, SystemExit) as error:
        subject.setting.on_call(None)
        is_the_envs = any(frame.f_code is Subject.call.__code__ for frame, _ in traceback.walk_tb(error.__traceback__))
        if is_strict and not is_the_envs:
            raise
        return None


@contextlib.contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """Interrupts Python after this much processor time, as when a smaller grid has no room for what is placed on it.

    With 0 seconds it never does.
    """
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise _Overdue

    earlier = signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)
