"""What the lock holds of one id or variant."""

import hashlib
from collections.abc import Sequence
from typing import Literal, Self

from envdoc.model.base import Number, Record
from envdoc.model.envs import Env
from envdoc.model.failures import Status
from envdoc.model.features import Feature
from envdoc.model.fingerprints import Fingerprint, Replays
from envdoc.plumbing import wording

DIGITS = 6  # of a declared number
MAX_BOUND_TEXT = 200
Bound = list[Number] | str  # one value if all are equal; of a long list, its start and a digest
# The fewest and most steps, or just the steps. A range over the seeds that were tried depends on how many they were.
TimeLimit = list[int] | Literal["varies", "none found"]
Unrecorded = Literal["kept runs", "variants", "dt"]


class LockedSpace(Record):
    """One leaf of the observation or the action."""

    type: str  # as Gymnasium writes it, without its bounds
    bounds: tuple[Bound, Bound] | None = None

    @classmethod
    def of(cls, feature: Feature) -> Self:
        within = f" in a {feature.within}" if feature.within else ""
        if not feature.low or feature.kind == "Discrete":
            return cls(type=feature.text + within)
        written = f"{feature.kind} {wording.shape(feature.shape)} {feature.dtype}{within}"
        return cls(type=written, bounds=(_bound(feature.low), _bound(feature.high)))


class Specification(Record):
    """What an id promises. It is the same at either depth."""

    spaces: dict[str, LockedSpace]
    reward_threshold: Number | None = None
    dt: Number | None = None
    reward_range: list[tuple[Number, Number]] = []
    kwargs: dict[str, str] = {}

    @classmethod
    def of(cls, env: Env) -> Self:
        return cls(
            spaces={feature.key: LockedSpace.of(feature) for feature in env.features},
            reward_threshold=env.spec.reward_threshold and _rounded(env.spec.reward_threshold),
            dt=env.dt and _rounded(env.dt),
            reward_range=[(_rounded(low), _rounded(high)) for low, high in env.reward_range],
            kwargs=dict(sorted(env.spec.kwargs.items())),
        )


class LockedEnv(Record):
    status: Status | None = None  # None for an id that failed, where the lock does not say how
    spec: Specification | None = None  # None for an id that failed
    limit: TimeLimit | None = None  # None where it takes a run to know, and there was none
    packages: dict[str, str] = {}
    cutoffs: dict[str, int] | None = None  # None if it was not played
    info_keys: list[str] = []
    fingerprints: list[Fingerprint] = []
    unrecorded: list[Unrecorded] = []  # by the envdoc that locked it, and so not guarded

    @classmethod
    def of(cls, env: Env) -> Self:
        if env.status != "ok":
            return cls(status=env.status)
        replays = env.replays or Replays()
        return cls(
            status=env.status,
            spec=Specification.of(env),
            limit=time_limit(env),
            packages=env.packages,
            cutoffs=env.cutoffs if env.reached else None,
            info_keys=replays.info_keys,
            fingerprints=env.fingerprints + replays.fingerprints,
        )

    @property
    def random_runs(self) -> list[Fingerprint]:
        return [run for run in self.fingerprints if run.is_random]

    @property
    def kept_runs(self) -> list[Fingerprint]:
        return [run for run in self.fingerprints if not run.is_random]


def time_limit(env: Env) -> TimeLimit | None:
    if not env.limit:
        return "none found" if env.depth == "full" and not env.cut_short else None
    if not env.limit.shortest:
        return [env.limit.steps]
    return "varies" if env.limit.origin == "measured" else [env.limit.shortest, env.limit.steps]


def number_in(text: str) -> Number:
    return int(text) if text.removeprefix("-").isdigit() else float(text)


def _rounded(value: float) -> Number:
    return number_in(wording.number(value, DIGITS))


def _bound(values: Sequence[float]) -> Bound:
    texts = [wording.number(value, DIGITS) for value in values]
    if len(set(texts)) == 1:
        return [number_in(texts[0])]
    if len(whole := f"[{', '.join(texts)}]") > MAX_BOUND_TEXT:
        return f"{whole[:80]}… (digest {hashlib.sha256(whole.encode()).hexdigest()[:8]})"
    return list(map(number_in, texts))
