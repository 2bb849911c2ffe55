"""Turns one env into its facts. It knows nothing of processes, so a test can call `jobs.run` directly.

A study has stages (`stages.py`). Each plays the env through a `Subject`, and writes what it learns into one `Draft`.

- `play/` makes the env and steps it. Each reset and step is an `Event`.
- `watchers/` learn by looking at events.
- `experiments/` learn by playing a run twice, with one thing changed.
- `search/` looks for the rewards and endings that random play misses.
- `lock/` chooses the runs of a lock, and plays them again.
- `source/` learns by reading the env's code.
- `adapters/` hold all that is particular to one suite.

What must stay true:

- The same env gives the same draft. Seeds and step counts are fixed, and only the `Clock` may cut them.
- Play shows that something happens, never that it cannot. A "no" says how far the study looked.
- A run is published only after a fresh env has repeated it.
"""
