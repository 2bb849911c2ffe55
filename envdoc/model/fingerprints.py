"""Did it play the same? The fingerprint of a run, and the differences between two.

A fingerprint is a list of checkpoints. A checkpoint says what one step gave, and sums up all the steps since the
checkpoint before it. So a fingerprint can be thinned to a few checkpoints, and a change between them still shows.

Two fingerprints can be compared only if one fingerprinter (`study/play/fingerprints.py`) made both, at the same steps.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self, get_args

from pydantic import Field, model_validator

from envdoc.model.base import Location, Number, Record
from envdoc.model.runs import Draws, Reached, Run

End = Literal["terminated", "truncated", "both"]
ENDS: dict[tuple[bool, bool], End] = {(True, False): "terminated", (False, True): "truncated", (True, True): "both"}
Part = Literal["observation", "reward", "ending", "info"]
Kind = Literal["value", "signature", "reward", "components", "total", "end", "endings", "error", "digest", "info"]
INFO = "info"  # the name of its signature, and of its slack


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """What a run gave up to one step. It is no `Record`, since an experiment makes one for every step."""

    step: int

    # Of this step alone.
    values: tuple[Number, ...] = ()  # numbers of the observation
    rewards: tuple[Number, ...] = ()  # per component
    info: dict[str, Number] = field(default_factory=dict)  # an array stands as a weighted sum
    end: End | None = None
    error: str | None = None  # what the step raised

    # Of all the steps since the checkpoint before.
    signature: Number = 0  # a weighted sum of the observations
    signatures: dict[str, Number] = field(default_factory=dict)  # likewise, for `info` and each large array by its key
    total: Number = 0  # the sum of the rewards, with the components weighted apart
    endings: int = 0
    digest: str = ""  # of all that came back and is no float; only where both runs are on one machine

    # By how much each of those steps may differ on another machine, beyond the tolerance.
    # It is given for "value", "signature" and "reward", and by the names in `signatures`.
    slack: dict[str, Number] = field(default_factory=dict)


class Tolerance(NamedTuple):
    """By how much two numbers may differ and count as the same: as a share of their size, or of 1 if that is more."""

    observation: float
    reward: float
    drift: float = 0  # rounding adds up, so a sum gets this many tolerances more, times the root of its steps
    reward_size: float = 1  # rewards may cancel in a sum, while their rounding errors follow this size
    # For each of the observation's values, where they are not all alike.
    shares: Sequence[float] = ()  # in place of `observation`
    slack: Sequence[float] = ()  # a further amount


# Both are well above float32 rounding, and below a changed constant. Only kept runs have been nudged.
OF_RANDOM_RUNS, OF_KEPT_RUNS = Tolerance(1e-4, 1e-4), Tolerance(2e-5, 2e-5, drift=1)


class RoughEnd(Record):
    """How a run ends after rounding has taken over its numbers: what still held under every nudge."""

    end: End | None  # None where a replay went on for longer than the lock allows
    step: int
    rewards: list[Number] = []  # of the last step
    step_slack: int = 0
    reward_slack: Number = 0


class Fingerprint(Record):
    """A run with a few checkpoints, as the catalog and the lock store it."""

    seed: int
    moves: str | None = None  # as in `Run`; None for random actions, over episodes seeded `seed`, `seed + 1`, ...
    draws: Draws | None = None  # as in `Run`
    checkpoints: list[Checkpoint] = Field(min_length=1)
    rough_end: RoughEnd | None = None  # after the last checkpoint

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
        return Run(seed=self.seed, moves=self.moves or "", draws=self.draws)

    @property
    def key(self) -> tuple[object, ...]:
        """What is the same in two fingerprints of one run."""
        return self.seed, self.moves, str(self.draws)


class Reading(Record):
    """Where in the observation one of a stored checkpoint's values comes from."""

    feature: str
    row: int
    area: str | None = None  # of an image, whose mean in this area and channel is read
    slack: float = 0  # by which it may differ between machines, beyond rounding


class Site(Record):
    """A statement that a step or a reset may run, or in one a comparison of numbers, or either side of an `else`."""

    place: Location
    digest: str  # of what it says, wherever it stands in its function and however it is laid out
    is_branch: bool = False  # it is such a part of a statement
    is_reached: bool = False  # by a run; a comparison must have been both true and false


class KeptRuns(Record):
    """The runs that a lock plays again, and what it knows of the code that they run."""

    fingerprints: list[Fingerprint] = []
    info_keys: list[str] = []
    info_numbers: list[str] = []  # the keys whose numbers repeat, and so are fingerprinted
    units: dict[str, float] = {}  # of each number that is so small that it has a signature of its own
    code: str = ""  # a digest of the files that a step or a reset runs in
    unreached: str = ""  # the digests of the sites that the runs may leave out, with spaces between them


class Replays(Record):
    """What playing the kept runs gave, for `lock` or for `check`."""

    kept: KeptRuns = KeptRuns()
    readings: list[Reading] = []
    sites: list[Site] = []  # `check` looks at them only if the code has changed
    guarded: Reached = Reached()  # the rewards and endings that a new lock would see change
    left_out_info: list[str] = []  # the keys whose numbers it would not
    failure: str | None = None  # why none could be played


