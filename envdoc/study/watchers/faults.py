"""Broken promises of Gymnasium's API, wherever they happen."""

import math
from typing import Any

import numpy as np

from envdoc.model.runs import Fault, FaultKind
from envdoc.plumbing import wording
from envdoc.study.best_runs import Aim
from envdoc.study.draft import Draft
from envdoc.study.play.events import Event, info_items
from envdoc.study.play.subject import Subject
from envdoc.study.values import digest
from envdoc.study.watchers.base import EVERY_STAGE, Watcher

REWARD_SLACK = 1e-6  # a declared range is often float32
WATCHED_FOR_ALIASING = 500  # steps; an env that shares a buffer does so from the start


def note_error(subject: Subject, event: Event) -> None:
    """Notes that a legal action made `step` raise. No watcher sees such an event."""
    subject.best_runs.offer(Aim("fault", "raises"), 0, event, f"step raised {event.error}")


class FaultWatch(Watcher):
    stages = EVERY_STAGE

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._declared_rewards = subject.draft.reward_range
        self._returned: list[tuple[str, Any, bytes]] = []  # by the last event: a name, the object and its digest
        self._watched = 0

    def add(self, event: Event) -> None:
        self.scout(event)
        self._watched += 1
        if event.is_confirmed or self._watched <= WATCHED_FOR_ALIASING:
            self._note("aliased-output", self._overwritten(event), event)

    def scout(self, event: Event) -> None:
        self._note("observation-outside", self.subject.containment.why_outside(event), event)
        self._note("wrong-type", event.wrong_type, event)
        if event.has_changed_action:
            self._note("action-mutated", "step changed the action that it was given, in place", event)
        if not math.isfinite(sum(event.rewards)):
            self._note("not-finite", f"the reward was {', '.join(map(wording.number, event.rewards))}", event)
        elif self._declared_rewards:
            self._note("reward-outside", self._why_reward_is_outside(event.rewards), event)

    def report(self, draft: Draft) -> None:
        best_runs, faults = self.subject.best_runs, []
        for aim, moment in best_runs.seen.items():
            is_believed = moment.is_confirmed or aim.detail != "raises"  # the search may have broken the env itself
            if aim.shows == "fault" and is_believed:
                place = {
                    "seed": moment.trajectory.seed,
                    "step": moment.trajectory.age,
                    "run": best_runs.run_index.get(aim),
                }
                faults.append(Fault.model_validate({"kind": aim.detail, "reason": moment.note} | place))
        draft.reached.faults = faults

    def _note(self, kind: FaultKind, reason: str | None, event: Event) -> None:
        if reason:
            self.subject.best_runs.offer(Aim("fault", kind), event.seed is not None, event, reason)

    def _why_reward_is_outside(self, rewards: list[float]) -> str | None:
        declared = self._declared_rewards
        if len(rewards) != len(declared):
            has = f"the reward had {wording.count(len(rewards), 'component')}, and its space has {len(declared)}"
            return has if len(declared) > 1 and len(rewards) > 1 else None
        for index, (reward, (low, high)) in enumerate(zip(rewards, declared, strict=True)):
            slack = REWARD_SLACK * (1 + abs(reward))
            if not low - slack <= reward <= high + slack:
                name = f"reward[{index}]" if len(rewards) > 1 else "the reward"
                return f"{name} was {wording.number(reward, 7)}, outside the declared {wording.interval(low, high)}"
        return None

    def _overwritten(self, event: Event) -> str | None:
        """Names what the last reset or step returned, if this step has changed it."""
        returned = [] if event.is_reset else self._returned
        changed = next((name for name, value, before in returned if _digest_of(name, value) != before), None)
        mutable = [(f"info[{key!r}]", value) for key, value in info_items(event.info) if _is_data(value)]
        outputs = [("the observation", event.observation), *mutable, ("info", event.info)]
        self._returned = [(name, value, _digest_of(name, value)) for name, value in outputs]
        return changed and f"this step overwrote {changed} that the one before had returned"


def _is_data(value: Any) -> bool:
    """Whether it is a buffer of numbers. An object that an env hands out on purpose, such as its world, is not."""
    if isinstance(value, list):
        return all(isinstance(item, int | float | np.number) for item in value)
    return isinstance(value, np.ndarray) and not value.dtype.hasobject


def _digest_of(name: str, value: Any) -> bytes:
    if name == "info":  # its own numbers, which change if the env fills one dict again and again
        return digest([(key, item) for key, item in info_items(value) if np.isscalar(item)])
    return digest(value)
