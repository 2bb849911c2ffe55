"""Runs one task, and saves what is known after each stage so that a crash loses little."""

import functools
import os
import random
import threading
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from envdoc.errors import EnvdocError
from envdoc.model.base import Failure, Status
from envdoc.model.catalog import Suite
from envdoc.model.envs import CONTACTS, Env
from envdoc.model.jobs import IN_TRIAL, Extras, Study
from envdoc.plumbing.secrets import MASK
from envdoc.study import declared, jobs
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.draft import Draft
from envdoc.study.experiments import generators
from envdoc.study.play import apis
from envdoc.study.play.apis.base import Spec
from envdoc.study.play.subject import Setting
from envdoc.study.source import classes, live, stack
from envdoc.workers import foreign, installed
from envdoc.workers.inside import failures, registry
from envdoc.workers.inside.guard import Guard, HoldsContact
from envdoc.workers.inside.inputs import Recorder
from envdoc.workers.inside.making import Maker
from envdoc.workers.inside.outside import Contact
from envdoc.workers.protocol import LISTING, Start, Task, TaskResult
from envdoc.workers.redaction import Redaction
from envdoc.workers.runner import project_copy
from envdoc.workers.runner.messages import FINISHED, IDLE, IMPORT, OUTCOME_FILE, Heartbeat, Launch, Outcome
from envdoc.workers.suites import top_module


