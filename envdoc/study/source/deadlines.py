"""Finds a time limit that the env keeps itself: a test of a step counter that sets `terminated` or `truncated`."""

import ast
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import gymnasium as gym

from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import formulas, slicing, syntax
from envdoc.study.source.conditions import COMPARISONS, bare, sides
from envdoc.study.source.functions import Function
from envdoc.study.source.state import Attributes
from envdoc.study.source.traces import Moment, Trace
from envdoc.study.values import number

MAX_STEPS = 200_000


class Deadline(NamedTuple):
    steps: int
    counter: str  # such as `unwrapped.age`, or `Game.age` for another object's
    sets_terminated: bool


def find(env: AnyEnv) -> Deadline | None:
    """The earliest one. Only play can show that nothing else in the code puts it off."""
    found = [
        Deadline(*due, flag is slicing.TERMINATED)
        for flag in (slicing.TERMINATED, slicing.TRUNCATED)
        for function, statements in slicing.CodeSlice(env, flag).statements.items()
        if not isinstance(function.this, gym.Wrapper)
        for statement in statements
        for test in _tests(function, statement, flag)
        if (due := _due(function, test, env.unwrapped))
    ]
    return min(found, key=lambda one: (one.steps, not one.sets_terminated, one.counter), default=None)


def _runs_once(function: Function) -> bool:
    """Whether every step calls it, and not in a loop."""
    return all(
        site.statement in site.function.node.body
        and not any(isinstance(node, ast.While | ast.comprehension) for node in ast.walk(site.statement))
        for site in function.callers
    )


def _tests(function: Function, statement: ast.stmt, flag: slicing.Result) -> Iterator[ast.Compare]:
    """The comparisons of which each is enough to make a statement's value true, or to run a `flag = True`."""
    value = getattr(statement, "value", None)
    if isinstance(statement, ast.Return) and isinstance(value, ast.Tuple):
        value = next(iter(value.elts[flag.position :]), None)
    under = [parent for parent, block, _ in function.file.enclosing(statement) if _is_conditional(parent, block)]
    if value and not under:
        yield from _alternatives(value)
    elif isinstance(value, ast.Constant) and value.value and len(under) == 1 and isinstance(under[0], ast.If):
        yield from _alternatives(under[0].test)


def _is_conditional(parent: ast.stmt, block: list[ast.stmt]) -> bool:
    """An `else` is not: the branches above it mostly end the episode too."""
    return isinstance(parent, ast.If | ast.For | ast.While | ast.Match) and block is not getattr(parent, "orelse", None)


def _alternatives(expression: ast.expr) -> Iterator[ast.Compare]:
    match bare(expression):
        case ast.Compare(_, [sign]) as test if type(sign) in COMPARISONS:
            yield test
        case ast.IfExp(test, ast.Constant(True)):
            yield from _alternatives(test)
        case other if (joined := sides(other)) and joined[0]:
            yield from (test for part in joined[1] for test in _alternatives(part))


def _due(function: Function, test: ast.Compare, env: AnyEnv) -> tuple[int, str] | None:
    """The first step on which the test holds, if it holds a counter against a setting."""
    holds, both = COMPARISONS[type(test.ops[0])], (test.left, test.comparators[0])
    for counter, limit in (both, both[::-1]):
        is_attribute = isinstance(counter, ast.Attribute) and function.is_this(counter.value)
        if not is_attribute or (bound := _setting(function, limit)) is None:
            continue
        name = getattr(counter, "attr", "")
        for step, count in enumerate(itertools.islice(_counts(function, name, test, env), MAX_STEPS), 1):
            if holds(count, bound) if counter is test.left else holds(bound, count):
                owner = "unwrapped" if function.this is env else type(function.this).__name__
                return (step, f"{owner}.{name}") if step > 1 else None
    return None


def _counts(function: Function, name: str, test: ast.Compare, env: AnyEnv) -> Iterator[float]:
    """What the test sees on each step, if a reset sets the attribute and every step adds the same to it."""
    attributes = Attributes(function.this, env)
    match attributes.written_in("reset", f".{name}"), attributes.written_in("step", f".{name}"):
        case [(resetter, start)], [(stepper, write)] if write.statement in stepper.node.body and not start.out_of[1:]:
            given = start.value
            if start.out_of and isinstance(given, ast.Tuple) and isinstance(start.out_of[0], int):
                given = given.elts[start.out_of[0]]
            first, added = _setting(resetter, given), _increment(stepper, write.statement, name)
            if first is not None and added and _runs_once(stepper):
                counts = itertools.accumulate(itertools.repeat(added), initial=first)
                is_tested_first = stepper.node is function.node and test.lineno < write.statement.lineno
                yield from itertools.islice(counts, 0 if is_tested_first else 1, None)


def _increment(function: Function, statement: ast.stmt, name: str) -> float | None:
    match statement:
        case ast.AugAssign(_, ast.Add() | ast.Sub() as sign, amount):
            pass
        case ast.Assign(_, ast.BinOp(ast.Attribute(_, read), ast.Add() | ast.Sub() as sign, amount)) if read == name:
            pass
        case _:
            return None
    value = _setting(function, amount)
    return value and (value if isinstance(sign, ast.Add) else -value)


def _setting(function: Function, expression: ast.expr) -> float | None:
    """The value of a formula of constants and settings."""
    attributes = Attributes(function.this)
    for node in ast.walk(expression):
        is_own = isinstance(node, ast.Attribute) and function.is_this(node.value)
        if is_own and not attributes.is_setting(f".{getattr(node, 'attr', '')}", ()):
            return None
    at = Moment(function, syntax.statements(function.node)[0], 0)
    return number(formulas.value(Trace(), at, expression))
