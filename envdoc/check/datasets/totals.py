"""The rule that a dataset's totals agree with its splits."""

import re
from collections.abc import Iterator

from envdoc.check.rule import Breach, DatasetRule
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import Dataset
from envdoc.plumbing import wording


def _wrong_totals(dataset: Dataset, _: Catalog) -> Iterator[Breach]:
    file = dataset.file("info")
    for name, span in dataset.splits.items():
        end = re.fullmatch(r"\s*\d*\s*:\s*(\d{1,18})\s*", span)
        if end and dataset.episodes is not None and int(end[1]) > dataset.episodes:
            episodes = wording.count(dataset.episodes, "episode")
            yield Breach(f"The split {name} is {span}, but there are {episodes}.", f"split {name}", file)
    if dataset.frames and dataset.episodes == 0:
        yield Breach(f"It has {wording.count(dataset.frames, 'transition')}, but no trajectory.", "episodes", file)


RULES = (
    DatasetRule(
        name="wrong-total",
        explanation="A split runs past the episodes, or there are transitions but no trajectory",
        find=_wrong_totals,
    ),
)
