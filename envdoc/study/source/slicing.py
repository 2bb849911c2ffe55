"""Works back from one result of `step` or `reset` to the statements that it depends on: a backward slice.

A full slice of a reward is most of the env, since the reward reads the state and all the rest moves that state. This
one is for a person to read, so it stops early. It explains a result, and proves nothing about the lines left out:
it does not see a change that another object's method makes, as in `self.grid.set(x, y, None)`, unless that object holds
the result itself, as in `player.reward`. The wrappers that `gym.make` adds are skipped, so its time limit is no part of
`truncated`.

Terms:

- A *result* is one of the values that `step` or `reset` returns. `Result` holds all that is particular to one.
- A *dependency* is a part of an expression's value that is still to be explained. Explaining one may keep a
  statement, and gives further dependencies: a name leads to its writes, and a call to what the callee returns.
- A dependency's *role* says how far it is followed. A *direct* one is the result itself on its way to the `return`,
  and is followed wherever it is written. An *operand* goes into the result's formula, and is followed within the same
  `step` or `reset`. A *condition* only decides which formula applies, and is followed for a few statements.
- *State* is what goes into the observation, and a *setting* never changes once the env is made (see `state`).

What must stay true:

- Along a chain of dependencies, a role only weakens: from direct to operand to condition.
- An operand is not followed into how the state moves, unless the result is an observation. Rendering never is.
- Each dependency is explained once, and their number and their paths are bounded, so the work ends on any code.
- Conditions wait until all else is explained, and near dependencies come before far ones. So where `MAX_LINES` cuts a
  slice, the formula is what remains.
"""

import ast
import dataclasses
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeGuard

from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import functions, live, stack, syntax, tables, writes
from envdoc.study.source.functions import Function
from envdoc.study.source.live import UNKNOWN
from envdoc.study.source.state import Attributes
from envdoc.study.source.writes import AccessPath, Write

MAX_LINES = 80
MAX_DEPENDENCIES = 5000
MAX_PATH = 6
CONDITION_DEPTH = 3  # how many statements back a condition is explained
SHORT_FUNCTION = 8  # statements; a condition that calls a longer one is explained by that one's name
_STARTS = ("__init__", "reset")
_NO_VALUE = ast.Constant(None)
Use = tuple[Function, ast.stmt, ast.expr]


@dataclasses.dataclass(frozen=True)
class Result:
    """One of the values that `step` or `reset` returns, and how to follow it."""

    method: stack.Method
    position: int
    names: str | None = None  # a pattern for the variables and keys that hold it, or a term of it
    is_flag: bool = False  # it is true or false, so the conditions under which it is set are its formula
    is_observation: bool = False  # it shows the state, so how the state moves is its formula

    def is_named_in(self, name: str) -> bool:
        return bool(self.names and re.search(self.names, name, re.IGNORECASE))


OBSERVATION = Result("step", 0, is_observation=True)
REWARD = Result("step", 1, names=r"rew(ard)?s?(\b|_)|cost|bonus|penalt")
TERMINATED = Result("step", 2, names=r"terminat|done", is_flag=True)
TRUNCATED = Result("step", 3, names=r"truncat", is_flag=True)
INFO = Result("step", 4)
RESET_OBSERVATION = Result("reset", 0, is_observation=True)
RESET_INFO = Result("reset", 1)


class Role(NamedTuple):
    """How an expression bears on the result: directly, as an operand, or as a condition."""

    is_direct: bool
    depth_left: int | None = None  # only for a condition: how many more statements may explain it

    @property
    def is_condition(self) -> bool:
        return self.depth_left is not None

    def as_operand(self) -> "Role":
        return Role(False, self.depth_left)

    def as_condition(self, depth: int = CONDITION_DEPTH) -> "Role":
        return Role(False, depth if self.depth_left is None else min(depth, self.depth_left))


class Dependency(NamedTuple):
    """A part of an expression's value that the result depends on."""

    function: Function
    statement: ast.stmt
    expression: ast.expr
    path: AccessPath
    role: Role

    def on(self, expression: ast.expr, path: AccessPath = (), role: Role | None = None) -> "Dependency":
        """A dependency on another expression of the same statement."""
        return Dependency(self.function, self.statement, expression, path[:MAX_PATH], role or self.role)


