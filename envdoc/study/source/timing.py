"""Reads from the source how much one step covers: how often a wrapper repeats it, and how long it lasts."""

import ast
import functools
import itertools
import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import functions, live, stack, syntax, writes
from envdoc.study.source.functions import Function, attempt
from envdoc.study.values import number

# For each layer from the outside in, the fewest and most steps that it takes for one of the agent's. None is unknown.
Repeats = list[tuple[int, int] | None]
Loop = tuple[Function, ast.For | ast.While]
_SUBSTEPS = re.compile(r"frame_?skip|sub_?steps|action_repeat|decimation|steps_per")
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"int": int, "round": round, "max": max, "min": min}


def declared_repeats(env: AnyEnv) -> Repeats:
    """The repeats that the wrappers' source shows."""
    found: Repeats = [(1, 1)]
    for wrapper in list(stack.layers(env))[:-1]:
        outer, count = found[-1], 1 if type(wrapper) in stack.ADDED_BY_MAKE else attempt(_inner_steps, wrapper)
        found.append((outer[0] * count, outer[1] * count) if outer and count else None)
    return found


def repeaters(env: AnyEnv, repeats: Repeats) -> list[str]:
    """The names of the wrappers that repeat actions, among as many layers as `repeats` has."""
    pairs = zip(stack.layers(env), itertools.pairwise(repeats), strict=False)
    return [type(wrapper).__name__ for wrapper, (outer, inner) in pairs if outer != inner]


def substeps(env: Any) -> int | None:
    """How many times an unwrapped env's `dt` passes in one step. None if that can't be told.

    The name is used both for the agent's step and for the simulator's, which a step may take many times.
    """
    code = stack.code_run_by(env, "step")
    uses = [(function, statement) for function in code for statement in _advancing_by_dt(function)]
    counts = {_rounds([loop for loop in _loops_around(*use) if _is_repetition(loop[1])]) for use in uses}
    if repeated := counts - {1}:
        return repeated.pop() if len(repeated) == 1 else None
    if any(_is_dt(function, node) for function in code for node in function.nodes) or _is_product(env):
        return 1
    # The step never reads it, so it may have been handed to a simulator.
    loops = (statement for function in code for statement in function.statements)
    has_loop = any(isinstance(loop, ast.For) and _is_repetition(loop) and _steps_something(loop) for loop in loops)
    skips = (number(value) for name, value in live.attributes(env).items() if _SUBSTEPS.search(name))
    return None if has_loop or any(skip and skip > 1 for skip in skips) else 1


def _inner_steps(wrapper: Any) -> int | None:
    """How many steps of the layer inside it a wrapper's source takes for one of its own. None if that can't be read."""
    counts = {
        _rounds(list(_loops_around(function, statement)))
        for function in stack.code_run_by(wrapper, "step")
        for statement, node in syntax.walk(function.node)
        if isinstance(node, ast.Attribute) and node.attr == "step" and function.value(node.value) is wrapper.env
    }
    if not counts:
        return 1
    return counts.pop() if len(counts) == 1 else None


def _is_dt(function: Function, node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and node.attr == "dt" and function.is_this(node.value)


def _advancing_by_dt(function: Function) -> Iterator[ast.stmt]:
    """The statements that use the whole of `dt`, and not a share of it such as `self.dt / 4`."""
    aliases = set()
    for statement in function.statements:
        nodes = syntax.nodes(statement)
        uses = [node for node in nodes if _is_dt(function, node) or getattr(node, "id", None) in aliases]
        divisions = [node for node in nodes if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div)]
        if isinstance(statement, ast.Assign) and _is_dt(function, statement.value):
            aliases.add(ast.unparse(statement.targets[0]))
        elif any(all(use not in (division.left, division.right) for division in divisions) for use in uses):
            yield statement


def _is_product(env: Any) -> bool:
    """Whether `dt` is worked out from other figures, as a timestep times a frame skip is."""
    for method in functions.methods(type(env)):
        for statement in method.statements:
            is_returned = method.node.name == "dt" and isinstance(statement, ast.Return)
            is_assigned = isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "self.dt"
            signs = [node.op for node in syntax.nodes(statement) if isinstance(node, ast.BinOp)]
            if (is_returned or is_assigned) and any(isinstance(sign, ast.Mult) for sign in signs):
                return True
    return False


def _steps_something(loop: ast.For) -> bool:
    calls = (node for _, node in syntax.walk(loop) if isinstance(node, ast.Call))
    return any(re.search("step|simulat|advance|integrat", syntax.called_name(call).lower()) for call in calls)


def _loops_around(function: Function, statement: ast.stmt) -> Iterator[Loop]:
    """The loops that a statement is in, those of the function's callers included."""
    for parent, *_ in function.file.enclosing(statement):
        if isinstance(parent, ast.For | ast.While):
            yield function, parent
    if function.caller:
        yield from _loops_around(function.caller.function, function.caller.statement)


def _is_repetition(loop: ast.For | ast.While) -> bool:
    """Whether a loop does the same again, and does not go through things such as an env's bodies."""
    if isinstance(loop, ast.While):
        return True
    subscripts = (node for _, node in syntax.walk(loop) if isinstance(node, ast.Subscript))
    indices = {name for subscript in subscripts for name in syntax.names(subscript.slice)}
    return bool(_range_of(loop)) and ast.unparse(loop.target) not in indices


def _range_of(loop: ast.For | ast.While) -> list[ast.expr]:
    """The arguments of the `range` that a loop goes through, if it does."""
    if isinstance(loop, ast.For) and isinstance(loop.iter, ast.Call) and syntax.called_name(loop.iter) == "range":
        return loop.iter.args
    return []


def _rounds(loops: list[Loop]) -> int | None:
    """How often the innermost of some nested loops runs in all."""
    total = 1
    for function, loop in loops:
        try:
            total *= len(range(*(_evaluate(function, loop, end) for end in _range_of(loop))))
        except (ArithmeticError, TypeError, ValueError):  # it has no range, or an end is unknown or no integer
            return None
    return total or None


def _evaluate(function: Function, statement: ast.stmt, expression: ast.expr) -> Any:
    """The value of plain arithmetic on an env's settings. None, or a TypeError, for anything else."""
    evaluate = functools.partial(_evaluate, function, statement)
    match expression:
        case ast.Constant(value):
            return number(value)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](evaluate(left), evaluate(right))
        case ast.Call(ast.Name(name), given, []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*map(evaluate, given))
        case ast.Name(name) if function.is_local(name):
            found = writes.assignments_to(function, statement, name)
            is_earlier = len(found) == 1 and found[0].statement.lineno < statement.lineno  # a loop could go round
            return _evaluate(function, found[0].statement, found[0].value) if is_earlier else None
    return number(function.value(expression))
