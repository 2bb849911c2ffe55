"""Works back from the second value that `step` returns to the statements that it depends on."""

import ast
import heapq
import itertools
from collections.abc import Iterator

from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import functions, stack, syntax
from envdoc.study.source.functions import Function
from envdoc.study.source.live import UNKNOWN
from envdoc.study.source.reward import parts, writes
from envdoc.study.source.reward.needs import CONDITION_DEPTH, Need, Role
from envdoc.study.source.reward.state import REWARD_LIKE, Variables
from envdoc.study.source.reward.writes import Path, Write

MAX_LINES = 80
MAX_NEEDS = 5000
SHORT_FUNCTION = 8  # statements; a condition that calls a longer one is explained by that one's name
_NO_VALUE = ast.Constant(None)


class Slice:
    """The statements that the reward depends on. Past the limit, the formula comes first, and then what is near."""

    def __init__(self, env: AnyEnv, step: Function) -> None:
        self.kept: dict[ast.FunctionDef, tuple[Function, set[ast.stmt]]] = {}
        self.settings: list[tuple[Function, ast.expr]] = []
        self.native: str | None = None
        self.cut = False
        self._packages = stack.packages(env)
        self._variables: dict[int, Variables] = {}
        self._not_variables: set[ast.AST] = set()
        self._lines = 0
        self._work_back(list(self._returned(step, (1,), Role())))

    def _work_back(self, first: list[Need]) -> None:
        order, seen = itertools.count(), set[object]()
        queue = [(need.role.is_condition, next(order), need) for need in first]
        heapq.heapify(queue)
        while queue and len(seen) < MAX_NEEDS:
            need = heapq.heappop(queue)[-1]
            called_at = need.function.caller and need.function.caller.use
            if (key := (need.function.key, called_at, *need[2:])) not in seen:
                seen.add(key)
                for further in self._explain(need):
                    heapq.heappush(queue, (further.role.is_condition, next(order), further))

    def _explain(self, need: Need) -> Iterator[Need]:
        """What one need depends on."""
        function, _, expression, path, role = need
        if callee := self._callee(need):
            yield from self._returned(callee, path, role)
        elif (picked := parts.picked(expression, path)) is not None:
            yield from (need.part(*part) for part in picked)
        elif isinstance(expression, ast.Name):
            yield from self._name(need, expression.id)
        elif isinstance(expression, ast.Attribute) and function.is_this(expression.value):
            yield from self._attribute(need, f".{expression.attr}")
        elif isinstance(expression, ast.Attribute | ast.Subscript):
            yield need.part(expression.value, (writes.selector(expression), *path))
            if isinstance(expression, ast.Subscript):
                yield need.part(expression.slice, (), role.condition(1))
        elif isinstance(expression, ast.IfExp):
            yield from (need.part(expression.body, path), need.part(expression.orelse, path))
            yield need.part(expression.test, (), role.condition())
        elif role.is_reward and (native := need.native_call(self._packages)):
            self.native = self.native or native
        else:
            self._not_variables |= parts.bound_names(expression)
            yield from need.operands()

    def _callee(self, need: Need) -> Function | None:
        """The function that an expression runs, if its lines belong in the slice."""
        callee = need.function.callee(need.statement, need.expression)
        if callee and callee.node.name == "step" and type(callee.this) in stack.ADDED_BY_MAKE:
            return stack.step_of(callee.this)
        if not callee or not functions.is_own(callee, self._packages) or functions.RENDERING.search(callee.node.name):
            return None
        if not need.role.is_condition:
            return callee
        is_helper = callee.this is UNKNOWN or callee.this is need.function.this
        return callee if is_helper and len(callee.statements) <= SHORT_FUNCTION else None

    def _returned(self, function: Function, path: Path, role: Role) -> Iterator[Need]:
        for statement in function.statements:
            if isinstance(statement, ast.Return) and statement.value:
                yield from self._keep(Need(function, statement, statement.value, path, role))

    def _name(self, need: Need, name: str) -> Iterator[Need]:
        """A local name leads to its assignments, or to the caller's argument. Any other may be a constant."""
        function = need.function
        if need.expression in self._not_variables or function.is_this(need.expression):
            return
        if not function.is_local(name):
            self.settings.append((function, need.with_keys()))
            return
        found, from_caller = writes.reaching(function, need.statement, name)
        found = [write for write in found if write.affects(need.path)]
        if not need.role.is_reward and self._of(function).is_state(function, name):
            if len(found) == 1:  # it says what the name means, which several updates would not
                yield from self._written(need._replace(role=need.role.condition(1)), function, found[0])
            return
        for write in found:
            yield from self._written(need, function, write)
        if from_caller and function.caller and function.node.name != "step":  # a step's argument is just the action
            caller, statement, *_ = function.caller
            yield from (Need(caller, statement, given, need.path, need.role) for given in function.given(name))

    def _attribute(self, need: Need, variable: str) -> Iterator[Need]:
        """An attribute leads to its writes in the step. One that holds rewards leads to all of its writes."""
        variables = self._of(need.function)
        is_setting = variables.is_setting(variable, need.path)
        if is_setting:
            self.settings.append((need.function, need.with_keys()))
        if need.role.is_condition or variables.is_state(need.function, variable):
            return
        found = variables.written_in_step(variable)
        is_table = need.role.is_reward and need.path and not any(map(writes.is_attribute, need.path))
        is_tally = not is_setting and not need.path and (need.role.is_reward or REWARD_LIKE.search(variable))
        if is_table or is_tally:
            found += [pair for pair in variables.written_anywhere(variable) if not _only_starts(*pair)]
        for function, write in found:
            if write.affects(need.path):
                yield from self._written(need, function, write)
                yield from self._calls_to(function, need.role)

    def _calls_to(self, function: Function, role: Role) -> Iterator[Need]:
        """Keeps the calls that lead to a function which is run for its effect, so that their conditions show."""
        while function.caller:
            function, statement, *_ = function.caller
            yield from self._keep(Need(function, statement, _NO_VALUE, (), role))

    def _written(self, need: Need, function: Function, write: Write) -> Iterator[Need]:
        yield from self._keep(Need(function, write.statement, write.value, write.source_of(need.path), need.role))
        for node in syntax.nodes(write.statement):
            if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
                yield Need(function, write.statement, node.slice, (), need.role.condition(1))

    def _keep(self, need: Need) -> Iterator[Need]:
        """Adds a statement to the slice, and gives what it needs in turn: its value, and its conditions."""
        function, statement, role = need.function, need.statement, need.role
        if role.depth_left == 0:
            return
        if role.depth_left is not None:
            role = role._replace(depth_left=role.depth_left - 1)
        if statement not in self.kept.get(function.node, (None, ()))[1]:
            if self._lines + len(syntax.own_lines(statement)) > MAX_LINES and self.kept:
                self.cut = True
                return
            self._lines += len(syntax.own_lines(statement))
            self.kept.setdefault(function.node, (function, set()))[1].add(statement)
        yield need.part(need.expression, need.path, role)
        depth = CONDITION_DEPTH if function.runs_in_step else 0  # how a table was laid out is beside the point
        for holder, _ in function.file.holders(statement):
            if condition := _condition(holder):
                yield Need(function, holder, condition, (), role.condition(depth))

    def _of(self, function: Function) -> Variables:
        return self._variables.setdefault(id(function.this), Variables(function.this))


def _condition(holder: ast.stmt) -> ast.expr | None:
    """What decides whether, or how often, the statements within one run."""
    return getattr(holder, "test", None) or getattr(holder, "iter", None) or getattr(holder, "subject", None)


def _only_starts(function: Function, write: Write) -> bool:
    """Whether a write only gives an attribute its empty start, as `self.total = 0` in `reset` does."""
    is_empty = not any(isinstance(node, ast.Constant) and node.value for node in ast.walk(write.value))
    return function.node.name in ("__init__", "reset") and not write.into and is_empty
