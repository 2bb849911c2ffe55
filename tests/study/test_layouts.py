"""What a row stands for in an array of two or more axes, and that nothing else depends on that."""

import functools

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st
from studies import findings_against, locked, maker, record_of

from envdoc.check.rules.bounds import WRONG_BOUND
from envdoc.check.rules.starts import WRONG_START
from envdoc.datasets.export import schema
from envdoc.model.specification import LeafSpace
from envdoc.study.play.fingerprints import Portable
from envdoc.study.play.spaces import leaves
from envdoc.views.spaces import at_reset, dimensions

pytestmark = pytest.mark.filterwarnings("ignore")


def leaf_of(space):
    (leaf,) = leaves(space, "observation")
    return leaf


@pytest.mark.parametrize(
    ("shape", "dtype", "rows", "first"),
    [
        ((128,), "uint8", 128, "[0]"),
        ((1, 40), "float32", 40, "[0]"),
        ((3, 3), "int8", 9, "[0]"),
        ((5, 5), "float32", 25, "[0]"),
        ((10, 2), "float32", 2, "[:, 0]"),
        ((30, 2), "float32", 2, "[:, 0]"),
        ((15, 7), "float32", 7, "[:, 0]"),
        ((500, 20), "float32", 20, "[:, 0]"),
        ((4, 128), "uint8", 128, "[:, 0]"),
        ((1, 30, 6), "float32", 6, "[:, :, 0]"),
        ((100, 6, 1), "float32", 6, "[:, 0, :]"),
        ((24, 18), "uint8", 1, ""),
        ((6, 7), "int8", 1, ""),
        ((84, 84), "uint8", 1, ""),
        ((64, 64), "float32", 1, ""),
        ((4, 4, 16), "uint8", 16, "[:, :, 0]"),
        ((16, 4, 4), "uint8", 16, "[0, :, :]"),
        ((7, 7, 3), "uint8", 3, "[:, :, 0]"),
        ((3, 3, 2), "int8", 2, "[:, :, 0]"),
        ((8, 8, 111), "bool", 111, "[:, :, 0]"),
        ((10, 10, 10), "bool", 10, "[:, :, 0]"),
        ((210, 160, 3), "uint8", 3, "[:, :, 0]"),
        ((3, 84, 84), "uint8", 3, "[0, :, :]"),
        ((8, 60, 80), "uint8", 8, "[0, :, :]"),
        ((84, 84, 1), "uint8", 1, "[:, :, 0]"),
        ((1, 32, 32), "float32", 1, "[0, :, :]"),
        ((4, 84, 84, 3), "uint8", 3, "[:, :, :, 0]"),
        ((64, 64, 64), "float32", 1, ""),
    ],
)
def test_the_rows_of_a_shape(shape, dtype, rows, first):
    feature = leaf_of(spaces.Box(0, 1, shape, np.dtype(dtype))).feature
    assert (feature.rows, feature.subscript(0)) == (rows, first)


@given(st.lists(st.integers(1, 10), min_size=2, max_size=3), st.data())
def test_a_row_has_the_bounds_of_all_its_cells_or_says_that_they_vary(shape, data):
    varying = [side if data.draw(st.booleans()) else 1 for side in shape]
    high = np.broadcast_to(1.0 + np.arange(np.prod(varying)).reshape(varying), shape)
    leaf = leaf_of(spaces.Box(-high, high, dtype=np.float64))
    feature, table = leaf.feature, leaf.table(high)

    assert [feature.bounds(row)[1] for row in range(feature.rows)] == table.max(0).tolist()
    assert feature.bounds_vary == (table.min(0) != table.max(0)).any()
    assert not (feature.bounds_vary and feature.finest.layout == "each")


class Window(gym.Env):
    """Thirty prices, and the rungs of a ladder that alternating actions climb."""

    observation_space = spaces.Box(np.zeros((30, 2)), np.tile([200.0, 30.0], (30, 1)), dtype=np.float64)
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.rung = 0
        return self.observe(), {}

    def step(self, action):
        self.rung = self.rung + 1 if action == self.rung % 2 else 0
        return self.observe(), float(self.rung == 20), self.rung == 20, False, {}

    def observe(self):
        window = np.column_stack([100.0 + np.arange(30), np.zeros(30)])
        window[-1, 1] = self.rung
        return window


