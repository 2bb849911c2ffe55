"""Words for what a study did not see, and for a study that was too short to say."""

from envdoc.model.behaviour import Answer
from envdoc.study.subject import Subject

ENOUGH_STEPS = 50


def not_seen(subject: Subject, steps: int, extent: str) -> Answer:
    """A measured no, or else an unknown where the time budget left too few steps to say that."""
    return too_few(subject, steps, extent) or Answer.measured(False, f"not seen in {extent}")


def too_few(subject: Subject, steps: int, extent: str) -> Answer | None:
    if steps >= ENOUGH_STEPS or not subject.clock.cut_short:
        return None
    return Answer(reason=f"the sample of {extent} was too small to say; raise `budget` in the config for a larger one")
