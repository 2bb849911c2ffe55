"""Gives every page a folder whose name is safe on any file system."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.render.relatives import Family

MAX_SLUG_BYTES = 80
RULES_PAGE = "envs/coverage/rules/"
PICTURE_FILE = re.compile(r"previews/[0-9a-f]+\.(png|jpeg|gif|webp|svg)")  # relative to the catalog
_WINDOWS_DEVICES = ["con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(10))]
_BESIDE_SUITES = ("assets", "previews", "gallery", "summary", "coverage", "tags")


class Slugs:
    """Hands out file names for one folder, which differ even where case does not count."""

    def __init__(self, reserved: Iterable[str] = (), *, ascii_only: bool = True) -> None:
        self._taken = {name.lower() for name in (*reserved, *_WINDOWS_DEVICES)}
        self._unsafe = re.compile(r"\W+", re.ASCII if ascii_only else re.UNICODE)
        self._copies: dict[str, int] = defaultdict(lambda: 1)

    def take(self, name: str) -> str:
        safe = self._unsafe.sub("-", name).strip("-_")
        slug = base = safe.encode()[:MAX_SLUG_BYTES].decode(errors="ignore") or "unnamed"
        while slug.lower() in self._taken:
            self._copies[base] += 1
            slug = f"{base}-{self._copies[base]}"
        self._taken.add(slug.lower())
        return slug


def note_names(envs: Sequence[Env], present: Iterable[str]) -> list[str]:
    """A file name for each env's note. Of the names `present`, an env is given only one that holds its own note."""
    stems = {name.removesuffix(".md") for name in present}
    slugs = Slugs(["readme", *stems], ascii_only=False)
    names = []
    for env in envs:
        own = (note.text.location for note in env.notes if note.ids == [env.id])
        kept = next((place.file_name for place in own if place and place.file_name.removesuffix(".md") in stems), None)
        names.append(kept or f"{slugs.take(env.id)}.md")
    return names


class Folders:
    """Each page's folder, relative to the docs folder.

    A page is the `index.md` of its folder, so links hold with or without directory URLs.
    """

    def __init__(self, catalog: Catalog, families: Iterable[Family] = ()) -> None:
        suite_slugs, dataset_slugs = Slugs(_BESIDE_SUITES), Slugs()
        self.suites = {suite.name: f"envs/{suite_slugs.take(suite.name)}/" for suite in catalog.suites}
        env_slugs = {name: Slugs() for name in self.suites}
        self.envs = {env.key: f"{self.suites[env.suite]}{env_slugs[env.suite].take(env.id)}/" for env in catalog.envs}
        family_slugs = {name: Slugs() for name in self.suites}
        self.families = {
            family.key: f"{self.suites[family.suite]}family/{family_slugs[family.suite].take(family.name)}/"
            for family in families
        }
        self.datasets = {dataset.name: f"datasets/{dataset_slugs.take(dataset.name)}/" for dataset in catalog.datasets}
