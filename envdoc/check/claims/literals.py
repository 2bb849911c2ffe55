"""Reads a space as code prints it: `Box(-1, 1, (2,), float32)`. Whatever can't be read is left out."""

import re
from dataclasses import dataclass
from typing import Any

from envdoc.check.claims.phrases import DTYPE, SHAPE
from envdoc.check.claims.values import Figure, as_figure, as_shape, evaluate

_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^[(]*[])])")
_KEYWORD = re.compile(r"(\w+) ?= ?(.*)")
_ARRAY = re.compile(r"(?:[\w.]+\()?\[([^][]*)\]\)?")


@dataclass(frozen=True)
class Literal:
    kind: str
    first: Any = None  # the value of its first argument: a Discrete's n, a MultiDiscrete's counts
    shape: list[int] | None = None
    dtype: str | None = None
    low: list[Figure] | None = None  # one for all dimensions, or one for each
    high: list[Figure] | None = None
    bounds_text: str = ""


def read(kind: str, brackets: str | None) -> Literal:
    inside = (brackets or "()")[1:-1]
    arguments = [argument.strip() for argument in _COMMA_OUTSIDE_BRACKETS.split(inside) if argument.strip()]
    named = {found[1]: found[2] for found in map(_KEYWORD.fullmatch, arguments) if found}
    in_order = [argument for argument in arguments if not _KEYWORD.fullmatch(argument)]
    if kind != "Box":
        return Literal(kind, _value(in_order[0] if in_order else named.get("n", named.get("nvec", ""))))
    if arguments and all(argument.isdigit() for argument in arguments):  # old Gym printed only the shape: Box(4,)
        return Literal(kind, shape=None if len(arguments) == 2 else as_shape(inside))  # two may be the bounds
    given = dict(zip(("low", "high", "shape", "dtype"), in_order, strict=False)) | named
    shape, dtype = re.fullmatch(SHAPE, given.get("shape", "")), re.search(DTYPE, given.get("dtype", ""))
    low, high = given.get("low", ""), given.get("high", "")
    return Literal(
        kind,
        shape=as_shape(shape[0]) if shape else None,
        dtype=dtype[1] if dtype else None,
        low=_figures(low),
        high=_figures(high),
        bounds_text=f"[{low}, {high}]",
    )


def _figures(text: str) -> list[Figure] | None:
    array = _ARRAY.fullmatch(text)
    items = re.split("," if "," in array[1] else r"\s+", array[1].strip(" ,")) if array else [text]
    figures = [as_figure(item.strip().removesuffix(".")) for item in items]
    return [figure for figure in figures if figure] if all(figures) else None


def _value(text: str) -> Any:
    try:
        return evaluate(text if "," in text else re.sub(r"(?<=\d) +(?=\d)", ", ", text))  # NumPy prints no commas
    except ValueError:
        return None
