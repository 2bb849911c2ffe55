"""Lists suites and answers tasks, from the cache where it can."""

import pkgutil
from collections.abc import Callable, Sequence

from envdoc.config import Project
from envdoc.errors import EnvdocError, suggest
from envdoc.model.catalog import Suite
from envdoc.model.envs import Env, Registration
from envdoc.probe import installed, paths, suites
from envdoc.probe.runner.cache import Cache
from envdoc.probe.runner.pool import Pool
from envdoc.probe.runner.protocol import Outcome, Task

Request = tuple[Suite, Registration, Task]
Progress = Callable[[int, int], None]


class Prober:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._pool = Pool(project)
        self.cache = Cache(project)
        self.warnings: list[str] = []
        self.ran = self.reused = 0

    def close(self) -> None:
        self._pool.close()

    def list_suites(self, targets: list[str]) -> list[Suite]:
        """With no target, the installed suites; one of those that fails is skipped with a warning."""
        chosen = suites.by_name(targets or suites.discover())
        listings = dict(self._pool.run([(name, target, Task(kind="list")) for name, target in chosen.items()]))
        found = []
        for index, (name, target) in enumerate(chosen.items()):
            listing = listings[index]
            if listing.suite and listing.suite.registered:
                self.cache.add_suite(name, listing)
                version = next(iter(installed.versions([target.partition(":")[0].partition(".")[0]]).values()), None)
                found.append(listing.suite.model_copy(update={"version": version}))
            elif targets:
                raise EnvdocError(self._why_not(target, listing))
            else:
                self.warnings.append(self._why_not(target, listing))
        return found

    def answer(self, requests: Sequence[Request], progress: Progress) -> list[tuple[Env, dict[str, str]]]:
        """Each request's record and pictures, in order."""
        answers = {}
        for index, (suite, spec, task) in enumerate(requests):
            if outcome := self.cache.get(suite.name, task, spec.model_dump_json()):
                answers[index] = self._record(suite, spec, outcome), outcome.pictures
        self.reused += len(answers)
        waiting = [index for index in range(len(requests)) if index not in answers]
        jobs = [(suite.name, suite.target, task) for suite, _, task in map(requests.__getitem__, waiting)]
        for done, (place, outcome) in enumerate(self._pool.run(jobs), 1):
            suite, spec, task = requests[waiting[place]]
            self.cache.put(suite.name, task, spec.model_dump_json(), outcome)
            answers[waiting[place]] = self._record(suite, spec, outcome), outcome.pictures
            self.ran += 1
            progress(done, len(jobs))
        return [answers[index] for index in range(len(requests))]

    def _record(self, suite: Suite, spec: Registration, outcome: Outcome) -> Env:
        env = outcome.env or Env(suite=suite.name, spec=spec)
        packages = installed.versions(outcome.modules)
        update = {"status": outcome.status, "failure": outcome.failure, "packages": packages}
        return env.model_copy(update=update | {"source_url": self._source_url(env)})

    def _source_url(self, env: Env) -> str | None:
        if not env.source or not env.env_class:
            return None
        module = env.env_class.partition(".")[0]
        version = next(iter(installed.versions([module]).values()), "")
        own = self._project.source_url if env.source.base == "project" or module not in suites.KNOWN else None
        url = (
            own or (suites.KNOWN.get(module) if env.source.base == "package" else None) or installed.repository(module)
        )
        for name, value in {"version": version, "path": env.source.path, "line": env.source.line or 1}.items():
            url = url and url.replace(f"{{{name}}}", str(value))
        return url

    def _why_not(self, target: str, listing: Outcome) -> str:
        if not listing.failure:
            return f"Suite '{target}' registers no env. If a function or a submodule does, name it: MODULE:function."
        module = target.partition(":")[0]
        if not any(f"No module named '{name}'" in listing.failure.cause for name in (module, module.partition(".")[0])):
            return f"Suite '{target}' cannot be imported: {listing.failure}."
        importable = (found.name for found in pkgutil.iter_modules(paths.search_path(self._project.root)))
        return f"Suite '{target}' is not installed, and is not a module of this project.{suggest(module, importable)}"
