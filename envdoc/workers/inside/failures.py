"""Turns an exception into a status, a cause and a place."""

import re
import traceback
from collections.abc import Iterator
from pathlib import Path

import gymnasium
from gymnasium.error import DependencyNotInstalled

from envdoc import paths
from envdoc.errors import EnvdocError
from envdoc.model.base import Failure, Status
from envdoc.study.source import live
from envdoc.workers import foreign, installed

_GYMNASIUM = Path(gymnasium.__file__).parent
# What calls an env's methods.
_CALLERS = (paths.OWN_FOLDER, *(str(_GYMNASIUM / part) for part in ("core.py", "utils", "wrappers")))


def chain(error: BaseException) -> list[BaseException]:
    """The exception and those that led to it."""
    found = [error]
    while (cause := found[-1].__cause__ or found[-1].__context__) and cause not in found:
        found.append(cause)
    return found


def strings_at_hand(error: BaseException) -> Iterator[tuple[str, str]]:
    """Each string that the failing code had in a variable or an attribute, with its name. The error may quote it."""
    for frame, _ in (entry for cause in chain(error) for entry in traceback.walk_tb(cause.__traceback__)):
        if not paths.is_stdlib(frame.f_code.co_filename) and not frame.f_code.co_filename.startswith(paths.OWN_FOLDER):
            for names in (frame.f_globals, frame.f_locals, live.attributes(frame.f_locals.get("self"))):
                yield from ((str(name), value) for name, value in list(names.items()) if type(value) is str)


def explain(error: BaseException, during: str, root: Path, package: str) -> tuple[Status, Failure]:
    """What went wrong. `package` is the suite's top-level module, whose metadata may say what to install."""
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 1))
    theirs = [frame for frame in frames if not paths.is_stdlib(frame[0]) and not frame[0].startswith(paths.OWN_FOLDER)]
    said = _one_line(error)
    function = traceback.extract_tb(error.__traceback__, limit=-1)[0].name
    call = function if function in ("reset", "step") else during  # its result is unpacked after the call has ended
    if advice := foreign.advice(error, call, raised_by_env=not frames[-1][0].startswith(_CALLERS)):
        said = f"{said}. {advice}".removesuffix(".")
    missing = next(filter(_is_missing, [error, error.__cause__]), None)
    failure = Failure(
        cause=said,
        during=during,
        place=paths.locate(*theirs[-1], root) if theirs and not isinstance(error, EnvdocError) else None,
        install=_what_to_install(missing, package) if missing else None,
    )
    return "missing-dependency" if missing else "error", failure


def _one_line(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return traceback.format_exception_only(error)[-1]
    if isinstance(error, EnvdocError):
        return str(error).removesuffix(".")
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:
        return type(error).__name__


def _is_missing(error: BaseException | None) -> bool:
    return isinstance(error, DependencyNotInstalled | ImportError) and "cannot import name" not in str(error)


def _what_to_install(error: BaseException, package: str) -> str | None:
    said = str(error)
    if commands := re.findall(r"""pip install (?:"[^"]+"|'[^']+'|[\w[\],=<>.-]*[\w\]])""", said):
        return str(commands[-1])
    if moved := re.search(r"moved to the ([\w-]+) project", said):
        return f"pip install {moved[1]}"
    if not isinstance(error, ModuleNotFoundError) or not error.name:
        return None
    # A module's name is not always its package's, so a command is given only where a requirement confirms it.
    module = error.name.partition(".")[0]
    return installed.command_for(module, [package, "gymnasium"]) or f"the package that provides {module}"
