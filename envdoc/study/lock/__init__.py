"""Chooses and fingerprints the runs that a lock holds, and plays them again for `check`.

A lock must see any change of behaviour, and must not see another processor's rounding. So:

- `choosing.py` keeps the study's runs and some random ones, and adds a short run for each thing that they leave out:
  a line, an outcome of a condition, a reward or an ending. `probes.py` tells it which code each step ran.
- `sensitivity.py` plays each run with nudges (`nudges.py`). Where they move a number, that number gets slack. Where
  they take over, only a rough end is locked.
- `replays.py` plays a stored run.

What must stay true: no fingerprint comes from a play with probes or nudges in it.
"""
