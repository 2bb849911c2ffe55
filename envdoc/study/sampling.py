"""Plays the sample: as many steps of one policy as the options and the time budget allow."""

import pkgutil
import sys
from collections.abc import Iterator

from envdoc.model.behaviour import SAMPLE_SEED
from envdoc.plumbing.files import MB
from envdoc.study.clock import MIN_STEPS, OVERTIME
from envdoc.study.events import Event
from envdoc.study.subject import Policy, Subject

OBSERVED_BYTES_PER_STEP = MB // 20  # larger observations get fewer steps


def play_sample(subject: Subject, policy: Policy) -> Iterator[Event]:
    wanted = subject.options.steps
    size = sum(leaf.feature.bytes or 0 for leaf in subject.leaves)
    affordable = wanted * OBSERVED_BYTES_PER_STEP // max(size, 1)
    steps = min(wanted, max(4 * MIN_STEPS, affordable))
    budget_spent, overtime_spent = subject.clock.timer(share=1), subject.clock.timer(share=OVERTIME)
    for event in subject.play(SAMPLE_SEED, steps, policy):
        with subject.clock.paused():  # the watchers' time must not make a quick env count as slow
            yield event
        can_finish = event.step * OVERTIME >= steps
        spent = overtime_spent if can_finish else budget_spent
        if MIN_STEPS <= event.step < steps and spent():
            break
    subject.clock.pace = event.step / wanted


def noted_policy(subject: Subject) -> Policy:
    """The function of the observation that a note names."""
    sys.path.append(str(subject.setting.root / (subject.options.policy_folder or "")))
    function = subject.call("policy", pkgutil.resolve_name, subject.options.policy or "")
    return lambda event: subject.call("policy", function, event.observation)
