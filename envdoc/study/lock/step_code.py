"""Which of an env's code bears on what its steps return, and so is for a lock to guard."""

import ast
import sys
from collections.abc import Iterator
from types import FrameType

from envdoc import paths
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.lock import replays
from envdoc.study.play import actions
from envdoc.study.play.subject import Subject
from envdoc.study.source import functions, live, stack, syntax
from envdoc.study.source.functions import Function
from envdoc.study.source.slicing import REWARD, CodeSlice

WATCHED_STEPS = 10
_REPORTS = ("print", "warn", "warning", "deprecation", "debug", "info", "error")
_DOES_NOTHING = (ast.Pass, ast.Global, ast.Nonlocal, ast.Import, ast.ImportFrom, ast.Try, ast.Assert, ast.Raise)


def files_run(subject: Subject) -> set[str]:
    """The suite's own files that a reset and a few steps run code in. Reading the source would miss other objects'."""
    packages, modules = stack.packages(subject.fresh().env), dict[str, str]()
    seed, earlier = replays.RANDOM_SEEDS[0], sys.gettrace()
    draw = actions.portable_draws(subject.env.action_space, seed)

    def on_call(frame: FrameType, *_: object) -> None:
        if frame.f_code.co_name != "<module>":
            modules[frame.f_code.co_filename] = frame.f_globals.get("__name__", "")

    # Only the second play is watched: the first may import, or fill a cache.
    try:
        for tracer in (earlier, on_call):
            sys.settrace(tracer)
            list(subject.episode(seed, WATCHED_STEPS if draw else 0, lambda last: draw and draw(last.mask), True))
    finally:
        sys.settrace(earlier)
    return {
        path
        for path, module in modules.items()
        if _is_the_suites(module) and (module.partition(".")[0] in packages or not paths.is_library(path))
    }


def _is_the_suites(module: str) -> bool:
    return not live.is_library(module) and not module.startswith(("gymnasium.wrappers", "envdoc."))


def watched_code(env: AnyEnv) -> list[Function]:
    """The step code of each layer and of the envs that it holds, and what else a step runs to compute the reward."""
    layers = [*stack.own_layers(env)[:-1], *stack.simulations(env)]
    found = [function for layer in layers for function in stack.code_run_by(layer, "step")]
    found += [function for function in CodeSlice(env, REWARD).statements if function.runs_in("step")]
    return [function for function in found if _is_the_suites(function.module) and _is_used(function, found)]


def _is_used(function: Function, code: list[Function]) -> bool:
    """Whether a function is called for a step's sake, and not only to render it."""
    if not function.caller or function.node.name == "step":
        return True
    name = syntax.called_name(use) if isinstance(use := function.caller.use, ast.Call) else function.node.name
    callers = [other for other in code if other.node is not function.node and other.node in other.file.mentioning(name)]
    statements = (statement for caller in callers for statement in behaviour(caller.node.body))
    return any(name in _names(node) for statement in statements for node in syntax.expressions(statement))


def behaviour(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that bear on what a step returns: not those that render, report or raise."""
    if block and isinstance(block[-1], ast.Raise) and not any(map(_can_leave, block)):
        return
    for statement in block:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef) or _only_shows(statement):
            continue
        if isinstance(statement, ast.If) and _mentions_rendering(statement.test):
            continue
        within = [inner for part in syntax.blocks(statement) for inner in behaviour(part)]
        is_declaration = isinstance(statement, ast.AnnAssign) and not statement.value
        if not isinstance(statement, _DOES_NOTHING) and not is_declaration and (within or not syntax.blocks(statement)):
            yield statement
        yield from within


def _can_leave(statement: ast.stmt) -> bool:
    return any(isinstance(inner, ast.Return) for inner in syntax.statements(statement))


def _only_shows(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call() as call):
            return syntax.called_name(call) in _REPORTS or _mentions_rendering(call.func)
        case ast.Expr(ast.Constant()):
            return True
    return False


def _mentions_rendering(expression: ast.expr) -> bool:
    return any(map(functions.RENDERING.search, _names(expression)))


def _names(expression: ast.expr) -> list[str]:
    return [getattr(node, "attr", None) or getattr(node, "id", "") for node in ast.walk(expression)]
