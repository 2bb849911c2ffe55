"""Finds the arguments that an env takes through `**kwargs`, those that it fixes, and its suite's own `make`."""

import ast
import contextlib
import inspect
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import WrapperDescriptorType
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, load_env_creator

from envdoc.study.source import classes, functions, live, refusals, syntax, writes
from envdoc.study.source.functions import Function
from envdoc.study.source.live import UNKNOWN
from envdoc.study.values import literal, optional

MAX_DEPTH = 12
RECORDERS = (gym.utils.EzPickle.__init__, gym.utils.RecordConstructorArgs.__init__)  # they keep a copy, and use none


@dataclass
class Accepted:
    """The keywords that something takes."""

    named: dict[str, str | None] = field(default_factory=dict)  # with their defaults
    any_other: bool = False


def passed_on(creator: Any, env: Any) -> Accepted:
    """What a class or factory takes beyond its own named arguments. `env` is the unwrapped env that it made."""
    accepted = _KwargsFollower(env).accepted_by(creator, depth=0, given=frozenset())
    own = classes.defaults(creator)
    return Accepted({name: default for name, default in accepted.named.items() if name not in own}, accepted.any_other)


def fixed(env: Any) -> dict[str, str]:
    """The constants that an unwrapped env's class gives to its bases, as in `super().__init__(size=8)`."""
    start = functions.read(live.member(env, "__init__"))

    def is_of_a_base(function: Function) -> bool:
        is_always_run = all(site.statement in site.function.node.body for site in function.callers)
        return function.node.name == "__init__" and function.this is env and is_always_run

    found: dict[str, str] = {}
    for base in functions.reachable([start] if start else [], is_of_a_base):
        if not (site := base.caller):
            continue
        by_name = [keyword.arg for keyword in getattr(site.use, "keywords", []) if keyword.arg]
        for name in (*base.keywords, *by_name):
            for given in base.given(name):
                if (value := _constant(site.function, given)) is not UNKNOWN:
                    found.setdefault(name, literal(value))
    return found


def creator_of(env: Any) -> Any:
    """The class or factory that an unwrapped env is registered with, if it is."""
    return _entry_point(spec) if isinstance(spec := optional(env, "spec"), EnvSpec) else None


def suite_make(creator: Any) -> str | None:
    """The suite's own `make`, if it has one that hands an id to `gym.make` and returns that env as it is."""
    package = str(getattr(creator, "__module__", "")).partition(".")[0]
    candidate = live.member(sys.modules.get(package), "make")
    make = None if candidate is gym.make else functions.read(candidate)
    if not make:
        return None
    values: list[ast.expr | None] = []
    for statement in make.statements:
        match statement:
            case ast.Return(ast.Name(name)):
                values += [write.value for write in writes.assignments_to(make, statement, name)] or [None]
            case ast.Return(value):
                values.append(value)

    def is_plain_make(value: ast.expr | None) -> bool:
        if not isinstance(value, ast.Call) or make.value(value.func) is not gym.make:
            return False
        return [ast.unparse(given) for given in value.args[:1]] == make.parameters[:1]

    return f"{package}.make" if values and all(map(is_plain_make, values)) else None


