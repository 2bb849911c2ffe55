"""The lock: what each id did when it was locked, and `changed`, the finding that it no longer does.

For each id it holds a specification, and the fingerprints of some runs. It stores values, and words them only in a
finding. It must give the same verdict on every machine, so it also holds where the clock cut the study.

`study/lock/` chooses and plays the runs. Here `runs.py` compares them, `changes.py` all else, and `unguarded.py` says
what the lock cannot see.
"""

from envdoc.check.lock.changes import advice, check, require_guard
from envdoc.check.lock.file import FORMAT, VERSION, Lock, read, to_json, updated
from envdoc.check.lock.jobs import differing_info, is_outdated, job_to_check, job_to_lock
from envdoc.check.lock.records import LockedEnv

__all__ = [
    "FORMAT",
    "VERSION",
    "Lock",
    "LockedEnv",
    "advice",
    "check",
    "differing_info",
    "is_outdated",
    "job_to_check",
    "job_to_lock",
    "read",
    "require_guard",
    "to_json",
    "updated",
]
