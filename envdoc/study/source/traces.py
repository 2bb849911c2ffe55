"""Records what the variables of a few functions hold while a step runs, so that a reader need not guess.

It only looks on: the step is played by someone else, between `start` and `stop`.
"""

import ast
import dataclasses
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
    lines: dict[int, tuple[int, dict[str, Any]]] = dataclasses.field(default_factory=dict)  # order and variables
    result: Any = UNKNOWN


class Trace:
    """One step's record. A function is recorded from the step after a reader first asks about it."""

    def __init__(self) -> None:
        self.is_complete = True  # all that was asked about had been recorded
        self._wanted: set[str] = set()
        self._recorded: frozenset[str] = frozenset()
        self._calls: dict[tuple[CodeType, int], _Call] = {}  # the last of each function, by its first argument
        self._lines = 0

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
        lines = self._call(function).lines
        if not (ran := [lines[number] for number in syntax.own_lines(statement) if number in lines]):
            return None
        order, variables = max(ran, key=lambda line: line[0])
        return Moment(dataclasses.replace(function, variables=variables), statement, order)

    def result(self, function: Function) -> Any:
        """What the function's last call returned."""
        return self._call(function).result

    def _call(self, function: Function) -> _Call:
        self._wanted.add(function.node.name)
        self.is_complete &= function.node.name in self._recorded
        for (code, first), call in reversed(self._calls.items()) if self._lines <= MAX_LINES else ():
            is_same = code.co_filename == function.file.path and function.file.definition(code) is function.node
            if is_same and (function.this is UNKNOWN or first == id(function.this)):
                return call
        return _Call()

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Callable[..., Any] | None:
        code = frame.f_code
        if code.co_name not in self._recorded or self._lines > MAX_LINES:
            return None
        call, first = _Call(), frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None

        def on_event(frame: FrameType, event: str, argument: Any) -> Callable[..., Any]:
            self._lines += 1
            frame.f_trace_lines = self._lines <= MAX_LINES
            if event == "line":
                call.lines[frame.f_lineno] = self._lines, dict(frame.f_locals)
            elif event == "return":
                call.result, self._calls[code, id(first)] = argument, call
            return on_event

        return on_event
