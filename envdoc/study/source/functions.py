"""Joins a function's source to the live objects that its names stand for, so that its calls can be followed."""

import ast
import dataclasses
import functools
import inspect
import os
import re
from collections import ChainMap
from collections.abc import Callable, Mapping
from types import CellType, FunctionType, MethodType
from typing import Any, NamedTuple, ParamSpec, TypeVar

from envdoc import paths
from envdoc.study.source import live, syntax
from envdoc.study.source.live import UNKNOWN, Getter

Given = ParamSpec("Given")
Read = TypeVar("Read")
STRICT = "ENVDOC_STRICT_READERS"  # an environment variable, so that it holds in workers too
MAX_FUNCTIONS = 300
RENDERING = re.compile(r"(^|_)(render|viewer|display|blit)|^_?draw$", re.IGNORECASE)


class CallSite(NamedTuple):
    """Where a function was called from."""

    function: "Function"
    statement: ast.stmt
    use: ast.AST  # the call, or the attribute whose reading runs a property
    arguments: list[ast.expr]  # those given by position, without `self`


@dataclasses.dataclass(frozen=True, eq=False)
class Function:
    """A function's source, as one object runs it from one call."""

    node: ast.FunctionDef
    file: syntax.SourceFile
    name: str  # with its class
    scope: Mapping[str, Any]  # its module's names, and those of its closure
    this: Any = UNKNOWN  # what its first parameter stands for
    caller: CallSite | None = None
    variables: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # its local ones, where a run showed them

    @functools.cached_property
    def parameters(self) -> list[str]:
        """Those that can be given by position."""
        return [parameter.arg for parameter in (*self.node.args.posonlyargs, *self.node.args.args)]

    @property
    def keywords(self) -> list[str]:
        """The parameters that can be given by name."""
        return [parameter.arg for parameter in (*self.node.args.args, *self.node.args.kwonlyargs)]

    @property
    def statements(self) -> list[ast.stmt]:
        return syntax.statements(self.node)

    @property
    def nodes(self) -> list[ast.AST]:
        """Every node of its statements' expressions."""
        return [node for _, node in syntax.walk(self.node)]

    @property
    def module(self) -> str:
        return str(self.scope.get("__name__"))

    @property
    def key(self) -> tuple[ast.FunctionDef, int]:
        """What is the same for each call of one object's method."""
        return self.node, id(self.this)

    @property
    def callers(self) -> list[CallSite]:
        """The calls that led here, from the last."""
        return [self.caller, *self.caller.function.callers] if self.caller else []

    @functools.cached_property
    def callees(self) -> list["Function"]:
        """The functions and properties that it runs, once for each place where it does."""
        return [callee for statement, node in syntax.walk(self.node) if (callee := self.callee(statement, node))]

    def runs_in(self, method: str) -> bool:
        """Whether it is a method of this name, or was reached from one."""
        return self.node.name == method or any(site.function.node.name == method for site in self.callers)

    def is_local(self, name: str) -> bool:
        return name in _local_names(self.node)

    def is_this(self, expression: ast.AST) -> bool:
        """Whether an expression is `self`."""
        return self.this is not UNKNOWN and isinstance(expression, ast.Name) and [expression.id] == self.parameters[:1]

    def value(self, expression: ast.AST) -> Any:
        """The live object that a name stands for, or a chain such as `self.config["speed"]`."""
        match expression:
            case ast.Name(name):
                if self.is_this(expression):
                    return self.this
                return self.variables.get(name, UNKNOWN if self.is_local(name) else self.scope.get(name, UNKNOWN))
            case ast.Attribute(ast.Call(ast.Name("super"), arguments), name):
                after = self.value(arguments[0]) if arguments else self.scope.get("__class__")
                return live.inherited(self.this, after, name)
            case ast.Attribute(holder, name):
                return live.member(self.value(holder), name)
            case ast.Subscript(holder, ast.Constant(key)) if type(table := self.value(holder)) is dict:
                return table.get(key, UNKNOWN)
        return UNKNOWN

    def callee(self, statement: ast.stmt, use: ast.AST) -> "Function | None":
        """The function that a call, or the reading of a property, runs."""
        if isinstance(use, ast.Attribute) and type(getter := self.value(use)) is Getter:
            return self.calling(statement, use, read(getter.method))
        if isinstance(use, ast.Call):
            return self.calling(statement, use, self._nested(use.func) or read(self.value(use.func)))
        return None

    def calling(self, statement: ast.stmt, use: ast.AST, found: "Function | None") -> "Function | None":
        """Another function, as this one runs it from here."""
        if not found:
            return None
        this, arguments = found.this, getattr(use, "args", [])
        if this is UNKNOWN and arguments and self.is_this(arguments[0]):  # as in Base.step(self, action)
            this, arguments = self.this, arguments[1:]
        return dataclasses.replace(found, this=this, caller=CallSite(self, statement, use, arguments))

    def given(self, name: str) -> list[ast.expr]:
        """What the caller gave for a parameter."""
        if not self.caller:
            return []
        parameters = self.parameters if self.this is UNKNOWN else self.parameters[1:]
        by_name = {keyword.arg: keyword.value for keyword in getattr(self.caller.use, "keywords", [])}
        found = (dict(zip(parameters, self.caller.arguments, strict=False)) | by_name).get(name)
        return [found] if found else []

    def _nested(self, called: ast.expr) -> "Function | None":
        """The function of this name that is defined within this one."""
        for node in self.node.body:
            if isinstance(node, ast.FunctionDef) and node.name == getattr(called, "id", None):
                return Function(node, self.file, f"{self.name}.{node.name}", self.scope)
        return None


