"""Did it play the same? The fingerprint of a run, and the differences between two.

A fingerprint is a list of checkpoints. A checkpoint says what one step gave, and sums up all the steps since the
checkpoint before it. So a fingerprint can be thinned to a few checkpoints, and a change between them still shows.

Two fingerprints can be compared only if one fingerprinter (`study/play/fingerprints.py`) made both, at the same steps.
"""

import hashlib
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self, get_args

from pydantic import Field, model_validator

from envdoc.model.base import Number, Record
from envdoc.model.runs import Run

End = Literal["terminated", "truncated", "both"]
ENDS: dict[tuple[bool, bool], End] = {(True, False): "terminated", (False, True): "truncated", (True, True): "both"}
Part = Literal["observation", "reward", "ending"]
Kind = Literal["value", "signature", "reward", "components", "total", "end", "endings", "error", "digest"]


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """What a run gave up to one step. It is no `Record`, since an experiment makes one for every step."""

    step: int

    # Of this step alone.
    values: tuple[Number, ...] = ()  # numbers of the observation
    rewards: tuple[Number, ...] = ()  # per component
    end: End | None = None
    error: str | None = None  # what the step raised

    # Of all the steps since the checkpoint before.
    signature: Number = 0  # a weighted sum of the observations
    total: Number = 0  # the sum of the rewards, with the components weighted apart
    endings: int = 0
    digest: str = ""  # of all that came back and is no float; only where both runs are on one machine


class Tolerance(NamedTuple):
    """By how much two numbers may differ and count as the same: as a share of their size, or of 1 if that is more."""

    observation: float
    reward: float
    drift: float = 0  # rounding adds up, so a sum gets this many tolerances more, times the root of its steps
    reward_size: float = 1  # rewards may cancel in a sum, while their rounding errors follow this size
    # For each of the observation's values, where they are not all alike.
    shares: Sequence[float] = ()  # in place of `observation`
    slack: Sequence[float] = ()  # a further amount


class Fingerprint(Record):
    """A run with a few checkpoints, as the catalog and the lock store it."""

    seed: int
    moves: str | None = None  # as in `Run`; None for random actions, over episodes seeded `seed`, `seed + 1`, ...
    checkpoints: list[Checkpoint] = Field(min_length=1)

    @model_validator(mode="after")
    def _moves_reach_the_end(self) -> Self:
        if not self.is_random and self.run.steps < self.checkpoints[-1].step:
            raise ValueError("moves ends before the last checkpoint")
        return self

    @property
    def is_random(self) -> bool:
        return self.moves is None

    @property
    def run(self) -> Run:
        return Run(seed=self.seed, moves=self.moves or "")

    @property
    def tolerance(self) -> Tolerance:
        """Both are well above float32 rounding, and below a changed constant. Only kept runs have passed a nudge."""
        return Tolerance(1e-4, 1e-4) if self.is_random else Tolerance(2e-5, 2e-5, drift=1)


class Reading(Record):
    """Where in the observation one of a stored checkpoint's values comes from."""

    feature: str
    row: int
    area: str | None = None  # of an image, whose mean in this area and channel is read
    slack: float = 0  # by which it may differ between machines, beyond rounding


class Replays(Record):
    """The kept runs, played for the lock."""

    fingerprints: list[Fingerprint] = []
    readings: list[Reading] = []
    info_keys: list[str] = []
    failure: str | None = None  # why none could be played
    unreached: dict[str, list[int]] = {}  # by file, the lines of step and reward code that no run reached


class Difference(NamedTuple):
    """One thing in which a run differed from the same run, played before."""

    kind: Kind  # the field of the checkpoint; "components" is the length of its rewards
    step: int
    first_step: int  # that a sum covers
    was: Any  # a number, or what the checkpoint's field holds
    now: Any
    row: int | None = None  # among the values, or among several components
    is_reset: bool = False  # it showed as an episode began

    @property
    def part(self) -> Part:
        if self.kind in ("reward", "components", "total"):
            return "reward"
        return "ending" if self.kind in ("end", "endings", "error") else "observation"


