"""Runs one task, and saves what is known after each stage so that a crash loses little."""

import os
import random
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from envdoc.errors import EnvdocError
from envdoc.model.catalog import Suite
from envdoc.model.envs import Env
from envdoc.model.options import Extras
from envdoc.plumbing import privacy
from envdoc.probe import installed, paths
from envdoc.probe.adapters.base import AnyEnv
from envdoc.probe.protocol import LISTING, Result, Start, Task
from envdoc.probe.runner.protocol import FINISHED, IDLE, IMPORT, OUTCOME_FILE, Heartbeat, Launch, Outcome
from envdoc.probe.study import generators
from envdoc.probe.study.declared import interface, source
from envdoc.probe.study.jobs import study
from envdoc.probe.study.subject import Found, Setting
from envdoc.probe.suites import top_module
from envdoc.probe.worker import failures, registry
from envdoc.probe.worker.inputs import Recorder, variables
from envdoc.probe.worker.making import Maker


class Worker:
    def __init__(self, scratch: Path, launch: Launch) -> None:
        self._scratch, self._root = scratch, Path(launch.root)
        self._start = Start.model_validate_json(launch.settings)
        self._heartbeat = Heartbeat(scratch)
        self._recorder = Recorder(self._root, scratch)
        self._during = IDLE
        self._is_importing = True  # or listing what the import registered
        self._specs: dict[str, EnvSpec] = {}
        self._fields: Found = {}
        self._result: dict[str, Any] = {}
        self._outcome: dict[str, Any] = {}

    def import_suite(self) -> bool:
        """Whether the import worked. If not, the failure is saved as an outcome."""
        self._heartbeat.beat(IMPORT)
        _seed_global_generators(self._start.seed)
        try:
            if self._start.is_creator:
                specs = [registry.import_creator(self._start.target, self._root)]
            else:
                specs = registry.import_suite(self._start.target)
        except BaseException as error:
            self._fail(error, LISTING if isinstance(error, EnvdocError) else IMPORT)
            self._finish()
            return False
        privacy.learn_variables(variables())  # the import may have loaded some from a file
        self._specs = {spec.id: spec for spec in specs}
        for spec in specs:
            privacy.learn("", spec.kwargs)
        generators.settle()
        return True

    def run(self, task: str) -> None:
        if task == LISTING:
            self._list()
        else:
            self._study(Task.model_validate_json(task))
        self._finish()

    def _list(self) -> None:
        registered = [registry.registration(spec, self._root) for spec in self._specs.values()]
        others = sorted(gym.registry.keys() - self._specs.keys())
        suite = Suite(name=self._start.suite, target=self._start.imports, registered=registered, other_ids=others)
        is_a_file = self._start.target.rpartition(":")[0].endswith(".py")  # whose name a package may have too
        self._result["suite"] = (
            suite if is_a_file else suite.model_copy(update=installed.about(top_module(suite.target)))
        )

    def _study(self, task: Task) -> None:
        self._is_importing = False
        self._recorder.forget()
        _seed_global_generators(self._start.seed)
        maker = Maker(task.recipe, self._specs[task.recipe.id], self._root)
        spec = registry.registration(maker.spec, self._root)
        self._fields = {"suite": self._start.suite, "spec": spec, "depth": task.options.depth}
        try:
            with np.errstate(all="ignore"):
                self._keep(self._before_making(maker))
                # A factory's or a live env's own spec, and the class in it, say more than a lambda does.
                registered = spec if maker.in_registry else None
                creator = maker.creator if spec.entry_point or isinstance(maker.creator, type) else None
                setting = Setting(self._root, registered, self._on_call, self._on_made, creator)
                for found in study(maker, task.options, setting, task.job):
                    self._keep(found)
        except BaseException as error:
            self._fail(error, "make" if self._during == IMPORT else self._during)

    def _before_making(self, maker: Maker) -> Found:
        """What the env's class says, which is kept even if it can't be made."""
        kwargs = maker.spec.kwargs | maker.kwargs()
        privacy.learn("", kwargs)
        self._recorder.watch_named(kwargs.values(), with_folders=True)
        self._on_call(IMPORT)  # importing an env's module is part of a worker's start-up, not of its make
        maker.load()
        creator = maker.creator
        self._on_call(None)
        of_class: Found = source.class_facts(creator, self._root) if isinstance(creator, type) else {}
        return of_class | {"defaults": source.defaults(creator, self._root)}

    def _keep(self, found: Found) -> None:
        """Saves what the job has found so far. Each field belongs to the extras, or else to the env's record."""
        self._fields |= privacy.hidden(found, lambda text: paths.publishable(text, self._root))
        extras = {name: value for name, value in self._fields.items() if name in Extras.model_fields}
        of_env = {name: value for name, value in self._fields.items() if name not in extras}
        self._result |= {"env": Env.model_validate(of_env), "extras": Extras.model_validate(extras)}
        self._save()

    def _on_call(self, name: str | None) -> None:
        self._during = name or IDLE
        self._heartbeat.beat(self._during)

    def _on_made(self, env: AnyEnv) -> None:
        privacy.learn_variables(variables())
        self._recorder.watch_named(list(vars(env.unwrapped).values()))
        if not self._fields["spec"].in_registry:
            self._fields["spec"] = registry.with_inner_spec(self._fields["spec"], env, self._root)
        self._result["modules"] = source.modules_used(interface.simulations(env))
        generators.settle()

    def _fail(self, error: BaseException, during: str) -> None:
        privacy.learn_variables(variables())
        status, failure = failures.explain(error, during, self._root, top_module(self._start.imports))
        self._recorder.missed_file |= any(isinstance(cause, FileNotFoundError) for cause in failures.chain(error))
        self._outcome |= {"status": status, "failure": failure}

    def _finish(self) -> None:
        self._outcome["inputs"] = self._recorder.inputs()
        if self._recorder.missed_file:
            self._outcome["missed_file"] = "import" if self._is_importing else "task"
        self._save()
        self._heartbeat.beat(FINISHED)

    def _save(self) -> None:
        unfinished = self._scratch / "partial"
        outcome = Outcome(**self._outcome, result=Result(**self._result).model_dump_json(exclude_defaults=True))
        try:
            unfinished.write_bytes(outcome.model_dump_json(exclude_defaults=True).encode())
            unfinished.replace(self._scratch / OUTCOME_FILE)
        except OSError as error:
            self._heartbeat.beat(f"errno {error.errno}")  # a full disk is not the env's fault
            os._exit(1)


def _seed_global_generators(seed: int) -> None:
    """Makes an env that draws from them give the same record every time. It still differs between its replays."""
    random.seed(seed)
    np.random.seed(seed)
