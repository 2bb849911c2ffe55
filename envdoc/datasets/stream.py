"""The JSON objects in a file: JSON, JSON Lines, or either as pasted into a chat or a table."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from pydantic_core import from_json

from envdoc.datasets.part import EmptyFile, UnknownFormat
from envdoc.errors import EnvdocError
from envdoc.plumbing import files

MAX_FILE_BYTES = 2048 * files.MB
MAX_OBJECT_BYTES = 64 * files.MB
CHUNK = files.MB
MAX_QUICK_LINE = 2**16
LFS_POINTER = "version https://git-lfs"
_PREAMBLE = re.compile(r"[^{]{0,4096}(?=\{)")
_BETWEEN = re.compile(r"(?>(?:[\s|,\[\]:-]++|`{3}\w*+|[\w./]{1,200}\.(?:jsonl?|txt))*)")
_DECODER = json.JSONDecoder()


def objects(path: Path) -> Iterator[dict[str, Any]]:
    """Each object of a file in turn, streamed so that memory does not grow with the file."""
    with files.open_text(path, MAX_FILE_BYTES) as file:
        yield from _decode(file, path)


def refuse_pointer(start: str, path: Path) -> None:
    if start.lstrip().startswith(LFS_POINTER):
        raise EnvdocError(f"{files.shown(path)} is a Git LFS pointer, not the file itself. Run `git lfs pull`.")


def _decode(file: IO[str], path: Path) -> Iterator[dict[str, Any]]:
    """Decodes from a window of the text, which is refilled when an object runs past its end."""
    text, lines_before, is_first = file.read(CHUNK).removeprefix(files.BOM), 0, True
    refuse_pointer(text, path)
    if not (preamble := _PREAMBLE.match(text)):
        if not text.strip():
            raise EmptyFile(f"{files.shown(path)} is empty.")
        raise UnknownFormat(f"{files.shown(path)} is of no known format: it holds no JSON object.")
    at = preamble.end()
    while True:
        start = between.end() if (between := _BETWEEN.match(text, at)) else at
        try:
            if text[start : start + 1] != "{":
                raise json.JSONDecodeError("Expecting an object", "", 0)
            found, at = _object_at(text, start)
        except json.JSONDecodeError as error:
            place = error.pos or start
            ran_out = len(text) - place < 256 or error.msg.startswith("Unterminated")
            if ran_out and len(text) - at > MAX_OBJECT_BYTES:
                limit = MAX_OBJECT_BYTES // files.MB
                raise EnvdocError(f"{files.shown(path)} holds an object larger than the limit of {limit} MB.") from None
            if ran_out and (more := file.read(min(max(CHUNK, 3 * (len(text) - at)), MAX_OBJECT_BYTES))):
                text, at, lines_before = text[at:] + more, 0, lines_before + text.count("\n", 0, at)
                continue
            if start == len(text):
                return
            line = lines_before + text.count("\n", 0, place) + 1
            cause = "is cut short or damaged" if ran_out else "is not valid JSON"
            raise EnvdocError(f"{files.shown(path)} {cause} at line {line}: {error.msg.removesuffix(' at')}.") from None
        if is_first:
            files.check_nesting(found, path)
        is_first = False
        yield found


def _object_at(text: str, start: int) -> tuple[dict[str, Any], int]:
    """The object and its end. One that fills its line goes to pydantic's parser, which is twice as quick."""
    if (end := text.find("\n", start, start + MAX_QUICK_LINE)) > 0:
        with contextlib.suppress(ValueError):
            return from_json(text[start:end]), end
    found, end = _DECODER.raw_decode(text, start)
    if text.find("\\u", start, end) >= 0:  # Python's parser lets half of a surrogate pair through
        try:
            found = files.parse_json(text[start:end])
        except ValueError:
            raise json.JSONDecodeError(files.HALF_A_PAIR, text, start) from None
    return found, end
