"""Lists the processes below one. Workers are watched several times a second, so it has to be quick."""

import contextlib
from pathlib import Path

import psutil

_LISTS_CHILDREN = Path("/proc/thread-self/children").exists()


def below(pid: int) -> list[psutil.Process]:
    """Its children, theirs, and so on. One that starts or ends meanwhile may be missing."""
    if not _LISTS_CHILDREN:
        return psutil.Process(pid).children(recursive=True)  # this reads every process of the machine
    found = []
    for child in _children(pid):
        with contextlib.suppress(psutil.Error):
            found += [psutil.Process(child), *below(child)]
    return found


def _children(pid: int) -> list[int]:
    found: list[int] = []
    with contextlib.suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(OSError):
                found += map(int, (thread / "children").read_bytes().split())
    return found
