"""Simple ways to play an episode that go where random play does not: hold, follow a guide, or climb."""

import contextlib
from typing import Any

from envdoc.model.jobs import NotedPolicy
from envdoc.study.best_runs import Aim
from envdoc.study.play import actions
from envdoc.study.play.events import Event, Trajectory
from envdoc.study.search.archive import Archive
from envdoc.study.search.player import SEED, OutOfSteps, Place, Player

FIRST_SHARE = 0.7  # of the steps for holding, at most
HOLD_PATIENCE = 60  # steps with nothing new, after which an action is given up

NOTED_POLICY = Aim("policy")
TABLE_EPISODES = 20
MAX_POLICY_STEPS = 200  # of the run that is kept for the lock

CLIMB_PATIENCE = 60  # changes in a row that did not help
MAX_CHANGES = 400  # of a large action; a better run than that would be too long to write
BOOKMARK_STEPS = 6
HOLDS = (1, 1, 2, 4, 10, 25)
NEAR_THE_END = 4  # bookmarks; half the changes fall here, which makes an episode last longer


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


def follow_table(player: Player, best_actions: dict[int, int]) -> None:
    """Episodes of the policy that is best by the env's transition table."""
    for seed in range(SEED, SEED + TABLE_EPISODES):
        event = player.start(seed)
        while not event.ended and event.age < 2 * len(best_actions) + MAX_POLICY_STEPS:
            action = actions.from_json(event.env.action_space, best_actions.get(int(event.observation), 0))
            event = player.step(event, player.repertoire.legal(action, event.mask))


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


def climb(player: Player, best: Trajectory) -> None:
    """Improves the best episode by changing a stretch of its actions, and keeps the change where the return rises."""
    assert best.seed is not None
    if player.repertoire.least_hold > 1 and best.changes * player.repertoire.least_hold > MAX_CHANGES:
        return
    chance = player.repertoire.chance
    best, places = _finish(player, player.start(best.seed), best.actions())
    failures = 0
    while places and failures < CLIMB_PATIENCE:
        earliest = max(0, len(places) - NEAR_THE_END) if chance.random() < 0.5 else 0
        kept = chance.randrange(earliest, len(places))
        event = player.return_to(places[kept])
        plan = best.actions()[event.age :]
        start, hold = chance.randrange(BOOKMARK_STEPS), chance.choice(HOLDS)
        plan[start : start + hold] = [player.repertoire.draw(event.mask)] * hold
        tried, new_places = _finish(player, event, plan)
        failures += 1
        if tried.total > best.total:
            best, places, failures = tried, places[:kept] + new_places, 0


def _finish(player: Player, event: Event, plan: list[Any]) -> tuple[Trajectory, list[Place]]:
    """Plays the plan, and then random actions to the episode's end. Gives the episode, and places along it."""
    repertoire, places, planned = player.repertoire, [], iter(plan)
    while not event.ended:
        if event.age % BOOKMARK_STEPS == 0:
            places.append(player.bookmark(event))
        action = next(planned, event.action if event.age % repertoire.least_hold else None)
        event = player.step(event, repertoire.legal(action, event.mask))
    return event.trajectory, places
