"""Looks up the ids that the examples in docs name."""

import re
from collections import defaultdict

from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env


class Ids:
    """A catalog's ids, indexed once: a search of them for each claim would take minutes in a large suite."""

    def __init__(self, catalog: Catalog) -> None:
        specs = [spec for suite in catalog.suites for spec in suite.registered]
        self.registered = {spec.id for spec in specs}.union(*(suite.other_ids for suite in catalog.suites))
        unversioned = {re.sub(r"-v\d+$", "", id) for id in self.registered}  # each means the latest version
        self.makeable = self.registered | unversioned
        self.namespaces = {id.rpartition("/")[0] for id in self.registered}
        self.envs = catalog.by_name()

        self._entry_points: dict[str, set[str | None]] = defaultdict(set)
        for spec in specs:
            self._entry_points[spec.id].add(spec.entry_point)
            self._entry_points[spec.name].add(spec.entry_point)

    def shares_entry_point(self, id: str, env: Env) -> bool:
        """Whether the id, with or without its version, is registered with the env's class or factory."""
        return env.spec.entry_point in self._entry_points.get(id, ())
