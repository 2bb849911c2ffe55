"""Each kind of ending, with its last rewards and the fewest steps that lead to it."""

import math
from collections.abc import Sequence, Set
from typing import NamedTuple, Self

import numpy as np

from envdoc.model.runs import Ending
from envdoc.study.best_runs import Aim
from envdoc.study.draft import Draft
from envdoc.study.play.events import Event, info_items
from envdoc.study.play.subject import Subject
from envdoc.study.watchers.base import EVERY_STAGE, Watcher

MAX_KINDS = 8


class EndingKind(NamedTuple):
    terminated: bool
    truncated: bool
    info_flags: tuple[str, ...]
    reward_sign: int  # of a termination; a truncation pays whatever its step happens to

    @classmethod
    def of(cls, event: Event) -> Self:
        flags = sorted(key for key, value in info_items(event.info) if isinstance(value, bool | np.bool_) and value)
        return cls(event.terminated, event.truncated, tuple(flags), _sign(event.rewards) if event.terminated else 0)

    @classmethod
    def of_record(cls, ending: Ending) -> Self:
        sign = _sign([*ending.reward_min, *ending.reward_max]) if ending.terminated else 0
        return cls(ending.terminated, ending.truncated, tuple(ending.info_flags), sign)

    @property
    def aim(self) -> Aim:
        return Aim("termination" if self.terminated else "truncation", self)


class EndingWatch(Watcher):
    stages = EVERY_STAGE

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._endings: dict[EndingKind, Ending] = {}
        self._scouted: set[EndingKind] = set()

    def add(self, event: Event) -> None:
        if event.ended:
            kind = self._offer(event, known=self._endings.keys())
            self._endings[kind] = _widened(self._endings.get(kind), kind, event)

    def scout(self, event: Event) -> None:
        if event.ended:
            self._scouted.add(self._offer(event, known=self._scouted | self._endings.keys()))

    def _offer(self, event: Event, known: Set[EndingKind]) -> EndingKind:
        """Offers the ending, and gives its kind. Once there are many kinds, the flags of `info` make no new one."""
        kind = EndingKind.of(event)
        if kind not in known and len(known) >= MAX_KINDS:
            kind = kind._replace(info_flags=())
        self.subject.best_runs.offer(kind.aim, 0, event)
        return kind

    def report(self, draft: Draft) -> None:
        index = self.subject.best_runs.run_index
        kinds = sorted(self._endings, key=lambda kind: (not kind.terminated, -kind.reward_sign, kind))
        draft.reached.endings = [self._endings[kind].model_copy(update={"run": index.get(kind.aim)}) for kind in kinds]


def _sign(rewards: Sequence[float]) -> int:
    return (sum(rewards) > 0) - (sum(rewards) < 0)


def _widened(ending: Ending | None, kind: EndingKind, event: Event) -> Ending:
    """The record of a kind of ending, with one more of them taken in."""
    rewards = event.rewards if math.isfinite(sum(event.rewards)) else []
    least = list(map(min, ending.reward_min, rewards)) if ending else []
    most = list(map(max, ending.reward_max, rewards)) if ending else []
    return Ending(
        terminated=kind.terminated,
        truncated=kind.truncated,
        info_flags=list(kind.info_flags),
        reward_min=least or rewards or (ending.reward_min if ending else []),
        reward_max=most or rewards or (ending.reward_max if ending else []),
        fewest_steps=min(event.age, ending.fewest_steps if ending else event.age),
        most_steps=max(event.age, ending.most_steps if ending else event.age),
    )
