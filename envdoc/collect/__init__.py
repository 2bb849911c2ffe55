"""Chooses which envs to study, and gathers them, their notes and the datasets into one catalog.

`gather.collect` is the way in. It makes a recipe for each chosen id (`selection`), has workers do the jobs that the
command needs (`measure`), and adds what people wrote (`annotate`). An env of a saved catalog (`saved`) skips the jobs.

No env code runs in this process. An env that fails is a record with a status, and never stops the others.
"""