class Worker:
    def __init__(self, scratch: Path, launch: Launch) -> None:
        self._scratch, self._root = scratch, Path(launch.root)
        self._start = Start.model_validate_json(launch.settings)
        self._heartbeat = Heartbeat(scratch)
        self._redaction = Redaction(self._root)
        self._secrets = self._redaction.secrets
        self._recorder = Recorder(self._root, scratch, self._secrets)
        self._guard = Guard(scratch, self._stop, protects_files=self._start.is_live)
        self._saving = threading.RLock()  # the guard may stop the env from one of its threads
        self._during = IDLE
        self._trial: str | None = None
        self._is_importing = True  # or listing what the import registered
        self._specs: dict[str, Spec] = {}
        self._draft: Draft | None = None
        self._declared: Env | None = None  # what a study knew before its first reset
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
        self._secrets.learn(self._recorder.variables_at_hand().items())  # the import may have loaded some from a file
        self._specs = {spec.id: spec for spec in specs}
        self._recorder.is_paused = True
        generators.settle()
        return True

    def run(self, task: str) -> None:
        self._recorder.is_paused = False
        if task == LISTING:
            self._list()
        else:
            self._do(Task.model_validate_json(task))
        self._finish()

    def _list(self) -> None:
        registered = [registry.registration(spec) for spec in self._specs.values()]
        others = sorted(apis.registered().keys() - self._specs.keys())
        suite = Suite(name=self._start.suite, target=self._start.imports, registered=registered, other_ids=others)
        suite = self._redaction.suite(suite)
        is_a_file = self._start.target.rpartition(":")[0].endswith(".py")  # whose name a package may have too
        self._result["suite"] = (
            suite if is_a_file else suite.model_copy(update=installed.about(top_module(suite.target)))
        )

    def _do(self, task: Task) -> None:
        self._is_importing = False
        self._recorder.forget()
        self._guard.begin_task(task.may_reach_outside)
        _seed_global_generators(self._start.seed)
        maker = Maker(task.recipe, self._specs[task.recipe.id], self._root)
        spec, job = registry.registration(maker.spec), task.job
        depth = job.depth if isinstance(job, Study) else "full"
        self._draft = draft = Draft(suite=self._start.suite, spec=spec, depth=depth, made_with=task.recipe.kwargs)

        def on_save() -> None:
            self._keep(record := draft.record(), draft.extras)
            if isinstance(job, Study):
                self._declared = self._declared or record

        try:
            self._keep(draft.record(), draft.extras)
            with np.errstate(all="ignore"):
                self._before_making(maker, draft)
                self._keep(draft.record(), draft.extras)
                # A factory's or a live env's own spec, and the class in it, say more than a lambda does.
                registered = spec if maker.in_registry else None
                is_named = spec.entry_point or isinstance(maker.creator, type)
                creator = foreign.unconverted(maker.creator) if is_named else None
                on_made = functools.partial(self._on_made, draft)
                hooks = self._on_call, on_made, on_save, self._on_trial, maker.vector
                jobs.run(job, maker, draft, Setting(self._root, registered, creator, *hooks))
        except HoldsContact as stopped:
            self._hold_back(stopped.contact)
        except BaseException as error:
            self._fail(error, "make" if self._during == IMPORT else self._during)

    def _before_making(self, maker: Maker, draft: Draft) -> None:
        """Writes down what the env's class says, which is kept even if it can't be made."""
        kwargs = maker.spec.kwargs | maker.kwargs()
        self._recorder.watch_named(kwargs.values(), with_folders=True)
        self._on_call(IMPORT)  # importing an env's module is part of a worker's start-up, not of its make
        maker.load()
        creator = foreign.unconverted(maker.creator)
        self._on_call(None)
        if isinstance(creator, type):
            declared.describe_class(draft, creator, self._root)
        draft.defaults = classes.defaults(creator)
        draft.wrapped_with = [self._redaction.wrapper(text, parameters) for text, parameters in maker.wrapper_calls]

    def _keep(self, record: Env, extras: Extras) -> None:
        """Saves what the job has found so far."""
        self._secrets.learn(self._recorder.variables_at_hand().items())
        env = self._redaction.env(record)
        if any(MASK in text for text in [*env.made_with.values(), *env.wrapped_with]):
            self._recorder.can_be_cached = False  # its key in the cache would be a hash of the secret
        self._result |= {"env": env, "extras": extras}
        self._save()

    def _on_call(self, name: str | None) -> None:
        self._during = self._trial or name or IDLE
        self._heartbeat.beat(self._during)
        self._guard.on_call(name)

    def _on_trial(self, name: str | None, is_guarded: bool) -> None:
        self._trial = name and IN_TRIAL + name
        self._guard.set_strict(is_guarded)
        self._recorder.is_paused = is_guarded  # a file that another setting misses is none that this env needs
        self._on_call(None)

    def _on_made(self, draft: Draft, env: AnyEnv) -> None:
        self._secrets.learn(item for item in live.attributes(env.unwrapped).items() if type(item[1]) is str)
        self._recorder.watch_named(list(vars(env.unwrapped).values()))
        if not draft.spec.in_registry:
            draft.spec = registry.with_inner_spec(draft.spec, env)
        self._result["modules"] = classes.modules_used(stack.simulations(env))
        generators.settle()

    def _stop(self, contact: Contact) -> NoReturn:
        with self._saving:
            try:
                self._hold_back(contact)
                self._finish()
            finally:
                os._exit(0)

    def _hold_back(self, contact: Contact) -> None:
        """Goes back to what the env declares. Any other job, or an env that was not yet made, has failed."""
        self._recorder.can_be_cached = False  # the robot may be gone by the next run, or the download done
        if not self._declared or self._trial:
            opened = contact.what if contact.kind == "file" else CONTACTS[contact.kind]
            self._set_failure(Failure(cause=f"It was stopped as it opened {opened}", during=self._during))
        if self._draft and not self._trial:
            record = self._declared.model_copy(update={"depth": "spec"}) if self._declared else self._draft.record()
            self._keep(record.model_copy(update={"held_back": contact.kind}), Extras(contact=contact.what))

    def _fail(self, error: BaseException, during: str) -> None:
        self._secrets.learn([*self._recorder.variables_at_hand().items(), *failures.strings_at_hand(error)])
        status, failure = failures.explain(error, during, self._root, top_module(self._start.imports))
        self._recorder.note_failure(error, failure.cause)
        self._set_failure(failure, status)

    def _set_failure(self, failure: Failure, status: Status = "error") -> None:
        self._outcome |= {"status": status, "failure": self._redaction.failure(failure)}

    def _finish(self) -> None:
        if file := self._recorder.misses.left_out:  # even if the env went on without it, since it is then another env
            cause = f"{file} is not copied: {project_copy.WHAT_IS_LEFT_OUT}. {project_copy.ADVICE}"
            self._set_failure(Failure(cause=cause, during=IMPORT if self._is_importing else "make"))
        self._outcome["inputs"] = self._recorder.inputs()
        self._outcome["missed_file"] = self._recorder.misses.phase()
        self._save()
        self._heartbeat.beat(FINISHED)

    def _save(self) -> None:
        unfinished = self._scratch / "partial"
        outcome = Outcome(**self._outcome, result=TaskResult(**self._result).model_dump_json(exclude_defaults=True))
        try:
            with self._saving:
                unfinished.write_bytes(outcome.model_dump_json(exclude_defaults=True).encode())
                unfinished.replace(self._scratch / OUTCOME_FILE)
        except OSError as error:
            self._heartbeat.beat(f"errno {error.errno}")  # a full disk is not the env's fault
            os._exit(1)


def _seed_global_generators(seed: int) -> None:
    """Makes an env that draws from them give the same record every time. It still differs between its replays."""
    random.seed(seed)
    np.random.seed(seed)
