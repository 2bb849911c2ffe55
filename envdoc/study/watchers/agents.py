"""What play shows of several agents: whether they come and go, and how their rewards relate."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from envdoc.model.agents import MASK, Agents, Sharing
from envdoc.model.behaviour import Answer
from envdoc.plumbing import wording
from envdoc.study import agents
from envdoc.study.best_runs import Aim
from envdoc.study.draft import Draft
from envdoc.study.play.events import Event, components
from envdoc.study.play.subject import Subject
from envdoc.study.watchers.base import EVERY_STAGE, Watcher

ROUNDING = 1e-6  # of the rewards' size; envs mix float32 into their sums
NOT_SHARED, NOT_ZERO_SUM, PAID = (Aim(None, ("agents", what)) for what in ("not shared", "not zero-sum", "paid"))
LEFT, JOINED = Aim(None, ("agents", "left")), Aim(None, ("agents", "joined"))


class AgentWatch(Watcher):
    stages = EVERY_STAGE

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._agents = [seat.agent for seat in subject.seats]
        self._is_team = bool(subject.team) or (None if self._agents else False)  # None until a reward tells
        self._steps = self._paid_steps = self._most = 0
        self._mask_in: str | None = None
        self._last: Event | None = None
        self._moved_twice: str | None = None

    def add(self, event: Event) -> None:
        if self._is_team is None and not event.is_reset:
            self._is_team = self._lines_up(event.reward)
        if not self._is_team:
            return
        self._steps += not event.is_reset
        self._paid_steps += self._offer(event)
        self._most = max(self._most, len(event.trajectory.agents))
        self._mask_in = self._mask_in or _place_of_mask(event)
        last, self._last = self._last, event
        if last and last.trajectory is event.trajectory.before and last.agent == event.agent is not None:
            has_others = len(event.trajectory.agents) > 1
            self._moved_twice = self._moved_twice or (f"{event.agent} did, {_when(event)}" if has_others else None)

    def scout(self, event: Event) -> None:
        if self._is_team:
            self._offer(event)

    def report(self, draft: Draft) -> None:
        if self._agents and not self.subject.team and self._is_team is not None:
            has = "has a part for each part of both spaces" if self._is_team else "has no part for each agent"
            draft.several_agents = Answer.measured(self._is_team, f"the reward {has}")
        if self._is_team:
            draft.agents = self._with_play(draft.agents or agents.of_seats(self.subject))

    def _lines_up(self, reward: Any) -> bool:
        """Whether a reward has the parts of the spaces. A dict may leave out an agent that is not there."""
        if isinstance(reward, Mapping):
            return set(reward) <= set(self._agents)
        is_tuple = self._agents == list(range(len(self._agents)))
        return is_tuple and np.shape(reward) in ((len(self._agents),), (len(self._agents), 1))

    def _offer(self, event: Event) -> bool:
        """Offers what the step shows. Whether it paid something, with several agents in play."""
        if not event.trajectory.before or event.error:
            return False
        offer, before, now = self.subject.best_runs.offer, event.trajectory.before.agents, event.trajectory.agents
        if now != before and not event.ended:
            for aim, who in ((LEFT, _without(before, now)), (JOINED, _without(now, before))):
                if who:
                    offer(aim, 0, event, f"{who[0]} did, {_when(event)}")
        if not any(event.rewards) and self.subject.reward_keys:
            return False
        by_agent = event.reward if isinstance(event.reward, Mapping) else dict(enumerate(event.rewards))
        paid = {agent: components(reward) for agent, reward in by_agent.items()}
        if len(before) < 2 or len(set(map(len, paid.values()))) != 1:
            return False
        everyone, in_play = np.array(list(paid.values())), np.array([paid[one] for one in before if one in paid])
        if not everyone.any() or not np.isfinite(everyone).all():
            return False
        slack = ROUNDING * np.abs(everyone).sum()
        offer(PAID, 0, event)
        if np.abs(everyone.sum(0)).max() > slack:
            offer(NOT_ZERO_SUM, 0, event)
        if len(in_play) < len(before) or np.ptp(in_play, axis=0).max() > slack:
            offer(NOT_SHARED, 0, event)
        return True

    def _with_play(self, declared: Agents) -> Agents:
        seen, not_seen = self.subject.best_runs.seen, self.subject.clock.not_seen
        unseen = not_seen(self._steps, wording.count(self._steps, "step"))
        comings = {
            name: Answer.measured(True, seen[aim].note) if aim in seen else unseen
            for name, aim in (("leave", LEFT), ("join", JOINED))
        }
        twice = Answer.measured(True, self._moved_twice) if self._moved_twice else unseen
        found: dict[str, object] = {
            "sharing": self._sharing(),
            "paid_steps": self._paid_steps,
            "most_at_once": self._most,
        }
        found |= {"mask_in": self._mask_in, "move_twice": twice if declared.step == "move" else Answer()}
        return declared.model_copy(update=comings | found)

    def _sharing(self) -> Sharing | None:
        """A step that only a restored state has shown, and that no replay has tested, leaves it open."""
        best_runs = self.subject.best_runs
        if PAID not in best_runs.seen:
            return None
        if NOT_ZERO_SUM not in best_runs.seen:
            return None if best_runs.awaits_replay(NOT_ZERO_SUM) else "zero-sum"
        if NOT_SHARED not in best_runs.seen:
            return None if best_runs.awaits_replay(NOT_SHARED) else "shared"
        return "general"


def _without(these: tuple[Hashable, ...], those: tuple[Hashable, ...]) -> list[Hashable]:
    return [agent for agent in these if agent not in those]


def _when(event: Event) -> str:
    return f"at step {event.age}" + ("" if event.seed is None else f" from seed {event.seed}")


def _place_of_mask(event: Event) -> str | None:
    parts = event.observation.values() if isinstance(event.observation, Mapping) else event.observation
    if MASK in event.info:
        return "info"
    return "observation" if any(isinstance(part, dict) and MASK in part for part in parts) else None
