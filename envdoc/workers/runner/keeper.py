"""Stands between envdoc and a server. It runs no env code, so it can always clean up.

Its input closes when envdoc is done or dies, even by SIGKILL. It then kills every process
below it and removes the scratch folder.
"""

import contextlib
import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Collection

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """Keep a grandchild that turns itself into a daemon below this process."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_descendants(spared: Collection[int] = ()) -> None:
    import psutil  # late: the server should not wait for it

    while doomed := [child for child in psutil.Process().children(recursive=True) if child.pid not in spared]:
        for process in doomed:
            with contextlib.suppress(psutil.Error):
                process.kill()
        if len(psutil.wait_procs(doomed, timeout=1)[1]) == len(doomed):
            return  # stuck in the kernel


def _report_exit(server: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError):
        os.write(1, f"gone {server.wait()}\n".encode())


def main(server_module: str, scratch: str, launch: str) -> None:
    adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        command = [sys.executable, "-P", "-m", server_module, scratch, launch]
        # In a session of its own, an env that signals its process group cannot reach the keeper.
        server = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)
        threading.Thread(target=_report_exit, args=[server], daemon=True).start()
        assert server.stdin
        for request in sys.stdin.buffer:
            with contextlib.suppress(OSError):
                server.stdin.write(request)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        kill_descendants()
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
