"""Runs one task, and saves what is known after each stage so that a crash loses little."""

import os
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import load_env_creator

from envdoc.model.behaviour import Randomness
from envdoc.model.catalog import Suite
from envdoc.model.envs import Env
from envdoc.probe.adapters import adapter_for
from envdoc.probe.runner.protocol import FINISHED, IMPORT, OUTCOME_FILE, Heartbeat, Launch, Outcome, Task
from envdoc.probe.study import generators, preview
from envdoc.probe.study.declared import interface, source
from envdoc.probe.study.stages import Facts, Study, policy_sample
from envdoc.probe.study.subject import Subject
from envdoc.probe.worker import failures, registry
from envdoc.probe.worker.inputs import Recorder


class Worker:
    def __init__(self, scratch: Path, launch: Launch) -> None:
        self._scratch, self._launch, self._root = scratch, launch, Path(launch.root)
        self._heartbeat = Heartbeat(scratch)
        self._recorder = Recorder(self._root, scratch)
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
        subject = Subject(task, self._root, self._heartbeat)
        facts = {
            "suite": self._launch.suite,
            "spec": registry.registration(subject.spec, self._root),
            "depth": task.depth,
        }
        try:
            with np.errstate(all="ignore"):
                for found in self._preview(subject) if task.kind == "preview" else self._stages(subject):
                    facts |= found
                    self._outcome["env"] = Env.model_validate(facts | {"cut_short": subject.cut_short})
                    self._save()
        except BaseException as error:
            self._fail(error, subject.during)

    def _stages(self, subject: Subject) -> Iterator[Facts]:
        task, entry = subject.task, subject.spec.entry_point or subject.spec.vector_entry_point
        self._recorder.watch_named([*subject.spec.kwargs.values(), *task.kwargs.values()])
        # Importing an env's module is part of a worker's start-up, not of its make.
        creator = subject.call(IMPORT, load_env_creator, entry) if isinstance(entry, str) else entry
        class_facts: Facts = source.class_facts(creator, self._root) if isinstance(creator, type) else {}
        yield class_facts | {"defaults": source.defaults(creator, self._root)}

        with subject.fresh() as env:
            subject.adapter = adapter_for(env.unwrapped)
            self._recorder.watch_named(list(vars(env.unwrapped).values()))
            self._outcome["modules"] = source.modules_used(interface.simulations(env))
            leaves = interface.all_leaves(env)
            declared = interface.declared_facts(subject, env, leaves)
            study = Study(subject, env, leaves)
            declared_randomness = Randomness(random_step=study.declared_step) if study.declared_step else Randomness()
            yield declared | {"limit": study.limits.declared(), "randomness": declared_randomness}
            if task.kind == "policy":
                yield policy_sample(subject, env, leaves)
            if task.kind == "policy" or task.depth == "spec":
                return
            generators.settle()
            yield from study.sample(env, declared["features"])
        yield from study.behaviour()

    def _preview(self, subject: Subject) -> Iterator[Facts]:
        if subject.task.render_mode == "ansi":
            yield {"preview": preview.as_text(subject)}
            return
        animation, self._outcome["pictures"] = preview.as_animation(subject)
        yield {"preview": animation}

    def _fail(self, error: BaseException, during: str) -> None:
        status, failure = failures.explain(error, "make" if during == IMPORT and self._ids else during, self._root)
        self._recorder.missed_file |= any(isinstance(cause, FileNotFoundError) for cause in failures.chain(error))
        self._outcome |= {"status": status, "failure": failure}

    def _finish(self) -> None:
        self._outcome |= {"inputs": self._recorder.inputs(), "missed_file": self._recorder.missed_file}
        self._save()
        self._heartbeat.beat(FINISHED)

    def _save(self) -> None:
        partial = self._scratch / "partial"
        try:
            partial.write_bytes(Outcome(**self._outcome).model_dump_json(exclude_defaults=True).encode())
            partial.replace(self._scratch / OUTCOME_FILE)
        except OSError as error:
            self._heartbeat.beat(f"errno {error.errno}")  # a full disk is not the env's fault
            os._exit(1)


def _seed_global_generators() -> None:
    """Once per worker: an env that draws from them still differs between replays, yet gives the same record."""
    random.seed(0)
    np.random.seed(0)
