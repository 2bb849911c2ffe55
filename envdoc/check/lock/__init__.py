"""The lock: what each id did when it was locked, and `changed`, the finding that it no longer does."""

from envdoc.check.lock.changes import advice, can_replay, check, failed_replays
from envdoc.check.lock.file import FORMAT, VERSION, Entry, Lock, read, to_json, updated

__all__ = [
    "FORMAT", "VERSION", "Entry", "Lock", "advice", "can_replay", "check", "failed_replays", "read", "to_json",
    "updated",
]  # fmt: skip
