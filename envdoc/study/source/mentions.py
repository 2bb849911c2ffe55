"""Collects the names that an env's code mentions as keys: of `info`, of reset options, of a config.

A documented name that is among them may be real even though no run showed it, so the gate leaves it alone.
What the code keeps under a name such as `password` is left out, and `collect` drops each name that no text documents.
"""

import ast
import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from types import CodeType, NoneType
from typing import Any

from envdoc.plumbing import harmless
from envdoc.plumbing.secrets import Secrets
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.source import classes, functions, live, stack, syntax
from envdoc.study.source.functions import Function
from envdoc.study.values import literal

MAX_KEYS = 200  # a larger table holds data, not settings
MAX_DEPTH = 4
_KEY_LIKE = re.compile(r"[\w./-]{1,40}")
_HOLDS_SETTINGS = re.compile(r"conf|cfg|option|param|setting|default", re.IGNORECASE)
_HOLDS_KEYS = re.compile(rf"{_HOLDS_SETTINGS.pattern}|kwarg|info|keys|names|terms|weights", re.IGNORECASE)


def quoted_names(env: AnyEnv) -> list[str]:
    """From the methods of the env and its own wrappers, the functions that those call, and their tables of settings.

    A whole module is never read: one helper's options are not those of an env that calls only its neighbour.
    """
    holders, packages = [*stack.own_layers(env)[:-1], *stack.simulations(env)], stack.packages(env)
    found: set[str] = set()
    kinds = {type(holder) for holder in holders}
    for holder in holders:
        for name, value in _members(holder):
            found.update(_keys_under(name, value) if _HOLDS_KEYS.search(name) else [])
            if type(value).__module__.partition(".")[0] in packages:  # a helper object, such as a task
                kinds.add(type(value))
    for base in {base for cls in kinds for base in live.own_bases(cls)}:
        found |= _in_class(base)
    return sorted(text for text in found if _KEY_LIKE.fullmatch(text))


def member_names(env: AnyEnv) -> list[str]:
    """What the env calls its settings: its classes' arguments, its public attributes, and the keys of its dicts."""
    found: set[str] = set()
    for holder in stack.own_layers(env):
        for name, value in _members(holder):
            if name == "__init__" and (constructor := functions.read(value)):
                found.update(constructor.keywords[1:])
            elif not name.startswith("_") and not callable(value):
                found.update([name], _keys_under(name, value) if isinstance(value, dict) and name != "metadata" else [])
    return sorted(name for name in found if _KEY_LIKE.fullmatch(name))


def settings(env: AnyEnv) -> dict[str, str]:
    """The numbers and flags in its dicts and dataclasses of settings, by key. A key with two values is left out.

    With them comes what the env made of each argument that defaults to None.
    """
    found: dict[str, set[str]] = defaultdict(set)
    defaults = classes.defaults(type(env.unwrapped))
    for name, value in live.attributes(env.unwrapped).items():
        if defaults.get(name.lstrip("_")) == "None" and type(value) in (int, float, bool, NoneType):
            found[name.lstrip("_")].add(literal(value))
    for name, table in _members(env.unwrapped):
        for key, value in _entries(table) if _HOLDS_SETTINGS.search(name) else []:
            found[key].add(literal(value))
    return {key: values.pop() for key, values in found.items() if len(values) == 1}


