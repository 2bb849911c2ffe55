"""Converts a lock of version 1 or 2, as it is opened. No other code knows of them."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, model_validator

from envdoc.check.lock.records import LockedEnv, TimeLimit, Unrecorded
from envdoc.model import older
from envdoc.model.base import Number, Record, Status
from envdoc.model.fingerprints import ENDS, Checkpoint, Fingerprint, KeptRuns
from envdoc.model.specification import LeafSpace, Specification, bound_in, number_in
from envdoc.plumbing.secrets import Secrets


class _Trace(Record):
    """A kept run's fingerprint. Each list has a value for each checkpoint."""

    seed: int
    moves: str = ""
    steps: list[int]
    rewards: list[Number] = []  # a value for each component; the reset has none
    returns: list[Number]
    signatures: list[Number]
    observations: dict[int, list[Number]] = {}  # by step
    terminated: bool = False  # at the last checkpoint
    truncated: bool = False

    @model_validator(mode="after")
    def _lists_fit(self) -> Self:
        if not len(self.steps) == len(self.returns) == len(self.signatures):
            raise ValueError("steps, returns and signatures need a value for each checkpoint")
        return self

    def converted(self) -> Fingerprint:
        components, checkpoints = len(self.rewards) // max(len(self.steps) - 1, 1), []
        for at, step in enumerate(self.steps):
            end = ENDS.get((self.terminated, self.truncated)) if step == self.steps[-1] else None
            checkpoints.append(
                Checkpoint(
                    step,
                    values=tuple(self.observations.get(step, [])),
                    rewards=tuple(self.rewards[(at - 1) * components : at * components] if at else []),
                    end=end,
                    signature=self.signatures[at],
                    total=self.returns[at],
                    endings=int(end is not None),
                )
            )
        return Fingerprint(seed=self.seed, moves=self.moves, checkpoints=checkpoints)


class _Entry(Record):
    """Version 1 has the first four keys alone, and none of them for an id that failed."""

    spec: dict[str, str] = {}  # in words
    limit: str | None = None
    packages: dict[str, str] = {}
    rollouts: list[older.Rollout] = []
    status: Status | None = None
    effort: dict[str, int] | None = None
    info_keys: list[str] = []
    traces: list[_Trace] = []

    def converted(self) -> LockedEnv:
        if not self.spec:
            return LockedEnv(status=self.status)
        unrecorded: list[Unrecorded] = ["whole runs", "deadlines", "channel bounds"]  # those may lie along another axis
        if not self.status:  # version 1, which also found a dt in fewer envs
            unrecorded += ["variants"] if "dt" in self.spec else ["variants", "dt"]
        return LockedEnv(
            status="ok",
            spec=_specification(self.spec),
            limit=_limit(self.limit) if self.limit else None,
            packages=self.packages,
            cutoffs=None if self.effort is None else older.cutoffs(self.effort),
            kept=KeptRuns(fingerprints=[run.converted() for run in self.traces], info_keys=self.info_keys),
            random_runs=[run.converted() for run in self.rollouts],
            unrecorded=unrecorded,
        )


class _Lock(Record):
    suites: dict[str, dict[str, Annotated[_Entry, AfterValidator(_Entry.converted)]]]  # so a fault is told with its id


def suites(stored: Any) -> Any:
    """The lock's envs in today's form."""
    return _Lock(suites=stored).suites


def _specification(words: dict[str, str]) -> Specification:
    spaces, kwargs = dict[str, LeafSpace](), {}
    for name, text in words.items():
        if (kwarg := name.removeprefix("kwarg ")) != name:
            kwargs[kwarg] = Secrets().hide_value(kwarg, text)  # these versions hid fewer
        elif (leaf := name.removesuffix(" bounds")) in spaces and " to " in text:
            low, _, high = text.partition(" to ")
            spaces[leaf] = LeafSpace(type=spaces[leaf].type, bounds=(bound_in(low), bound_in(high)))
        elif name.startswith(("observation", "action")):
            spaces[name] = LeafSpace(type=text)
    ranges = [pair.split(" to ") for pair in words.get("declared reward range", "").split("; ") if pair]
    return Specification(
        spaces=spaces,
        reward_threshold=number_in(words["reward threshold"]) if "reward threshold" in words else None,
        dt=number_in(words["dt"]) if "dt" in words else None,
        reward_range=[(number_in(low), number_in(high)) for low, high in ranges],
        kwargs=kwargs,
    )


def _limit(text: str) -> TimeLimit:
    if text[0].isdigit():
        return list(map(int, text.split(" to ")))
    return "varies" if text == "varies" else "none found"
