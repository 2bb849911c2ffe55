"""Spreads tasks over a few servers, and holds each worker to its limits of time and memory.

A `Host` is envdoc's end of one server. The `Pool` has a thread for each job, which borrows a host for one task.
"""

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
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import psutil

from envdoc import paths
from envdoc.config import Project, Settings
from envdoc.errors import EnvdocError
from envdoc.model.base import Failure, Location, Status
from envdoc.plumbing.files import MB
from envdoc.workers import processes
from envdoc.workers.runner import project_copy
from envdoc.workers.runner.messages import (
    CRASH_FILE,
    FINISHED,
    IDLE,
    IMPORT,
    OUTCOME_FILE,
    Heartbeat,
    Launch,
    Order,
    Outcome,
    Request,
)

KEEPER = "envdoc.workers.runner.keeper"
POLL_SECONDS = 0.2
SLOW_CALL_SECONDS = 30  # however short the timeout, an import or envdoc's own work between two calls gets this long
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA", "LP")  # LP is the software renderer
OnWait = Callable[[list[int]], None]  # is told which orders are running, several times a second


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


def usable_cores() -> int:
    """The cores that this process may use, within a container's quota too."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, max(1, round(quota / period)))
    return cores


class Host:
    """Sends one server its tasks, and watches its worker's time and memory."""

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
                return self._collect("crashed", _exit_cause(int(code)), is_reusable=word == "done")
            if (beat := self._heartbeat.read()) != last_beat:
                last_beat, since = beat, time.monotonic()
            allowed = seconds_for(beat[1], self._settings)
            if time.monotonic() - since > allowed:
                return self._collect("timeout", f"No answer within {allowed:g} s")
            if self._largest_process() > self._settings.memory * MB:
                return self._collect("crashed", f"Stopped at the memory limit of {self._settings.memory} MB")

    def _collect(self, status: Status, cause: str, is_reusable: bool = False) -> Outcome:
        """What the worker saved last. If it had not finished, `status` and `cause` say why."""
        call, file = self._heartbeat.read()[1], self._scratch / OUTCOME_FILE
        try:
            outcome = Outcome.model_validate_json(file.read_bytes()) if file.exists() else Outcome()
            file.unlink(missing_ok=True)
            if call.startswith("errno "):  # the worker could not save, and this is its only way to say so
                reason = os.strerror(int(call.removeprefix("errno ")))
                raise EnvdocError(f"The temporary folder cannot be written: {reason}.")
            if call != FINISHED:
                failure = Failure(cause=cause, during=call if self._ready else IMPORT, place=self._crash_place())
                outcome = outcome.model_copy(update={"status": status, "failure": failure})
            self._heartbeat.beat(IDLE)
            return outcome
        finally:
            if not is_reusable:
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
            return max((process.memory_info().rss for process in processes.below(self._keeper.pid)), default=0)
        return 0


def _exit_cause(code: int) -> str:
    if -code in list(signal.Signals):
        return f"Killed by {signal.Signals(-code).name}"
    return f"Exited with status {code}"


class Pool:
    """Runs orders, as many at once as the project has jobs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._size = project.jobs or usable_cores()
        self._threads = ThreadPoolExecutor(self._size)
        self._lock = threading.Lock()
        self._idle: list[Host] = []
        self._busy: set[Host] = set()
        self._closed = False

    def run(self, orders: Sequence[Order], on_wait: OnWait = lambda _: None) -> Iterator[tuple[int, Outcome]]:
        """Each order's index and outcome, as they finish."""
        running: set[int] = set()
        finished: queue.Queue[Future[tuple[int, Outcome]]] = queue.Queue()

        def work(index: int) -> tuple[int, Outcome]:
            running.add(index)
            return index, self._run(orders[index])

        for index in range(len(orders)):
            self._threads.submit(work, index).add_done_callback(finished.put)
        left = len(orders)
        while left:
            on_wait(sorted(running))
            try:
                index, outcome = finished.get(timeout=POLL_SECONDS).result()
            except queue.Empty:
                continue
            running.remove(index)
            left -= 1
            yield index, outcome

    def close(self) -> None:
        with self._lock:
            self._closed = True
            hosts = [*self._idle, *self._busy]
        self._threads.shutdown(wait=False, cancel_futures=True)
        with ThreadPoolExecutor(self._size) as closers:
            closers.map(Host.close, hosts)

    def _run(self, order: Order) -> Outcome:
        """Runs a task in an empty folder; if it misses a file there, once more in a copy of the project."""
        fork = sys.platform == "linux" and self._project.start_method == "auto"
        launch = order.launch.model_copy(update={"root": str(self._project.root), "fork": fork})
        outcome = self._attempt(launch, Request(task=order.task))
        if not outcome.missed_file:
            return outcome
        if self._has_too_many_files:
            if not outcome.failure:  # the miss may be a wrong guess, and the env then has no way to pass
                return outcome
            limit = f"The project has more than the limit of {project_copy.MAX_FILES:,} files. {project_copy.ADVICE}"
            failure = outcome.failure.model_copy(update={"cause": f"{outcome.failure.cause}. {limit}"})
            return Outcome(status="error", failure=failure)
        launch = launch.model_copy(update={"in_project": outcome.missed_file == "import"})
        return self._attempt(launch, Request(task=order.task, in_project=True))

    @cached_property
    def _has_too_many_files(self) -> bool:
        return project_copy.has_too_many_files(self._project.root)

    def _attempt(self, launch: Launch, request: Request) -> Outcome:
        host = self._take(launch)
        try:
            return host.run(request)
        finally:
            with self._lock:
                self._busy.remove(host)
                if host.alive:
                    self._idle.append(host)

    def _take(self, launch: Launch) -> Host:
        """An idle host with this launch, or a new one. One more than `size` may live, to spare restarts."""
        with self._lock:
            if self._closed:
                raise CancelledError
            if host := next((idle for idle in self._idle if idle.launch == launch), None):
                self._idle.remove(host)
            else:
                if len(self._idle) + len(self._busy) > self._size:
                    self._idle.pop(0).close()
                host = Host(launch, self._project)
            self._busy.add(host)
            return host
