"""What the lock holds of one id or variant."""

from typing import Literal, Self

from envdoc.model.base import Record, Status
from envdoc.model.envs import Env
from envdoc.model.fingerprints import Fingerprint, Replays
from envdoc.model.specification import Specification

# The fewest and most steps, or just the steps. A range over the seeds that were tried depends on how many they were.
TimeLimit = list[int] | Literal["varies", "none found"]
Unrecorded = Literal["kept runs", "variants", "dt"]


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
