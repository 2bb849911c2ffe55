"""Which numbers a lock guards beyond the observation and the reward: those in `info` that repeat, and tiny ones."""

import contextlib
import enum
import fnmatch
import itertools
import math
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from envdoc import paths
from envdoc.model.fingerprints import INFO, Checkpoint, KeptRuns, Reading
from envdoc.plumbing import harmless
from envdoc.study.play.events import Event, info_items
from envdoc.study.play.fingerprints import MAX_EXACT_SIZE, Portable, weighted
from envdoc.study.play.spaces import MISSHAPEN, Leaf

MAX_KEYS, MAX_DEPTH, MAX_RECORDS = 200, 4, 10
NOISE, TINY = 1e-10, 1e-3  # a number that stays between these would pass within the tolerance, so it is scaled up
DAY = 86_400
_SCALARS = (float, int, np.floating, np.integer, np.bool_)
_OF_A_CLOCK_OR_MACHINE = {
    *("time", "elapsed", "duration", "latency", "fps", "date", "day", "hour", "seconds", "secs", "ms"),
    *("memory", "cpu", "cpus", "gpu", "gpus", "cores", "threads", "pid"),
}
_OF_THE_TASK = {"reward", "penalty", "cost", "bonus", "fee", "limit"}  # as in `time_penalty`


class Checkpoints(Portable):
    """A portable checkpoint for each event, with all the numbers of its `info`."""

    def __init__(self, observed: list[Leaf], root: Path) -> None:
        super().__init__(observed)
        self._root = root

    def checkpoint(self, event: Event) -> Checkpoint:
        numbers = _in_info({} if event.error else self._portable(event.info))
        return replace(super().checkpoint(event), info=dict(itertools.islice(numbers, MAX_KEYS)))

    def info_keys(self, event: Event) -> list[str]:
        return [key for key, _ in info_items(self._portable(event.info))]

    def as_locked(self, checkpoint: Checkpoint, kept: KeptRuns) -> Checkpoint:
        """With only the lock's keys of `info`, and with signatures for those and for each tiny number."""
        info = {key: checkpoint.info[key] for key in kept.info_numbers if key in checkpoint.info}
        sums = {INFO: [info.get(key, 0) for key in kept.info_numbers]} if kept.info_numbers else {}
        if kept.units:
            numbers = dict(_by_name(checkpoint, self.readings))
            sums |= {name: [numbers.get(name, 0) / unit] for name, unit in kept.units.items()}
        signatures = {name: weighted(np.array(values), 0, checkpoint.step) for name, values in sums.items()}
        return replace(checkpoint, info=info, signatures=checkpoint.signatures | signatures)

    def _portable(self, value: Any, depth: int = 0) -> Any:
        """`info` without this machine's folders in its keys."""
        if not isinstance(value, dict) or depth == MAX_DEPTH:
            return value
        return {
            paths.portable(key, self._root) if type(key) is str else key: self._portable(item, depth + 1)
            for key, item in value.items()
        }


def repeating(checkpoints: Iterable[Checkpoint], left_out: Sequence[str]) -> dict[str, bool]:
    """For each key of `info` that may be published, whether to lock it. `left_out` are keys or globs."""
    values = _gathered(item for checkpoint in checkpoints for item in checkpoint.info.items())
    return {
        key: not _is_of_the_moment(key, values[key])
        and not any(key == glob or fnmatch.fnmatchcase(key.removesuffix("[:]"), glob) for glob in left_out)
        for key in sorted(values)
        if harmless.allowed_under(key) != harmless.Allows.NOTHING and harmless.is_harmless(key)
    }


def units(checkpoints: Iterable[Checkpoint], readings: list[Reading], info_numbers: list[str]) -> dict[str, float]:
    """For each tiny number, what to divide it by so that it is no longer."""
    chosen = (replace(one, info={key: one.info.get(key, 0) for key in info_numbers}) for one in checkpoints)
    values = _gathered(item for checkpoint in chosen for item in _by_name(checkpoint, readings))
    sizes = {name: max(map(abs, found)) for name, found in values.items()}
    return {name: float(f"{size / TINY:.1g}") for name, size in sizes.items() if NOISE < size < TINY}


def _gathered(items: Iterable[tuple[str, float]]) -> dict[str, set[float]]:
    values: dict[str, set[float]] = {}
    for name, value in items:
        values.setdefault(name, set()).add(value)
    return values


def _by_name(checkpoint: Checkpoint, readings: list[Reading]) -> Iterator[tuple[str, float]]:
    """The numbers of one step, by the names that a finding gives them."""
    read = zip(readings, checkpoint.values, strict=False)
    yield from ((f"{reading.feature}[{reading.row}]", value) for reading, value in read if not reading.area)
    yield from ((f"reward[{row}]", value) for row, value in enumerate(checkpoint.rewards))
    yield from ((f"{key!r} in {INFO}", value) for key, value in checkpoint.info.items())


def _is_of_the_moment(key: str, values: set[float]) -> bool:
    """A coarse time repeats too, when two plays are a moment apart. A simulated time takes many values."""
    now = time.time()
    is_timestamp = any(math.isclose(max(values), now * unit, rel_tol=DAY / now) for unit in (1, 1e3, 1e6, 1e9))
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", key)}
    is_named_so = bool(words & _OF_A_CLOCK_OR_MACHINE) and not words & _OF_THE_TASK
    return is_timestamp or (is_named_so and len(values) <= 2)


def _in_info(value: Any, key: str = "", depth: int = 0) -> Iterator[tuple[str, float]]:
    """Each number by its key, and a weighted sum of each array of numbers."""
    if isinstance(value, _SCALARS):
        with contextlib.suppress(OverflowError):
            yield key, float(value)
    elif isinstance(value, Mapping) and depth < MAX_DEPTH:
        for name, item in itertools.islice(value.items(), MAX_KEYS):
            if isinstance(name, str | int | enum.Enum):  # another object's text may hold its address
                yield from _in_info(item, f"{key}.{name}" if key else str(name), depth + 1)
    elif isinstance(value, list | tuple) and value and isinstance(value[0], Mapping):
        yield from _in_info(dict(enumerate(value[:MAX_RECORDS])), key, depth)
    elif isinstance(value, np.ndarray | list | tuple):
        with contextlib.suppress(*MISSHAPEN):  # a ragged list
            if (array := np.asarray(value)).dtype.kind in "fiub" and array.size <= MAX_EXACT_SIZE:
                yield (f"{key}[:]", weighted(array.ravel(), 0, 0)) if array.size != 1 else (key, float(array.item()))
