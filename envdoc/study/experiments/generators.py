"""Finds and re-seeds every random generator in the process, to show which of an env's outcomes are drawn."""

import functools
import gc
from typing import Any

import numpy as np

from envdoc.study.source.draws import GENERATORS

_settled: list[Any] = []


def settle() -> None:
    """Remember today's generators and set all other objects aside, so that later searches are quick."""
    _settled.extend(_search())
    gc.freeze()


def reseed(seed: int) -> None:
    """Re-seeds every NumPy and Python generator in the process. All get one seed, so their order does not matter."""
    for generator in _settled + _search():
        if isinstance(generator, np.random.Generator):
            generator.bit_generator.state = _state(type(generator.bit_generator), seed)
        else:
            generator.seed(seed)


@functools.lru_cache(256)
def _state(kind: Any, seed: int) -> Any:
    return kind(seed).state


def _search() -> list[Any]:
    return [found for found in gc.get_objects() if issubclass(type(found), GENERATORS)]
