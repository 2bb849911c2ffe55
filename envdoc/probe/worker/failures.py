"""Turns an exception into a status, a cause and a place."""

import re
import traceback
from pathlib import Path

from gymnasium.error import DependencyNotInstalled

from envdoc.model.envs import Failure, Status
from envdoc.plumbing.wording import shorten
from envdoc.probe import paths

MAX_CAUSE = 500
_OWN_FOLDER = str(Path(paths.__file__).parent)


def chain(error: BaseException) -> list[BaseException]:
    """The exception and those that led to it."""
    found = [error]
    while (cause := found[-1].__cause__ or found[-1].__context__) and cause not in found:
        found.append(cause)
    return found


def explain(error: BaseException, during: str, root: Path) -> tuple[Status, Failure]:
    said = traceback.format_exception_only(error)[-1] if isinstance(error, SyntaxError) else _one_line(error)
    cause = shorten(paths.portable(" ".join(said[: 10 * MAX_CAUSE].split()), root), MAX_CAUSE)
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 1))
    theirs = [frame for frame in frames if not paths.is_stdlib(frame[0]) and not frame[0].startswith(_OWN_FOLDER)]
    missing = next(filter(_is_missing, [error, error.__cause__]), None)
    failure = Failure(
        cause=cause,
        during=during,
        place=paths.locate(*theirs[-1], root) if theirs else None,
        install=_what_to_install(missing) if missing else None,
    )
    return "missing-dependency" if missing else "error", failure


def _one_line(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:
        return type(error).__name__


def _is_missing(error: BaseException | None) -> bool:
    return isinstance(error, DependencyNotInstalled | ImportError) and "cannot import name" not in str(error)


def _what_to_install(error: BaseException) -> str | None:
    if commands := re.findall(r"""pip install (?:"[^"]+"|'[^']+'|[\w[\],=<>.-]*[\w\]])""", str(error)):
        return str(commands[-1])
    # A module's name is not always its package's, so no command is made up from it.
    name = error.name if isinstance(error, ModuleNotFoundError) else None
    return f"the package that provides {name.partition('.')[0]}" if name else None