class Difference(NamedTuple):
    """One thing in which a run differed from the same run, played before."""

    kind: Kind  # the field of the checkpoint; "components" is the length of its rewards
    step: int
    first_step: int  # that a sum covers; of a rough end, the step at which it came before
    was: Any  # a number, or what the checkpoint's field holds
    now: Any
    row: int | None = None  # among the values, or among several components
    name: str | None = None  # among `signatures` or `info`
    allowed: float = 0  # by how much a number might have differed
    is_reset: bool = False  # it showed as an episode began
    is_rough: bool = False  # it is in a `RoughEnd`

    @property
    def part(self) -> Part:
        if self.kind == "info" or str(self.name).endswith(INFO):
            return "info"
        if self.kind in ("reward", "components", "total") or str(self.name).startswith("reward"):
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
        signatures = Counter[str]()
        for one in covered:
            signatures.update(one.signatures)
        yield replace(
            covered[-1],
            signature=sum(one.signature for one in covered),
            signatures=dict(signatures),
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

    def other(kind: Kind, before: object, after: object) -> Iterator[Difference]:
        if before != after:
            yield Difference(kind, now.step, first_step, before, after)

    def apart(kind: Kind, before: float, after: float, share: float, slack: float, **where: Any) -> list[Difference]:
        if _is_same(before, after, share, slack):
            return []
        return [Difference(kind, now.step, first_step, before, after, allowed=share + slack, **where)]

    if now.error or now.step != was.step:  # the run stopped short, so its sums cover other steps
        yield Difference("error" if now.error else "end", now.step, first_step, None, now.error or now.end)
        return
    steps, slack, usual = now.step - first_step + 1, Counter(was.slack), tolerance.observation
    drift = tolerance.drift * math.sqrt(steps)

    for row, (before, after) in enumerate(zip(was.values, now.values, strict=False)):
        if before != after:
            share = tolerance.shares[row] if tolerance.shares else usual
            more = slack["value"] + (tolerance.slack[row] if tolerance.slack else 0)
            yield from apart("value", before, after, share, more, row=row)
    yield from apart("signature", was.signature, now.signature, usual, usual * drift + steps * slack["signature"])
    for name, before in was.info.items():
        yield from apart("info", before, now.info.get(name, before), usual + slack[INFO], 0, name=name)
    for name, before in was.signatures.items():
        more = usual * drift + steps * slack[name]
        yield from apart("signature", before, now.signatures.get(name, 0), usual, more, name=name)

    yield from other("components", len(was.rewards), len(now.rewards))
    for row, (before, after) in enumerate(zip(was.rewards, now.rewards, strict=False)):
        component = row if len(was.rewards) > 1 else None
        yield from apart("reward", before, after, tolerance.reward, slack["reward"], row=component)
    more = tolerance.reward * drift * tolerance.reward_size + steps * slack["reward"]
    yield from apart("total", was.total, now.total, tolerance.reward, more)

    yield from other("end", was.end, now.end)
    yield from other("endings", was.endings, now.endings)
    yield from other("digest", was.digest, now.digest)


def differences_in(was: Fingerprint, now: Fingerprint, tolerance: Tolerance) -> list[Difference]:
    """Every difference between two stored fingerprints of one run, earliest first."""
    found = list(differences(was.checkpoints, now.checkpoints, tolerance))
    if (before := was.rough_end) and (after := now.rough_end):
        if before.end != after.end or abs(before.step - after.step) > before.step_slack:
            return [*found, Difference("end", after.step, before.step, before.end, after.end, is_rough=True)]
        last = Checkpoint(after.step, rewards=tuple(before.rewards), slack={"reward": before.reward_slack})
        of_last = differences_at(last, replace(last, rewards=tuple(after.rewards)), tolerance, after.step)
        found += [difference._replace(is_rough=True) for difference in of_last]
    return found


def differences_by_run(
    old: Iterable[Fingerprint], new: Iterable[Fingerprint], tolerance: Tolerance
) -> list[tuple[Fingerprint, list[Difference]]]:
    """The runs that both sides have and that differ, each with its differences."""
    again = {one.key: one for one in new}
    pairs = ((was, differences_in(was, again[was.key], tolerance)) for was in old if was.key in again)
    return [(was, found) for was, found in pairs if found]


def earliest_in_each_part(
    by_run: Iterable[tuple[Fingerprint, list[Difference]]],
) -> list[tuple[Fingerprint, Difference]]:
    """The earliest difference in the observation, the reward, the ending and `info`.

    Within one run, a value that differs is preferred to an earlier signature, since it can be named.
    """
    earliest: dict[Part, tuple[Fingerprint, Difference]] = {}
    for run, found in by_run:
        for part in get_args(Part):
            of_part = (difference for difference in found if difference.part == part)
            best = min(of_part, key=lambda difference: difference.kind == "signature", default=None)
            if best and (part not in earliest or best.step < earliest[part][1].step):
                earliest[part] = run, best
    return list(earliest.values())


def _is_same(was: float, now: float, share: float, slack: float) -> bool:
    both_nan = math.isnan(was) and math.isnan(now)
    return both_nan or math.isclose(was, now, rel_tol=share, abs_tol=share + slack)


def _joined(digests: Iterable[str]) -> str:
    text = "".join(digests)
    return text and hashlib.sha256(text.encode()).hexdigest()[:16]
