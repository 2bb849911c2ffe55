"""What an env's class says about itself: its place, docstring, arguments and the packages that it uses."""

import dataclasses
import difflib
import inspect
import linecache
import re
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from envdoc import paths
from envdoc.model.base import Location, Text
from envdoc.study.source.live import functions_of, own_bases
from envdoc.study.values import literal

MAX_DOCSTRING = 200_000
_QUOTES = re.compile("^r?(\"{3}|'{3})|(\"{3}|'{3})$")


@cache  # asked before and after the make
def place_and_docstring(cls: type, root: Path) -> tuple[Location | None, Text | None]:
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    lines = linecache.getlines(file) if file else []
    line = _class_line(cls, lines)
    location = paths.locate(file, line, root) if file else None
    return location, _docstring(cls, location, lines)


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


def _docstring(cls: type, location: Location | None, source: list[str]) -> Text | None:
    raw = vars(cls).get("__doc__")
    if not isinstance(raw, str) or not raw.strip():
        return None
    if dataclasses.is_dataclass(cls) and raw.startswith(f"{cls.__name__}("):
        return None  # dataclasses write one for themselves
    markdown = inspect.cleandoc(raw[:MAX_DOCSTRING]).encode(errors="replace").decode()
    if not location:
        return Text(markdown=markdown)
    numbers = _line_numbers(markdown.split("\n"), source, location.line or 1)
    counts_up = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return Text(markdown=markdown, location=location.at(numbers[0]), lines=[] if counts_up else numbers)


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
