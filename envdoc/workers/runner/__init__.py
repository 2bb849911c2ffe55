"""Runs tasks in other processes, within limits and through a cache. It knows nothing of what a task does."""
