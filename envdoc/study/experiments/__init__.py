"""What is learned by playing a run twice, with one thing changed.

`experiment.py` has the idea: a `Recording` of the first playing, and an `Experiment` that gives the first `Difference`.
`randomness.py` lists the experiments. `wrappers.py` finds what an env's wrappers do, with a stand-in for
the env inside.

An experiment's steps are no fair use of the env, so no watcher sees them.
"""
