"""Whether a copy of an env keeps to itself: beside a second one, when it is copied, and when it renders."""

import copy
import dataclasses
from collections.abc import Callable
from typing import Any

from envdoc.model.behaviour import SAMPLE_SEED, Answer
from envdoc.model.fingerprints import differences
from envdoc.plumbing import wording
from envdoc.study.experiments.experiment import Experiment, Recording
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Subject

OTHER_SEED = 4242
STEPS_BEFORE_COPY, STEPS_AFTER_COPY = 3, 12
RENDERED_STEPS, COMPARED_STEPS = 4, 18
STEPS_BEFORE_PLAIN_RESET = 3  # such resets show whether rendering used up random numbers


def shares_state(subject: Subject, first: Recording) -> Answer:
    """Plays a second copy in step with the first, as a vector env in one process does."""
    with subject.beside() as other:
        turns = other.play(OTHER_SEED, len(first.actions) + 1, subject.random_policy(OTHER_SEED))

        def after_the_other(_: Subject, __: Event, action: Any) -> Any:
            next(turns)
            return action

        meaning = (
            "with a second copy taking turns in the same process, the run from seed {seed} differed at step {step}"
        )
        return Experiment(meaning, before_step=after_the_other).ask(subject, first)


def can_be_copied(subject: Subject) -> Answer | None:
    """Copies the env within an episode. The original goes on first, so a copy that shares its state shows."""
    policy = subject.random_policy(SAMPLE_SEED)
    seed = None if subject.adapter.costly_seeding else SAMPLE_SEED
    *_, last = subject.play(seed, STEPS_BEFORE_COPY, policy)
    last = subject.reset(seed) if last.ended else last
    try:
        twin = subject.call("deepcopy", copy.deepcopy, subject.env)
    except Exception as error:
        return Answer.measured(False, f"it raises {type(error).__name__}")
    original, event = Recording(seed), last
    while len(original.actions) < subject.clock.scaled(STEPS_AFTER_COPY) and not event.ended:
        original.add(event := subject.step(event, policy(event)))
    with subject.beside(lambda: twin) as other:
        copied, event = Recording(seed), dataclasses.replace(last, env=twin)
        for action in original.actions:
            if not event.ended:
                copied.add(event := other.try_step(event, action))
    if found := next(differences(original.checkpoints, copied.checkpoints, original.fingerprinter.tolerance), None):
        how = "raises when it is stepped" if found.kind == "error" else "goes on otherwise than the original"
        return Answer.measured(False, f"it gives no error, but a copy that is made within an episode {how}")
    return Answer.measured(
        True, f"a copy went on as the original did, for {wording.count(len(copied.actions), 'step')}"
    )


def render_changes_run(subject: Subject, make: Callable[[Subject], object]) -> Answer:
    """`make` gives the subject a copy that can render, for the run without rendering too."""

    def rendering(subject: Subject, last: Event, action: Any) -> Any:
        if last.step < RENDERED_STEPS:
            subject.call("render", subject.env.render)
        return action

    make(subject)
    first = Recording(SAMPLE_SEED, STEPS_BEFORE_PLAIN_RESET).at_random(subject, COMPARED_STEPS)
    meaning = "with render called before its first steps, the run from seed {seed} differed at step {step}"
    return Experiment(meaning, prepare=make, before_step=rendering).ask(subject, first)
