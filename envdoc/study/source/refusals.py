"""Tells which of a constructor's arguments it refuses once it has been given others, as `width` beside `grid_size`."""

import ast

from envdoc.study.source import writes
from envdoc.study.source.functions import Function


def refuses(function: Function, name: str, given: frozenset[str]) -> bool:
    """Whether a function surely raises on getting the argument `name` as well as those that are `given`."""
    checks = (statement for statement in function.statements if isinstance(statement, ast.Assert | ast.Raise))
    return any(_fails(function, check, given | {name}) and not _fails(function, check, given) for check in checks)


def _fails(function: Function, check: ast.stmt, given: frozenset[str]) -> bool:
    """Whether an `assert` or a `raise` is surely reached, and raises."""
    needed: list[tuple[ast.stmt, ast.expr, bool]] = []  # each test, with the outcome that leads to the error
    if isinstance(check, ast.Assert):
        needed.append((check, check.test, False))
    for parent, block, _ in function.file.enclosing(check):
        if isinstance(parent, ast.If):
            needed.append((parent, parent.test, block is parent.body))
        elif parent is not function.node:
            return False
    for statement, test, outcome in needed:
        unchanged = {name for name in given if not writes.reaching(function, statement, name)[0]}
        if _truth(test, unchanged) is not outcome:
            return False
    return True


def _truth(test: ast.expr, given: set[str]) -> bool | None:
    """What a test of which arguments were given comes to. None if it depends on anything else."""
    match test:
        case ast.Compare(ast.Name(name), [ast.Is() | ast.IsNot() as operator], [ast.Constant(None)]) if name in given:
            return isinstance(operator, ast.IsNot)
        case ast.Name(name) if name in given:
            return True
        case ast.UnaryOp(ast.Not(), operand) if (truth := _truth(operand, given)) is not None:
            return not truth
        case ast.BoolOp(joiner, operands):
            truths, deciding = [_truth(operand, given) for operand in operands], isinstance(joiner, ast.Or)
            if deciding in truths:
                return deciding
            return None if None in truths else not deciding
    return None
