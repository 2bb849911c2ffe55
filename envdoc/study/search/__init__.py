"""Looks on purpose for the rewards, endings and faults that random play misses.

`plan.py` shares the search's steps out among an `Archive` of rarely seen states and a few simpler tactics. All play
through one `Player`, which counts the steps and shows them to the watchers. The search itself writes no fact: it only
leads the watchers to places. It returns to a state by restoring a snapshot where it can, which may go wrong, so
`confirming.py` replays the best runs on fresh envs before anyone sees them. `shortening.py` first takes the detours out
of those that reach a goal.
"""
