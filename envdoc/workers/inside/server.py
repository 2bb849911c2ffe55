"""Imports one suite, then runs each task in a fresh fork of itself, or one task alone where it can't fork."""

import faulthandler
import os
import shutil
import stat
import sys
import tempfile
import warnings
from pathlib import Path
from typing import TextIO

import psutil

from envdoc import paths
from envdoc.workers.inside import outside
from envdoc.workers.inside.tasks import Worker
from envdoc.workers.runner import keeper, project_copy
from envdoc.workers.runner.messages import CRASH_FILE, Launch, Request


def main(scratch: Path, launch: Launch) -> None:
    requests, replies = _take_the_pipes()
    faulthandler.enable((scratch / CRASH_FILE).open("a"), all_threads=False)
    warnings.simplefilter("ignore")
    keeper.adopt_orphans()

    work, copy = scratch / "work", scratch / paths.PROJECT_COPY
    work.mkdir()
    if launch.in_project:
        project_copy.make(Path(launch.root), copy)
    _move_to(work, copy if launch.in_project else None)
    worker = Worker(scratch, launch)
    if not worker.import_suite():
        os._exit(0)
    started_by_import = {child.pid for child in psutil.Process().children(recursive=True)}
    may_fork = launch.fork and not _has_a_connection()
    replies.write("ready 0\n")

    for number, line in enumerate(requests):
        request = Request.model_validate_json(line)
        folder = work.with_name(f"work{number}")
        shutil.copytree(work, folder, symlinks=True)  # with whatever the import left there
        if request.in_project and not copy.exists():
            project_copy.make(Path(launch.root), copy)
        before = project_copy.state(copy) if request.in_project else None
        if not may_fork or (pid := os.fork()) == 0:
            try:
                requests.close()
                replies.close()
                _move_to(folder, copy if request.in_project else None)
                worker.run(request.task)
            finally:
                os._exit(0)  # an env's threads and exit handlers must not hold the worker up
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if _has_children():
            keeper.kill_descendants(spared=started_by_import)
        shutil.rmtree(folder, ignore_errors=True)
        # The copy serves the next task too, unless this one wrote there. One that the import used goes with the server.
        is_spoilt = before is not None and project_copy.state(copy) != before
        if is_spoilt:
            shutil.rmtree(copy, ignore_errors=True)
        replies.write(f"{'last' if is_spoilt and launch.in_project else 'done'} {status}\n")


def _take_the_pipes() -> tuple[TextIO, TextIO]:
    """Moves requests and replies off the standard streams, where envs print, from native code too."""
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", buffering=1)
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    return requests, replies


def _move_to(folder: Path, copy: Path | None) -> None:
    """Works in the copy of the project if that is given, else in `folder`, which takes temporary files either way."""
    os.environ["TMPDIR"] = tempfile.tempdir = str(folder)  # envs give them fixed names, and would read each other's
    os.environ["PWD"] = str(copy or folder)
    os.chdir(copy or folder)


def _has_a_connection() -> bool:
    """Whether the import opened a socket, as pyglet does to the display. Forks would share it, and the second hang."""
    return any(stat.S_ISSOCK(status.st_mode) for status in outside.descriptors().values())


def _has_children() -> bool:
    """Whether a task left a process behind. Asking is much quicker than listing them."""
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


if __name__ == "__main__":
    main(Path(sys.argv[1]), Launch.model_validate_json(sys.argv[2]))
