"""Lists suites and answers tasks, from the cache where it can."""

import os
import pkgutil
from collections.abc import Callable, Sequence
from typing import NamedTuple

from envdoc.config import Project
from envdoc.errors import EnvdocError, suggest
from envdoc.model.catalog import Suite
from envdoc.model.envs import Env, Failure, Registration
from envdoc.model.options import Extras
from envdoc.probe import installed, paths, suites
from envdoc.probe.protocol import LISTING, SERVER, Result, Start, Task
from envdoc.probe.runner.cache import Cache
from envdoc.probe.runner.pool import Pool
from envdoc.probe.runner.protocol import Launch, Order, Outcome

Progress = Callable[[int, int], None]


class Answer(NamedTuple):
    env: Env
    extras: Extras


class _Listed(NamedTuple):
    """A suite that workers can import."""

    target: str
    specs: dict[str, Registration]
    context: str | None  # the state of all that its import read, which can change any of its envs


class Prober:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._pool = Pool(project)
        self._listed: dict[str, _Listed] = {}
        self.cache = Cache(project)
        self.warnings: list[str] = []
        self.ran = self.reused = 0

    def close(self) -> None:
        self._pool.close()

    def list_suites(self, targets: list[str]) -> list[Suite]:
        """The suites and the ids that they register. With no target, all that are installed and can be imported."""
        chosen = suites.by_name(targets or suites.discover())
        orders = [self._order(Start(suite=name, target=target), LISTING) for name, target in chosen.items()]
        listings = dict(self._pool.run(orders))
        found = []
        for index, target in enumerate(chosen.values()):
            listing = listings[index]
            suite = Result.model_validate_json(listing.result).suite
            if suite and suite.registered:
                specs = {spec.id: spec for spec in suite.registered}
                self._listed[suite.name] = _Listed(target, specs, self.cache.context(listing))
                found.append(suite.model_copy(update={"version": installed.version(_top_module(target))}))
            elif targets:
                raise EnvdocError(self._why_not(target, listing.failure))
            else:
                self.warnings.append(self._why_not(target, listing.failure))
        return found

    def answer(self, tasks: Sequence[Task], progress: Progress) -> list[Answer]:
        """The answer to each task, in order. Its suite must have been listed."""
        orders = [self._order_for(task) for task in tasks]
        contexts = [self._context(task) for task in tasks]
        answers = {}
        for index, task in enumerate(tasks):
            if outcome := self.cache.get(orders[index], contexts[index]):
                answers[index] = self._answer(task, outcome)
                self.reused += not task.second_interpreter
        waiting = [index for index in range(len(tasks)) if index not in answers]
        for done, (place, outcome) in enumerate(self._pool.run([orders[index] for index in waiting]), 1):
            index = waiting[place]
            self.cache.put(orders[index], contexts[index], outcome)
            answers[index] = self._answer(tasks[index], outcome)
            self.ran += not tasks[index].second_interpreter
            progress(done, len(waiting))
        return [answers[index] for index in range(len(tasks))]

    def _order_for(self, task: Task) -> Order:
        suite = task.recipe.suite
        start = Start(suite=suite, target=self._listed[suite].target, seed=int(task.second_interpreter))
        return self._order(start, task.model_dump_json(), **task.variables)

    def _order(self, start: Start, task: str, **variables: str) -> Order:
        variables["PYTHONHASHSEED"] = str(start.seed)
        if self._project.working_folder:
            folders = [*paths.search_path(self._project.root), str(self._project.working_folder)]
            variables["PYTHONPATH"] = os.pathsep.join(folders)
        return Order(Launch(server=SERVER, settings=start.model_dump_json(), variables=variables), task)

    def _context(self, task: Task) -> str | None:
        listed = self._listed[task.recipe.suite]
        return listed.context and listed.context + listed.specs[task.recipe.id].model_dump_json()

    def _answer(self, task: Task, outcome: Outcome) -> Answer:
        recipe, result = task.recipe, Result.model_validate_json(outcome.result)
        env = result.env or Env(suite=recipe.suite, spec=self._listed[recipe.suite].specs[recipe.id])
        update = {
            "status": outcome.status,
            "failure": outcome.failure,
            "variant": recipe.variant,
            "made_with": recipe.kwargs,
            "wrapped_with": recipe.wrappers,
            "packages": installed.versions(result.modules),
            "source_url": suites.source_url(env, self._project.source_url),
        }
        return Answer(env.model_copy(update=update), result.extras)

    def _why_not(self, target: str, failure: Failure | None) -> str:
        if not failure:
            return f"Suite '{target}' registers no env. If a function or a submodule does, name it: MODULE:function."
        module = target.partition(":")[0]
        if not any(f"No module named '{name}'" in failure.cause for name in (module, _top_module(target))):
            return f"Suite '{target}' cannot be imported: {failure}."
        importable = (found.name for found in pkgutil.iter_modules(paths.search_path(self._project.root)))
        return f"Suite '{target}' is not installed, and is not a module of this project.{suggest(module, importable)}"


def _top_module(target: str) -> str:
    return target.partition(":")[0].partition(".")[0]
