"""In what way a step is random, and whether the observation is complete all the same.

Both set every generator just before a step: to different seeds for one state, and to one seed for different histories.
So they need an env whose draws are known to come from generators that can be reached.
"""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from envdoc.model.behaviour import SAMPLE_SEED, Answer
from envdoc.model.envs import Env
from envdoc.model.experiments import Chance
from envdoc.study.experiments import generators
from envdoc.study.experiments.forks import Forks, Outcome, differing
from envdoc.study.experiments.runs import Runs
from envdoc.study.play.actions import Repertoire
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Policy, Subject
from envdoc.study.watchers.tags import Outcomes

STEPS = 600
REPEATS, REPLAYED_REPEATS = 24, 8
STRIDE = 3
PINNED_SEEDS = (1, 2, 3)
PINNED_STEPS = 150


def can_be_set(env: Env) -> bool:
    witness = env.randomness.random_step.witness
    return bool(witness and witness.method == "reseeded")


def spread(subject: Subject, runs: Runs, may_restore: bool) -> Chance | None:
    """What differs when one step is taken again and again."""
    forks, states = Forks(subject, may_restore), list[list[Outcome]]()
    with forks.within(runs.affordable(STEPS), runs.timer("chance")):
        repeats = REPEATS if forks.is_cheap else REPLAYED_REPEATS
        # Both are drawn first, since re-seeding reaches envdoc's own generator too.
        for fork, action in [(fork, forks.repertoire.draw(fork.mask)) for fork in forks.at_random(STRIDE)]:
            steps = (forks.step(fork, action, partial(generators.reseed, seed)) for seed in range(repeats))
            states.append([outcome for outcome in steps if outcome])
    counts = [Counter(outcome.key for outcome in state) for state in states]
    random = [(state, count) for state, count in zip(states, counts, strict=True) if len(count) > 1]
    if not random:
        return Chance(states=len(states), repeats=repeats, outcomes=1, likeliest=1) if states else None
    tables = [np.array([outcome.numbers for outcome in state]) for state, _ in random]
    return Chance(
        states=len(states),
        repeats=repeats,
        outcomes=max(map(len, counts)),
        likeliest=round(float(np.mean([max(count.values()) / count.total() for _, count in random])), 2),
        **forks.moves([table.std(0) for table in tables], [np.ptp(table, 0) != 0 for table in tables]),
        **differing(states),
    )


def hidden_state(subject: Subject) -> Answer | None:
    """Looks for one observation and action that lead to two outcomes, where every step gets the same draws."""
    compared = 0
    for seed in PINNED_SEEDS:
        subject.fresh()
        outcomes = Outcomes()
        for event in subject.play(SAMPLE_SEED, subject.clock.scaled(PINNED_STEPS), _with_draws(subject, seed)):
            outcomes.add(event, f"step {event.step}")
            if outcomes.witness:
                return outcomes.seen(" of a run that gave every step the same random draws")
        compared += outcomes.compared
    return Outcomes.not_seen(compared, ", with the same random draws")


def _with_draws(subject: Subject, seed: int) -> Policy:
    """Random play that seeds every generator before each step."""

    def policy(last: Event) -> Any:
        action = Repertoire(subject.env.action_space, seed * PINNED_STEPS + last.step).draw(last.mask)
        generators.reseed(seed)
        return action

    return policy
