"""What the starts of episodes show: a random start, a changing goal, a flat reward."""

from collections.abc import Mapping

from envdoc.model.behaviour import OPENING_STEPS, Fact, Witness
from envdoc.plumbing import wording
from envdoc.probe.study.sampling import components
from envdoc.probe.study.subject import Event
from envdoc.probe.values import digest


class Starts:
    def __init__(self) -> None:
        self._seeds: dict[bytes, int] = {}
        self._count = 0

    def add(self, seed: int, seen: bytes) -> None:
        self._count += 1
        if len(self._seeds) < 2:
            self._seeds.setdefault(seen, seed)

    def fact(self) -> Fact:
        if len(self._seeds) == 2:
            seed, other = self._seeds.values()
            reason = f"seeds {seed} and {other} gave different first observations"
            return Fact(
                value=True,
                origin="measured",
                reason=reason,
                witness=Witness(method="start", seed=seed, other_seed=other),
            )
        return Fact(value=False, origin="measured", reason=f"not seen in {wording.count(self._count, 'seed')}")


class Openings:
    def __init__(self) -> None:
        self._first_reward: list[float] = []
        self._flat_episodes = self._episodes = 0
        self._change: str | None = None
        self._goals: set[bytes] = set()

    def add(self, event: Event) -> None:
        self._episodes += not event.age
        if len(self._goals) < 2 and isinstance(event.observation, Mapping) and "desired_goal" in event.observation:
            self._goals.add(digest(event.observation["desired_goal"]))
        if self._change or not 0 < event.age <= OPENING_STEPS:
            return
        if event.age == 1:
            self._first_reward = components(event.reward)
        if event.terminated or components(event.reward) != self._first_reward:
            happened = "an episode terminated" if event.terminated else "the reward changed"
            self._change = f"{happened} at step {event.age} of the episode"
        self._flat_episodes += event.age == OPENING_STEPS or event.truncated

    def flat_opening(self) -> Fact:
        if self._change:
            return Fact(value=False, origin="measured", reason=self._change)
        if not self._flat_episodes:
            return Fact(reason=f"no sampled episode reached step {OPENING_STEPS}")
        episodes = wording.count(self._flat_episodes, "episode")
        reason = f"a change of reward or a termination was not seen in the first {OPENING_STEPS} steps of {episodes}"
        return Fact(value=True, origin="measured", reason=reason)

    def goal_varies(self) -> Fact:
        if not self._goals:
            return Fact(reason="the observation has no desired_goal, so only a note can say")
        if len(self._goals) > 1:
            return Fact(value=True, origin="measured", reason="desired_goal varied")
        reason = f"a change of desired_goal was not seen in {wording.count(self._episodes, 'episode')}"
        return Fact(value=False, origin="measured", reason=reason)
