"""Tells which condition made a step set `terminated` or `truncated`, from a trace of that step.

It follows the flag back through variables and calls, and at each `or` takes the side that held.
"""

import ast
import contextlib
import enum
import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import formulas, stack, writes
from envdoc.study.source.functions import Function
from envdoc.study.source.live import UNKNOWN
from envdoc.study.source.slicing import CodeSlice, Result
from envdoc.study.source.state import Attributes
from envdoc.study.source.traces import Moment, Trace
from envdoc.study.source.writes import AccessPath, Write

MAX_TEXT = 100
MAX_VISITS = 200
COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_VAGUE = re.compile(r"_*((is|has|episode|game)_?)*(term\w*|trunc\w*|dones?|ended|finished|result|\w{1,2})", re.I)


class Conditions:
    def __init__(self, env: AnyEnv, flag: Result) -> None:
        self._flag, self._trace, self._visits = flag, Trace(), 0
        self._trace.want({"step", *(function.node.name for function in CodeSlice(env, flag).statements)})

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        self._trace.start()
        try:
            yield
        finally:
            self._trace.stop()

    def that_held(self, env: AnyEnv) -> str | None:
        """In the step that was watched last. It is the condition's variable, or else the condition itself."""
        self._visits, step = 0, stack.outermost(env, "step")
        if step and (name := stack.result_attribute(env, self._flag.position)):
            found = self._stored(step, f".{name}")
        else:
            found = self._returned(step, (self._flag.position,), True) if step else None
        return found if found and len(found) <= MAX_TEXT else None

    def _stored(self, step: Function, variable: str) -> str | None:
        """For a `step` that leaves its flags in an attribute: by the last write that may have set one."""
        found = Attributes(step.this).written_in("step", variable)
        ran = [(at, write.value) for writer, write in found if (at := self._trace.moment(writer, write.statement))]
        setting = [(at, value) for at, value in ran if self._truth(at, value) is not False]
        return self._why(*max(setting, key=lambda pair: pair[0].order), (), True) if setting else None

    def _returned(self, function: Function, path: AccessPath, value: bool) -> str | None:
        returns = (statement for statement in function.statements if isinstance(statement, ast.Return))
        ran = [(at, one.value) for one in returns if one.value and (at := self._trace.moment(function, one))]
        return self._why(*max(ran, key=lambda pair: pair[0].order), path, value) if ran else None

    def _why(self, at: Moment, expression: ast.expr, path: AccessPath, value: bool) -> str | None:
        """Why a part of an expression had this truth value."""
        self._visits, expression = self._visits + 1, bare(expression)
        if self._visits > MAX_VISITS:
            return None
        if not path and isinstance(expression, ast.Constant):
            return self._guard(at)
        found = self._from_source(at, expression, path, value) or (
            None if path else self._from_parts(at, expression, value)
        )
        return found or (None if path else _text(expression, value))

    def _from_source(self, at: Moment, expression: ast.expr, path: AccessPath, value: bool) -> str | None:
        """For an expression that only hands on the value of a call, a variable or another expression."""
        callee = at.function.callee(at.statement, expression)
        if callee and stack.is_added_by_make(callee):
            callee = stack.outermost(callee.this, "step")
        if callee:
            return self._returned(callee, path, value)
        if parts := writes.select(expression, path):
            return self._why(at, *parts[0], value)
        for moment, write in self._writes(at, expression):
            if write.affects(path) and (write.replaces or self._truth(moment, write.value) is not (not value)):
                is_named_test = isinstance(bare(write.value), ast.Compare) and not write.source_of(path)
                named = _text(expression, value) if is_named_test and not path else None
                return named or self._why(moment, write.value, write.source_of(path), value)
        return None

    def _writes(self, at: Moment, variable: ast.expr) -> list[tuple[Moment, Write]]:
        """Those that ran before, the last first."""
        function, found = at.function, []
        if isinstance(variable, ast.Name):
            found = [(function, write) for write in writes.reaching(function, at.statement, variable.id)[0]]
        elif isinstance(variable, ast.Attribute) and function.is_this(variable.value):
            found = Attributes(function.this).written_in("step", f".{variable.attr}")
        ran = [(self._trace.moment(writer, write.statement), write) for writer, write in found]
        earlier = [(moment, write) for moment, write in ran if moment and moment.order < at.order]
        return sorted(earlier, key=lambda pair: -pair[0].order)

    def _from_parts(self, at: Moment, expression: ast.expr, value: bool) -> str | None:
        match expression:
            case ast.UnaryOp(ast.Not(), operand):
                return self._why(at, operand, (), not value)
            case ast.IfExp(test, body, other) if (holds := self._truth(at, test)) is not None:
                taken = body if holds else other
                return (
                    self._why(at, test, (), holds)
                    if isinstance(taken, ast.Constant)
                    else self._why(at, taken, (), value)
                )
        if not (joined := sides(expression)):
            return None
        is_or, parts = joined
        if is_or != value:  # all of them held
            telling = [part for part in parts if not _goes_without_saying(at.function, part)]
            reasons = [self._why(at, part, (), value) for part in telling]
            return " and ".join(f"({one})" if " or " in one and reasons[1:] else one for one in reasons if one)
        truths = [self._truth(at, part) for part in parts]
        if value in truths or truths.count(None) == 1:
            return self._why(at, parts[truths.index(value if value in truths else None)], (), value)
        return None

    def _guard(self, at: Moment) -> str | None:
        """The test of the `if` under which a statement ran."""
        for parent, block, _ in at.function.file.enclosing(at.statement):
            if isinstance(parent, ast.If) and (moment := self._trace.moment(at.function, parent)):
                return self._why(moment, parent.test, (), block is parent.body)
        return None

    def _truth(self, at: Moment, expression: ast.expr) -> bool | None:
        """None where only running the env's code would tell."""
        if joined := sides(expression := bare(expression)):
            is_or, truths = joined[0], [self._truth(at, part) for part in joined[1]]
            return is_or if is_or in truths else None if None in truths else not is_or
        match expression:
            case ast.UnaryOp(ast.Not(), operand):
                return None if (truth := self._truth(at, operand)) is None else not truth
            case ast.Compare(left, signs, rest):
                values = [formulas.value(self._trace, at, side) for side in (left, *rest)]
                if all(map(_is_single, values)) and all(type(sign) in COMPARISONS for sign in signs):
                    with contextlib.suppress(TypeError):
                        return all(COMPARISONS[type(sign)](*values[i : i + 2]) for i, sign in enumerate(signs))
                return None
        return bool(found) if _is_single(found := formulas.value(self._trace, at, expression)) else None


