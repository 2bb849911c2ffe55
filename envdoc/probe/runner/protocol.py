"""What envdoc and its workers tell each other, through files in a scratch folder."""

import mmap
import struct
from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from envdoc.model.base import Depth, Record
from envdoc.model.catalog import Suite
from envdoc.model.envs import Env, Failure, Status

OUTCOME_FILE = "outcome.json"
CRASH_FILE = "crash.txt"
IMPORT = "import"
IDLE = "envdoc"  # between calls into the env
FINISHED = "finished"


class Launch(Record):
    """How a host starts."""

    suite: str
    target: str
    root: str
    fork: bool
    mujoco_gl: str | None = None  # MuJoCo reads it on import, which may be the suite's
    in_project: bool = False


class Task(Record):
    kind: Literal["list", "env", "policy", "preview"]
    id: str = ""
    kwargs: dict[str, JsonValue] = {}
    depth: Depth = "spec"
    steps: int = 0
    budget: float = 0
    policy: str | None = None
    policy_folder: str | None = None  # its module may stand beside the note
    render_mode: str | None = None
    mujoco_gl: str | None = None
    in_project: bool = False


class Inputs(Record):
    """What a worker read, and so what can change its answer."""

    paths: list[str] = []
    variables: list[str] = []


class Outcome(Record):
    status: Status = "ok"
    failure: Failure | None = None
    suite: Suite | None = None
    env: Env | None = None
    modules: list[str] = []  # the top-level modules that the env is built on
    pictures: dict[str, str] = {}  # base64
    inputs: Inputs = Inputs()
    missed_file: bool = False  # it may work from the project's folder


class Heartbeat:
    """The call that a worker is in. Shared memory costs a step almost nothing, and survives a crash."""

    _LAYOUT = struct.Struct("Q16p")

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