class CodeSlice:
    """The statements that a result depends on. It has none if the env has no source."""

    def __init__(self, env: AnyEnv, result: Result, around: Sequence[Use] = ()) -> None:
        """With `around`, it has only those expressions, and what is needed to read them."""
        self.statements: dict[Function, set[ast.stmt]] = {}  # a function stands once, as it was first reached
        self.settings: list[Dependency] = []
        self.native: str | None = None  # the call into compiled code that gives the result
        self.cut = False
        self._result = result
        self._packages = stack.packages(env)
        self._attributes: dict[int, Attributes] = {}
        self._not_variables: set[ast.AST] = set()
        self._lines = 0
        if around:
            self._work_back(
                iter([found for use in around for found in self._keep(Dependency(*use, (), Role(False, 2)))])
            )
        elif start := stack.outermost(env, result.method):
            if result.method == "step" and (name := stack.result_attribute(env, result.position)):
                self._work_back(self._stored(start, f".{name}"))
            else:
                self._work_back(self._returned(start, (result.position,), Role(is_direct=True)))

    def _work_back(self, first: Iterator[Dependency]) -> None:
        formula, conditions, seen = deque(first), deque[Dependency](), set[object]()
        while (formula or conditions) and len(seen) < MAX_DEPENDENCIES:
            wanted = (formula or conditions).popleft()
            called_at = wanted.function.caller and wanted.function.caller.use
            key = (wanted.function.key, called_at, wanted.expression, wanted.path, wanted.role)
            if key not in seen:
                seen.add(key)
                for further in self._explain(wanted):
                    (conditions if further.role.is_condition else formula).append(further)

    def _explain(self, wanted: Dependency) -> Iterator[Dependency]:
        """What one dependency depends on in turn."""
        function, _, expression, path, role = wanted
        if (each := writes.for_each_key(expression)) and role.is_direct and not path:
            self._not_variables |= _bound_names(expression)
            yield wanted.on(each)
        elif callees := self._callees(wanted):
            for callee in callees:
                yield from self._returned(callee, path, role)
            if isinstance(expression, ast.Call) and not isinstance(expression.func, ast.Attribute) and callees[1:]:
                yield wanted.on(expression.func, (), role.as_condition())  # the table that they are picked from
        elif (parts := writes.select(expression, path)) is not None:
            yield from (wanted.on(*part) for part in parts)
        elif isinstance(expression, ast.Name):
            yield from self._name(wanted, expression.id)
        elif isinstance(expression, ast.Attribute) and function.is_this(expression.value):
            yield from self._attribute(wanted, f".{expression.attr}")
        elif isinstance(expression, ast.Attribute | ast.Subscript):
            yield wanted.on(expression.value, (writes.key_of(expression), *path))
            if isinstance(expression, ast.Subscript):
                yield wanted.on(expression.slice, (), role.as_condition(1))
            elif self._holds_result(wanted, expression):
                yield from self._attribute_of_other(wanted, expression)
        elif isinstance(expression, ast.IfExp):
            yield from (wanted.on(expression.body, path), wanted.on(expression.orelse, path))
            yield wanted.on(expression.test, (), self._of_test(role))
        elif role.is_direct and (native := _native_call(function, expression, self._packages)):
            self.native = self.native or native
        else:
            self._not_variables |= _bound_names(expression)
            is_part_of_flag = self._result.is_flag and _is_logic(expression)
            for operand in _operands(function, expression):
                yield wanted.on(operand, (), role if is_part_of_flag else role.as_operand())

    def _callees(self, wanted: Dependency) -> list[Function]:
        """The functions that an expression may run, if their lines belong in the slice."""
        function, statement, expression, *_ = wanted
        callee = function.callee(statement, expression)
        found = [callee] if callee else tables.callees(function, statement, expression)
        named = getattr(expression, "func", expression)
        if not found and isinstance(named, ast.Attribute) and self._holds_result(wanted, named):
            found = list(_of_held_objects(wanted, named))
        return [shown for callee in found if (shown := self._shown(wanted, callee))]

    def _shown(self, wanted: Dependency, callee: Function) -> Function | None:
        if stack.is_added_by_make(callee):
            return stack.outermost(callee.this, callee.node.name)
        if not functions.is_own(callee, self._packages) or functions.RENDERING.search(callee.node.name):
            return None
        if not wanted.role.is_condition:
            return callee
        is_helper = callee.this is UNKNOWN or callee.this is wanted.function.this
        return callee if is_helper and len(callee.statements) <= SHORT_FUNCTION else None

    def _returned(self, function: Function, path: AccessPath, role: Role) -> Iterator[Dependency]:
        for statement in function.statements:
            if isinstance(statement, ast.Return) and statement.value:
                yield from self._keep(Dependency(function, statement, statement.value, path, role))

    def _stored(self, step: Function, variable: str) -> Iterator[Dependency]:
        """For a `step` that leaves its result in an attribute."""
        yield from self._all_written(self._attributes_of(step).written_in("step", variable), (), Role(is_direct=True))

    def _name(self, wanted: Dependency, name: str) -> Iterator[Dependency]:
        """A local name leads to its writes, or to the caller's argument. Any other may be a constant."""
        function, statement, expression, path, role = wanted
        if expression in self._not_variables:
            return
        if function.is_this(expression):  # it was handed to a helper, which reads an attribute of it
            if path and writes.is_attribute(path[0]):
                yield wanted.on(ast.Attribute(expression, str(path[0])[1:], ast.Load()), path[1:])
            return
        if not function.is_local(name):
            self.settings.append(wanted)
            return
        found, from_caller = writes.reaching(function, statement, name)
        found = [write for write in found if write.affects(path)]
        if not role.is_direct and self._stops_at(function, name):
            if len(found) == 1:  # it says what the name means, which several updates would not
                yield from self._written(function, found[0], path, role.as_condition(1))
            return
        for write in found:
            yield from self._written(function, write, path, role)
        # The arguments of `step` and `reset` are just the action, the seed and the options.
        if from_caller and (site := function.caller) and function.node.name not in stack.METHODS:
            yield from (Dependency(site.function, site.statement, given, path, role) for given in function.given(name))

    def _attribute(self, wanted: Dependency, variable: str) -> Iterator[Dependency]:
        """An attribute leads to its writes in this `step` or `reset`.

        It leads to all of its writes if it is a table of results, as `self.P` is, or stores the result or a term of it.
        """
        result, path, role = self._result, wanted.path, wanted.role
        attributes = self._attributes_of(wanted.function)
        if is_setting := attributes.is_setting(variable, path):
            self.settings.append(wanted)
        if role.is_condition or self._stops_at(wanted.function, variable):
            return
        found = attributes.written_in(result.method, variable)
        is_table = role.is_direct and bool(path) and not any(map(writes.is_attribute, path))
        stores_result = not is_setting and not path and (role.is_direct or result.is_named_in(variable))
        # An observation's state is written by other methods too, but those writes explain other observations.
        looks_elsewhere = (is_table and not found) if result.is_observation else (is_table or stores_result)
        if looks_elsewhere:
            found += [pair for pair in attributes.written_anywhere(variable) if not _only_starts(*pair)]
        yield from self._all_written(found, path, role)

    def _all_written(self, found: list[tuple[Function, Write]], path: AccessPath, role: Role) -> Iterator[Dependency]:
        for function, write in found:
            if write.affects(path):
                yield from self._written(function, write, path, role)
                for site in function.callers:  # it is run for its effect, so the conditions of its calls matter
                    yield from self._keep(Dependency(site.function, site.statement, _NO_VALUE, (), role))

    def _holds_result(self, wanted: Dependency, attribute: ast.Attribute) -> bool:
        """Whether a member of another object, such as `player.reward`, is the result or a term of it."""
        is_known = wanted.function.value(attribute.value) is not UNKNOWN
        is_result = wanted.role.is_direct and is_known and not wanted.path and not self._result.is_observation
        return not wanted.role.is_condition and (is_result or self._result.is_named_in(attribute.attr))

    def _attribute_of_other(self, wanted: Dependency, attribute: ast.Attribute) -> Iterator[Dependency]:
        """It leads to what this `step` or `reset` stores in such an object, and to what the object stores itself."""
        function, variable = wanted.function, f".{attribute.attr}"
        found = self._attributes_of(function).written_into_others(self._result.method, variable)
        for holder in _holders(function, attribute):
            written = Attributes(holder).written_anywhere(variable)
            found += [pair for pair in written if pair[0].this is holder and pair[0].node.name not in _STARTS]
        for writer, write in found:
            yield from self._written(writer, write, wanted.path, wanted.role)

    def _written(self, function: Function, write: Write, path: AccessPath, role: Role) -> Iterator[Dependency]:
        yield from self._keep(Dependency(function, write.statement, write.value, write.source_of(path), role))
        for node in syntax.nodes(write.statement):
            if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
                yield Dependency(function, write.statement, node.slice, (), role.as_condition(1))

    def _keep(self, wanted: Dependency) -> Iterator[Dependency]:
        """Adds a statement to the slice, and gives what it depends on: its value, and the conditions around it."""
        function, statement, expression, path, role = wanted
        if role.depth_left == 0 or not self._add(function, statement):
            return
        if role.depth_left is not None:
            role = role.as_condition(role.depth_left - 1)
        yield wanted.on(expression, path, role)
        # Outside the method, conditions only tell how a table was laid out, which is beside the point.
        of_test = self._of_test(role) if function.runs_in(self._result.method) else role.as_condition(0)
        for parent, block, child in function.file.enclosing(statement):
            for guard in filter(_skips_the_rest, block[: block.index(child)]):
                yield from self._keep(Dependency(function, guard.body[-1], _NO_VALUE, (), role))
            if isinstance(block[-1], ast.Continue | ast.Break):  # without it, the lines below would seem to run too
                self._add(function, block[-1])
            if condition := _condition(parent):
                yield Dependency(function, parent, condition, (), of_test)

    def _add(self, function: Function, statement: ast.stmt) -> bool:
        """False if there is no room for the statement."""
        function = next((known for known in self.statements if known.node is function.node), function)
        if statement not in self.statements.get(function, ()):
            if self.statements and self._lines + len(syntax.own_lines(statement)) > MAX_LINES:
                self.cut = True
                return False
            self._lines += len(syntax.own_lines(statement))
            self.statements.setdefault(function, set()).add(statement)
        return True

    def _of_test(self, role: Role) -> Role:
        """The role of a test that decides whether a value is used."""
        return role if self._result.is_flag and role.is_direct else role.as_condition()

    def _stops_at(self, function: Function, variable: str) -> bool:
        """Whether a variable is state, whose updates are no part of the result's formula."""
        if self._result.is_observation or self._result.is_named_in(variable):
            return False
        return self._attributes_of(function).is_state(function, variable)

    def _attributes_of(self, function: Function) -> Attributes:
        return self._attributes.setdefault(id(function.this), Attributes(function.this))


