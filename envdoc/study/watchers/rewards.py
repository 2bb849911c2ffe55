"""The least and greatest rewards, the best return, and each reward of an env that has few."""

import math

from envdoc.model.runs import Reached, RewardValue
from envdoc.study.events import Event
from envdoc.study.highlights import Aim, rounded
from envdoc.study.subject import Found, Subject
from envdoc.study.watchers.base import EVERY_STAGE, Watcher

FEW_VALUES = 12
BEST_RETURN = Aim("best-return")
_LEAST, _GREATEST = Aim("reward-min"), Aim("reward-max")


class RewardWatch(Watcher):
    stages = EVERY_STAGE

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.has_paid = False  # a positive reward
        self._components = 0
        self._earliest: dict[tuple[float, ...], int] = {}
        self._values: set[tuple[float, ...]] = set()

    def add(self, event: Event) -> None:
        rewards, offer = event.rewards, self.subject.highlights.offer
        if not rewards or not math.isfinite(sum(rewards)):
            return
        if event.ended and len(rewards) == 1 and math.isfinite(event.path.total):
            offer(BEST_RETURN, event.path.total, event)
        if self._is_old_news(event):
            return
        self._components = len(rewards)
        self.has_paid |= max(rewards) > 0
        offer(_LEAST, -min(rewards), event)
        offer(_GREATEST, max(rewards), event)
        for component, reward in enumerate(rewards):
            offer(Aim("reward-value", ("least", component, event.terminated)), -reward, event)
            offer(Aim("reward-value", ("greatest", component, event.terminated)), reward, event)
        if len(self._values) <= FEW_VALUES:
            self._values.add(tuple(rewards))
            offer(_value_aim(tuple(rewards), _kind_of_step(event)), 0, event)
            if len(self._values) > FEW_VALUES:
                self._forget_values()

    def found(self, known: Found) -> Found:
        best = self.subject.highlights.seen.get(BEST_RETURN)
        reached: Reached = known["reached"]
        update = {
            "reward_min": self._extremes("least", (False, True)),
            "reward_max": self._extremes("greatest", (False, True)),
            "ongoing_min": self._extremes("least", (False,)),
            "ongoing_max": self._extremes("greatest", (False,)),
            "best_return": rounded(best.score) if best else None,
            "values": self._few_values(),
        }
        return {"reached": reached.model_copy(update=update)}

    def _is_old_news(self, event: Event) -> bool:
        """Whether a step like this was offered before, and no later. Most steps are, and offers take time."""
        kind = (
            *event.rewards,
            event.terminated,
            event.truncated,
            event.is_restored,
            event.is_confirmed,
            event.seed is None,
        )
        if self._earliest.get(kind, math.inf) < event.age:
            return True
        if len(self._values) <= FEW_VALUES:
            self._earliest[kind] = event.age
        return False

    def _extremes(self, side: str, terminated: tuple[bool, ...]) -> list[float]:
        """One side of the range of each component, over the steps with these values of `terminated`."""
        seen, found = self.subject.highlights.seen, []
        for component in range(self._components):
            aims = [Aim("reward-value", (side, component, flag)) for flag in terminated]
            if scores := [seen[aim].score for aim in aims if aim in seen]:
                found.append((max(scores) if side == "greatest" else -max(scores)) + 0.0)
        return found

    def _few_values(self) -> list[RewardValue]:
        highlights, found = self.subject.highlights, []
        for value in sorted(self._values) if len(self._values) <= FEW_VALUES else []:
            aims = {kind: aim for kind in _KINDS_OF_STEP if (aim := _value_aim(value, kind)) in highlights.seen}
            runs = [highlights.run_index[aim] for aim in aims.values() if aim in highlights.run_index]
            if aims:
                flags = dict.fromkeys(aims, True)
                found.append(RewardValue(value=list(value), run=next(iter(runs), None), **flags))
        return found

    def _forget_values(self) -> None:
        for value in self._values:
            for kind in _KINDS_OF_STEP:
                self.subject.highlights.forget(_value_aim(value, kind))


_KINDS_OF_STEP = ("ongoing", "terminated", "truncated")


def _kind_of_step(event: Event) -> str:
    if event.terminated:
        return "terminated"
    return "truncated" if event.truncated else "ongoing"


def _value_aim(value: tuple[float, ...], kind_of_step: str) -> Aim:
    # A truncation pays what any step does, and its run would be long.
    return Aim("truncation" if kind_of_step == "truncated" else "reward-value", (value, kind_of_step))