def bare(expression: ast.expr) -> ast.expr:
    """A truth value without the `bool(...)` around it, or the dict that gives it to each agent."""
    if each := writes.for_each_key(expression):
        return bare(each)
    match expression:
        case ast.Call(ast.Name("bool") | ast.Attribute(_, "bool_"), [inner]):
            return bare(inner)
    return expression


def sides(expression: ast.expr) -> tuple[bool, list[ast.expr]] | None:
    """Whether it joins truth values by `or`, and not by `and`; and those values."""
    match expression:
        case ast.BoolOp(sign, parts):
            return isinstance(sign, ast.Or), parts
        case ast.BinOp(left, ast.BitOr() | ast.BitAnd() as sign, right):
            return isinstance(sign, ast.BitOr), [left, right]
        case ast.Call(ast.Name("any" | "all" as name), [ast.Tuple(parts) | ast.List(parts)]):
            return name == "any", parts
    return None


def _is_single(value: Any) -> bool:
    is_plain = value is None or isinstance(value, str | enum.Enum)
    return value is not UNKNOWN and (is_plain or len(formulas.numbers(value) or ()) == 1)


def _goes_without_saying(function: Function, condition: ast.expr) -> bool:
    """A setting holds on every step, and `cell is not None` only makes way for the next test."""
    match condition:
        case ast.Compare(_, [ast.IsNot()], [ast.Constant(None)]):
            return True
        case ast.Attribute(holder, name) if function.is_this(holder) and isinstance(function.value(condition), bool):
            return Attributes(function.this).is_setting(f".{name}", ())
    return False


def _text(condition: ast.expr, value: bool) -> str | None:
    """None for a name such as `done`, which says no more than the flag."""
    named = condition.func if isinstance(condition, ast.Call) else condition
    if isinstance(named, ast.Subscript) or _VAGUE.fullmatch(getattr(named, "attr", None) or getattr(named, "id", "")):
        return None
    return re.sub(r"\bself\._?", "", ast.unparse(condition if value else ast.UnaryOp(ast.Not(), condition)))
