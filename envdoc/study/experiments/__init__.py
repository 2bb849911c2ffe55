"""What is learned by playing a run twice, with one thing changed.

`experiment.py` has the idea: a `Recording` of the first playing, and an `Experiment` that gives the first `Difference`.
Two kinds come early in a study, since later stages build on them:

    wrappers          What do the env's wrappers do? A stand-in takes the place of the env inside.
    randomness        Is it reproducible, history dependent, or random in its steps?

The others come last. `plan` has their order, `trials` keeps a failure to one answer, `runs` has the runs that they play
again, and `forks` steps from one state many times.

    action_effects    What does each action do?
    argument_effects  What does each argument change? `variations` chooses the values.
    causes            Which condition ends an episode?
    chance            How far do random draws move a step, and is the observation complete?
    checker           What does the API's own test refuse?
    isolation         Do a second copy, `deepcopy` and rendering leave a run as it is?
    vector            What does `make_vec` give for the same id?
    flaws             Is the seed ignored, a start already solved, or never succeeding the best plan?

An experiment's steps are no fair use of the env, so no watcher sees them.
"""
