"""Stops an env before it drives a robot, calls a service, or changes a file of the program that holds the original.

What Python is about to do is seen by an audit hook. Native code and child processes act unseen, so what they hold open
is looked at between calls. An env is free to reach out while it is made: its spaces can be had no other way.

No one has asked for a second copy, or for one with other arguments, and a switched flag may mean "use the real robot".
So for those the guard is strict: it is on whatever was allowed, while they are made too, and it protects files.
"""

import contextlib
import os
import re
import socket
import sys
import time
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn

from envdoc import paths
from envdoc.study.play.subject import Interrupted
from envdoc.workers.inside import outside
from envdoc.workers.inside.outside import Contact, Outside
from envdoc.workers.runner.messages import IMPORT

LOOK_SECONDS = 0.25  # between two looks at all of the worker's processes
_EARLY_LOOKS = {1, 2, 4, 8, 16, 32, 64}  # these calls get one too, since most envs connect early
_SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")
_STARTS_A_PROGRAM = ("subprocess.Popen", "os.system")
_ONLY_READ = (".py", ".jar", ".xml", ".urdf", ".sdf", ".world", ".cfg", ".ini", ".toml", ".yaml")  # by a simulator
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_TRUNC | os.O_CREAT
_CHANGES_FILES = {  # with the places of the paths among the event's arguments
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.truncate", "os.chmod", "os.utime"), (0,)),
    **dict.fromkeys(("shutil.rmtree", "sqlite3.connect"), (0,)),
    **dict.fromkeys(("os.rename", "os.link"), (0, 1)),
    "os.symlink": (1,),
}
_EVENTS = {"open", "socket.__new__", *_STARTS_A_PROGRAM, *_SENDS, *_CHANGES_FILES}
_OF_TOOLS = re.compile(r"^/(dev|proc)/|[/\\](__pycache__|\.cache|Caches|\.config[/\\]matplotlib)([/\\]|$)")


class HoldsContact(Interrupted):
    """Between two calls, the env was found to hold something outside."""

    def __init__(self, contact: Contact) -> None:
        self.contact = contact


class Guard:
    """`stop` ends the process. An exception would not do within a call, since an env may catch it and try again."""

    def __init__(self, scratch: Path, stop: Callable[[Contact], NoReturn], protects_files: bool) -> None:
        self._scratch, self._stop, self._protects_files = os.path.realpath(scratch), stop, protects_files
        self._server = self._worker = os.getpid()
        self._python_sockets: weakref.WeakSet[socket.socket] = weakref.WeakSet()
        self._allowed: set[tuple[int, Any]] = set()  # by the kind of socket, addresses that are the worker's own
        self._is_on = False  # no one has allowed this task to reach outside
        self._has_played = False  # there has been a call other than make and close
        self._is_making = False
        self._is_strict = False
        self._calls, self._next_look, self._free_descriptor = 0, 0.0, -1
        self._seen: set[int] = set()  # the inodes of the sockets and devices that have been judged
        sys.addaudithook(self._audit)

    def begin_task(self, may_reach_outside: bool) -> None:
        self._worker, self._is_on = os.getpid(), not may_reach_outside

    def set_strict(self, is_strict: bool) -> None:
        self._is_strict = is_strict

    def on_call(self, name: str | None) -> None:
        """A call into the env begins, or with None has ended. Raises `HoldsContact` in place of the call."""
        self._is_making = name in ("make", IMPORT)
        if self._is_making:
            self._free_descriptor = -1  # the new copy may take the very numbers of the last
        elif (self._is_on or self._is_strict) and name and (self._has_played or name != "close"):
            self._has_played = True
            if self._is_time_to_look() and (contact := Outside(self._server).held(self._watched())):
                self._is_on = self._is_strict = False  # so that the env may be closed
                raise HoldsContact(contact)

    def _is_time_to_look(self) -> bool:
        """A look takes milliseconds, and a step may take microseconds. A new descriptor shows at little cost."""
        self._calls += 1
        free = os.dup(2)  # the lowest free number, which moves when the env opens something
        os.close(free)
        is_due = self._calls in _EARLY_LOOKS or time.monotonic() > self._next_look
        if is_due or free != self._free_descriptor:
            inodes = {status.st_ino for status in outside.descriptors().values()}
            is_due |= not inodes <= self._seen
            self._seen, self._free_descriptor = inodes, free
        if is_due:
            self._next_look = time.monotonic() + LOOK_SECONDS
        return is_due

    def _watched(self) -> set[int]:
        return {one.fileno() for one in self._python_sockets}

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS:  # Python audits much, even `id`
            return
        if event == "socket.__new__" and isinstance(arguments[0], socket.socket):
            self._python_sockets.add(arguments[0])
        contact = self._change_of_a_file(event, arguments) if self._protects_files or self._is_strict else None
        if not contact and (self._is_strict or (self._is_on and self._has_played and not self._is_making)):
            contact = self._reach(event, arguments)
        if contact:
            self._is_on = self._protects_files = self._is_strict = False
            if os.getpid() != self._worker:  # a child that the env forked
                os._exit(1)
            self._stop(contact)

    def _reach(self, event: str, arguments: tuple[Any, ...]) -> Contact | None:
        if event == "open" and (path := _real(arguments[0])):
            if path.startswith("/sys/") and arguments[2] & _WRITING:  # as pins and motors are set
                return Contact("device", f"the device {path}")
            return Outside(self._server).device(path)
        if event in _SENDS and arguments[1] and (key := (arguments[0].type, repr(arguments[1]))) not in self._allowed:
            self._allowed.add(key)
            return Outside(self._server).destination(arguments[0].family, arguments[0].type, arguments[1])
        if event in _STARTS_A_PROGRAM:
            return Outside(self._server).command(_command_line(event, arguments))
        return None

    def _change_of_a_file(self, event: str, arguments: tuple[Any, ...]) -> Contact | None:
        for path in filter(None, map(_real, _targets(event, arguments))):
            is_harmless = path.startswith(self._scratch) or _OF_TOOLS.search(path) or paths.is_library(path)
            if not is_harmless and not (event == "os.mkdir" and os.access(path, os.F_OK)):
                return Contact("file", f"the file {path}")
        return None


def _targets(event: str, arguments: tuple[Any, ...]) -> Iterator[Any]:
    """The paths that an audited call may change."""
    if event == "open" and arguments[2] & _WRITING:
        yield arguments[0]
    elif event in _STARTS_A_PROGRAM:  # such as ffmpeg, with the video to write
        for path in re.findall(r"""(?<![\w.:/])/[^\s'";|&]+""", _command_line(event, arguments)):
            is_program = os.access(path, os.X_OK) and not os.access(f"{path}/.", os.F_OK)
            yield from [] if is_program or path.endswith(_ONLY_READ) else [path]
    else:
        yield from (arguments[at] for at in _CHANGES_FILES.get(event, ()))


def _command_line(event: str, arguments: tuple[Any, ...]) -> str:
    words = arguments[1] if event == "subprocess.Popen" else arguments[0]
    return " ".join(map(os.fsdecode, words)) if isinstance(words, list | tuple) else os.fsdecode(words)


def _real(path: object) -> str | None:
    with contextlib.suppress(OSError, ValueError):
        if isinstance(path, str | bytes | os.PathLike):
            return os.path.realpath(os.fsdecode(path))
    return None
