"""Chooses what one row of an array's table stands for: a cell, a column, a channel or the whole array.

A space does not say what its axes mean, so this goes by its shape, its dtype and its bounds. A wrong guess makes a
table less useful but never false, since the record says which axis the rows run along.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from envdoc.model.features import MAX_COLOURS, MAX_ROWS, Layout, channel_axis

MAX_SMALL_SIDE, MAX_SMALL_SIZE = 8, 32  # of a table or a board that is short enough to list whole
MIN_BOARD_SIDE = 6
MIN_MAP_SIDE = 48  # of a depth picture or the like, whose columns are all alike
MAX_GREY_TABLE, MAX_FLOAT_TABLE = 1024, 256  # values; an array with more, in a picture's form, is one


class Rows(NamedTuple):
    layout: Layout
    axis: int | None = None  # that the rows run along, counted from the end

    def table(self, array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
        """The array with a column for each row. It raises ValueError where the array does not fill the shape."""
        if self.axis is None:
            return array.reshape((math.prod(shape), 1) if self.layout == "pooled" else (1, math.prod(shape)))
        whole = array.reshape(shape)
        return (whole if self.axis == -1 else np.moveaxis(whole, self.axis, -1)).reshape(-1, shape[self.axis])


EACH, POOLED = Rows("each"), Rows("pooled")


def has_cells(shape: tuple[int, ...], dtype: np.dtype[Any], is_box: bool) -> bool:
    """Whether each cell is measured on its own, which those of a picture or a huge array are not.

    The lock reads an array by this answer, so it may never change.
    """
    size, is_bytes = math.prod(shape), dtype == np.uint8
    has_colours = is_box and len(shape) >= 3 and any(0 < shape[axis] <= MAX_COLOURS for axis in (-1, -3))
    if has_colours and (is_bytes or size > MAX_FLOAT_TABLE):
        return False
    return size <= MAX_ROWS and not (is_bytes and len(shape) == 2 and size > MAX_GREY_TABLE)


def choose(low: NDArray[Any], high: NDArray[Any], dtype: np.dtype[Any], is_box: bool) -> Rows:
    """The rows for an array with these bounds."""
    shape = low.shape
    axes = [axis for axis in range(-len(shape), 0) if shape[axis] > 1]
    if not low.size:
        return EACH
    if not has_cells(shape, dtype, is_box):
        is_table = len(axes) == 2 and dtype != np.uint8
        rows = _by_shape(shape, axes, dtype) if is_table else POOLED
        return _channels(shape) if rows == POOLED else rows
    if len(axes) < 2 or (len(axes) == 2 and low.size <= MAX_SMALL_SIZE and max(shape) <= MAX_SMALL_SIDE):
        return EACH
    # Cells with different bounds are different things, so they never share a row.
    match [axis for axis in axes if _varies_along(low, axis) or _varies_along(high, axis)]:
        case []:
            return _by_shape(shape, axes, dtype)
        case [axis] if len(axes) == 2:
            return Rows("column" if axis == axes[-1] else "row", axis)
        case [axis]:
            return Rows("channel", axis)
    return EACH


def _by_shape(shape: tuple[int, ...], axes: list[int], dtype: np.dtype[Any]) -> Rows:
    """`axes` are those that are longer than 1."""
    if len(axes) > 2:
        return _channels(shape)
    shorter, longer = sorted(shape[axis] for axis in axes)
    may_be_board = dtype.kind != "f" or len(shape) > 2  # floats on two axes alone are more often a table
    is_board = may_be_board and shorter >= MIN_BOARD_SIDE and longer <= 2 * shorter
    if is_board or shorter >= MIN_MAP_SIDE or shape[axes[-1]] > MAX_ROWS:
        return POOLED
    return Rows("column", axes[-1])


def _channels(shape: tuple[int, ...]) -> Rows:
    axis = channel_axis(shape)
    return POOLED if axis is None else Rows("channel", axis)


def _varies_along(bound: NDArray[Any], axis: int) -> bool:
    return bool((bound.min(axis) != bound.max(axis)).any())
