"""Looks into live objects without running their code, and tells an env's own code from its libraries'."""

import collections
import enum
import functools
import inspect
import itertools
import sys
from dataclasses import dataclass
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

import gymnasium as gym

from envdoc import paths

UNKNOWN: Any = object()  # what an expression stands for when only running it would tell
MAX_ITEMS = 20  # of a list, that are looked at
_TUPLE_FIELD = type(vars(collections.namedtuple("Pair", "first"))["first"])


@dataclass(frozen=True)
class Getter:
    """A property of an object, not yet called."""

    method: MethodType


def member(holder: Any, name: str) -> Any:
    """What `holder.name` stands for."""
    kind = type(holder)
    if holder is UNKNOWN:
        return UNKNOWN
    if kind is ModuleType:
        return vars(holder).get(name, UNKNOWN)
    if issubclass(kind, enum.EnumMeta) and name in holder.__members__:
        return holder[name]
    if issubclass(kind, enum.Enum) and name == "value":
        return holder._value_
    if issubclass(kind, type):
        found = _in_classes(holder.__mro__, name)
        return found.__get__(None, holder) if type(found) in (staticmethod, classmethod) else found
    if name == "unwrapped" and issubclass(kind, gym.Env):
        return getattr(holder, "unwrapped", UNKNOWN)  # the one property that is run; a blank wrapper has none
    own = attributes(holder)
    return own[name] if name in own else bound(_in_classes(kind.__mro__, name), holder)


def attributes(holder: Any) -> dict[str, Any]:
    """What an object holds itself, apart from its class."""
    try:
        found = object.__getattribute__(holder, "__dict__")
    except AttributeError:
        return {}
    return found if isinstance(found, dict) else {}


def held(holder: Any) -> list[Any]:
    """One object of each class among an object's attributes, and among the items of those that are lists or dicts."""
    found: dict[type, Any] = {}
    for value in attributes(holder).values():
        items = value.values() if type(value) is dict else value if type(value) in (list, tuple) else [value]
        found |= {type(item): item for item in itertools.islice(items, MAX_ITEMS) if attributes(item)}
    return [item for kind, item in found.items() if not is_library(kind.__module__) and item is not holder]


def inherited(this: Any, after: Any, name: str) -> Any:
    """What `super(after, this).name` stands for."""
    order = type(this).__mro__
    return bound(_in_classes(order[order.index(after) + 1 :], name), this) if after in order else UNKNOWN


def bound(found: Any, holder: Any) -> Any:
    """A member of a class, as one of its instances sees it."""
    if issubclass(type(found), property | functools.cached_property):
        getter = getattr(found, "fget", None) or getattr(found, "func", None)
        return Getter(MethodType(getter, holder)) if callable(getter) else UNKNOWN
    if type(found) in (FunctionType, staticmethod, classmethod, MemberDescriptorType, _TUPLE_FIELD):
        try:
            return found.__get__(holder, type(holder))
        except AttributeError:  # a slot that is not filled yet
            return UNKNOWN
    return found


def functions_of(cls: type) -> list[FunctionType]:
    """The methods and properties that a class defines itself."""
    members = (member.fget if isinstance(member, property) else member for member in vars(cls).values())
    functions: list[Any] = [
        member for member in members if isinstance(member, FunctionType | staticmethod | classmethod)
    ]
    return [member for member in map(inspect.unwrap, functions) if isinstance(member, FunctionType)]


def own_bases(cls: type) -> list[type]:
    return [base for base in cls.__mro__ if not is_library(base.__module__)]


def is_library(module: str | None) -> bool:
    """Whether a module is one that every env builds on, and so says nothing of this one."""
    if str(module).partition(".")[0] == "gymnasium":
        holds_envs = str(module).startswith(("gymnasium.envs", "gymnasium.wrappers"))
        return not holds_envs or module == gym.make.__module__
    return str(module).startswith("pettingzoo.utils") or is_python_or_numpy(module)


@functools.cache
def is_python_or_numpy(module: str | None) -> bool:
    top = str(module).partition(".")[0]
    if top not in sys.stdlib_module_names:
        return top == "numpy"
    # A project's module may have the name of one of Python's.
    return paths.is_stdlib(getattr(sys.modules.get(top), "__file__", None) or "<built in>")


def _in_classes(classes: tuple[type, ...], name: str) -> Any:
    for cls in classes:
        if name in vars(cls):
            return vars(cls)[name]
    return UNKNOWN
