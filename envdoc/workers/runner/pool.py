"""Spreads tasks over a few hosts."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from functools import cached_property
from pathlib import Path

from envdoc.config import Project
from envdoc.workers.runner import project_copy
from envdoc.workers.runner.host import Host
from envdoc.workers.runner.messages import Launch, Order, Outcome, Request


def usable_cores() -> int:
    """The cores that this process may use, within a container's quota too."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, max(1, round(quota / period)))
    return cores


class Pool:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._size = project.jobs or usable_cores()
        self._threads = ThreadPoolExecutor(self._size)
        self._lock = threading.Lock()
        self._idle: list[Host] = []
        self._busy: set[Host] = set()
        self._closed = False

    def run(self, orders: Sequence[Order]) -> Iterator[tuple[int, Outcome]]:
        """Each order's index and outcome, as they finish."""
        futures = {self._threads.submit(self._run, order): index for index, order in enumerate(orders)}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()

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
