"""Follows an argument from the constructor to the code that uses it, to tell one that is never read.

It goes by names alone, over every loaded module of the suite. So another object's attribute of the same name counts as
a use, and whatever can't be followed does too.
"""

import ast
import dataclasses
import linecache
import re
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from envdoc import paths
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import functions, live, stack, syntax

_COPIES = ("dict", "copy", "deepcopy")
_RECORDERS = ("EzPickle.__init__", "RecordConstructorArgs.__init__")  # they keep a copy, and use none
_READS_BY_COMPUTED_NAME = re.compile(r"\b(locals|vars|asdict)\(|\.__dict__|getattr\(\s*self,\s*[^\s'\"]")
_MODE = re.compile(r"(?!human)[\w-]{1,24}")
Found = tuple[ast.AST, dict[ast.AST, ast.AST]]  # a node, and the parent of each node of its file


class Uses:
    def __init__(self, env: AnyEnv, creator: Any) -> None:
        self._class, self._packages = type(env.unwrapped), stack.packages(env)
        self._methods = [*functions.methods(self._class), *filter(None, [functions.read(creator)])]
        self._makers = [one for one in self._methods if one.node.name in ("__init__", getattr(creator, "__name__", ""))]

    def is_unread(self, path: tuple[str, ...]) -> bool:
        """Whether no code reads an argument, or a field of it."""
        match path, self._uses(path[0]):
            case [_], []:
                return True
            case [_, field], list(uses):
                return all(_takes_one_field(*use) for use in uses) and not any(self._mentions(field))
        return False

    def modes(self, name: str) -> list[str]:
        """The words that the code compares a variable of this name with."""
        tests = (node for node, _ in self._nodes(name) if isinstance(node, ast.Compare))
        of_name = (test for test in tests if re.search(rf"(^|[._']){re.escape(name)}('\])?$", ast.unparse(test.left)))
        words = (
            node.value for test in of_name for node in ast.walk(test.comparators[0]) if isinstance(node, ast.Constant)
        )
        return list(dict.fromkeys(word for word in words if isinstance(word, str) and _MODE.fullmatch(word)))

    def _uses(self, name: str) -> list[Found] | None:
        """Where the argument's value does more than pass from one variable to the next. None if that can't be told."""
        takers = [maker for maker in self._makers if name in maker.keywords]
        waiting = [use for taker in takers for use in _of_local(taker.node, name, _parents(taker.file))]
        seen, found = set[ast.AST](), []
        if dataclasses.is_dataclass(self._class) and name in self._class.__dataclass_fields__:
            waiting += self._mentions(name)
        elif not takers or self._reads_by_computed_name:
            return None
        while waiting:
            node, parents = waiting.pop()
            if node in seen:
                continue
            seen.add(node)
            while _hands_on(parents[node], node):
                node = parents[node]
            match _stored_in(node, parents):
                case ast.Attribute(_, attribute):
                    waiting += self._mentions(attribute)
                case ast.Name(local) if holder := _function_of(node, parents):
                    waiting += _of_local(holder, local, parents)
                case _ if not _goes_to_a_base(node, parents, is_taken_there=len(takers) > 1):
                    found.append((node, parents))
        return found

    def _mentions(self, name: str) -> Iterator[Found]:
        """Where an attribute or a key of this name is read."""
        for node, parents in self._nodes(name):
            if isinstance(node, ast.Attribute) and node.attr == name:
                if not isinstance(node.ctx, ast.Store) or isinstance(parents[node], ast.AugAssign):
                    yield node, parents
            elif (
                isinstance(node, ast.Constant) and node.value == name and node not in getattr(parents[node], "keys", ())
            ):
                yield node, parents

    def _nodes(self, word: str) -> Iterator[Found]:
        """Every node of the files that have the word."""
        for path in self._files:
            if any(word in line for line in linecache.getlines(path)) and (file := syntax.parse(path)):
                yield from ((node, parents) for parents in [_parents(file)] for node in parents)

    @cached_property
    def _files(self) -> list[str]:
        found = {method.file.path for method in self._methods}
        for name, module in list(sys.modules.items()):
            path, package = str(live.attributes(module).get("__file__")), name.partition(".")[0]
            is_source = path.endswith(".py") and package != "envdoc"
            if is_source and not live.is_library(name) and (package in self._packages or not paths.is_library(path)):
                found.add(path)
        return sorted(found)

    @cached_property
    def _reads_by_computed_name(self) -> bool:
        lines = (line for one in self._methods for line in one.file.lines[one.node.lineno - 1 : one.node.end_lineno])
        return any(map(_READS_BY_COMPUTED_NAME.search, lines))


@cache
def _parents(file: syntax.SourceFile) -> dict[ast.AST, ast.AST]:
    return {child: parent for parent in ast.walk(file.tree) for child in ast.iter_child_nodes(parent)}


def _of_local(function: ast.AST, name: str, parents: dict[ast.AST, ast.AST]) -> list[Found]:
    names = (node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == name)
    return [(node, parents) for node in names if not isinstance(node.ctx, ast.Store)]


def _function_of(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> ast.AST | None:
    while node in parents and not isinstance(node, ast.FunctionDef):
        node = parents[node]
    return node if node in parents else None


def _hands_on(parent: ast.AST, node: ast.AST) -> bool:
    """Whether an expression has the value of one of its parts, as `config or {}` and `{**DEFAULTS, **config}` have."""
    match parent:
        case ast.BoolOp(ast.Or(), [first, *_]):
            return first is node and not isinstance(parent.values[-1], ast.Name | ast.Attribute | ast.Compare)
        case ast.IfExp(test):
            return node is not test
        case ast.Dict(keys, values):
            return any(key is None and value is node for key, value in zip(keys, values, strict=True))
        case ast.Call(_, [given]):
            return given is node and syntax.called_name(parent) in (*_COPIES, "float", "int", "bool")
    return isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.BitOr)


def _stored_in(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> ast.expr | None:
    """The variable that is given the value as it is."""
    match parents[node]:
        case ast.Assign([target], value) | ast.AnnAssign(target, _, value) if value is node:
            return target
        case ast.Call(ast.Attribute(target, "update"), [given]) if given is node:
            return target if "conf" in ast.unparse(target) else None
        case ast.Tuple(items) as both:
            match parents[both]:
                case ast.Assign([ast.Tuple(targets)]) if len(targets) == len(items):
                    return next(target for target, item in zip(targets, items, strict=True) if item is node)
    return None


def _goes_to_a_base(node: ast.AST, parents: dict[ast.AST, ast.AST], is_taken_there: bool) -> bool:
    """Whether it is only passed to a constructor that records it, or whose own uses of it are followed."""
    parent = parents[node]
    if isinstance(parent, ast.keyword):
        is_taken_there &= parent.arg == getattr(node, "id", None)
        parent = parents[parent]
    called = ast.unparse(parent.func) if isinstance(parent, ast.Call) and parent.func is not node else ""
    return called.endswith(_RECORDERS) or (is_taken_there and called.endswith(".__init__"))


def _takes_one_field(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> bool:
    """Whether a use of a config names the field that it reads, or reads none."""
    match parents[node], parents.get(parents[node]):
        case ast.Attribute(_, "get" | "pop"), ast.Call(_, [key, *_]):
            return isinstance(key, ast.Constant)
        case ast.Attribute(_, name), _:
            return name not in ("items", "values", "copy")
        case ast.Subscript(_, ast.Constant()) | ast.Compare(_, [ast.Is() | ast.IsNot()]) | ast.If() | ast.IfExp(), _:
            return True
    return False
