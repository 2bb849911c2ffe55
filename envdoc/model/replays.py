"""What the lock keeps of a run: numbers that hold across machines, and that say what changed."""

from envdoc.model.base import Number, Record


class Trace(Record):
    """One run, seen at a few checkpoints. Each list has a value for each checkpoint."""

    seed: int
    moves: str = ""  # as in `Run`
    steps: list[int]
    rewards: list[list[Number]]  # of that step, per component
    returns: list[Number]  # of the steps since the checkpoint before, with components weighted apart
    signatures: list[Number]  # of the observations since the checkpoint before
    observations: dict[int, list[Number]] = {}  # by step, a value for each reading
    terminated: bool = False  # at the last checkpoint
    truncated: bool = False


class Reading(Record):
    """One number that a trace keeps of an observation."""

    feature: str
    row: int
    area: str | None = None  # of an image, whose mean in this area and channel is read
    slack: float = 0  # by which it may differ between machines, beyond rounding


class Replays(Record):
    traces: list[Trace] = []
    readings: list[Reading] = []
    info_keys: list[str] = []
    errors: dict[int, str] = {}  # by the index of a trace, why its run could not be played to the end
