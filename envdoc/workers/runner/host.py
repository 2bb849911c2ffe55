"""envdoc's end of one server: sends it tasks, and watches the worker's time and memory."""

import contextlib
import os
import queue
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from envdoc import paths
from envdoc.config import Settings
from envdoc.errors import EnvdocError
from envdoc.model.base import Location
from envdoc.model.failures import Failure, Status
from envdoc.plumbing.files import MB
from envdoc.workers.runner.messages import (
    CRASH_FILE,
    FINISHED,
    IDLE,
    IMPORT,
    OUTCOME_FILE,
    Heartbeat,
    Launch,
    Outcome,
    Request,
)

KEEPER = "envdoc.workers.runner.keeper"
POLL_SECONDS = 0.2
SLOW_CALL_SECONDS = 30  # however short the timeout, an import or envdoc's own work between two calls gets this long
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA", "LP")  # LP is the software renderer


def worker_environment(root: Path) -> dict[str, str]:
    """The environment of a server: no display, one thread, and the project's modules on the path."""
    defaults = {f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD}
    defaults |= {"SDL_VIDEODRIVER": "offscreen", "SDL_AUDIODRIVER": "dummy", "MPLBACKEND": "agg"}
    return defaults | dict(os.environ) | {"PYTHONPATH": os.pathsep.join(paths.search_path(root))}


def seconds_for(call: str, settings: Settings) -> float:
    """How long a worker may stay in one call."""
    if call == IMPORT and settings.import_timeout:
        return settings.import_timeout
    return max(settings.timeout, SLOW_CALL_SECONDS) if call in (IDLE, IMPORT) else settings.timeout


class Host:
    def __init__(self, launch: Launch, settings: Settings) -> None:
        self.launch, self._settings = launch, settings
        self.alive, self._ready = True, False
        self._scratch = Path(tempfile.mkdtemp(prefix=paths.SCRATCH_PREFIX))
        self._heartbeat = Heartbeat(self._scratch)
        self._replies: queue.Queue[list[str]] = queue.Queue()
        self._keeper = subprocess.Popen(
            [sys.executable, "-P", "-m", KEEPER, launch.server, self._scratch, launch.model_dump_json()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            env=worker_environment(Path(launch.root)) | launch.variables,
            start_new_session=True,  # Ctrl-C reaches envdoc alone
        )
        threading.Thread(target=self._read_replies, daemon=True).start()

    def run(self, request: Request) -> Outcome:
        """What the worker learned, with the cause if it did not finish."""
        if not self._ready:
            outcome = self._wait()
            if not self._ready:
                return outcome
        assert self._keeper.stdin
        with contextlib.suppress(OSError, ValueError):  # a keeper that is gone shows in the replies
            self._keeper.stdin.write(request.model_dump_json().encode() + b"\n")
        return self._wait()

    def close(self) -> None:
        self.alive = False
        assert self._keeper.stdin
        self._keeper.stdin.close()
        self._keeper.wait()

    def _read_replies(self) -> None:
        assert self._keeper.stdout
        with self._keeper.stdout as replies:
            for line in replies:
                self._replies.put(line.decode().split())
        self._replies.put(["gone", "1"])

    def _wait(self) -> Outcome:
        """Waits for the server's next word, and stops a worker that hangs or outgrows its memory."""
        last_beat, since = self._heartbeat.read(), time.monotonic()
        while True:
            with contextlib.suppress(queue.Empty):
                word, code = self._replies.get(timeout=POLL_SECONDS)
                if word == "ready":
                    self._ready = True
                    return Outcome()
                return self._collect("crashed", _exit_cause(int(code)), keep=word == "done")
            if (beat := self._heartbeat.read()) != last_beat:
                last_beat, since = beat, time.monotonic()
            allowed = seconds_for(beat[1], self._settings)
            if time.monotonic() - since > allowed:
                return self._collect("timeout", f"No answer within {allowed:g} s", keep=False)
            if self._largest_process() > self._settings.memory * MB:
                return self._collect(
                    "crashed", f"Stopped at the memory limit of {self._settings.memory} MB", keep=False
                )

    def _collect(self, status: Status, cause: str, keep: bool) -> Outcome:
        """What the worker saved last. If it had not finished, `status` and `cause` say why."""
        call, file = self._heartbeat.read()[1], self._scratch / OUTCOME_FILE
        try:
            outcome = Outcome.model_validate_json(file.read_bytes()) if file.exists() else Outcome()
            file.unlink(missing_ok=True)
            if call.startswith("errno "):
                raise EnvdocError(f"The temporary folder cannot be written: {os.strerror(int(call[6:]))}.")
            if call != FINISHED:
                failure = Failure(cause=cause, during=call if self._ready else IMPORT, place=self._crash_place())
                outcome = outcome.model_copy(update={"status": status, "failure": failure})
            self._heartbeat.beat(IDLE)
            return outcome
        finally:
            if not keep:
                self.close()

    def _crash_place(self) -> Location | None:
        """The innermost line of the env's own that Python's fault handler reported."""
        file = self._scratch / CRASH_FILE
        if not file.exists():
            return None
        frames = re.findall(r'File "(.+)", line (\d+)', file.read_text(errors="replace"))
        file.write_text("")
        places = (
            paths.locate(name, int(line), Path(self.launch.root)) for name, line in frames if not paths.is_stdlib(name)
        )
        return next(places, None)

    def _largest_process(self) -> int:
        with contextlib.suppress(psutil.Error):
            below = psutil.Process(self._keeper.pid).children(recursive=True)
            return max((process.memory_info().rss for process in below), default=0)
        return 0


def _exit_cause(code: int) -> str:
    if -code in list(signal.Signals):
        return f"Killed by {signal.Signals(-code).name}"
    return f"Exited with status {code}"
