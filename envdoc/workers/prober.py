"""Lists suites and answers tasks, from the cache where it can."""

import os
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from envdoc import paths
from envdoc.config import Project
from envdoc.errors import EnvdocError, as_sentence, suggest
from envdoc.model.base import Failure
from envdoc.model.catalog import Suite
from envdoc.model.envs import Env, Registration
from envdoc.model.jobs import EVERY_TRIAL, IN_TRIAL, CheckRuns, Extras, LockRuns, Render, Searching
from envdoc.plumbing import files, memory
from envdoc.workers import display, installed, suites
from envdoc.workers.protocol import LISTING, PICKLE_SUFFIX, SERVER, Start, Task, TaskResult
from envdoc.workers.runner.cache import Cache
from envdoc.workers.runner.messages import Inputs, Launch, Order, Outcome
from envdoc.workers.runner.pool import Pool

Progress = Callable[[int, int, list[int]], None]  # how many tasks are done, of how many, and which are running
MAX_SKIPPED = 3  # experiments that may stop a worker, before the job is done with none


class Reply(NamedTuple):
    env: Env
    extras: Extras
    is_new: bool  # and not from the cache


class _Listed(NamedTuple):
    """A suite that workers can import."""

    start: Start
    specs: dict[str, Registration]
    context: str | None  # the state of all that its import read, which can change any of its envs


class _Asked(NamedTuple):
    order: Order
    context: str | None  # for the cache
    afresh: bool


