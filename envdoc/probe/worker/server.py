"""Imports one suite, then runs each task in a fresh fork of itself, or one task alone where it can't fork."""

import faulthandler
import os
import shutil
import sys
import tempfile
import warnings
from pathlib import Path

import psutil

from envdoc.probe.runner import keeper
from envdoc.probe.runner.protocol import CRASH_FILE, Launch, Request
from envdoc.probe.worker.tasks import Worker


def main(scratch: Path, launch: Launch) -> None:
    # Envs print, from native code too, so the channel moves off the standard streams.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", buffering=1)
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    faulthandler.enable((scratch / CRASH_FILE).open("a"), all_threads=False)
    warnings.simplefilter("ignore")
    keeper.adopt_orphans()

    work = scratch / "work"
    work.mkdir()
    _move_to(work, launch.root if launch.in_project else None)
    worker = Worker(scratch, launch)
    if not worker.import_suite():
        os._exit(0)
    helpers = {child.pid for child in psutil.Process().children(recursive=True)}
    replies.write("ready 0\n")

    for number, line in enumerate(requests):
        request = Request.model_validate_json(line)
        folder = work.with_name(f"work{number}")
        shutil.copytree(work, folder, symlinks=True)  # with whatever the import left there
        if not launch.fork or (pid := os.fork()) == 0:
            try:
                requests.close()
                replies.close()
                _move_to(folder, launch.root if launch.in_project or request.in_project else None)
                worker.run(request.task)
            finally:
                os._exit(0)  # an env's threads and exit handlers must not hold the worker up
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if _has_children():
            keeper.kill_descendants(spared=helpers)
        shutil.rmtree(folder, ignore_errors=True)
        replies.write(f"done {status}\n")


def _move_to(folder: Path, project: str | None) -> None:
    """Works in the project's folder if that is given, else in `folder`, which takes temporary files either way."""
    os.environ["TMPDIR"] = tempfile.tempdir = str(folder)  # envs give them fixed names, and would read each other's
    os.chdir(project or folder)


def _has_children() -> bool:
    """Whether a task left a process behind. Asking is much quicker than listing them."""
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


if __name__ == "__main__":
    main(Path(sys.argv[1]), Launch.model_validate_json(sys.argv[2]))
