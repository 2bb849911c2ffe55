"""What the lock holds of one id or variant."""

from typing import Literal, Self

from envdoc.model.base import Record, Status
from envdoc.model.envs import Env
from envdoc.model.fingerprints import Fingerprint, KeptRuns
from envdoc.model.specification import Specification

# The fewest and most steps, or just the steps. A range over the seeds that were tried depends on how many they were.
TimeLimit = list[int] | Literal["varies", "none found"]
Unrecorded = Literal["whole runs", "variants", "dt", "channel bounds", "deadlines"]


class LockedEnv(Record):
    status: Status | None = None  # None for an id that failed, where the lock does not say how
    spec: Specification | None = None  # None for an id that failed
    limit: TimeLimit | None = None  # None where it takes a run to know, and there was none
    packages: dict[str, str] = {}
    cutoffs: dict[str, int] | None = None  # None if it was not played
    kept: KeptRuns = KeptRuns()
    random_runs: list[Fingerprint] = []  # a catalog's, for where kept runs are lacking or can't be played
    unrecorded: list[Unrecorded] = []  # by the envdoc that locked it, and so not guarded

    @classmethod
    def of(cls, env: Env) -> Self:
        if env.status != "ok":
            return cls(status=env.status)
        return cls(
            status=env.status,
            spec=Specification.of(env),
            limit=time_limit(env),
            packages=env.packages,
            cutoffs=env.cutoffs if env.reached else None,
            kept=env.replays.kept if env.replays else KeptRuns(),
            random_runs=env.fingerprints,
        )

    @property
    def needs_random_runs(self) -> bool:
        """They were never nudged. So they count only where the kept runs include no random ones, which were."""
        return not any(run.is_random for run in self.kept.fingerprints)

    def has_other_limit(self, env: Env) -> bool:
        """A limit that varies can be told from a fixed one only after a whole study."""
        if "deadlines" in self.unrecorded and env.limit and env.limit.is_deadline:
            return False
        limit, is_fully_seen = time_limit(env), env.depth != "spec" and not env.is_slow
        differs = bool(self.limit and limit and self.limit != limit)
        return differs and (is_fully_seen or "varies" not in (self.limit, limit))


def time_limit(env: Env) -> TimeLimit | None:
    if not env.limit:
        return "none found" if env.depth != "spec" and not env.is_slow else None
    if not env.limit.shortest:
        return [env.limit.steps]
    return "varies" if env.limit.origin == "measured" else [env.limit.shortest, env.limit.steps]