class Prober:
    def __init__(self, project: Project, ignored: Iterable[Path] = (), lists_afresh: bool = False) -> None:
        """A change to an `ignored` file or folder of the project has no env probed again."""
        installed.forget()
        self._project, self._lists_afresh = project, lists_afresh
        self._pool = Pool(project)
        self._listed: dict[str, _Listed] = {}
        self._always_render: set[tuple[str, str]] = set()  # by the key of a recipe
        self.cache = Cache(project, ignored)
        self.unlisted: dict[str, str] = {}  # for each installed suite that cannot be imported, why
        self.ran = self.reused = 0
        self.shared = memory.Shared()
        self._inputs = {field: set[str]() for field in ("paths", "folders", "written", "variables")}
        self._input_flags = {"all_variables": False, "has_children": False, "can_be_cached": True}

    def close(self) -> None:
        self._pool.close()
        self.cache.close()

    @property
    def inputs(self) -> Inputs:
        """All that the answers so far were made from."""
        names = {field: sorted(found) for field, found in self._inputs.items()}
        return Inputs.model_validate(names | self._input_flags)

    def list_suites(self, targets: list[str]) -> list[Suite]:
        """The suites and the ids that they register. With no target, all that are installed and can be imported."""
        chosen = suites.by_name(targets or suites.discover())
        starts = [Start(suite=name, target=target) for name, target in chosen.items()]
        found = []
        for start, listing in zip(starts, self._list(starts), strict=True):
            if isinstance(listing, Suite):
                found.append(listing)
            elif targets:
                raise EnvdocError(self._why_not(start.target, listing))
            else:
                self.unlisted[start.suite] = self._why_not(start.target, listing)
        return found

    def list_creator(self, target: str) -> Suite:
        """A suite of the one env that `FILE.py:Name` or `MODULE:Name` makes. A path starts at the working folder."""
        place, _, last = target.rpartition(":")
        name = place
        if suites.is_in_a_file(target):
            file = Path(place).expanduser().absolute()
            name, place = file.name.removesuffix(PICKLE_SUFFIX), files.portable(file, self._project.root)
        name = f"{name}:{last}" if name in self._listed else name
        start = Start(suite=name, target=f"{place}:{last}", is_creator=True, is_live=self._project.has_live_env)
        (listing,) = self._list([start])
        if not isinstance(listing, Suite):
            raise EnvdocError(self._why_not(target, listing, last if suites.is_pickled(target) else f"'{target}'"))
        return listing

    def _list(self, starts: list[Start]) -> list[Suite | Failure | None]:
        """For each start its suite, or why that can't be imported, or None if it registers no env."""
        orders = [self._order(start, LISTING) for start in starts]
        found: dict[int, Suite | Failure | None] = {}
        asked = [_Asked(order, self.cache.machine, self._lists_afresh) for order in orders]
        for index, listing, _ in self._outcomes(asked):
            suite = TaskResult.model_validate_json(listing.result).suite
            found[index] = listing.failure
            if suite and suite.registered:
                specs = {spec.id: spec for spec in suite.registered}
                self._listed[suite.name] = _Listed(starts[index], specs, self.cache.context(listing))
                found[index] = suite
        return [found[index] for index in range(len(starts))]

    def answer(self, tasks: Sequence[Task], progress: Progress) -> list[Reply]:
        """The answer to each task, in order. Its suite must have been listed."""
        asked = [_Asked(self._order_for(task), self._context(task), task.afresh) for task in tasks]
        answers = {}
        for index, outcome, is_new in self._outcomes(asked, progress):
            answers[index] = self._answer(tasks[index], outcome, is_new)
            if not tasks[index].second_interpreter:
                self.ran += is_new
                self.reused += not is_new
        again = dict(enumerate(tasks))
        while again := {index: task for index in again if (task := _more_careful(again[index], answers[index]))}:
            for index, outcome in self._try_again(again, len(tasks), progress):
                self.cache.put(asked[index].order, asked[index].context, outcome)  # so the first try is not repeated
                answers[index] = self._answer(tasks[index], outcome, is_new=True)
        # An env whose observation is a picture renders in every job, and so it needs what a preview does.
        blind = [index for index, reply in answers.items() if self._lacked_a_screen(tasks[index], reply)]
        if blind:
            self._always_render.update(tasks[index].recipe.key for index in blind)
            with_screen = self.answer([tasks[index] for index in blind], lambda *_: None)
            answers.update(zip(blind, with_screen, strict=True))
        return [answers[index] for index in range(len(tasks))]

    def _renders(self, task: Task) -> bool:
        return isinstance(task.job, Render) or task.recipe.key in self._always_render

    def _lacked_a_screen(self, task: Task, reply: Reply) -> bool:
        has_failed_so = reply.env.failure and display.NEEDS_A_SCREEN.search(reply.env.failure.cause)
        return bool(has_failed_so and not self._renders(task) and display.variables())

    def _try_again(self, tasks: dict[int, Task], total: int, progress: Progress) -> Iterator[tuple[int, Outcome]]:
        """`tasks` are some of the `total`, by their index."""
        indices = list(tasks)

        def on_wait(running: list[int]) -> None:
            progress(total - len(indices), total, [indices[place] for place in running])

        for place, outcome in self._pool.run(list(map(self._order_for, tasks.values())), on_wait):
            yield indices[place], outcome

    def cached(self, task: Task) -> Env | None:
        """What a task would give, if no worker has to run it."""
        outcome = self.cache.get(self._order_for(task), self._context(task))
        return self._answer(task, outcome, is_new=False).env if outcome else None

    def _outcomes(
        self, asked: list[_Asked], progress: Progress = lambda *_: None
    ) -> Iterator[tuple[int, Outcome, bool]]:
        """Each order's index and outcome, and whether a worker had to run it."""
        waiting, done = [], 0
        for index, (order, context, afresh) in enumerate(asked):
            if not afresh and (outcome := self.cache.get(order, context)):
                yield index, self._noted(outcome), False
            else:
                waiting.append(index)

        def on_wait(running: list[int]) -> None:
            progress(done, len(waiting), [waiting[place] for place in running])

        for place, outcome in self._pool.run([asked[index].order for index in waiting], on_wait):
            index, done = waiting[place], done + 1
            self.cache.put(asked[index].order, asked[index].context, outcome)
            yield index, self._noted(outcome), True

    def _noted(self, outcome: Outcome) -> Outcome:
        for field, names in self._inputs.items():
            names.update(getattr(outcome.inputs, field))
        self._input_flags["all_variables"] |= outcome.inputs.all_variables
        self._input_flags["has_children"] |= outcome.inputs.has_children
        self._input_flags["can_be_cached"] &= outcome.is_lasting
        return outcome

    def _order_for(self, task: Task) -> Order:
        suite = task.recipe.suite
        start = self._listed[suite].start.model_copy(update={"seed": int(task.second_interpreter)})
        return self._order(start, task.model_dump_json(), **(display.variables() if self._renders(task) else {}))

    def _order(self, start: Start, task: str, **variables: str) -> Order:
        variables["PYTHONHASHSEED"] = str(start.seed)
        if self._project.working_folder:
            folders = [*paths.search_path(self._project.root), str(self._project.working_folder)]
            variables["PYTHONPATH"] = os.pathsep.join(folders)
        return Order(Launch(server=SERVER, settings=start.model_dump_json(), variables=variables), task)

    def _context(self, task: Task) -> str | None:
        if isinstance(task.job, LockRuns | CheckRuns):  # the cache does not see what native code reads
            return None
        listed = self._listed[task.recipe.suite]
        return listed.context and listed.context + listed.specs[task.recipe.id].model_dump_json()

    def _answer(self, task: Task, outcome: Outcome, is_new: bool) -> Reply:
        recipe, result = task.recipe, TaskResult.model_validate_json(outcome.result)
        env = result.env or Env(suite=recipe.suite, spec=self._listed[recipe.suite].specs[recipe.id])
        update = {
            "status": outcome.status,
            "failure": outcome.failure,
            "variant": recipe.variant,
            "packages": installed.versions(result.modules),
            "source_url": suites.source_url(env, self._project.source_url),
        }
        return Reply(self.shared(env.model_copy(update=update)), self.shared(result.extras), is_new)

    def _why_not(self, target: str, failure: Failure | None, subject: str | None = None) -> str:
        subject = subject or f"Suite '{target}'"
        if not failure:
            return f"{subject} registers no env. If a function or a submodule does, name it: MODULE:function."
        if failure.during == LISTING:  # the import worked, and the cause is envdoc's own words
            return f"{subject}: {as_sentence(failure.cause)}"
        module = target.partition(":")[0]
        if not any(f"No module named '{name}'" in failure.cause for name in (module, suites.top_module(target))):
            return f"{subject} cannot be imported: {failure}."
        importable = (found.name for found in pkgutil.iter_modules(paths.search_path(self._project.root)))
        return f"{subject} is not installed, and is not a module of this project.{suggest(module, importable)}"


def _more_careful(task: Task, reply: Reply) -> Task | None:
    """The task without what may have made it fail, if that was envdoc's own doing and no fair use of the env."""
    job, failure = task.job, reply.env.failure
    if failure and failure.during.startswith(IN_TRIAL) and EVERY_TRIAL not in job.skipped:
        name = failure.during.removeprefix(IN_TRIAL) if len(job.skipped) < MAX_SKIPPED else EVERY_TRIAL
        job = job.model_copy(update={"skipped": [*job.skipped, name]})
    elif failure and reply.extras.has_restored and isinstance(job, Searching) and job.may_restore:
        job = job.model_copy(update={"may_restore": False})  # a restored state may be one that play can't reach
    else:
        return None
    return task.model_copy(update={"job": job})