class _KwargsFollower:
    """Follows `**kwargs` forwards, from call to call, to the parameters that take them."""

    def __init__(self, env: Any) -> None:
        self._env = env

    def accepted_by(self, target: Any, depth: int, given: frozenset[str]) -> Accepted:
        """`given` are the keywords that the calls on the way have added."""
        if target is UNKNOWN or depth > MAX_DEPTH or not callable(target):
            return Accepted(any_other=True)
        if isinstance(target, type):
            this = self._env if target in type(self._env).__mro__ else _blank(target)  # a TypedDict bars isinstance
            target = live.bound(live.member(target, "__init__"), this)
        if target is object.__init__:
            return Accepted()
        if type(target) is WrapperDescriptorType:  # a native class, such as dict, whose signature says nothing
            return Accepted(any_other=True)
        function, named = functions.read(target), classes.defaults(target)
        if function and given:
            named = {name: default for name, default in named.items() if not refusals.refuses(function, name, given)}
        if not _takes_kwargs(target):
            return Accepted(named)
        if not function or not function.node.args.kwarg:
            return Accepted(named, any_other=True)
        further = self._through(function, function.node.args.kwarg.arg, depth, given - {*function.keywords})
        added = {name: default for name, default in further.named.items() if name not in function.keywords}
        return Accepted(named | added, further.any_other)

    def _through(self, function: Function, kwargs: str, depth: int, given: frozenset[str]) -> Accepted:
        """What a function's `**kwargs` take: what it reads from them, and what all of its callees accept."""
        calls = [node for node in function.nodes if isinstance(node, ast.Call) and _hands_on(function, node, kwargs)]
        ends = [self._at_call(function, call, depth, given) for call in calls]
        taken = {keyword.arg for call in calls for keyword in call.keywords} | _overwritten(function, kwargs)
        named = {
            name: default
            for end in ends
            for name, default in end.named.items()
            if all(other.any_other or name in other.named for other in ends)
        }
        named |= dict(self._read_from(function, kwargs))
        kept = {name: default for name, default in named.items() if name not in taken}
        return Accepted(kept, all(end.any_other for end in ends))

    def _at_call(self, function: Function, call: ast.Call, depth: int, given: frozenset[str]) -> Accepted:
        """What a callee accepts, less what the call gives by position."""
        target, listed = function.value(call.func), call.args
        given |= {keyword.arg for keyword in call.keywords if keyword.arg and _is_set(function, keyword.value)}
        if target is gym.make and listed and (spec := gym.registry.get(getattr(listed[0], "value", ""))):
            made = self.accepted_by(_entry_point(spec), depth + 1, given)
            made.named |= {name: literal(value) for name, value in spec.kwargs.items()}
            return made
        if target is gym.make:
            target = UNKNOWN
        elif inspect.isfunction(target) and listed and function.is_this(listed[0]):  # as in Base.__init__(self)
            target, listed = live.bound(target, function.this), listed[1:]
        accepted = self.accepted_by(target, depth + 1, given)
        by_position = sum(not isinstance(argument, ast.Starred) for argument in listed)
        return Accepted(dict(list(accepted.named.items())[by_position:]), accepted.any_other)

    def _read_from(self, function: Function, kwargs: str) -> Iterator[tuple[str, str]]:
        """The keys in calls such as `kwargs.pop("size", 5)`, each with its default."""
        for node in function.nodes:
            match node:
                case ast.Call(
                    ast.Attribute(ast.Name(holder), "get" | "pop" | "setdefault"), [ast.Constant(key), *rest]
                ):
                    if holder == kwargs and isinstance(key, str):
                        yield key, self._default(function, rest[0]) if rest else "None"

    def _default(self, function: Function, expression: ast.expr) -> str:
        value = function.value(expression)
        return ast.unparse(expression) if value is UNKNOWN else literal(value)


def _constant(function: Function, expression: ast.expr) -> Any:
    """The value of a literal, or of a name that stands for a number or a text."""
    with contextlib.suppress(ValueError, TypeError):
        return ast.literal_eval(expression)
    value = function.value(expression)
    is_of_a_module = isinstance(expression, ast.Name)  # an attribute may have changed since the call
    return value if is_of_a_module and isinstance(value, int | float | str) else UNKNOWN


def _is_set(function: Function, value: ast.expr) -> bool:
    """Whether an argument is given a value, and not just None or a parameter that is None unless it is given."""
    parameters = function.node.args
    with_defaults = [
        *zip(parameters.args[::-1], parameters.defaults[::-1], strict=False),
        *zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True),
    ]
    defaults = {parameter.arg: default for parameter, default in with_defaults if default}
    return bool(_constant(function, defaults.get(getattr(value, "id", ""), value)))


def _entry_point(spec: EnvSpec) -> Any:
    """None if it can't be imported, as when it needs a package that this env does without."""
    entry = spec.entry_point or spec.vector_entry_point
    try:
        return load_env_creator(entry) if isinstance(entry, str) else entry
    except Exception:  # the import runs other people's code, so this is no bug of ours
        return None


def _blank(cls: type) -> Any:
    """An instance that was never set up, which is enough to find what `super()` means in its methods."""
    try:
        return UNKNOWN if hasattr(cls, "__del__") else object.__new__(cls)
    except TypeError:  # a native or abstract class
        return UNKNOWN


def _takes_kwargs(target: Any) -> bool:
    try:
        return any(
            parameter.kind is parameter.VAR_KEYWORD for parameter in inspect.signature(target).parameters.values()
        )
    except (TypeError, ValueError):
        return True


def _hands_on(function: Function, call: ast.Call, kwargs: str) -> bool:
    """Whether a call gives `**kwargs` to something that uses them."""
    target = function.value(call.func)
    spreads = any(keyword.arg is None and getattr(keyword.value, "id", None) == kwargs for keyword in call.keywords)
    return spreads and getattr(target, "__func__", target) not in RECORDERS


def _overwritten(function: Function, kwargs: str) -> set[Any]:
    """The keys that a function always sets itself: `kwargs["size"] = 5`, or `kwargs.update(size=5)`."""
    found: set[Any] = set()
    for statement in function.node.body:
        match statement:
            case ast.Assign([ast.Subscript(ast.Name(holder), ast.Constant(key))], value) if holder == kwargs:
                if not any(getattr(node, "id", None) == kwargs for node in ast.walk(value)):
                    found.add(key)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(holder), "update"), [], keywords)) if holder == kwargs:
                found |= {keyword.arg for keyword in keywords if kwargs not in syntax.names(keyword.value)}
    return found
