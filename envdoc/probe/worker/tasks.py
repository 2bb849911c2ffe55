"""Runs one task, and saves what is known after each stage so that a crash loses little."""

import copy
import os
import random
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import load_env_creator

from envdoc.model.catalog import Suite
from envdoc.model.envs import Env
from envdoc.model.options import Options
from envdoc.probe.adapters.base import AnyEnv
from envdoc.probe.runner.protocol import FINISHED, IDLE, IMPORT, OUTCOME_FILE, Heartbeat, Launch, Outcome, Task
from envdoc.probe.study import generators
from envdoc.probe.study.declared import interface, source
from envdoc.probe.study.jobs import study
from envdoc.probe.study.subject import Found, Setting
from envdoc.probe.study.vector import FirstCopy
from envdoc.probe.worker import failures, registry
from envdoc.probe.worker.inputs import Recorder


class Worker:
    def __init__(self, scratch: Path, launch: Launch) -> None:
        self._scratch, self._launch, self._root = scratch, launch, Path(launch.root)
        self._heartbeat = Heartbeat(scratch)
        self._recorder = Recorder(self._root, scratch)
        self._during = IDLE
        self._ids: list[str] = []
        self._outcome: dict[str, Any] = {}

    def import_suite(self) -> bool:
        self._heartbeat.beat(IMPORT)
        if self._launch.mujoco_gl:
            os.environ["MUJOCO_GL"] = self._launch.mujoco_gl
        _seed_global_generators()
        try:
            self._ids = registry.import_suite(self._launch.target)
        except BaseException as error:
            self._fail(error, IMPORT)
            self._finish()
            return False
        generators.settle()
        return True

    def run(self, task: Task) -> None:
        if task.kind == "list":
            self._list()
        else:
            self._study(task)
        self._finish()

    def _list(self) -> None:
        registered = [registry.registration(gym.registry[id], self._root) for id in self._ids]
        others = sorted(gym.registry.keys() - set(self._ids))
        self._outcome["suite"] = Suite(
            name=self._launch.suite, target=self._launch.target, registered=registered, other_ids=others
        )

    def _study(self, task: Task) -> None:
        self._recorder.forget()
        _seed_global_generators()
        spec = registry.registration(gym.registry[task.id], self._root)
        fields = {"suite": self._launch.suite, "spec": spec, "depth": task.depth}
        options = Options.model_validate(task.model_dump(include=set(Options.model_fields)))
        setting = Setting(self._root, spec, self._on_call, self._on_made)
        job = "study" if task.kind == "env" else task.kind
        try:
            with np.errstate(all="ignore"):
                for found in chain(self._before_making(task), study(partial(_make, task), options, setting, job)):
                    fields |= found
                    self._outcome["pictures"] = fields.pop("pictures", {})
                    self._outcome["env"] = Env.model_validate(fields)
                    self._save()
        except BaseException as error:
            self._fail(error, self._during)

    def _before_making(self, task: Task) -> Iterator[Found]:
        """What the env's class says, which is kept even if it can't be made."""
        spec = gym.registry[task.id]
        entry = spec.entry_point or spec.vector_entry_point
        self._recorder.watch_named([*spec.kwargs.values(), *task.kwargs.values()])
        self._on_call(IMPORT)  # importing an env's module is part of a worker's start-up, not of its make
        creator = load_env_creator(entry) if isinstance(entry, str) else entry
        self._on_call(None)
        of_class: Found = source.class_facts(creator, self._root) if isinstance(creator, type) else {}
        yield of_class | {"defaults": source.defaults(creator, self._root)}

    def _on_call(self, name: str | None) -> None:
        self._during = name or IDLE
        self._heartbeat.beat(self._during)

    def _on_made(self, env: AnyEnv) -> None:
        self._recorder.watch_named(list(vars(env.unwrapped).values()))
        self._outcome["modules"] = source.modules_used(interface.simulations(env))
        generators.settle()

    def _fail(self, error: BaseException, during: str) -> None:
        status, failure = failures.explain(error, "make" if during == IMPORT and self._ids else during, self._root)
        self._recorder.missed_file |= any(isinstance(cause, FileNotFoundError) for cause in failures.chain(error))
        self._outcome |= {"status": status, "failure": failure}

    def _finish(self) -> None:
        self._outcome |= {"inputs": self._recorder.inputs(), "missed_file": self._recorder.missed_file}
        self._save()
        self._heartbeat.beat(FINISHED)

    def _save(self) -> None:
        unfinished = self._scratch / "partial"
        try:
            unfinished.write_bytes(Outcome(**self._outcome).model_dump_json(exclude_defaults=True).encode())
            unfinished.replace(self._scratch / OUTCOME_FILE)
        except OSError as error:
            self._heartbeat.beat(f"errno {error.errno}")  # a full disk is not the env's fault
            os._exit(1)


def _make(task: Task, **extra: Any) -> AnyEnv:
    kwargs: dict[str, Any] = copy.deepcopy(task.kwargs) | extra
    if gym.registry[task.id].entry_point is None:
        return FirstCopy(gym.make_vec(task.id, **kwargs))
    return gym.make(task.id, **kwargs)


def _seed_global_generators() -> None:
    """Once per worker: an env that draws from them still differs between replays, yet gives the same record."""
    random.seed(0)
    np.random.seed(0)
