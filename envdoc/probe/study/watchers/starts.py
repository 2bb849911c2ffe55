"""Whether the first observation differs between seeds."""

from envdoc.model.behaviour import Fact, Witness
from envdoc.plumbing import wording
from envdoc.probe.study.events import Event
from envdoc.probe.study.subject import Found, Subject
from envdoc.probe.study.watchers.base import Watcher


class StartWatch(Watcher):
    stages = ("sample", "openings")

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._digests: dict[int, bytes] = {}  # by seed
        self._on_fresh_envs: set[int] = set()
        self._last_env: object = None

    def add(self, event: Event) -> None:
        if event.is_reset and event.seed is not None:
            self._digests[event.seed] = event.observation_digest
            if event.env is not self._last_env:
                self._on_fresh_envs.add(event.seed)
            self._last_env = event.env

    def found(self, known: Found) -> Found:
        randomness = known["randomness"]
        seeds = list(self._digests)
        if randomness.history_dependent.value:  # on a reused env, starts may differ for another reason than the seed
            seeds = [seed for seed in seeds if seed in self._on_fresh_envs]
        if len(seeds) < 2 or randomness.reproducible.value is None:
            return {}
        return {"randomness": randomness.model_copy(update={"random_start": self._random_start(seeds)})}

    def _random_start(self, seeds: list[int]) -> Fact:
        first = seeds[0]
        other = next((seed for seed in seeds if self._digests[seed] != self._digests[first]), None)
        if other is None:
            return Fact.measured(False, f"not seen in {wording.count(len(seeds), 'seed')}")
        witness = Witness(method="start", seed=first, other_seed=other)
        return Fact.measured(True, f"seeds {first} and {other} gave different first observations", witness)
