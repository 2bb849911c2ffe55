"""What a run looked at. Only there can it say that an ignore or a baseline entry is not needed."""

from envdoc.check.baseline import Entry
from envdoc.check.rules import RULES, coverage, upkeep
from envdoc.config import Project
from envdoc.model.catalog import Catalog
from envdoc.plumbing.ids import matches

_OF_THE_PROJECT = (upkeep.UNMATCHED_NOTE.name, upkeep.STALE_REGION.name)  # their subjects are globs and files


class Scope:
    def __init__(self, catalog: Catalog, project: Project) -> None:
        self._project = project
        self._envs = {each.key: each for env in catalog.envs for each in env.with_variants}
        self._registered = {suite.name: {spec.id for spec in suite.registered} for suite in catalog.suites}
        self._datasets = {dataset.name for dataset in catalog.datasets}

    def was_checked(self, entry: Entry) -> bool:
        """Whether the entry's finding would have come up in this run, if it were still true."""
        if entry.suite is None:
            is_of_project = entry.rule in _OF_THE_PROJECT and not self._project.other_sources
            return is_of_project or entry.subject in self._datasets
        id = entry.subject.partition("@")[0]
        if env := self._envs.get((entry.suite, entry.subject)) or self._envs.get((entry.suite, id)):
            if env.status != "ok":
                return entry.rule == coverage.CANNOT_MAKE.name
            needs_run = entry.rule in RULES and RULES[entry.rule].needs == "run"
            return env.depth == "full" or not needs_run
        is_gone = entry.suite in self._registered and id not in self._registered[entry.suite]
        return is_gone and self._project.selects(id, entry.suite)

    def covers(self, rule: str, glob: str) -> bool:
        """Whether the rule was applied to all that the glob matches."""
        id_glob = glob.partition("@")[0]
        ids = [(suite, id) for suite, ids in self._registered.items() for id in ids if matches([id_glob], id, suite)]
        if not ids and not any(matches([glob], name) for name in self._datasets):
            return not self._project.other_sources
        return all(self.was_checked(Entry(rule, id, suite)) for suite, id in ids)
