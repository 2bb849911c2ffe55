import math

import pytest
from views.records import dead, env, randomness, sample

from envdoc.model.behaviour import Transitions
from envdoc.model.runs import Reached
from envdoc.views import phrases

TABLE = Transitions(states=2, reachable=2, starts=1, terminal=1, stochastic=False, rewards=[-1, 9], flat_opening=False)
SEARCHED = Reached(reward_min=[-3], reward_max=[100])


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "?"),
        ({"sample": sample(0, 2)}, "0 to 2 (reached)"),
        ({"sample": sample(0, 2), "reached": SEARCHED}, "-3 to 100 (reached)"),
        ({"reward_range": [(0, 5)]}, "0 to 5 (declared)"),
        ({"reward_range": [(0, 0.1)], "sample": sample(0, 0.10000000149)}, "0 to 0.1 (declared)"),
        ({"reward_range": [(0, 1)], "sample": sample(0, 2)}, "0 to 2 (reached)"),
        ({"reward_range": [(-math.inf, math.inf)], "sample": sample(1, 1)}, "1 (reached)"),
        ({"reward_range": [(0, math.inf)]}, "?"),
        ({"reward_range": [(0, 1), (-1, -1)]}, "0 to 1; -1 (declared)"),
        ({"reward_range": [(-50, 50)], "transitions": TABLE, "sample": sample(0, 0)}, "-1 to 9 (exact)"),
        ({"transitions": TABLE, "reached": SEARCHED}, "-3 to 100 (reached)"),
    ],
)
def test_a_reward_range_is_the_best_that_runs_do_not_contradict(fields, expected):
    assert phrases.reward_range_text(env("A-v0", **fields)) == expected


def test_determinism_claims_no_more_than_was_seen():
    cases = [randomness(), randomness(start=True), randomness(step=True), randomness(reproducible=False)]
    assert [phrases.determinism(env("A-v0", randomness=case)) for case in cases] == [
        "no randomness seen",
        "random start",
        "random steps",
        "not reproducible",
    ]
    assert phrases.determinism(dead("A-v0")) is None
