"""Simple ways to play an episode that go where random play does not: hold an action, or follow a note."""

import contextlib
from typing import Any

from envdoc.model.jobs import NotedPolicy
from envdoc.study.best_runs import Aim
from envdoc.study.play import actions
from envdoc.study.search.archive import Archive
from envdoc.study.search.player import SEED, OutOfSteps, Player

FIRST_SHARE = 0.7  # of the steps for holding, at most
HOLD_PATIENCE = 60  # steps with nothing new, after which an action is given up

NOTED_POLICY = Aim("policy")
MAX_POLICY_STEPS = 200  # of the run that is kept for the lock


def hold_each_action(player: Player, archive: Archive) -> None:
    """Episodes that hold one action, which go further in one direction than random play does."""
    held = player.repertoire.worth_holding()
    for index, action in enumerate(held):
        if index:
            share = player.steps_left // (len(held) - index)
            _hold(player, archive, action, share, max(HOLD_PATIENCE, share // 8))
        else:  # the first is held to the end, in case the ending needs only time
            share = round(player.steps_left * FIRST_SHARE)
            _hold(player, archive, action, share, share)


def _hold(player: Player, archive: Archive, action: Any, steps: int, patience: int) -> None:
    event, last_news = player.start(SEED), 0
    while not event.ended and event.age < min(steps, last_news + patience):
        event = player.step(event, player.repertoire.legal(action, event.mask))
        if archive.consider(event):
            last_news = event.age


def follow_note(player: Player, noted: NotedPolicy) -> None:
    """One episode of a note's policy. One that fails is reported by its own sample, so it only ends here."""
    subject = player.subject
    with contextlib.suppress(OutOfSteps, Exception):
        policy, event = subject.noted_policy(noted), player.start(SEED)
        while not event.ended:
            action = actions.from_json(event.env.action_space, actions.to_json(policy(event)))
            if action not in event.env.action_space:
                return
            event = player.step(event, action)
            if event.age <= MAX_POLICY_STEPS:
                subject.best_runs.offer(NOTED_POLICY, event.age, event)
