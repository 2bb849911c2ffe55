"""Spreads tasks over a few hosts."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from pathlib import Path

from envdoc.config import Project
from envdoc.probe.runner.host import Host
from envdoc.probe.runner.protocol import IMPORT, Launch, Outcome, Task

Job = tuple[str, str, Task]  # the suite's name, its target, and the task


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

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Outcome]]:
        """Each job's index and outcome, as they finish."""
        futures = {self._threads.submit(self._run, *job): index for index, job in enumerate(jobs)}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            hosts = [*self._idle, *self._busy]
        self._threads.shutdown(wait=False, cancel_futures=True)
        with ThreadPoolExecutor(self._size) as closers:
            closers.map(Host.close, hosts)

    def _run(self, suite: str, target: str, task: Task) -> Outcome:
        fork = sys.platform == "linux" and self._project.start_method == "auto"
        launch = Launch(suite=suite, target=target, root=str(self._project.root), fork=fork, mujoco_gl=task.mujoco_gl)
        outcome = self._attempt(launch, task)
        if outcome.missed_file:
            at_import = task.kind == "list" or (outcome.failure is not None and outcome.failure.during == IMPORT)
            launch = launch.model_copy(update={"in_project": at_import})
            outcome = self._attempt(launch, task.model_copy(update={"in_project": True}))
        return outcome

    def _attempt(self, launch: Launch, task: Task) -> Outcome:
        host = self._take(launch)
        try:
            return host.run(task)
        finally:
            with self._lock:
                self._busy.remove(host)
                if host.alive:
                    self._idle.append(host)

    def _take(self, launch: Launch) -> Host:
        with self._lock:
            if self._closed:
                raise CancelledError
            if host := next((idle for idle in self._idle if idle.launch == launch), None):
                self._idle.remove(host)
            else:
                if len(self._idle) + len(self._busy) > self._size:
                    self._idle.pop(0).close()
                host = Host(launch, self._project.timeout, self._project.memory)
            self._busy.add(host)
            return host
