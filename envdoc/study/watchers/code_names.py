"""Names the observation's dimensions after the variables that the env's code builds it from.

On the sample's first steps, the code says what each number should be, and the step shows whether it is.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import gymnasium as gym

from envdoc.model.code import CODE_VARIABLES
from envdoc.model.features import Feature, Label
from envdoc.plumbing import harmless
from envdoc.study.draft import Draft
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Subject
from envdoc.study.source import formulas, functions, live
from envdoc.study.source.observation_parts import Parts, Row
from envdoc.study.source.traces import Trace
from envdoc.study.source.writes import AccessPath
from envdoc.study.watchers.base import Watcher

WATCHED_STEPS = 30
MAX_NAMED_BY_PLACE = 16  # as `pos[0]` and `pos[1]` are
MAX_ROWS = 512
MAX_CELLS = 32  # an array of several axes with more is a map or a picture, and not a list of quantities
MAX_NAME = 80
Seen = list[tuple[Row, float]]  # for one dimension at each step: what the code says, and what the step gave


class CodeNames(Watcher):
    """It watches the env inside any wrappers, whose names are carried outwards with all others."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        inner = subject.env.unwrapped
        features = (subject.draft.inner or subject.draft).features
        self._features = {feature.key: feature for feature in features if _can_be_named(feature)}
        is_readable = self._features and isinstance(inner, gym.Env)  # a vector env gives a batch
        self._step = functions.attempt(functions.read, live.member(inner, "step")) if is_readable else None
        self._trace = Trace()
        self._parts = Parts(self._trace)
        self._seen: dict[str, dict[int, Seen]] = defaultdict(lambda: defaultdict(list))

    def add(self, event: Event) -> None:
        if not self._step:
            return
        self._trace.stop()
        is_worth_more = event.is_reset or functions.attempt(self._read, self._step)
        if is_worth_more and event.step < WATCHED_STEPS:
            self._trace.start()
        else:
            self._step = None

    def report(self, draft: Draft) -> None:
        self._trace.stop()
        if draft.inner:
            draft.inner = draft.inner.model_copy(update={"features": list(map(self._named, draft.inner.features))})
        else:
            draft.features = list(map(self._named, draft.features))

    def _read(self, step: functions.Function) -> bool:
        """Notes what the last step shows. False if its code names nothing, so that watching can end."""
        result, found = self._trace.result(step), {}
        for key, path, value in _leaves(result[0], "observation", (0,)) if type(result) is tuple else ():
            given = formulas.numbers(value) if key in self._features else None
            if given and len(given) == self._features[key].rows:
                found[key] = list(zip(self._parts.rows(step, path, len(given)), given, strict=True))
        if not self._trace.is_complete:
            return True
        for key, pairs in found.items():
            for index, pair in enumerate(pairs):
                self._seen[key][index].append(pair)
        return any(row.name for pairs in found.values() for row, _ in pairs)

    def _named(self, feature: Feature) -> Feature:
        names = _confirmed(self._seen.get(feature.key, {}))
        only_repeats_key = re.compile(rf"{re.escape(feature.key.rpartition('.')[2])}(_obs)?(\[[\d, ]+\])?").fullmatch
        labels = {
            index: Label(name=name, source=CODE_VARIABLES)
            for index, name in names.items()
            if not only_repeats_key(name) and len(name) <= MAX_NAME and harmless.is_harmless(name)
        }
        return feature.model_copy(update={"labels": dict(sorted((labels | feature.labels).items()))})


def _can_be_named(feature: Feature) -> bool:
    is_array = feature.role == "observation" and bool(feature.low) and not feature.within
    most = MAX_ROWS if len(feature.shape or ()) < 2 else MAX_CELLS
    return is_array and feature.layout == "each" and feature.rows <= most


def _leaves(value: Any, key: str, path: AccessPath) -> Iterator[tuple[str, AccessPath, Any]]:
    """An observation and each part of it, with the key that its feature would have."""
    yield key, path, value
    parts = value.items() if isinstance(value, Mapping) else enumerate(value) if type(value) in (tuple, list) else ()
    for name, part in parts:
        yield from _leaves(part, f"{key}.{name}", (*path, name))


def _confirmed(seen: dict[int, Seen]) -> dict[int, str]:
    """The names that held on every step.

    A dimension that varied and equalled its formula proves its own name. A constant one equals many things, and some
    formulas can't be worked out. Those rest on their position, so they need a proven neighbour and no refuted one.
    Where a native simulator gives every number, none can be proven. Then the code must spell most of them out.
    """
    names, proven, refuted = {}, set(), set()
    for index, steps in seen.items():
        if len({row.name for row, _ in steps}) > 1 or not (name := steps[0][0].name):
            continue
        names[index] = name
        if not all(row.agrees_with(number) for row, number in steps):
            refuted.add(index)
        elif len({number for row, number in steps if row.value is not None}) > 1:
            proven.add(index)
    are_all_checked = all(row.value is not None for index in names for row, _ in seen[index])
    is_native = all(row.value is None for steps in seen.values() for row, _ in steps)
    holds_by_position = not refuted and (proven or are_all_checked or (is_native and len(names) > len(seen) / 2))
    uses = Counter(names.values())
    # `obs[0]` to `obs[127]` only say that the observation is that array, which is no name.
    arrays = {names.get(index, str(index)).removesuffix(f"[{index}]") for index in seen}
    if len(seen) > MAX_NAMED_BY_PLACE and len(arrays) == 1:
        return {}
    return {index: name for index, name in names.items() if uses[name] == 1 and (holds_by_position or index in proven)}
