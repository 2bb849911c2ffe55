"""The least and greatest rewards, the best return, and each reward of an env that has few."""

import math

from envdoc.model.runs import RewardValue
from envdoc.study.best_runs import BEST_RETURN, GREATEST_REWARD, LEAST_REWARD, Aim, rounded
from envdoc.study.draft import Draft
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Subject
from envdoc.study.watchers.base import EVERY_STAGE, Watcher

FEW_VALUES = 12
_KINDS_OF_STEP = ("ongoing", "terminated", "truncated")


class RewardWatch(Watcher):
    stages = EVERY_STAGE

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._components = 0
        self._earliest: dict[tuple[float, ...], int] = {}
        self._values: set[tuple[float, ...]] = set()

    def add(self, event: Event) -> None:
        rewards, offer = event.rewards, self.subject.best_runs.offer
        if not rewards or not math.isfinite(sum(rewards)):
            return
        if event.ended and len(rewards) == 1 and math.isfinite(event.trajectory.total):
            offer(BEST_RETURN, event.trajectory.total, event)
        if self._is_old_news(event):
            return
        self._components = len(rewards)
        offer(LEAST_REWARD, -min(rewards), event)
        offer(GREATEST_REWARD, max(rewards), event)
        for component, reward in enumerate(rewards):
            offer(Aim("reward-value", ("least", component, event.terminated)), -reward, event)
            offer(Aim("reward-value", ("greatest", component, event.terminated)), reward, event)
        if len(self._values) <= FEW_VALUES:
            self._values.add(tuple(rewards))
            offer(_value_aim(tuple(rewards), _kind_of_step(event)), 0, event)
            if len(self._values) > FEW_VALUES:
                self._forget_values()

    def report(self, draft: Draft) -> None:
        best, reached = self.subject.best_runs.seen.get(BEST_RETURN), draft.reached
        reached.reward_min = self._extremes("least", (False, True))
        reached.reward_max = self._extremes("greatest", (False, True))
        reached.ongoing_min = self._extremes("least", (False,))
        reached.ongoing_max = self._extremes("greatest", (False,))
        reached.best_return = rounded(best.score) if best else None
        reached.values = self._few_values()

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
        seen, found = self.subject.best_runs.seen, []
        for component in range(self._components):
            aims = [Aim("reward-value", (side, component, flag)) for flag in terminated]
            if scores := [seen[aim].score for aim in aims if aim in seen]:
                found.append((max(scores) if side == "greatest" else -max(scores)) + 0.0)
        return found

    def _few_values(self) -> list[RewardValue]:
        best_runs, found = self.subject.best_runs, []
        for value in sorted(self._values) if len(self._values) <= FEW_VALUES else []:
            aims = {kind: aim for kind in _KINDS_OF_STEP if (aim := _value_aim(value, kind)) in best_runs.seen}
            runs = [best_runs.run_index[aim] for aim in aims.values() if aim in best_runs.run_index]
            if aims:
                flags = dict.fromkeys(aims, True)
                found.append(RewardValue(value=list(value), run=next(iter(runs), None), **flags))
        return found

    def _forget_values(self) -> None:
        for value in self._values:
            for kind in _KINDS_OF_STEP:
                self.subject.best_runs.forget(_value_aim(value, kind))


def _kind_of_step(event: Event) -> str:
    if event.terminated:
        return "terminated"
    return "truncated" if event.truncated else "ongoing"


def _value_aim(value: tuple[float, ...], kind_of_step: str) -> Aim:
    # A truncation pays what any step does, and its run would be long.
    return Aim("truncation" if kind_of_step == "truncated" else "reward-value", (value, kind_of_step))
