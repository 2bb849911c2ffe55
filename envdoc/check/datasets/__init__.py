"""The rules for robot datasets."""

from envdoc.check.datasets import features, files, totals

RULES = (*features.RULES, *totals.RULES, *files.RULES)