def attempt(reader: Callable[Given, Read], *arguments: Given.args, **keywords: Given.kwargs) -> Read | None:
    """What a reader finds, or None if it raises: a bug of ours must not fail a user's env. Tests set `STRICT`."""
    try:
        return reader(*arguments, **keywords)
    except Exception:
        if os.environ.get(STRICT):
            raise
        return None


def read(target: Any) -> Function | None:
    """A function or a bound method, with its source. None for a library's, and where there is none."""
    this = UNKNOWN
    if type(target) is functools.partial:
        target = target.func
    if type(target) is MethodType:
        this, target = target.__self__, target.__func__
    if "__wrapped__" in live.attributes(target):
        target = inspect.unwrap(target)
    if type(target) is not FunctionType or live.is_python_or_numpy(target.__module__):
        return None
    if live.is_library(target.__module__) and target.__name__ not in ("step", "reset"):  # those lead on to an env's
        return None
    file = syntax.parse(target.__code__.co_filename)
    node = file.definition(target.__code__) if file else None
    if not file or not node:
        return None
    cells = zip(target.__code__.co_freevars, target.__closure__ or (), strict=True)
    closure = {name: _contents(cell) for name, cell in cells}
    scope = ChainMap(closure, target.__globals__) if closure else target.__globals__
    return Function(node, file, target.__qualname__.replace(".<locals>", ""), scope, this)


def reachable(start: list[Function], follows: Callable[[Function], bool]) -> list[Function]:
    """The functions, and those that they call in turn, nearest first. Rendering is left out."""
    found, seen = list(start), {function.key for function in start}
    for function in found:
        for callee in function.callees if len(found) < MAX_FUNCTIONS else []:
            if callee.key not in seen and not RENDERING.search(callee.node.name) and follows(callee):
                seen.add(callee.key)
                found.append(callee)
    return found


def methods(cls: type) -> list[Function]:
    """The methods and properties that a class has from its own bases, overridden ones too."""
    return [method for base in live.own_bases(cls) for method in defined_in(base)]


@functools.cache
def defined_in(cls: type) -> list[Function]:
    return [function for method in live.functions_of(cls) if (function := read(method))]


def is_own(function: Function, packages: set[str]) -> bool:
    """Whether a function is in one of an env's packages or in the user's project, and not in a dependency."""
    return function.module.partition(".")[0] in packages or not paths.is_installed(function.file.path)


def _contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # a name that was never given a value
        return UNKNOWN


@functools.cache
def _local_names(node: ast.FunctionDef) -> set[str]:
    parameters = {parameter.arg for parameter in ast.walk(node.args) if isinstance(parameter, ast.arg)}
    names = (part for _, part in syntax.walk(node))
    return parameters | {name.id for name in names if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)}