def _entries(table: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    entries = live.attributes(table) if dataclasses.is_dataclass(type(table)) else table
    if not isinstance(entries, dict) or len(entries) > MAX_KEYS or depth == MAX_DEPTH:
        return
    for key, value in entries.items():
        items = value if type(value) in (list, tuple) and len(value) <= MAX_KEYS else [value]
        if isinstance(key, str) and all(type(item) in (int, float, bool) for item in items):
            yield key, value
        yield from _entries(value, depth + 1)


@cache
def _in_class(cls: type) -> set[str]:
    """The names in the methods that a class defines, and in the functions of its package that those call."""
    package = {cls.__module__.partition(".")[0]}
    unread = (method for method in live.functions_of(cls) if not functions.read(method))
    found = {text for method in unread for text in _constants(method.__code__)}
    running = [method for method in functions.defined_in(cls) if not functions.RENDERING.search(method.node.name)]
    for function in functions.reachable(running, lambda helper: functions.is_own(helper, package)):
        found.update(_written_in(function.node, function.file), _referred_to(function))
    return {text for text in found if _KEY_LIKE.fullmatch(text)}


def _written_in(definition: ast.stmt, file: syntax.SourceFile) -> set[str]:
    """The strings in some code, and the keywords that become keys: `dict(cost=1)`, but not `uniform(low=0)`."""
    found = set()
    for node in ast.walk(definition):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            found.add(node.value)
        elif isinstance(node, ast.Call) and re.search("dict|update|namespace", syntax.called_name(node), re.IGNORECASE):
            found |= {keyword.arg for keyword in node.keywords if keyword.arg}
    source = "".join(file.lines[definition.lineno - 1 : definition.end_lineno])
    shown = Secrets().hide_code(source)
    return {text for text in found if text in shown or text not in source}


def _referred_to(function: Function) -> Iterator[str]:
    """The keys of the constants and record classes that a function names, and the keywords that `**options` fill."""
    for node in function.nodes:
        if isinstance(node, ast.Name) and (keys := list(_keys_under(node.id, function.value(node)))):
            # A table may be filled as envs are made, so its source is preferred to what it holds by now.
            written = function.file.constant(node.id)
            is_table = type(function.value(node)) in (dict, list, set)
            yield from _written_in(written, function.file) if written and is_table else keys
        elif isinstance(node, ast.Call) and any(map(_spreads_options, node.keywords)):
            namesakes = [found for found in function.file.functions.values() if found.name == syntax.called_name(node)]
            yield from (part.arg for found in namesakes for part in ast.walk(found.args) if isinstance(part, ast.arg))


def _spreads_options(keyword: ast.keyword) -> bool:
    return keyword.arg is None and bool(re.search("option|conf", ast.unparse(keyword.value)))


def _keys_under(name: str, value: Any) -> Iterator[str]:
    return (key for key in _keys(value) if harmless.fits(key, harmless.allowed_under(name)))


def _keys(value: Any, depth: int = 0) -> Iterator[str]:
    """The names in a constant: a string, a dict's keys, a list of strings, or a record's fields."""
    kind = type(value)
    if kind is str and not depth:
        yield value
    elif issubclass(kind, dict) and len(value) <= MAX_KEYS and depth < MAX_DEPTH:
        yield from (key for key in value if isinstance(key, str))
        yield from (key for inner in value.values() if isinstance(inner, dict) for key in _keys(inner, depth + 1))
    elif kind in (tuple, list, set, frozenset) and len(value) <= MAX_KEYS:
        yield from (item for item in value if isinstance(item, str))
    else:
        record = value if issubclass(kind, type) else kind
        for fields in ("__dataclass_fields__", "_fields", "__required_keys__", "__optional_keys__"):
            if isinstance(names := live.member(record, fields), dict | tuple | list | set | frozenset):
                yield from (name for name in names if isinstance(name, str))


def _members(holder: object) -> list[tuple[str, Any]]:
    """What an object's own classes define, and then what it holds itself."""
    of_classes = [item for base in live.own_bases(type(holder)) for item in vars(base).items()]
    return [*of_classes, *live.attributes(holder).items()]


def _constants(constant: object) -> Iterator[str]:
    """The strings in compiled code, for a class that has no source."""
    if isinstance(constant, CodeType | tuple | frozenset):
        for part in constant.co_consts if isinstance(constant, CodeType) else constant:
            yield from _constants(part)
    elif isinstance(constant, str):
        yield constant
