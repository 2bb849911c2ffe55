"""Gives every page a folder whose name is safe on any file system."""

import re
from collections import defaultdict
from collections.abc import Iterable

from envdoc.model.catalog import Catalog

MAX_SLUG = 80
_WINDOWS_DEVICES = ["con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(10))]
_BESIDE_SUITES = ("assets", "previews", "gallery", "summary", "coverage", "tags")


class Slugs:
    """Names within one folder. They differ even where case does not count."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = {*reserved, *_WINDOWS_DEVICES}
        self._copies: dict[str, int] = defaultdict(lambda: 1)

    def take(self, name: str) -> str:
        slug = base = re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-_")[:MAX_SLUG] or "unnamed"
        while slug.lower() in self._taken:
            self._copies[base] += 1
            slug = f"{base}-{self._copies[base]}"
        self._taken.add(slug.lower())
        return slug


class Paths:
    """Folders relative to the docs folder. Each page is an `index.md`, so links hold with or without directory URLs."""

    def __init__(self, catalog: Catalog) -> None:
        suite_slugs, dataset_slugs = Slugs(_BESIDE_SUITES), Slugs()
        self.suites = {suite.name: f"envs/{suite_slugs.take(suite.name)}/" for suite in catalog.suites}
        env_slugs = {name: Slugs() for name in self.suites}
        self.envs = {env.key: f"{self.suites[env.suite]}{env_slugs[env.suite].take(env.id)}/" for env in catalog.envs}
        self.datasets = {dataset.name: f"datasets/{dataset_slugs.take(dataset.name)}/" for dataset in catalog.datasets}
