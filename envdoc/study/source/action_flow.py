"""Follows the action forwards through `step` and its helpers, for as long as nothing changes it.

An expression that holds the action, or some of it, is given a *shape*: dicts and tuples as in the action itself, with
a set of places for each number. The set has several where a loop takes the parts in turn. Any other has None.
"""

import ast
import dataclasses
import enum
from collections.abc import Iterator
from typing import Any, NamedTuple

from gymnasium import Env, spaces

from envdoc.study.source import functions, live, syntax, writes
from envdoc.study.source.functions import Function

MAX_DEPTH = 6  # of calls
MAX_SIZE = 256  # of an array whose numbers are told apart
_METHODS = ("item", "copy", "astype", "tolist", "flatten", "ravel", "squeeze")
_FUNCTIONS = (*writes.CONVERSIONS, "int32", "int64", "squeeze")


class Place(NamedTuple):
    """One number of an action."""

    key: str  # of its feature
    row: int
    is_continuous: bool


Shape = frozenset[Place] | tuple["Shape", ...] | dict[Any, "Shape"] | None


@dataclasses.dataclass(frozen=True)
class Flow:
    """One call of a function that is given the action, or some of it."""

    function: Function
    parameters: dict[str, Shape]
    _known: dict[ast.expr, Shape] = dataclasses.field(default_factory=dict)

    def places(self, statement: ast.stmt, expression: ast.expr) -> frozenset[Place]:
        """The places that an expression may stand for, if it is one number of the action."""
        return as_number(self.shape(statement, expression))

    def shape(self, statement: ast.stmt, expression: ast.expr) -> Shape:
        if expression not in self._known:
            self._known[expression] = None  # a loop may lead back here
            self._known[expression] = self._shape(statement, expression)
        return self._known[expression]

    def written(self, write: writes.Write) -> Shape:
        """What a write leaves in its variable."""
        if isinstance(write.statement, ast.For):
            return self._looped(write.statement, write.value, write.out_of[1:])
        if not write.replaces:
            return None
        if isinstance(write.value, ast.Tuple) and write.out_of:  # as in `a, b = action[0], 2 * action[1]`
            parts = writes.select(write.value, write.out_of) or []
            return _within(self.shape(write.statement, parts[0][0]), parts[0][1]) if len(parts) == 1 else None
        return _within(self.shape(write.statement, write.value), write.out_of)

    def calls(self, statement: ast.stmt, call: ast.AST) -> Iterator["Flow"]:
        """Where a call hands the action on."""
        if not isinstance(call, ast.Call) or len(self.function.callers) >= MAX_DEPTH:
            return
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        shapes = {argument: self.shape(statement, argument) for argument in arguments}
        if not any(shapes.values()) or any(isinstance(argument, ast.Starred) for argument in arguments):
            return
        callee = self.function.callee(statement, call)
        if callee and not functions.RENDERING.search(callee.node.name):
            yield Flow(callee, {name: shapes[given] for name in callee.keywords for given in callee.given(name)})

    def _shape(self, statement: ast.stmt, expression: ast.expr) -> Shape:
        match expression:
            case ast.Name():
                return self._variable(statement, expression)
            case ast.Attribute(holder, "value"):  # of an enum's member
                return self.shape(statement, holder)
            case ast.Subscript(holder, index) if whole := self.shape(statement, holder):
                return _within(whole, (self._key(statement, index),))
            case ast.ListComp(item, [ast.comprehension(ifs=[])]) if each := self.places(statement, item):
                whole = self.shape(statement, expression.generators[0].iter)
                return whole if _each(whole) == each else None
            case ast.Call():
                return self._result(statement, expression)
        return None

    def _variable(self, statement: ast.stmt, name: ast.Name) -> Shape:
        for node in reversed(syntax.nodes(statement)):  # the innermost comprehension first
            if isinstance(node, ast.Lambda) and name in ast.walk(node):
                return None
            for loop in getattr(node, "generators", []):
                paths = [path for target, path in writes.unpacked(loop.target) if ast.unparse(target) == name.id]
                if paths and name in ast.walk(node) and name not in ast.walk(loop.iter):
                    return self._looped(statement, loop.iter, paths[0])
        found, may_be_as_given = writes.reaching(self.function, statement, name.id)
        shapes = [self.written(write) for write in found if not self._only_mends(write)]
        return _agreed([*shapes, self.parameters.get(name.id)] if may_be_as_given else shapes)

    def _only_mends(self, write: writes.Write) -> bool:
        """Whether a write puts a constant in the place of an action that is outside its space."""
        guard = self.function.file.parents.get(write.statement)
        is_constant = write.replaces and isinstance(write.value, ast.Constant)
        return is_constant and isinstance(guard, ast.If) and "action_space" in ast.unparse(guard.test)

    def _looped(self, statement: ast.stmt, items: ast.expr, path: writes.AccessPath) -> Shape:
        """A part of what a loop takes from `items` in each round."""
        match items, path:
            case ast.Call(ast.Name("zip"), zipped), (int(index), *rest) if index < len(zipped):
                return self._looped(statement, zipped[index], tuple(rest))
            case ast.Call(ast.Name("enumerate"), [counted, *_]), (1, *rest):
                return self._looped(statement, counted, tuple(rest))
            case ast.Call(ast.Attribute(holder, "items")), (1, *rest):
                return _within(self.shape(statement, holder), (writes.ANY, *rest))
            case ast.Call(ast.Attribute(holder, "values")), _:
                return _within(self.shape(statement, holder), (writes.ANY, *path))
        whole = self.shape(statement, items)
        return _within(whole, (writes.ANY, *path)) if isinstance(whole, tuple) else None

    def _key(self, statement: ast.stmt, index: ast.expr) -> object:
        """What a subscript picks. A loop's variable picks each part in turn."""
        if isinstance(index, ast.Name) and self.function.is_local(index.id):
            found, may_be_as_given = writes.reaching(self.function, statement, index.id)
            is_counter = not may_be_as_given and all(_counts_all(write) for write in found)
            return writes.ANY if is_counter else None
        try:
            if isinstance(index, ast.Slice):
                return slice(*(end and ast.literal_eval(end) for end in (index.lower, index.upper, index.step)))
            return ast.literal_eval(index)
        except ValueError:
            return self.function.value(index) if ast.unparse(index).rpartition(".")[2].isupper() else None

    def _result(self, statement: ast.stmt, call: ast.Call) -> Shape:
        """What a call gives back of the action: a conversion keeps it, and so may a helper that only checks it."""
        for flow in self.calls(statement, call):
            returns = [found for found in flow.function.statements if isinstance(found, ast.Return)]
            return _agreed([flow.shape(found, found.value) if found.value else None for found in returns])
        name = syntax.called_name(call)
        method_of = self.shape(statement, call.func.value) if isinstance(call.func, ast.Attribute) else None
        converted = method_of or (self.shape(statement, call.args[0]) if call.args else None)
        if name == "clip":  # a clipped force is still that force, but a clipped choice is another choice
            return converted if all(place.is_continuous for place in _all_places(converted)) else None
        if name in ("item", "int", "float"):
            return as_number(converted) or None
        is_enum = isinstance(self.function.value(call.func), enum.EnumMeta)
        return converted if is_enum or name in (_METHODS if method_of else _FUNCTIONS) else None


