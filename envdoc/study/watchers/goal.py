"""Whether the goal of a goal-conditioned env changes (tag 7)."""

from collections.abc import Mapping

from envdoc.model.behaviour import Answer
from envdoc.plumbing import wording
from envdoc.study.events import Event
from envdoc.study.subject import Found, Subject
from envdoc.study.values import digest
from envdoc.study.watchers.base import Watcher


class GoalWatch(Watcher):
    stages = ("sample", "openings")

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._goals: set[bytes] = set()
        self._episodes = 0

    def add(self, event: Event) -> None:
        self._episodes += event.is_reset
        if len(self._goals) < 2 and isinstance(event.observation, Mapping) and "desired_goal" in event.observation:
            self._goals.add(digest(event.observation["desired_goal"]))

    def found(self, known: Found) -> Found:
        if not self._goals:
            fact = Answer(reason="the observation has no desired_goal, so only a note can say")
        elif len(self._goals) > 1:
            fact = Answer.measured(True, "desired_goal varied")
        else:
            episodes = wording.count(self._episodes, "episode")
            fact = Answer.measured(False, f"a change of desired_goal was not seen in {episodes}")
        return {"goal_varies": fact}
