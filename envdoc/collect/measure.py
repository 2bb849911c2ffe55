"""Probes the chosen ids, then what their notes ask for: variants and a policy."""

import dataclasses
import posixpath
from collections.abc import Callable
from typing import Any

from envdoc.collect import previews
from envdoc.collect.annotate import annotate
from envdoc.config import Project
from envdoc.model.base import Text
from envdoc.model.catalog import Suite
from envdoc.model.envs import Env, Preview, Registration
from envdoc.model.findings import Remark
from envdoc.probe.prober import Prober
from envdoc.probe.runner.protocol import Task
from envdoc.written.notes import NoteFile, Variant

Progress = Callable[[str, int, int], None]


@dataclasses.dataclass
class _Subject:
    suite: Suite
    spec: Registration
    notes: list[NoteFile]
    task: Task

    @property
    def variants(self) -> dict[str, Variant]:
        return {name: variant for note in self.notes for name, variant in note.front.variants.items()}


class Measurer:
    def __init__(self, project: Project, prober: Prober, notes: list[NoteFile], progress: Progress) -> None:
        self._project, self._prober, self._notes, self._progress = project, prober, notes, progress
        self.pictures: dict[str, bytes] = {}

    def measure(self, chosen: list[tuple[Suite, Registration]], details: bool, with_previews: bool) -> list[Env]:
        subjects = [self._subject(suite, spec) for suite, spec in chosen]
        answers = self._ask("Probing envs", [(subject, subject.task) for subject in subjects])
        envs = [
            annotate(_made_with(env, subject.task), subject.notes)
            for subject, (env, _) in zip(subjects, answers, strict=True)
        ]
        working = {index: subject for index, subject in enumerate(subjects) if envs[index].status == "ok"}
        if details:
            self._add_variants(envs, working)
        if details and self._project.depth == "full":
            self._add_policies(envs, working)
        if with_previews:
            self._add_previews(envs, working)
        return envs

    def _subject(self, suite: Suite, spec: Registration) -> _Subject:
        notes, project = [note for note in self._notes if note.covers(suite.name, spec.id)], self._project
        kwargs = {name: value for note in notes for name, value in note.front.kwargs.items()}
        task = Task(
            kind="env", id=spec.id, kwargs=kwargs, depth=project.depth, steps=project.steps, budget=project.budget
        )
        return _Subject(suite, spec, notes, task)

    def _ask(self, stage: str, tasks: list[tuple[_Subject, Task]]) -> list[tuple[Env, dict[str, str]]]:
        requests = [(subject.suite, subject.spec, task) for subject, task in tasks]
        return self._prober.answer(requests, lambda done, total: self._progress(stage, done, total))

    def _add_variants(self, envs: list[Env], working: dict[int, _Subject]) -> None:
        wanted = [
            (index, name, subject.task.model_copy(update={"kwargs": subject.task.kwargs | variant.kwargs}))
            for index, subject in working.items()
            for name, variant in subject.variants.items()
        ]
        answers = self._ask("Probing variants", [(working[index], task) for index, _, task in wanted])
        for (index, name, task), (answer, _) in zip(wanted, answers, strict=True):
            variant = _as_variant(_made_with(answer, task), working[index], name)
            faults = list(variant.remarks)
            if variant.failure:
                faults.append(Remark(key="variant", text=f"variant {name}: it cannot be made: {variant.failure}."))
            _update(envs, index, variants=envs[index].variants | {name: variant}, remarks=envs[index].remarks + faults)

    def _add_policies(self, envs: list[Env], working: dict[int, _Subject]) -> None:
        tasks = {
            index: subject.task.model_copy(
                update={
                    "kind": "policy",
                    "policy": note.front.policy,
                    "policy_folder": posixpath.dirname(note.location.path),
                }
            )
            for index, subject in working.items()
            for note in subject.notes
            if note.front.policy
        }
        answers = self._ask("Running policies", [(working[index], task) for index, task in tasks.items()])
        for (index, task), (answer, _) in zip(tasks.items(), answers, strict=True):
            text = f"policy {task.policy}: it failed: {answer.failure}."
            faults = [Remark(key="policy", text=text)] if answer.failure else []
            _update(envs, index, policy_sample=answer.sample, remarks=envs[index].remarks + faults)

    def _add_previews(self, envs: list[Env], working: dict[int, _Subject]) -> None:
        plans = {index: previews.task_for(envs[index], subject.task) for index, subject in working.items()}
        tasks = {index: plan for index, plan in plans.items() if isinstance(plan, Task)}
        answers = self._ask("Rendering previews", [(working[index], task) for index, task in tasks.items()])
        plans |= {
            index: previews.from_answer(*answer, self.pictures) for index, answer in zip(tasks, answers, strict=True)
        }
        for index, preview in plans.items():
            if isinstance(preview, Preview):
                _update(envs, index, preview=preview)


def _update(envs: list[Env], index: int, **fields: Any) -> None:
    envs[index] = envs[index].model_copy(update=fields)


def _made_with(env: Env, task: Task) -> Env:
    return env.model_copy(update={"made_with": {name: repr(value) for name, value in task.kwargs.items()}})


def _as_variant(env: Env, subject: _Subject, name: str) -> Env:
    """The notes' tags hold for a variant too. Their names don't, since its spaces may differ."""
    notes = []
    for note in subject.notes:
        front = note.front.model_copy(update={"names": note.front.variants.get(name, Variant()).names})
        notes.append(dataclasses.replace(note, front=front, body=Text(markdown="")))
    return annotate(env, notes).model_copy(update={"docstring": None, "notes": [], "code_strings": [], "rollouts": []})
