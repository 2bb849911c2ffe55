"""Tells which statements of an env's code each step runs, and how its conditions come out.

While probes are installed, the env's functions run a rewritten copy of their code (`rewriting.py`). Each probe adds an
*outcome* to a set: a statement ran; a condition was true, or false; one clause alone decided an `and` or an `or`; or a
number was below, near, at or above another. Line coverage would not tell a cart that leaves the track from a pole that
falls, since one line tests for both.
"""

import contextlib
import dataclasses
import gc
import hashlib
import math
from collections.abc import Callable, Iterator
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from envdoc import paths
from envdoc.model.fingerprints import Site
from envdoc.study.lock import rewriting, step_code
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Subject
from envdoc.study.source import functions, syntax

NEAR, CLOSE = 0.03, 0.008  # as a share of the larger number
MAX_COMPARED = 64  # values of an array
_NUMBERS = (int, float, np.integer, np.floating)
_WHOLE = (int, np.integer)
Outcome = tuple[int, str]  # a probe's number, and what it saw


def is_relation(outcome: Outcome) -> bool:
    """Whether it tells how two numbers compared."""
    return outcome[1] not in (rewriting.RAN, "true", "false", "alone")


def is_close(outcome: Outcome) -> bool:
    """Whether it tells that two numbers differed by less than `CLOSE`."""
    return outcome[1].endswith(("close<", "close>"))


class Coverage(NamedTuple):
    """The outcomes of some runs."""

    of_steps: set[Outcome]
    of_resets: set[Outcome]

    @property
    def all(self) -> set[Outcome]:
        return self.of_steps | self.of_resets

    def add(self, event: Event, outcomes: set[Outcome]) -> None:
        (self.of_resets if event.is_reset else self.of_steps).update(outcomes)


class Probes:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._watched = functions.attempt(step_code.watched_code, subject.env) or []
        self._probes: list[rewriting.Probe] = []
        self._trees = {}
        for path in sorted({*step_code.files_run(subject), *(function.file.path for function in self._watched)}):
            if (file := syntax.parse(path)) and (tree := functions.attempt(rewriting.with_probes, file, self._probes)):
                self._trees[path] = tree
        self._recorder = Recorder()
        self.outcomes = self._recorder.outcomes  # of the last reset or step

    @property
    def code(self) -> str:
        """A digest of all the statements in the files. Comments and layout don't count."""
        return hashlib.sha256(" ".join(sorted(probe.digest for probe in self._probes)).encode()).hexdigest()[:12]

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        setting = self._subject.setting

        def on_call(name: str | None) -> None:
            if name:
                self.outcomes.clear()
            setting.on_call(name)

        self._subject.setting = dataclasses.replace(setting, on_call=on_call)
        for function, _, rewritten in self._functions:
            function.__globals__[rewriting.RECORDER] = self._recorder  # it stays, for closures that were made meanwhile
            function.__code__ = rewritten
        try:
            yield
        finally:
            self._subject.setting = setting
            for function, original, _ in self._functions:
                function.__code__ = original

    def sites(self, entered: set[Outcome], reached: set[Outcome]) -> list[Site]:
        """Those of the step code, and of each other function that has an outcome among `entered`."""
        watched = {(function.file.path, function.node.lineno) for function in self._watched}
        watched |= {self._probes[number].function for number, _ in entered}
        compared_numbers = {number for number, _ in filter(is_relation, reached)}
        places = {path: paths.locate(path, None, self._subject.setting.root) for path in self._trees}
        found = []
        for number, probe in enumerate(self._probes):
            if not probe.digest or probe.function not in watched:
                continue
            is_branch = probe.statement != number
            if is_branch and (probe.statement, rewriting.RAN) not in reached:
                continue  # its statement says it all
            if probe.compares is None:
                is_reached = (number, rewriting.RAN) in reached
            elif probe.compares == "order" or number in compared_numbers:
                is_reached = {(number, "true"), (number, "false")} <= reached
            else:
                continue  # such as `options is None`
            place = places[probe.function[0]].at(probe.line)
            found.append(Site(place=place, digest=probe.digest, is_branch=is_branch, is_reached=is_reached))
        return found

    @cached_property
    def _functions(self) -> list[tuple[FunctionType, CodeType, CodeType]]:
        """Each live function of the files, with its own code and the rewritten one."""
        rewritten: dict[object, CodeType] = {}
        for path, tree in self._trees.items():
            module = functions.attempt(rewriting.compiled, tree, path)
            rewritten |= {_place(code): code for code in (_codes_in(module) if module else [])}
        gc.unfreeze()  # the suite's functions were set aside with all else that its import made
        live = [found for found in gc.get_objects() if type(found) is FunctionType]
        gc.freeze()
        pairs = ((function, rewritten.get(_place(function.__code__))) for function in live)
        return [(one, one.__code__, code) for one, code in pairs if code and code.co_name != "<lambda>"]


class Recorder:
    """What rewritten code calls. Each method gives back the value that it was shown, as it was."""

    def __init__(self) -> None:
        self.outcomes: set[Outcome] = set()
        self.ran = self.outcomes.add
        self._operands: dict[int, Any] = {}

    def condition(self, number: int, value: Any) -> Any:
        if type(value) is np.ndarray and value.dtype == bool:  # a comparison of each item
            self.outcomes.update([(number, "true")] * bool(value.any()) + [(number, "false")] * (not value.all()))
        elif (truth := _truth(lambda: value) if type(value) is not bool else value) is not None:
            self.outcomes.add((number, "true" if truth else "false"))
        return value

    def clause(self, number: int, value: Any, stops_at: bool, rest: Callable[[], object]) -> Any:
        """A clause that ends an `and` or an `or` early decides alone, if the rest would have said otherwise."""
        if _truth(lambda: value) is stops_at and _truth(rest) is (not stops_at):
            self.outcomes.add((number, "alone"))
        return value

    def first(self, number: int, value: Any) -> Any:
        self._operands[number] = value
        return value

    def against(self, number: int, place: str, value: Any, is_chain: bool) -> Any:
        """Compares an operand with the first one or, in a chain such as `a < b < c`, with the one before."""
        other = self._operands.get(number)
        if isinstance(other, _NUMBERS) and isinstance(value, _NUMBERS):
            self.outcomes.add((number, place + _relation(other, value)))
        elif type(other) is np.ndarray and other.size <= MAX_COMPARED:
            with contextlib.suppress(Exception):
                signs = [sign for sign, holds in (("<", other < value), (">", other > value)) if holds.any()]
                self.outcomes.update((number, place + sign) for sign in signs)
        if is_chain:
            self._operands[number] = value
        return value


def _relation(one: Any, other: Any) -> str:
    if one == other:
        return "="
    if isinstance(one, _WHOLE) and isinstance(other, _WHOLE):
        is_near = abs(int(one) - int(other)) == 1  # NumPy's own would overflow
    elif math.isclose(one, other, rel_tol=CLOSE):  # only such a run tells a threshold from one that is 1% off
        return "close<" if one < other else "close>"
    else:
        is_near = math.isclose(one, other, rel_tol=NEAR)
    return ("near" if is_near else "") + ("<" if one < other else ">")


def _truth(value: Callable[[], object]) -> bool | None:
    try:
        return bool(value())
    except Exception:
        return None


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for inner in (constant for constant in code.co_consts if isinstance(constant, CodeType)):
        yield inner
        yield from _codes_in(inner)


def _place(code: CodeType) -> tuple[object, ...]:
    return code.co_filename, code.co_firstlineno, code.co_name, code.co_freevars
