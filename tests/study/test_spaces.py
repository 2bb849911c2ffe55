"""Any nested space gives sizes, bounds and statistics that agree with its values."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st
from studies import record_of

from envdoc.model.catalog import FORMAT, VERSION, Catalog, Suite
from envdoc.study.play import actions

SHAPES = st.lists(st.integers(1, 3), max_size=3).map(tuple)
ARRAYS = st.one_of(
    st.builds(lambda n, start: spaces.Discrete(n, start=start), st.integers(1, 5), st.integers(-3, 10)),
    st.builds(spaces.MultiDiscrete, st.lists(st.integers(1, 4), min_size=1, max_size=3)),
    st.builds(spaces.MultiBinary, st.integers(1, 3)),
    st.builds(spaces.Box, st.integers(-5, 0), st.integers(1, 5), SHAPES, st.sampled_from([np.float32, np.int64])),
    st.builds(spaces.Box, st.just(-np.inf), st.sampled_from([0.3, np.inf]), SHAPES, st.just(np.float64)),
)
NESTED = st.recursive(
    ARRAYS,
    lambda inner: st.one_of(
        st.lists(inner, min_size=1, max_size=3).map(spaces.Tuple),
        st.dictionaries(st.sampled_from("abc"), inner, min_size=1).map(spaces.Dict),
    ),
    max_leaves=4,
)


class Draws(gym.Env):
    """Observes samples of any space."""

    action_space = spaces.Discrete(2)

    def __init__(self, space):
        self.observation_space = space

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 0.5, False, False, {}


def record_for(space):
    timers = ("recordings", "fresh replays", "reseeded replays", "openings", "long episode", "random runs")
    return record_of(lambda: Draws(space), steps=12, search=0, cutoffs=dict.fromkeys(timers, 1), reads_code=False)


def observed(space):
    return record_for(space).leaves("observation")


@settings(max_examples=20)
@given(NESTED)
def test_sizes_bounds_and_statistics_agree_and_survive_the_catalog(space):
    env = record_for(space)
    leaves = env.leaves("observation")

    assert env.observation_space.size == sum(leaf.size for leaf in leaves) == count_scalars(space.sample())
    assert env.reached.faults == []
    for leaf in leaves:
        for row in range(leaf.rows):
            (low, high), stats = leaf.bounds(row), leaf.stats.at(row)
            assert low <= stats["min"] <= stats["q01"] <= stats["q99"] <= stats["max"] <= high
            assert stats["min"] <= stats["mean"] <= stats["max"]
    catalog = Catalog(format=FORMAT, version=VERSION, suites=[Suite(name="mine", target="mine")], envs=[env])
    assert Catalog.model_validate_json(catalog.to_json()) == catalog


def count_scalars(value):
    parts = value.values() if isinstance(value, dict) else value
    return sum(map(count_scalars, parts)) if isinstance(value, dict | tuple) else np.size(value)


@given(NESTED)
def test_every_action_that_the_search_tries_is_legal_and_survives_json(space):
    repertoire = actions.Repertoire(space, seed=0)
    for action in [*repertoire.worth_holding(), repertoire.draw(None)]:
        again = actions.from_json(space, actions.to_json(action))
        assert again in space
        assert np.array_equal(spaces.flatten(space, again), spaces.flatten(space, action))


@pytest.mark.skipif(not hasattr(spaces.Graph(spaces.Discrete(2), None), "batch_node_space"), reason="Needs 1.3.")
@pytest.mark.parametrize("holder", [spaces.Tuple, lambda parts: spaces.Dict(dict(zip("ab", parts, strict=True)))])
def test_each_part_of_a_graphs_nodes_has_its_own_statistics(holder):
    leaves = observed(spaces.Graph(holder([spaces.Discrete(2), spaces.Discrete(2, start=10)]), None))
    assert [(leaf.stats.min, leaf.stats.max) for leaf in leaves] == [([0], [1]), ([10], [11])]


def test_a_value_that_leaves_its_space_by_rounding_is_called_so():
    class Rounds(Draws):
        def step(self, action):
            return np.array([1.0000000000000002]), 0.0, False, False, {}

    outside = record_of(lambda: Rounds(spaces.Box(0, 1, (1,), float)), steps=20, search=0).sample.outside
    assert "was outside 0.0 to 1.0 by 2e-16, which is a rounding error" in outside.reason
