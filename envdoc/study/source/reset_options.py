"""Finds the keys that an env's `reset` reads from its `options`."""

import ast
from collections.abc import Iterator

from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import stack, syntax
from envdoc.study.source.functions import Function

MAX_DEPTH = 16
_COPIES = ("dict", "copy", "deepcopy")
_TESTS = ("isinstance", "len", "bool", "print")


class _CannotFollow(Exception):
    """The options go somewhere that can't be followed."""


def keys_read(env: AnyEnv) -> list[str] | None:
    """None unless every use of the options could be followed, so that a key outside the list surely does nothing."""
    try:
        return sorted(set(_by_keyword(stack.outermost(env, "reset"), "options", 0)))
    except _CannotFollow:
        return None


def _by_keyword(function: Function | None, keyword: str, depth: int) -> Iterator[str]:
    """The keys that a function reads from the dict that it is given under a keyword."""
    if function and stack.is_added_by_make(function):
        function = stack.outermost(function.this, "reset")
    if not function or depth > MAX_DEPTH:
        raise _CannotFollow
    if keyword in function.keywords:
        yield from _Uses(function, depth).keys(keyword)
    elif function.node.args.kwarg:
        yield from _Uses(function, depth).keys_within(function.node.args.kwarg.arg, keyword)


class _Uses:
    """The uses that one function makes of a dict."""

    def __init__(self, function: Function, depth: int) -> None:
        self._function, self._depth = function, depth
        self._parents = {child: node for node in ast.walk(function.node) for child in ast.iter_child_nodes(node)}
        self._followed: set[str] = set()

    def keys(self, name: str) -> Iterator[str]:
        if name not in self._followed:
            self._followed.add(name)
            for use in self._reads(name):
                yield from self._keys_at(use)

    def keys_within(self, kwargs: str, keyword: str) -> Iterator[str]:
        """For a dict that arrives among `**kwargs`."""
        for use in self._reads(kwargs):
            parent = self._parents[use]
            if not isinstance(parent, ast.keyword) or parent.arg:
                raise _CannotFollow
            yield from _by_keyword(self._callee(self._parents[parent]), keyword, self._depth + 1)

    def _keys_at(self, use: ast.AST) -> Iterator[str]:
        parent = self._parents[use]
        match parent:
            case ast.If() | ast.While() | ast.Assert() | ast.UnaryOp() | ast.FormattedValue():
                pass
            case ast.IfExp(test) if test is use:
                pass
            case ast.Compare(_, [ast.Is() | ast.IsNot() | ast.Eq() | ast.NotEq()], [ast.Constant() | ast.Dict([])]):
                pass
            case ast.Compare(ast.Constant(str(key)), [ast.In() | ast.NotIn()]) | ast.Subscript(
                _, ast.Constant(str(key))
            ):
                yield key
            case ast.BoolOp() | ast.IfExp():  # as in `options or {}`
                yield from self._keys_at(parent)
            case ast.Assign([ast.Name(alias)]):
                yield from self.keys(alias)
            case ast.Attribute():
                yield from self._keys_by_method(self._parents[parent])
            case ast.keyword(str(keyword)):
                yield from _by_keyword(self._callee(self._parents[parent]), keyword, self._depth + 1)
            case ast.Call():
                yield from self._keys_by_position(parent, use)
            case _:
                raise _CannotFollow

    def _keys_by_method(self, call: ast.AST) -> Iterator[str]:
        match call:
            case ast.Call(ast.Attribute(_, "get" | "pop" | "setdefault"), [ast.Constant(str(key)), *_]):
                yield key
            case ast.Call(ast.Attribute(_, "copy")):
                yield from self._keys_at(call)
            case _:
                raise _CannotFollow

    def _keys_by_position(self, call: ast.Call, use: ast.AST) -> Iterator[str]:
        if syntax.called_name(call) in _COPIES:
            yield from self._keys_at(call)
        elif syntax.called_name(call) not in _TESTS:
            callee = self._callee(call)
            named = [name for name in callee.parameters if use in callee.given(name)] if callee else []
            if not named:
                raise _CannotFollow
            yield from _by_keyword(callee, named[0], self._depth + 1)

    def _reads(self, name: str) -> list[ast.Name]:
        names = (node for node in self._parents if isinstance(node, ast.Name))
        return [node for node in names if node.id == name and isinstance(node.ctx, ast.Load)]

    def _callee(self, call: ast.AST) -> Function | None:
        return self._function.callee(self._function.node, call)
