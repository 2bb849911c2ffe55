"""What the lock keeps of a run: numbers that hold across machines, and that say what changed."""

from typing import Self

from pydantic import model_validator

from envdoc.model.base import Number, Record
from envdoc.model.runs import Run


class Trace(Record):
    """One run, seen at a few checkpoints. Each list has a value for each checkpoint."""

    seed: int
    moves: str = ""  # as in `Run`
    steps: list[int]
    rewards: list[Number] = []  # of that step, a value for each component; the reset has none
    returns: list[Number]  # of the steps since the checkpoint before, with components weighted apart
    signatures: list[Number]  # of the observations since the checkpoint before
    observations: dict[int, list[Number]] = {}  # by step, a value for each reading
    terminated: bool = False  # at the last checkpoint
    truncated: bool = False

    @model_validator(mode="after")
    def _lists_fit(self) -> Self:
        if not len(self.steps) == len(self.returns) == len(self.signatures) > 0:
            raise ValueError("steps, returns and signatures need a value for each checkpoint")
        if self.run.steps < self.steps[-1]:
            raise ValueError("moves ends before the last checkpoint")
        return self

    @property
    def run(self) -> Run:
        return Run(seed=self.seed, moves=self.moves)

    def reward_at(self, checkpoint: int) -> list[Number]:
        components = len(self.rewards) // max(len(self.steps) - 1, 1)
        return self.rewards[(checkpoint - 1) * components : checkpoint * components] if checkpoint else []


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
    failure: str | None = None  # why none could be played
    unreached: dict[str, list[int]] = {}  # by file, the lines of step and reward code that no run reached