def _holders(function: Function, attribute: ast.Attribute) -> list[Any]:
    """The object whose member is read. Where only a run would tell, those that `self` holds and that have one."""
    holder = function.value(attribute.value)
    possible = live.held(function.this) if holder is UNKNOWN else [holder]
    return [found for found in possible if live.member(found, attribute.attr) is not UNKNOWN]


def _of_held_objects(wanted: Dependency, attribute: ast.Attribute) -> Iterator[Function]:
    """What `player.reward()`, or the property `player.reward`, may run."""
    for holder in _holders(wanted.function, attribute):
        member = live.member(holder, attribute.attr)
        if attribute is wanted.expression:
            member = member.method if type(member) is live.Getter else None
        if callee := wanted.function.calling(wanted.statement, wanted.expression, functions.read(member)):
            yield callee


def _condition(parent: ast.stmt) -> ast.expr | None:
    """What decides whether, or how often, the statements within one run."""
    return getattr(parent, "test", None) or getattr(parent, "iter", None) or getattr(parent, "subject", None)


def _skips_the_rest(statement: ast.stmt) -> TypeGuard[ast.If]:
    """Whether it is `if ...: continue` or `break`, which decides whether the lines below it run."""
    return isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Continue | ast.Break)


def _is_logic(expression: ast.expr) -> bool:
    """Whether an expression only joins truth values."""
    match expression:
        case ast.BoolOp() | ast.UnaryOp(ast.Not()) | ast.Call(ast.Name("bool")):
            return True
    return False


