"""Probes the chosen ids, then what their notes ask for: variants and a policy."""

import dataclasses
import posixpath
from collections.abc import Callable
from typing import Any, Literal

from envdoc.collect import previews
from envdoc.collect.annotate import annotate
from envdoc.config import Project
from envdoc.model.base import Text
from envdoc.model.envs import Env, Preview
from envdoc.model.findings import Remark
from envdoc.model.options import Options
from envdoc.model.recipe import Recipe
from envdoc.probe.prober import Answer, Prober
from envdoc.probe.protocol import Task
from envdoc.written.notes import NoteFile, Variant

Progress = Callable[[str, int, int], None]
Gate = Literal["lock", "check"]  # the command that the envs are measured for


@dataclasses.dataclass
class _Subject:
    asked: Recipe  # with the kwargs and wrappers of flags, which override the notes'
    notes: list[NoteFile]
    options: Options

    @property
    def task(self) -> Task:
        return self.task_for(None)

    def task_for(self, variant: str | None) -> Task:
        """The study of the env, or of one of its variants."""
        noted = {name: value for note in self.notes for name, value in note.front.kwargs.items()}
        if variant:
            noted |= self.variants[variant].kwargs
        kwargs = {name: repr(value) for name, value in noted.items()} | self.asked.kwargs
        recipe = self.asked.model_copy(update={"variant": variant, "kwargs": kwargs})
        return Task(job="study", recipe=recipe, options=self.options)

    @property
    def variants(self) -> dict[str, Variant]:
        return {name: variant for note in self.notes for name, variant in note.front.variants.items()}


class Measurer:
    def __init__(
        self, project: Project, prober: Prober, notes: list[NoteFile], progress: Progress, gate: Gate | None = None
    ) -> None:
        self._project, self._prober, self._notes, self._progress = project, prober, notes, progress
        self._gate = gate
        self.pictures: dict[str, bytes] = {}

    def measure(self, chosen: list[Recipe], details: bool, with_previews: bool) -> list[Env]:
        subjects = [self._subject(recipe) for recipe in chosen]
        answers = self._ask("Probing envs", [subject.task for subject in subjects])
        envs = [annotate(answer.env, subject.notes) for subject, answer in zip(subjects, answers, strict=True)]
        working = {index: subject for index, subject in enumerate(subjects) if envs[index].status == "ok"}
        if details:
            self._add_variants(envs, working)
        if details and self._project.depth == "full":
            self._add_policies(envs, working)
        if with_previews:
            self._add_previews(envs, working)
        return envs

    def _subject(self, recipe: Recipe) -> _Subject:
        project = self._project
        notes = [note for note in self._notes if note.covers(recipe.suite, recipe.id)]
        return _Subject(recipe, notes, Options(depth=project.depth, steps=project.steps, budget=project.budget))

    def _ask(self, stage: str, tasks: list[Task]) -> list[Answer]:
        return self._prober.answer(tasks, lambda done, total: self._progress(stage, done, total))

    def _add_variants(self, envs: list[Env], working: dict[int, _Subject]) -> None:
        wanted = [(index, name) for index, subject in working.items() for name in subject.variants]
        answers = self._ask("Probing variants", [working[index].task_for(name) for index, name in wanted])
        for (index, name), answer in zip(wanted, answers, strict=True):
            variant = _as_variant(answer.env, working[index], name)
            faults = list(variant.remarks)
            if variant.failure:
                faults.append(Remark(key="variant", text=f"variant {name}: it cannot be made: {variant.failure}."))
            _update(envs, index, variants=envs[index].variants | {name: variant}, remarks=envs[index].remarks + faults)

    def _add_policies(self, envs: list[Env], working: dict[int, _Subject]) -> None:
        tasks = {
            index: subject.task.as_job(
                "policy", policy=note.front.policy, policy_folder=posixpath.dirname(note.location.path)
            )
            for index, subject in working.items()
            for note in subject.notes
            if note.front.policy
        }
        answers = self._ask("Running policies", list(tasks.values()))
        for (index, task), (answer, _) in zip(tasks.items(), answers, strict=True):
            text = f"policy {task.options.policy}: it failed: {answer.failure}."
            faults = [Remark(key="policy", text=text)] if answer.failure else []
            _update(envs, index, policy_sample=answer.sample, remarks=envs[index].remarks + faults)

    def _add_previews(self, envs: list[Env], working: dict[int, _Subject]) -> None:
        plans = {index: previews.task_for(envs[index], subject.task) for index, subject in working.items()}
        tasks = {index: plan for index, plan in plans.items() if isinstance(plan, Task)}
        answers = self._ask("Rendering previews", list(tasks.values()))
        plans |= {
            index: previews.from_answer(answer.env, answer.extras.pictures, self.pictures)
            for index, answer in zip(tasks, answers, strict=True)
        }
        for index, preview in plans.items():
            if isinstance(preview, Preview):
                _update(envs, index, preview=preview)


def _update(envs: list[Env], index: int, **fields: Any) -> None:
    envs[index] = envs[index].model_copy(update=fields)


def _as_variant(env: Env, subject: _Subject, name: str) -> Env:
    """The notes' tags hold for a variant too. Their names don't, since its spaces may differ."""
    notes = []
    for note in subject.notes:
        front = note.front.model_copy(update={"names": note.front.variants.get(name, Variant()).names})
        notes.append(dataclasses.replace(note, front=front, body=Text(markdown="")))
    return annotate(env, notes).model_copy(update={"docstring": None, "notes": [], "code_strings": [], "rollouts": []})
