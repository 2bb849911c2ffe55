"""Reads files within stated limits, and writes them whole or not at all."""

import contextlib
import io
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from envdoc.errors import EnvdocError, NewerFormat, suggest

MB = 2**20
MAX_TYPED_BYTES = 2 * MB  # config and notes
MAX_DATA_BYTES = 512 * MB  # catalogs, locks and baselines
MAX_NESTING = 64
TOO_DEEP = f"is nested deeper than the limit of {MAX_NESTING} levels"
HALF_A_PAIR = "a \\u escape gives half of a surrogate pair"
BOM = "\ufeff"
PARTIAL_SUFFIX = ".envdoc-partial"

Model = TypeVar("Model", bound=BaseModel)
KeyPath = tuple[int | str, ...]
Stamps = dict[str, tuple[int, int, int]]


def shown(path: Path) -> str:
    """The path as it opens from the working folder."""
    here = Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def portable(path: Path, root: Path) -> str:
    """The path as a catalog stores it: relative to the project, even from outside it."""
    return Path(os.path.relpath(path, root) if path.anchor == root.anchor else path).as_posix()


def stamps(paths: Iterable[str | Path]) -> Stamps:
    """The size and times of each of these files that exists, to tell without reading it whether one was written."""
    found = {}
    for path in map(str, paths):
        with contextlib.suppress(OSError):
            status = os.stat(path)  # noqa: PTH116 (a Path for each of thousands of files is slow)
            found[path] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return found


def check_size(path: Path, limit: int) -> None:
    if not path.is_file():
        raise EnvdocError(f"{shown(path)} {'is not a file' if path.exists() else 'does not exist'}.")
    if path.stat().st_size > limit:
        raise EnvdocError(f"{shown(path)} is larger than the limit of {limit // MB} MB.")


@contextlib.contextmanager
def open_text(path: Path, limit: int, newline: str | None = None) -> Iterator[io.TextIOWrapper]:
    """A file as text, in the encoding that its byte order mark names, or else UTF-8.

    The mark stays in the text, as `BOM`. So with `newline=""`, encoding the text again gives the same bytes.
    """
    from bs4.dammit import EncodingDetector  # late: it is slow to import, and workers read no text

    try:
        check_size(path, limit)
        with path.open("rb") as file:
            start = file.peek().ljust(4)  # the library looks at four bytes, and an empty file may be a mark of two
            _, encoding = EncodingDetector.strip_byte_order_mark(start)
            if not encoding and b"\0" in start[:2]:  # UTF-8 would take it, and give nonsense
                raise UnicodeError("it starts with a zero byte, as UTF-16 without a byte order mark does")
            yield io.TextIOWrapper(file, encoding or "utf-8", newline=newline)
    except OSError as error:
        raise EnvdocError(f"{shown(path)} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise EnvdocError(f"{shown(path)} is not UTF-8 text. Save it as UTF-8. ({error})") from error


def read_text(path: Path, limit: int) -> str:
    with open_text(path, limit) as file:
        return file.read().removeprefix(BOM)


def parse_json(text: str) -> Any:
    """Like `json.loads`, but it refuses an escape for half of a surrogate pair, which could never be written out."""
    try:
        return from_json(text)
    except ValueError as error:
        if str(error).startswith("recursion limit"):
            raise RecursionError from error
        _, is_escape, place = str(error).partition("hex escape")
        raise ValueError(HALF_A_PAIR + place if is_escape else str(error)) from error


def check_nesting(value: object, path: Path) -> None:
    """Refuse lists and tables that lie more than `MAX_NESTING` deep."""
    level: Iterable[Any] = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_NESTING):
        below = {}  # by identity: YAML aliases can repeat one list a billion times
        for holder in level:
            for child in holder.values() if isinstance(holder, dict) else holder:
                if isinstance(child, dict | list):
                    below[id(child)] = child
        if not below:
            return
        level = below.values()
    raise EnvdocError(f"{shown(path)} {TOO_DEEP}.")


def validate(model: type[Model], data: object, place: Callable[[KeyPath], str]) -> Model:
    """`data` as a `model`. `place` gives the file, and the line if it can, of a faulty key."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        keys, cause = main_fault(error)
        if any(found["type"] == "extra_forbidden" for found in error.errors()):
            schema = model.model_json_schema()
            known = {key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", {})}
            cause = f"unknown key '{keys[-1]}'.{suggest(str(keys[-1]), known - {str(keys[-1])})}"
        raise EnvdocError(f"{place(keys)}: {cause}") from error


def main_fault(error: ValidationError) -> tuple[KeyPath, str]:
    """The one fault to tell the user of: its keys, and a sentence."""
    # An unknown key comes first, since a typo causes other faults; "not an integer" last, since a float may do.
    fault = min(error.errors(), key=lambda found: (found["type"] != "extra_forbidden", found["loc"][-1:] == ("int",)))
    keys = tuple(key for key in fault["loc"] if not re.search(r"^function-|^float$|\[.*\]$", str(key)))
    where = ".".join(map(str, keys)) or "content"
    what = fault["msg"].removeprefix("Value error, ").rstrip(".?")
    return keys, f"{where}: {what}."


def read_stored(path: Path, model: type[Model], kind: str, version: int) -> Model:
    """Open a versioned JSON file that envdoc wrote."""
    text = read_text(path, MAX_DATA_BYTES)
    try:
        data = parse_json(text)
    except RecursionError as error:
        raise EnvdocError(f"{shown(path)} {TOO_DEEP}.") from error
    except ValueError as error:
        cause = "has an unresolved merge conflict" if "\n<<<<<<< " in text else f"is not valid JSON: {error}"
        raise EnvdocError(f"{shown(path)} {cause}.") from error
    if not isinstance(data, dict) or data.get("format") != kind:
        raise EnvdocError(f"{shown(path)} is not an {kind.replace('-', ' ')}.")
    check_version(data, version, path)
    check_nesting(data, path)
    try:
        return validate(model, data, lambda _: shown(path))
    except EnvdocError as error:
        if isinstance(error.__cause__, ValidationError) and _has_unknown_words(error.__cause__):
            raise NewerFormat(f"{error} If a newer envdoc wrote this file, upgrade envdoc.") from error
        raise


def _has_unknown_words(error: ValidationError) -> bool:
    """Whether the data has a key, or a choice such as a status, that a later version may have added."""
    return any(
        fault["type"] in ("extra_forbidden", "literal_error") and fault["loc"] != ("version",)
        for fault in error.errors()
    )


def check_version(data: dict[str, Any], supported: int, path: Path) -> None:
    found = data.get("version")
    if isinstance(found, int) and found > supported:
        raise NewerFormat(
            f"{shown(path)} has format version {found}, from a newer envdoc; this one reads up to {supported}. "
            "Upgrade envdoc."
        )


def diffable_json(compact: str) -> str:
    """Indented JSON, with each list of numbers on one line."""
    text = json.dumps(json.loads(compact), indent=2, ensure_ascii=False)
    return re.sub(r"\[\n[-+.\de,\s]+\]", lambda found: json.dumps(json.loads(found[0])), text) + "\n"


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, so that an interruption or a full disk leaves the old file."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content.encode() if isinstance(content, str) else content)
            with contextlib.suppress(OSError):  # a new file, or a disk that has no modes
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise EnvdocError(f"{shown(path)} cannot be written: {error.strerror}.") from error
