"""Keeps what `check` printed, for as long as nothing at all has changed.

Reading the docs and judging them takes longer than fetching every study from the cache. So a verdict is kept in the
cache too. It rests on the inputs of all workers, and on the size and times of each file of the project and of envdoc.
"""

import itertools
from collections.abc import Iterator
from pathlib import Path

from envdoc import paths
from envdoc.collect import layout
from envdoc.config import Project
from envdoc.model.base import Record
from envdoc.plumbing import files
from envdoc.workers.runner import cache, trees
from envdoc.workers.runner.messages import Inputs, Launch, Order, Outcome

MAX_FILES = 20_000  # to look at more takes about as long as to judge again


class Verdict(Record):
    """What `check` prints, and its exit status."""

    stdout: str
    stderr: str
    status: int


class LastVerdict:
    def __init__(self, project: Project, flags: object) -> None:
        """Make it before the work, so that a file which is saved meanwhile counts as a change."""
        self._root, self._cache = project.root, cache.Cache(project)
        self._order = Order(Launch(server="check", settings=project.model_dump_json()), repr((flags, Path.cwd())))
        self._context = None
        # A lock's runs are played every time, since the cache cannot see all that an env reads.
        has_only_suites = not (project.datasets or project.catalogs or (project.root / project.lock).exists())
        if self._cache.machine and has_only_suites:
            watched = sorted(itertools.islice(_files(project), MAX_FILES))
            if len(watched) < MAX_FILES:
                self._context = cache.digest(self._cache.machine, files.stamps(watched))

    def get(self) -> Verdict | None:
        outcome = self._cache.get(self._order, self._context)
        return Verdict.model_validate_json(outcome.result) if outcome else None

    def put(self, verdict: Verdict, inputs: Inputs) -> None:
        outside = [folder for folder in inputs.folders if Path(folder).expanduser() != self._root]  # that has stamps
        outcome = Outcome(result=verdict.model_dump_json(), inputs=inputs.model_copy(update={"folders": outside}))
        self._cache.put(self._order, self._context, outcome)


def _files(project: Project) -> Iterator[str]:
    places = layout.find(project)
    yield from map(str, [*places.notes, *layout.named_files(project)])
    for folder in (paths.OWN_FOLDER, project.root, *places.notes):
        entries = trees.walk(str(folder), skips=lambda entry: entry.path == str(places.site))
        yield from (entry.path for entry in entries if entry.is_file())
