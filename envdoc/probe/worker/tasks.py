"""Runs one task, and saves what is known after each stage so that a crash loses little."""

import os
import random
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from envdoc.model.catalog import Suite
from envdoc.model.envs import Env
from envdoc.model.options import Extras
from envdoc.probe.adapters.base import AnyEnv
from envdoc.probe.protocol import LISTING, Result, Start, Task
from envdoc.probe.runner.protocol import FINISHED, IDLE, IMPORT, OUTCOME_FILE, Heartbeat, Launch, Outcome
from envdoc.probe.study import generators
from envdoc.probe.study.declared import interface, source
from envdoc.probe.study.jobs import study
from envdoc.probe.study.subject import Found, Setting
from envdoc.probe.worker import failures, registry
from envdoc.probe.worker.inputs import Recorder
from envdoc.probe.worker.making import Maker


class Worker:
    def __init__(self, scratch: Path, launch: Launch) -> None:
        self._scratch, self._root = scratch, Path(launch.root)
        self._start = Start.model_validate_json(launch.settings)
        self._heartbeat = Heartbeat(scratch)
        self._recorder = Recorder(self._root, scratch)
        self._during = IDLE
        self._is_importing = True  # or listing what the import registered
        self._ids: list[str] = []
        self._result: dict[str, Any] = {}
        self._outcome: dict[str, Any] = {}

    def import_suite(self) -> bool:
        """Whether the import worked. If not, the failure is saved as an outcome."""
        self._heartbeat.beat(IMPORT)
        _seed_global_generators(self._start.seed)
        try:
            self._ids = registry.import_suite(self._start.target)
        except BaseException as error:
            self._fail(error, IMPORT)
            self._finish()
            return False
        generators.settle()
        return True

    def run(self, task: str) -> None:
        if task == LISTING:
            self._list()
        else:
            self._study(Task.model_validate_json(task))
        self._finish()

    def _list(self) -> None:
        registered = [registry.registration(gym.registry[id], self._root) for id in self._ids]
        others = sorted(gym.registry.keys() - set(self._ids))
        self._result["suite"] = Suite(
            name=self._start.suite, target=self._start.target, registered=registered, other_ids=others
        )

    def _study(self, task: Task) -> None:
        self._is_importing = False
        self._recorder.forget()
        _seed_global_generators(self._start.seed)
        maker = Maker(task.recipe)
        spec = registry.registration(maker.spec, self._root)
        fields = {"suite": self._start.suite, "spec": spec, "depth": task.options.depth}
        setting = Setting(self._root, spec, self._on_call, self._on_made)
        try:
            with np.errstate(all="ignore"):
                for found in chain(self._before_making(maker), study(maker, task.options, setting, task.job)):
                    fields |= found
                    self._keep(fields)
        except BaseException as error:
            self._fail(error, "make" if self._during == IMPORT else self._during)

    def _before_making(self, maker: Maker) -> Iterator[Found]:
        """What the env's class says, which is kept even if it can't be made."""
        self._recorder.watch_named([*maker.spec.kwargs.values(), *maker.kwargs().values()])
        self._on_call(IMPORT)  # importing an env's module is part of a worker's start-up, not of its make
        creator = maker.creator()
        self._on_call(None)
        of_class: Found = source.class_facts(creator, self._root) if isinstance(creator, type) else {}
        yield of_class | {"defaults": source.defaults(creator, self._root)}

    def _keep(self, fields: Found) -> None:
        """Saves what the job has found so far. Each field belongs to the extras, or else to the env's record."""
        extras = {name: value for name, value in fields.items() if name in Extras.model_fields}
        of_env = {name: value for name, value in fields.items() if name not in extras}
        self._result |= {"env": Env.model_validate(of_env), "extras": Extras.model_validate(extras)}
        self._save()

    def _on_call(self, name: str | None) -> None:
        self._during = name or IDLE
        self._heartbeat.beat(self._during)

    def _on_made(self, env: AnyEnv) -> None:
        self._recorder.watch_named(list(vars(env.unwrapped).values()))
        self._result["modules"] = source.modules_used(interface.simulations(env))
        generators.settle()

    def _fail(self, error: BaseException, during: str) -> None:
        status, failure = failures.explain(error, during, self._root)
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