def flows(env: Any) -> list[Flow]:
    """An unwrapped env's `step`, and each call from there that hands on the action."""
    step = functions.read(live.bound(live.member(type(env), "step"), env))  # an experiment may have covered the env's
    if not step or len(step.parameters) < 2 or not isinstance(env, Env):  # a vector env takes a batch
        return []
    found = [Flow(step, {step.parameters[1]: _shape_of(env.action_space, "action")})]
    for flow in found:
        for statement, node in syntax.walk(flow.function.node) if len(found) < functions.MAX_FUNCTIONS else []:
            found += flow.calls(statement, node)
    return found


def as_number(shape: Shape) -> frozenset[Place]:
    """The places of a single number, which an array of one is too. Empty for anything else."""
    if isinstance(shape, tuple) and len(shape) == 1:
        return as_number(shape[0])
    return shape if isinstance(shape, frozenset) else frozenset()


def _shape_of(space: spaces.Space[Any], key: str) -> Shape:
    match space:
        case spaces.Dict():
            return {name: _shape_of(part, f"{key}.{name}") for name, part in space.items()}
        case spaces.Tuple():
            return tuple(_shape_of(part, f"{key}.{index}") for index, part in enumerate(space))
        case spaces.Discrete():
            return frozenset([Place(key, 0, is_continuous=False)])
        case spaces.Space(shape=(int(size),)) if size <= MAX_SIZE:
            return tuple(frozenset([Place(key, row, isinstance(space, spaces.Box))]) for row in range(size))
    return None


def _within(shape: Any, path: writes.AccessPath) -> Shape:
    for key in path:
        try:
            shape = _each(shape) if key is writes.ANY else shape[key]
        except (TypeError, LookupError):
            return None
    return shape  # type: ignore[no-any-return]


def _parts(shape: Shape) -> list[Shape]:
    return list(shape.values()) if isinstance(shape, dict) else list(shape) if isinstance(shape, tuple) else []


def _each(shape: Shape) -> Shape:
    """What stands for each part in turn, if the parts are alike."""
    parts = _parts(shape)
    if parts and all(isinstance(part, frozenset) for part in parts):
        return _all_places(shape)
    arrays = [part for part in parts if isinstance(part, tuple)]
    if len(arrays) == len(parts) and len(set(map(len, arrays))) == 1:
        return tuple(map(_each, zip(*arrays, strict=True)))
    return None


def _all_places(shape: Shape) -> frozenset[Place]:
    return shape if isinstance(shape, frozenset) else frozenset().union(*map(_all_places, _parts(shape)))


def _agreed(shapes: list[Shape]) -> Shape:
    return shapes[0] if shapes and all(shape == shapes[0] for shape in shapes) else None


def _counts_all(write: writes.Write) -> bool:
    """Whether a write is that of a loop over all agents or parts, and not over the first few or some other span."""
    match write.statement, write.value:
        case ast.For(), ast.Call(ast.Name("range"), limits):
            return len(limits) == 1 and not isinstance(limits[0], ast.Constant | ast.BinOp)
    return isinstance(write.statement, ast.For)
