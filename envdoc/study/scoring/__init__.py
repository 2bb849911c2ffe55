"""Gives each simple policy its score: random, constant, learned, and optimal where there is a transition table.

`plan.py` chooses the policies, and `scorer.py` plays their episodes. `exact.py` works scores out from a table.
`training.py` finds the learned policy, which is a `linear.py` one. A policy is chosen or trained on other seeds than it
is scored on, or its score would be the luck of its seeds.
"""
