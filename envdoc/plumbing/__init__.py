"""Helpers that know nothing of how envs are studied or shown, and that any layer may use.

Three promises are kept here, so that no caller has to:

- `files`: input is read within stated limits, a fault names its file and its cause, and a write is whole or undone.
- `escaping`: text from envs, notes and datasets stays text, wherever it is printed.
- `secrets`: a string is published only if `harmless` finds it plainly so.
"""
