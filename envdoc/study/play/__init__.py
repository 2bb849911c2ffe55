"""The env under study: how it is made and stepped, and what a step gave.

A `Subject` holds one copy of the env at a time, behind its `Api`. Each reset and step gives an `Event`, which ends a
`Trajectory`. Every call into the env goes through `Subject.call`, so that a worker knows which call failed or hangs.
"""