def _operands(function: Function, node: ast.AST) -> list[ast.expr]:
    """The expressions that one is computed from. A method that can't be followed may use all of its object."""
    found = []
    for child in ast.iter_child_nodes(node):
        found += [child] if isinstance(child, ast.expr) else _operands(function, child)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and not function.is_this(node.func.value):
        found[0] = node.func.value
    return found


def _bound_names(expression: ast.expr) -> set[ast.AST]:
    """The uses of the names that a comprehension or a lambda binds, which are not the function's variables."""
    if isinstance(expression, ast.Lambda):
        bound = {parameter.arg for parameter in expression.args.args}
    else:
        bound = {name for loop in getattr(expression, "generators", []) for name in syntax.names(loop.target)}
    return {node for node in ast.walk(expression) if getattr(node, "id", None) in bound} if bound else set()


def _only_starts(function: Function, write: Write) -> bool:
    """Whether a write only gives an attribute its empty start, as `self.total = 0` in `reset` does."""
    is_empty = not any(isinstance(node, ast.Constant) and node.value for node in ast.walk(write.value))
    return function.node.name in _STARTS and not write.into and is_empty


def _native_call(function: Function, expression: ast.expr, packages: set[str]) -> str | None:
    """What an expression calls, if that is compiled code of the env's packages or of an object that it holds."""
    if not isinstance(expression, ast.Call):
        return None
    called = function.value(expression.func)
    if called is UNKNOWN or not callable(called) or isinstance(called, type) or hasattr(called, "__code__"):
        return None
    if functions.read(live.member(called, "__call__")):
        return None
    owner = getattr(called, "__objclass__", called)
    module = getattr(owner, "__module__", None) or type(getattr(called, "__self__", called)).__module__
    is_held = any(map(function.is_this, ast.walk(expression.func)))
    is_simulator = (is_held or module.partition(".")[0] in packages) and not live.is_library(module)
    return ast.unparse(expression.func) if is_simulator or module == "ctypes" else None
