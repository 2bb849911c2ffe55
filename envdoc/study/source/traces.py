"""Records what the variables of a few functions hold while a step runs, so that a reader need not guess.

It only looks on: the step is played by someone else, between `start` and `stop`.
"""

import ast
import dataclasses
import functools
import itertools
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, NamedTuple

from envdoc.study.source import syntax
from envdoc.study.source.functions import Function
from envdoc.study.source.live import UNKNOWN

MAX_LINES = 20_000  # that are recorded of one step


class Moment(NamedTuple):
    """The last time that a statement was about to run."""

    function: Function  # with its variables as they were then
    statement: ast.stmt
    order: int  # among the lines that the step ran


@dataclasses.dataclass
class _Call:
    code: CodeType
    first: Any  # its first argument
    site: tuple[CodeType, int]  # the instruction that called it
    lines: dict[int, tuple[int, dict[str, Any]]] = dataclasses.field(default_factory=dict)  # order and variables
    result: Any = UNKNOWN


class Trace:
    """One step's record. A function is recorded from the step after a reader first asks about it."""

    def __init__(self) -> None:
        self.is_complete = True  # all that was asked about had been recorded
        self._wanted: set[str] = set()
        self._recorded: frozenset[str] = frozenset()
        self._calls: dict[object, _Call] = {}  # the last from each site, in the order in which they returned
        self._lines = 0

    def want(self, names: set[str]) -> None:
        """Has the functions of these names recorded from the next step."""
        self._wanted |= names

    def start(self) -> None:
        """Does nothing under a debugger or another tracer, which it would displace."""
        self._recorded, self._calls, self._lines, self.is_complete = frozenset(self._wanted), {}, 0, True
        if sys.gettrace() is None:
            sys.settrace(self._on_call)

    def stop(self) -> None:
        if sys.gettrace() == self._on_call:
            sys.settrace(None)

    def moment(self, function: Function, statement: ast.stmt) -> Moment | None:
        """None if the function's last call did not run the statement."""
        lines = call.lines if (call := self._call(function)) else {}
        if not (ran := [lines[number] for number in syntax.own_lines(statement) if number in lines]):
            return None
        order, variables = max(ran, key=lambda line: line[0])
        return Moment(dataclasses.replace(function, variables=variables), statement, order)

    def result(self, function: Function) -> Any:
        """What the function's last call returned."""
        return call.result if (call := self._call(function)) else UNKNOWN

    def _call(self, function: Function) -> _Call | None:
        """The last call from the place that the function was reached from. Past a decorator, from any place."""
        self._wanted.add(function.node.name)
        self.is_complete &= function.node.name in self._recorded
        calls = [
            call
            for call in (self._calls.values() if self._lines <= MAX_LINES else ())
            if call.code.co_filename == function.file.path and function.file.definition(call.code) is function.node
            if function.this is UNKNOWN or call.first is function.this
        ]
        use = function.caller and function.caller.use
        end = getattr(use, "end_lineno", None), getattr(use, "end_col_offset", None)
        from_there = [call for call in calls if _end_of(*call.site) == end]
        return (from_there or calls)[-1] if calls else None

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Callable[..., Any] | None:
        code = frame.f_code
        if code.co_name not in self._recorded or self._lines > MAX_LINES or not frame.f_back:
            return None
        first = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
        call = _Call(code, first, site=(frame.f_back.f_code, frame.f_back.f_lasti))
        key = id(code), id(call.site[0]), call.site[1]
        self._calls.pop(key, None)

        def on_event(frame: FrameType, event: str, argument: Any) -> Callable[..., Any]:
            self._lines += 1
            frame.f_trace_lines = self._lines <= MAX_LINES
            if event == "line":
                call.lines[frame.f_lineno] = self._lines, dict(frame.f_locals)
            elif event == "return":
                call.result, self._calls[key] = argument, call
            return on_event

        return on_event


@functools.cache
def _end_of(code: CodeType, offset: int) -> tuple[int | None, int | None]:
    """The line and the column at which the expression of an instruction ends."""
    _, line, _, column = next(itertools.islice(code.co_positions(), offset // 2, None))
    return line, column
