"""The rules for robot datasets."""

from collections.abc import Iterator

from envdoc.check.datasets import features, files, totals
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import Dataset
from envdoc.model.findings import Finding

RULES = (*features.RULES, *totals.RULES, *files.RULES)


def check(dataset: Dataset, catalog: Catalog) -> Iterator[Finding]:
    for rule in RULES:
        for breach in rule.find(dataset, catalog):
            yield Finding(rule=rule.name, subject=dataset.name, **breach._asdict())
