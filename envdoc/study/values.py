"""Live Python values as text, numbers and digests that are the same on every run."""

import enum
import hashlib
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from envdoc import paths

MAX_DEPTH = 8  # of a literal
MAX_NESTING = 64  # of the dicts, lists and tuples in a digest
_NUMBERS, _INTEGERS = (float, int, np.number, np.bool_), (int, np.integer)


def number(value: Any) -> int | float | None:
    """A NumPy or Python number as a plain one, with float32 4.8 as 4.8. Anything else is None."""
    if isinstance(value, int | np.integer | np.bool_):
        return int(value)
    if isinstance(value, float | np.floating) and not math.isnan(value):
        return float(str(value)) + 0.0
    return None


def optional(holder: object, name: str) -> Any:
    """Reads an attribute that an env need not have. None if it is missing, or raises as it may before a reset."""
    try:
        return getattr(holder, name)
    except Exception:
        return None


def positive(value: object) -> float | None:
    """A rate or a length of time, without the noise in its last digits. None for anything else."""
    found = number(value)
    return float(f"{found:.12g}") if found and 0 < found < math.inf else None


def literal(value: Any, depth: int = 0) -> str:
    """Source text for a value. It may hold a secret, and so belongs only in a field that `redaction` covers."""
    if depth > MAX_DEPTH:
        return "..."
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, np.ndarray):
        return f"array({literal(value.tolist(), depth) if value.size < 10**5 else _stored_digest(value)})"
    if isinstance(value, np.generic):
        return repr(number(value) if isinstance(value, np.floating) else value.item())
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(k, depth + 1)}: {literal(v, depth + 1)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple | set | frozenset):
        items = [literal(item, depth + 1) for item in value]
        if isinstance(value, tuple):
            return f"({', '.join(items)}{',' * (len(items) == 1)})"
        return f"[{', '.join(items)}]" if isinstance(value, list) else f"{{{', '.join(sorted(items))}}}"
    if callable(value) and hasattr(value, "__qualname__"):
        return f"{value.__module__}.{value.__qualname__}"
    try:
        return repr(value)
    except Exception:
        return f"<{type(value).__name__}>"


def digest(value: object) -> bytes:
    """A hash that is equal for equal observations, actions and rewards."""
    total = xxhash.xxh3_128()
    _feed(total, value, 0)
    return total.digest()


def _stored_digest(value: object) -> str:
    """A hash for a literal. Locks hold these, so it must never change."""
    total = hashlib.sha1(usedforsecurity=False)
    _feed(total, value, 0)
    return total.hexdigest()[:8]


def _feed(total: Any, value: Any, depth: int) -> None:
    kind = type(value)
    if kind is np.ndarray and not value.dtype.hasobject:  # first, as it is the usual case on every step
        total.update(str(value.shape).encode())
        total.update((value + 0.0 if value.dtype.kind == "f" else value).tobytes())  # -0.0 is 0.0
    elif kind is float or isinstance(value, _NUMBERS):
        is_huge = kind is not float and isinstance(value, _INTEGERS) and abs(int(value)) >= 2**53
        total.update(f"{value if is_huge else value + 0.0};".encode())  # a float would round a huge integer
    elif value is None or isinstance(value, str | bytes | enum.Enum):
        total.update(ascii(value).encode())
    elif depth > MAX_NESTING:
        return
    elif isinstance(value, list | tuple):
        total.update(b"[%d" % len(value))
        for item in value:
            _feed(total, item, depth + 1)
    elif isinstance(value, Mapping):
        total.update(b"[%d" % len(value))
        for key in sorted(value, key=str):
            total.update(b"[2" + ascii(str(key)).encode())
            _feed(total, value[key], depth + 1)
    elif kind is np.ndarray:
        _feed(total, value.tolist(), depth + 1)
    elif hasattr(value, "__array__"):
        _feed(total, np.asarray(value), depth + 1)
    elif hasattr(value, "__dict__"):  # objects may refer to each other without end, so few are followed
        _feed(total, vars(value), depth + MAX_NESTING // 3)
    else:
        total.update(paths.portable(literal(value), Path()).encode())