def thinned(checkpoints: Iterable[Checkpoint], steps: Iterable[int]) -> Iterator[Checkpoint]:
    """A checkpoint at each of these steps. A run that stops between two of them gets one where it stops."""
    remaining = iter(checkpoints)
    for step in steps:
        covered = []
        for checkpoint in remaining:
            covered.append(checkpoint)
            if checkpoint.step >= step:
                break
        if not covered:
            return
        yield replace(
            covered[-1],
            signature=sum(one.signature for one in covered),
            total=sum(one.total for one in covered),
            endings=sum(one.endings for one in covered),
            digest=_joined(one.digest for one in covered),
        )


def differences(old: Iterable[Checkpoint], new: Iterable[Checkpoint], tolerance: Tolerance) -> Iterator[Difference]:
    """Every difference between two fingerprints, earliest first, as far as both go."""
    first_step = 0
    for was, now in zip(old, new, strict=False):
        yield from differences_at(was, now, tolerance, first_step)
        first_step = was.step + 1


def differences_at(was: Checkpoint, now: Checkpoint, tolerance: Tolerance, first_step: int) -> Iterator[Difference]:
    """The differences between two checkpoints. Within each part of a step, the most telling comes first."""

    def found(kind: Kind, before: Any, after: Any, row: int | None = None) -> Difference:
        return Difference(kind, now.step, first_step, before, after, row)

    if now.error or now.step != was.step:  # the run stopped short, so its sums cover other steps
        yield found("error", None, now.error) if now.error else found("end", None, now.end)
        return
    drift = tolerance.drift * math.sqrt(now.step - first_step + 1)

    for row, (before, after) in enumerate(zip(was.values, now.values, strict=False)):
        share = tolerance.shares[row] if tolerance.shares else tolerance.observation
        if not _is_same(before, after, share, tolerance.slack[row] if tolerance.slack else 0):
            yield found("value", before, after, row)
    if not _is_same(was.signature, now.signature, tolerance.observation, tolerance.observation * drift):
        yield found("signature", was.signature, now.signature)

    if len(was.rewards) != len(now.rewards):
        yield found("components", len(was.rewards), len(now.rewards))
    for row, (before, after) in enumerate(zip(was.rewards, now.rewards, strict=False)):
        if not _is_same(before, after, tolerance.reward):
            yield found("reward", before, after, row if len(was.rewards) > 1 else None)
    if not _is_same(was.total, now.total, tolerance.reward, tolerance.reward * drift * tolerance.reward_size):
        yield found("total", was.total, now.total)

    if was.end != now.end:
        yield found("end", was.end, now.end)
    if was.endings != now.endings:
        yield found("endings", was.endings, now.endings)
    if was.digest != now.digest:
        yield found("digest", was.digest, now.digest)


def earliest_in_each_part(
    old: Iterable[Fingerprint], new: Iterable[Fingerprint], slack: Sequence[float] = ()
) -> list[tuple[Fingerprint, Difference]]:
    """The earliest difference in the observation, the reward and the ending, over the runs that both sides have.

    Within one run, a value that differs is preferred to an earlier signature, since it can be named.
    """
    again = {(one.seed, one.moves): one for one in new}
    earliest: dict[Part, tuple[Fingerprint, Difference]] = {}
    for was in old:
        if not (now := again.get((was.seed, was.moves))):
            continue
        found = list(differences(was.checkpoints, now.checkpoints, was.tolerance._replace(slack=slack)))
        for part in get_args(Part):
            of_part = (difference for difference in found if difference.part == part)
            best = min(of_part, key=lambda difference: difference.kind == "signature", default=None)
            if best and (part not in earliest or best.step < earliest[part][1].step):
                earliest[part] = was, best
    return list(earliest.values())


def _is_same(was: float, now: float, share: float, slack: float = 0) -> bool:
    both_nan = math.isnan(was) and math.isnan(now)
    return both_nan or math.isclose(was, now, rel_tol=share, abs_tol=share + slack)


def _joined(digests: Iterable[str]) -> str:
    text = "".join(digests)
    return text and hashlib.sha256(text.encode()).hexdigest()[:16]
