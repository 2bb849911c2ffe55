"""What an env's class says about itself: its place, docstring, arguments and the packages that it uses."""

import dataclasses
import difflib
import enum
import inspect
import linecache
import re
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from envdoc import paths
from envdoc.model.base import MAX_DOCSTRING, Location, Text
from envdoc.study.source.live import functions_of, is_library, own_bases
from envdoc.study.values import literal

_QUOTES = re.compile("^r?(\"{3}|'{3})|(\"{3}|'{3})$")
_LIST_OF_ARGUMENTS = re.compile(r"^(#+ )?(Args|Arguments|Parameters):?$|^:param ", re.MULTILINE)
_GIVES_SETTINGS = re.compile("config|param|default")


def place(cls: type, root: Path) -> Location | None:
    file = _file(cls)
    return paths.locate(file, _class_line(cls, linecache.getlines(file)), root) if file else None


def documenting(cls: type) -> type:
    """The class whose docstring speaks for this one: itself, or its parent if it has none and only sets parameters."""
    for base in own_bases(cls):
        if _written(base):
            return base
        if not _only_sets_parameters(base):
            break
    return cls


@cache  # asked before and after the make
def docstring(cls: type, root: Path) -> Text | None:
    """The class's own docstring. If it lists no arguments, the list in that of `__init__` is added."""
    if not (written := _written(cls)):
        return None
    constructor = vars(cls).get("__init__")
    of_constructor = inspect.cleandoc(constructor.__doc__ or "") if isinstance(constructor, FunctionType) else ""
    if (listed := _LIST_OF_ARGUMENTS.search(of_constructor)) and not _LIST_OF_ARGUMENTS.search(written):
        written += f"\n\n{of_constructor[listed.start() :]}"
    return _as_text(written, _file(cls), place(cls, root))


def module_docstring(module: ModuleType, root: Path) -> Text | None:
    written, file = inspect.cleandoc(module.__doc__ or ""), getattr(module, "__file__", None) or ""
    return _as_text(written, file, paths.locate(file, 1, root) if file else None) if written else None


def _as_text(written: str, file: str, location: Location | None) -> Text:
    text = Text(markdown=written[:MAX_DOCSTRING].encode(errors="replace").decode(), cut=len(written) > MAX_DOCSTRING)
    if not location:
        return text
    numbers = _line_numbers(text.markdown.split("\n"), linecache.getlines(file), location.line or 1)
    counts_up = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return text.model_copy(update={"location": location.at(numbers[0]), "lines": [] if counts_up else numbers})


def defaults(creator: Any) -> dict[str, str | None]:
    """The named arguments of a class or factory, each with its default as text, or None if it is required."""
    function = inspect.getattr_static(creator, "__init__") if isinstance(creator, type) else creator
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return {}
    if isinstance(creator, type):
        parameters = parameters[1:]  # self
    return {
        parameter.name: None if parameter.default is parameter.empty else literal(parameter.default)
        for parameter in parameters
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }


def modules_used(envs: Sequence[object]) -> list[str]:
    """The packages that the envs' modules and attributes refer to directly."""
    bases = [base for env in envs for base in own_bases(type(env))]
    used: list[object] = [*bases, *(type(value) for env in envs for value in vars(env).values())]
    for base in bases:
        used += getattr(sys.modules.get(base.__module__), "__dict__", {}).values()
    names = {
        item.__name__ if type(item) is ModuleType else item.__module__
        for item in used
        if type(item) is ModuleType or issubclass(type(item), type)
    }
    return sorted(({str(name).partition(".")[0] for name in names} | {"gymnasium", "numpy"}) - sys.stdlib_module_names)


def _class_line(cls: type, lines: list[str]) -> int | None:
    """The line on which the class is defined. Of several classes with its name, the one that holds its methods."""
    header = re.compile(rf"\s*class {re.escape(cls.__name__)}\b")
    found = [number for number, line in enumerate(lines, 1) if header.match(line)]
    first_method = min((method.__code__.co_firstlineno for method in functions_of(cls)), default=len(lines))
    return max((number for number in found if number <= first_method), default=found[0] if found else None)


def _file(cls: type) -> str:
    return getattr(sys.modules.get(cls.__module__), "__file__", None) or ""


def _written(cls: type) -> str:
    raw = vars(cls).get("__doc__")
    if not isinstance(raw, str) or (dataclasses.is_dataclass(cls) and raw.startswith(f"{cls.__name__}(")):
        return ""  # dataclasses write one for themselves
    return inspect.cleandoc(raw) if raw.strip() else ""


def _only_sets_parameters(cls: type) -> bool:
    """Whether the class adds no behaviour. A constructor that builds parts, such as a robot or a task, adds some."""
    methods = [name for name, member in vars(cls).items() if callable(member) or hasattr(member, "__get__")]
    if any(not name.startswith("__") and not _GIVES_SETTINGS.search(name) for name in methods):
        return False
    used = (function.__globals__.get(name) for function in functions_of(cls) for name in function.__code__.co_names)
    called = (item for item in used if isinstance(item, type | FunctionType) and not isinstance(item, enum.EnumMeta))
    return all(item in cls.__mro__ or is_library(item.__module__) for item in called)


def _line_numbers(written: list[str], source: list[str], start: int) -> list[int]:
    """The line in the file of each line of a docstring.

    They are matched by content, because escapes, and docstrings that code builds, shift the lines.
    """
    bare = [_QUOTES.sub("", line.strip()).strip() for line in source[start - 1 : start + 5000]]
    matcher = difflib.SequenceMatcher(lambda line: not line, [line.strip() for line in written], bare, autojunk=False)
    blocks = [block for block in matcher.get_matching_blocks() if any(written[block.a : block.a + block.size])]
    if not blocks:
        return [start] * len(written)
    offsets = {block.a: start + block.b - block.a for block in blocks}
    numbers, offset = [], offsets[blocks[0].a]
    for index in range(len(written)):
        offset = offsets.get(index, offset)
        numbers.append(min(max(index + offset, 1), len(source)))
    return numbers
