"""What the runner and its servers tell each other.

A server gets its `Launch` as an argument, and then one `Request` a line. Each reply is a word and an exit status:

| Word | Meaning |
|---|---|
| `ready` | The suite is imported |
| `done` | A worker has ended, well or not |
| `last` | The same, and this server can take no other task |
| `gone` | The server has ended. The keeper says this |

What must survive a crash goes through the scratch folder: the `Outcome` so far, the `Heartbeat`, and a traceback.
"""

import mmap
import struct
from pathlib import Path
from typing import Literal, NamedTuple

from envdoc.model.base import Failure, Record, Status

OUTCOME_FILE = "outcome.json"
CRASH_FILE = "crash.txt"

# What a heartbeat may hold, besides the name of a call into the env.
IMPORT = "import"
IDLE = "envdoc"  # between calls into the env
FINISHED = "finished"

Phase = Literal["import", "task"]


class Launch(Record):
    """How a server starts. Orders with equal launches share servers."""

    server: str  # the module to run
    settings: str  # for it to read
    variables: dict[str, str] = {}  # of the environment, beyond the usual ones
    root: str = ""  # this and the rest are the pool's to set
    fork: bool = False
    in_project: bool = False  # import the suite in a copy of the project


class Order(NamedTuple):
    """A task, as text that only its server reads, and how that server starts."""

    launch: Launch
    task: str


class Request(Record):
    """One line of a server's input."""

    task: str
    in_project: bool = False  # work in a copy of the project, not in an empty folder


class Inputs(Record):
    """What a worker read, and so what can change its answer."""

    paths: list[str] = []  # `~` is the home folder
    folders: list[str] = []  # of which any file may have been read
    written: list[str] = []
    variables: list[str] = []
    all_variables: bool = False  # it went through them, so a new one matters too
    has_children: bool = False  # it started a process, whose reads were not recorded
    can_be_cached: bool = True


class Outcome(Record):
    """How a task went, and all that it had found by then."""

    status: Status = "ok"
    failure: Failure | None = None
    result: str = "{}"  # JSON
    inputs: Inputs = Inputs()
    missed_file: Phase | None = None  # which did, if any; it may work in a copy of the project

    @property
    def is_lasting(self) -> bool:
        """Whether it holds for as long as its inputs do. Most failures may pass by themselves."""
        return self.status in ("ok", "missing-dependency") and self.inputs.can_be_cached


class Heartbeat:
    """The call that a worker is in. Shared memory costs a step almost nothing, and survives a crash."""

    _LAYOUT = struct.Struct("Q128p")

    def __init__(self, scratch: Path) -> None:
        with (scratch / "heartbeat").open("a+b") as file:
            if not file.tell():
                file.write(bytes(self._LAYOUT.size))
                file.flush()
            self._memory = mmap.mmap(file.fileno(), self._LAYOUT.size)
        self._count = 0

    def beat(self, call: str) -> None:
        self._count += 1
        self._LAYOUT.pack_into(self._memory, 0, self._count, call.encode())

    def read(self) -> tuple[int, str]:
        count, call = self._LAYOUT.unpack_from(self._memory)
        return count, call.decode(errors="replace") or IDLE

    def close(self) -> None:
        self._memory.close()
