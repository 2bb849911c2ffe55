"""Which other values an env's arguments, and the fields of its configs, are tried with."""

import contextlib
import copy
import dataclasses
import enum
import inspect
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from envdoc.plumbing import harmless, literals
from envdoc.study.adapters import adapter_for
from envdoc.study.play.subject import Subject
from envdoc.study.source import arguments, live, stack
from envdoc.study.values import optional

MAX_FIELDS, MAX_DEPTH, MAX_NUMBERS = 64, 2, 32
SMALL = 16  # a whole number up to here may grow; a larger one could take much memory
_NEVER_VARIED = re.compile(
    r"\b(paths?|files?|filename|dirs?|directory|folders?|url|uri|ip|hosts?|hostname|ports?|addr|address|endpoint|"
    r"server|socket|serial|baud\w*|remote|online|offline|devices?|gpus?|cuda|cpus?|cores|"  # where it runs
    r"process(es|ors?)?|procs?|nprocs?|subprocess\w*|multiprocess\w*|workers?|threads?|jobs|envs|parallel\w*|"
    r"real|hardware|simulated?|mock|fake|dry|live|connect\w*|download\w*|upload\w*|"  # what it touches
    r"save\w*|record\w*|log|logging|write|overwrite|delete|"
    r"render\w*|gui|headless|display|viewer|visuali[sz]\w+|visual|screen|human|manual|interactive|show|plot\w*|"
    r"camera|fps|verbose|verbosity|debug|sleep|realtime)\b"
)


class Argument(NamedTuple):
    """An argument, or a field within one."""

    path: tuple[str, ...]
    value: Any
    whole: Any  # the argument's own value
    only_for_rendering: bool = False  # though its name does not say so

    @property
    def name(self) -> str:
        return ".".join(self.path)

    def set_to(self, value: Any, kwargs: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The kwargs that give it this value, on top of others."""
        given = dict(kwargs or {})
        return given | {self.path[0]: _replaced(given.get(self.path[0], self.whole), self.path[1:], value)}


def of(subject: Subject) -> list[Argument]:
    """All that the id is made with. A config stands as its fields."""
    inner, draft = subject.env.unwrapped, subject.draft
    creator = subject.setting.creator or arguments.creator_of(inner) or type(inner)
    defaults = _defaults(creator)
    values = _literals(draft.code.passable) | defaults
    values |= _literals(draft.spec.kwargs) | getattr(optional(inner, "spec"), "kwargs", {}) | _literals(draft.made_with)
    found = []
    for name, value in values.items():
        if name in draft.arguments or name in defaults:
            whole = _filled_in(value, live.attributes(inner).get(name))
            found += list(_fields((name,), whole, whole))[:MAX_FIELDS]
    drawing = {name for one in stack.simulations(subject.env) for name in adapter_for(one).only_for_rendering}
    return [one._replace(only_for_rendering=one.path[0] in drawing) for one in found]


def may_be_varied(argument: Argument) -> bool:
    """Not a path, an address, a count of processes, a secret, or a switch for hardware, files or a screen."""
    words = " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name) for name in argument.path).lower()
    is_secret = any(harmless.allowed_under(name) is not harmless.Allows.PLAIN_TEXT for name in argument.path)
    return not is_secret and not _NEVER_VARIED.search(words)


def others(value: Any, modes: list[str]) -> list[Any]:
    """The values to try, the gentlest first. `modes` are the words that the code compares it with."""
    if isinstance(value, bool | np.bool_):
        return [not value]
    if isinstance(value, enum.Enum):
        return [member for member in type(value) if member is not value][:2]
    if isinstance(value, str):
        return [mode for mode in modes if mode != value][:2]
    if isinstance(value, int | np.integer):
        return [value + 1, value // 2 if value else 10] if abs(int(value)) <= SMALL else [value // 2, value // SMALL]
    if isinstance(value, float | np.floating):
        return [value / 2, value * 4] if value and np.isfinite(value) else [0.1, 1.0] if not value else [1.0]
    is_list = type(value) in (tuple, list) or (type(value) is np.ndarray and value.ndim)
    if is_list and 0 < len(value) <= MAX_NUMBERS:
        each = [others(item, []) for item in value]
        build = (lambda items: np.array(items, value.dtype)) if type(value) is np.ndarray else type(value)
        return [build([found[at] for found in each]) for at in (0, -1)] if all(each) else []
    return []


def _literals(sources: Mapping[str, str | None]) -> dict[str, Any]:
    found = {}
    for name, source in sources.items():
        with contextlib.suppress(ValueError):
            found[name] = literals.value(source or "")
    return found


def _defaults(creator: Any) -> dict[str, Any]:
    with contextlib.suppress(TypeError, ValueError):
        parameters = inspect.signature(
            live.member(creator, "__init__") if isinstance(creator, type) else creator
        ).parameters
        return {name: one.default for name, one in parameters.items() if one.default is not one.empty}
    return {}


def _filled_in(given: Any, held: Any) -> Any:
    """None, or a config with a few keys, is usually filled in by the env and kept under the same name."""
    is_part = given is None or (isinstance(given, dict) and isinstance(held, dict) and given.keys() <= held.keys())
    return held if is_part and (_entries(held) or type(held) in (int, float)) else given


def _entries(value: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(type(value)):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
    return dict(value) if isinstance(value, dict) and all(isinstance(key, str) for key in value) else {}


def _fields(path: tuple[str, ...], value: Any, whole: Any) -> Iterator[Argument]:
    if len(path) > MAX_DEPTH or not (entries := _entries(value)):
        yield Argument(path, value, whole)
        return
    for name, entry in entries.items():
        yield from _fields((*path, name), entry, whole)


def _replaced(holder: Any, path: tuple[str, ...], value: Any) -> Any:
    """A copy, since an env may change what it is given."""
    if not path:
        return copy.deepcopy(value)
    inner = _replaced(_entries(holder)[path[0]], path[1:], value)
    if not isinstance(holder := copy.deepcopy(holder), dict):
        return dataclasses.replace(holder, **{path[0]: inner})
    holder[path[0]] = inner
    return holder
