"""Episodes of a policy that knows the env: the best one by its transition table, or the one that a note names."""

import contextlib

from envdoc.study import actions, sampling
from envdoc.study.highlights import Aim
from envdoc.study.search.player import SEED, OutOfSteps, Player

NOTED_POLICY = Aim("policy")
TABLE_EPISODES = 20
MAX_POLICY_STEPS = 200  # of the run that is kept for the lock


def follow_table(player: Player, best_actions: dict[int, int]) -> None:
    for seed in range(SEED, SEED + TABLE_EPISODES):
        event = player.start(seed)
        while not event.ended and event.age < 2 * len(best_actions) + MAX_POLICY_STEPS:
            action = actions.from_json(event.env.action_space, best_actions.get(int(event.observation), 0))
            is_legal = player.repertoire.allows(action, event.mask)
            event = player.step(event, action if is_legal else player.repertoire.draw(event.mask))


def follow_note(player: Player) -> None:
    """One episode. A policy that fails is reported by its own sample, so it only ends here."""
    subject = player.subject
    with contextlib.suppress(OutOfSteps, Exception):
        policy, event = sampling.noted_policy(subject), player.start(SEED)
        while not event.ended:
            action = actions.from_json(event.env.action_space, actions.to_json(policy(event)))
            if action not in event.env.action_space:
                return
            event = player.step(event, action)
            if event.age <= MAX_POLICY_STEPS:
                subject.highlights.offer(NOTED_POLICY, event.age, event)
