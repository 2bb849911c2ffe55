"""Each kind of ending, with its last rewards and the fewest steps that lead to it."""

import math
from typing import NamedTuple

import numpy as np

from envdoc.model.runs import Ending
from envdoc.study.events import Event, info_items
from envdoc.study.highlights import Aim
from envdoc.study.subject import Found, Subject
from envdoc.study.watchers.base import EVERY_STAGE, Watcher

MAX_KINDS = 8


class Kind(NamedTuple):
    terminated: bool
    truncated: bool
    info_flags: tuple[str, ...]
    reward_sign: int  # of a termination; a truncation pays whatever its step happens to

    @property
    def aim(self) -> Aim:
        return Aim("termination" if self.terminated else "truncation", self)


class EndingWatch(Watcher):
    stages = EVERY_STAGE

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._kinds: set[Kind] = set()
        self._endings: dict[Kind, Ending] = {}

    def add(self, event: Event) -> None:
        if not event.ended:
            return
        kind = _kind_of(event)
        if kind not in self._kinds and len(self._kinds) >= MAX_KINDS:
            kind = kind._replace(info_flags=())
        self._kinds.add(kind)
        self.subject.highlights.offer(kind.aim, 0, event)
        if not event.is_restored:
            self._endings[kind] = _widened(self._endings.get(kind), kind, event)

    def found(self, known: Found) -> Found:
        index = self.subject.highlights.run_index
        kinds = sorted(self._endings, key=lambda kind: (not kind.terminated, -kind.reward_sign, kind))
        endings = [self._endings[kind].model_copy(update={"run": index.get(kind.aim)}) for kind in kinds]
        return {"reached": known["reached"].model_copy(update={"endings": endings})}


def _kind_of(event: Event) -> Kind:
    flags = sorted(key for key, value in info_items(event.info) if isinstance(value, bool | np.bool_) and value)
    paid = sum(event.rewards) if event.terminated else 0
    return Kind(event.terminated, event.truncated, tuple(flags), (paid > 0) - (paid < 0))


def _widened(ending: Ending | None, kind: Kind, event: Event) -> Ending:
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