@functools.cache
def window():
    return record_of(lambda: gym.wrappers.TimeLimit(Window(), 40))


def test_a_window_has_a_row_for_each_column():
    table = dimensions(window().features[0])
    assert table.headings[:4] == ["Column", "Low", "High", "Reached"]
    assert [table.rows[0][:5], table.rows[1][:3]] == [["0", "0", "200", "100 to 129", "114.5"], ["1", "0", "30"]]
    assert at_reset(window()).rows == [["column 0", "100 to 129"], ["column 1", "0"]]


def test_the_search_and_export_still_see_each_cell():
    env = window()
    assert env.reached.reward_max == [1]
    field = schema.lay_out(env, env.sample, holds_images=True).fields[0]
    assert (field.shape, field.stats.mean[:3]) == ([60], [100, 0, 101])


def table_of(*maxima):
    rows = "".join(f"| {index} | part | 0 | {high} |\n" for index, high in enumerate(maxima))
    return f"## Observation Space\n\n| Num | Name | Min | Max |\n|---|---|---|---|\n{rows}"


@pytest.mark.parametrize(
    ("rule", "text", "holds"),
    [
        (WRONG_BOUND, table_of(200, 30), True),
        (WRONG_BOUND, table_of(200, 31), False),
        (WRONG_BOUND, table_of(*[200, 30] * 30), True),
        (WRONG_BOUND, table_of(*[200] * 60), False),
        (WRONG_BOUND, table_of(*[200] * 30), None),
        (WRONG_START, "## Starting State\n\nAll observations start in the range [0, 129].", True),
        (WRONG_START, "## Starting State\n\nAll observations start in the range [0, 120].", False),
        (WRONG_START, "## Starting State\n\nThe first observation is [129, 0].", None),
    ],
)
def test_claims_about_a_window(rule, text, holds):
    claims = list(rule.read(text))
    verdicts = [verdict.holds for claim in claims if (verdict := rule.judge(claim, window(), None))]
    assert claims
    assert (all(verdicts) if verdicts else None) == holds


def test_the_columns_of_a_long_stack_keep_their_names():
    env = record_of(lambda: gym.wrappers.FrameStackObservation(maker("CartPole-v1")(), 10), search=0, steps=30)
    assert [label.name for label in env.features[0].labels.values()][2:] == ["Pole Angle", "Pole Angular Velocity"]


@pytest.mark.parametrize(
    ("shape", "dtype", "readings"),
    [((30, 2), "float32", 12), ((24, 18), "uint8", 12), ((4, 4, 16), "uint8", 0), ((8, 60, 60), "uint8", 4)],
)
def test_the_lock_reads_an_array_whatever_its_rows(shape, dtype, readings):
    assert len(Portable([leaf_of(spaces.Box(0, 1, shape, np.dtype(dtype)))]).readings) == readings


def test_the_lock_holds_the_bounds_of_each_cell():
    assert LeafSpace.of(window().features[0]).bounds[1].startswith("[200, 30, 200, 30, ")


@pytest.mark.parametrize(("locked_high", "is_changed"), [(16, False), (15, True)])
def test_an_older_lock_may_have_its_bounds_along_another_axis(locked_high, is_changed):
    class Planes(Window):
        observation_space = spaces.Box(0, np.tile(np.arange(1, 17), (4, 4, 1)), dtype=np.uint8)

        def observe(self):
            return np.zeros((4, 4, 16), np.uint8)

    env, lock = locked(Planes, steps=30, search=0)
    entry = lock.entry(env.recipe)
    entry.spec.spaces["observation"] = LeafSpace(type="Box (4, 4, 16) uint8", bounds=([0], [locked_high]))
    entry.unrecorded.append("channel bounds")
    assert bool(findings_against(lock, env, Planes)) == is_changed
