"""Runs the jobs that a command needs on the chosen envs, and joins their answers into records."""

import dataclasses
import posixpath
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from envdoc.check import lock
from envdoc.collect import previews
from envdoc.collect.annotate import annotate, with_documented_names
from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model.base import Depth, Text
from envdoc.model.catalog import Suite
from envdoc.model.envs import Env, HeldBack, Preview, Recipe
from envdoc.model.findings import Remark
from envdoc.model.fingerprints import KeptRuns, Replays
from envdoc.model.jobs import CheckRuns, Job, LockRuns, NotedPolicy, SamplePolicy, Scoring, Study
from envdoc.model.runs import Run
from envdoc.plumbing import wording
from envdoc.views import episodes
from envdoc.workers.prober import Prober, Reply
from envdoc.workers.protocol import Task
from envdoc.written.documents import Documents
from envdoc.written.notes import NoteFile, Variant

Progress = Callable[[str, int, int], None]
Gate = Literal["lock", "check", "sync"]  # the command that the envs are measured for
SLOW_SECONDS = 10  # progress names an env that has taken this long


@dataclasses.dataclass(eq=False)
class _Case:
    """One recipe on its way through the jobs."""

    asked: Recipe  # with the kwargs and wrappers of flags, which override the notes'
    recipe: Recipe
    study: Study
    may_reach_outside: bool
    notes: list[NoteFile]
    locked: lock.LockedEnv | None
    afresh: bool  # the cache does not see what native code reads, so a lock and its verdict never rest on it
    env: Env = dataclasses.field(init=False)
    typical_runs: dict[str, Run] = dataclasses.field(default_factory=dict)  # by policy
    is_from_cache: bool = False  # its study
    seconds: float = 0  # that workers have spent on it

    def task(self, job: Job) -> Task:
        return Task(job=job, recipe=self.recipe, may_reach_outside=self.may_reach_outside, afresh=self.afresh)

    def update(self, **fields: Any) -> None:
        self.env = self.env.model_copy(update=fields)

    def remark(self, key: str, text: str) -> None:
        self.update(remarks=[*self.env.remarks, Remark(key=key, text=text)])


class Measurer:
    def __init__(
        self, project: Project, prober: Prober, notes: list[NoteFile], progress: Progress, gate: Gate | None = None
    ) -> None:
        self._project, self._prober, self._notes, self._progress = project, prober, notes, progress
        self._gate, self._documents = gate, Documents(project)
        self._lock = lock.read(project.root / project.lock) if gate in ("check", "sync") else None
        self.pictures: dict[str, bytes] = {}
        self._contacts: dict[tuple[HeldBack, str | None], dict[str, None]] = defaultdict(dict)  # with the envs' names

    def measure(self, chosen: list[Recipe], details: bool, with_previews: bool, suites: Sequence[Suite]) -> list[Env]:
        """`details` adds what only pages and rules use: the variants and policies of notes, and the env's code."""
        cases = [self._case(recipe, details) for recipe in chosen]
        self._probe("Probing envs", cases)
        working = _working(cases)
        variants = {case: list(self._variants_of(case)) for case in working} if details else {}
        self._probe("Probing variants", [variant for found in variants.values() for variant in found])
        by_name = {suite.name: suite for suite in suites}
        for case in cases:
            documents = self._documents.of(by_name[case.env.suite], case.env.id)
            case.env = self._prober.shared(annotate(case.env, case.notes, documents))

        played = _played(working)
        self._add_policies(played if details else [])
        self._add_previews(played if with_previews or self._gate == "check" else [], one_frame=not with_previews)
        for case, found in variants.items():
            for variant in found:
                _attach(variant, case)
        return [self._prober.shared(with_documented_names(case.env)) for case in cases]

    def warnings(self) -> Iterator[str]:
        """Which envs were held back, by what they opened."""
        for (kind, contact), names in self._contacts.items():
            yield f"{wording.listed(list(names))}: {episodes.held_back(kind, contact)}"

    def _case(self, asked: Recipe, details: bool, variant: str | None = None) -> _Case:
        notes = [note for note in self._notes if note.covers(asked.suite, asked.id)]
        noted = {name: value for note in notes for name, value in note.front.kwargs.items()}
        if variant:
            noted |= _noted_variants(notes)[variant].kwargs
        kwargs = {name: repr(value) for name, value in noted.items()} | asked.kwargs
        recipe = asked.model_copy(update={"variant": variant, "kwargs": kwargs})
        project, depth = self._project, _chosen_depth(self._project, notes)
        locked = self._lock.entry(recipe) if self._lock else None
        study = Study(
            steps=project.steps,
            search=project.search,
            budget=project.budget,
            episodes=project.episodes,
            cutoffs=(locked.cutoffs or None) if locked else None,  # with none, a build may have cached the study
            reads_code=details or depth != "spec",
            policy=None if variant else _noted_policy(notes),
        ).at_depth(depth or "full")
        afresh = self._gate == "lock" or (self._gate == "check" and bool(locked) and study.depth == "spec")
        case = _Case(asked, recipe, study, bool(depth), notes, locked, afresh)
        if study.cutoffs:  # `lock` left its study in the cache, as one that its time budget cut there
            by_budget = study.model_copy(update={"cutoffs": None})
            if (cached := self._prober.cached(case.task(by_budget))) and cached.cutoffs == study.cutoffs:
                case.study = by_budget
        return case

    def _variants_of(self, case: _Case) -> Iterator[_Case]:
        return (self._case(case.asked, True, name) for name in _noted_variants(case.notes))

    def _ask(self, stage: str, tasks: dict[_Case, Task]) -> Iterator[tuple[_Case, Reply]]:
        """Has the tasks done. Meanwhile it shows progress, and holds each locked env to `check_timeout`."""
        cases, last_time = list(tasks), time.monotonic()

        def on_progress(done: int, total: int, running: list[int]) -> None:
            nonlocal last_time
            before, last_time = last_time, time.monotonic()
            for index in running:
                self._spend(cases[index], last_time - before)
            slowest = max((cases[index] for index in running), key=lambda case: case.seconds, default=None)
            is_slow = slowest and slowest.seconds >= SLOW_SECONDS
            named = f" ({slowest.recipe} has taken {slowest.seconds:.0f} s)" if slowest and is_slow else ""
            self._progress(stage + named, done, total)

        answers = self._prober.answer(list(tasks.values()), on_progress)
        for env, extras, _ in answers:
            if env.held_back:
                self._contacts[env.held_back, extras.contact][env.name] = None
        return zip(tasks, answers, strict=True)

    def _spend(self, case: _Case, seconds: float) -> None:
        """A locked env is played as far as the lock did, whatever its time budget, so it needs a bound of its own."""
        case.seconds += seconds
        if case.locked and case.seconds > (limit := self._project.check_timeout):
            raise EnvdocError(
                f"{case.recipe} took more than {limit:g} s to play as far as it did when it was locked. "
                "If it is meant to be slower, run `envdoc lock`. To wait longer, raise `check_timeout` in the config."
            )

    def _probe(self, stage: str, cases: list[_Case]) -> None:
        """Studies each case, and plays the runs that a lock is to hold or does."""
        self._study(stage, cases)
        if self._gate == "lock":
            self._choose_runs(_played(cases))
        elif self._gate == "check":
            self._replay_locked_runs(stage, _played(cases))

    def _study(self, stage: str, cases: list[_Case]) -> None:
        """Studies each case as far as the lock did, and holds it against a second interpreter."""
        repeats = self._study_as_asked(stage, cases)

        cut_only_here = [case for case in cases if case.locked and case.locked.cutoffs == {} and case.env.cut_short]
        for case in cut_only_here:
            case.study = case.study.model_copy(update={"cutoffs": {}})
        repeats |= self._study_as_asked(stage, cut_only_here)

        differing = []
        for case, reply in self._ask("Comparing with a second interpreter", repeats):
            if (reproducible := reply.env.randomness.reproducible).value is False:
                case.study = case.study.model_copy(update={"not_reproducible": reproducible})
                differing.append(case)
        self._study_as_asked(stage, differing)

    def _study_as_asked(self, stage: str, cases: list[_Case]) -> dict[_Case, Task]:
        """Gives the tasks that would repeat the start of each sample in a second interpreter."""
        repeats = {}
        for case, (env, extras, is_new) in self._ask(stage, {case: case.task(case.study) for case in cases}):
            case.env, case.typical_runs, case.is_from_cache = env, extras.typical_runs, not is_new
            if extras.repeat and env.status == "ok" and env.randomness.can_replay:
                repeats[case] = case.task(extras.repeat)
        return repeats

    def _add_policies(self, cases: list[_Case]) -> None:
        jobs = {
            case: SamplePolicy(policy=study.policy, **study.model_dump(include=set(Scoring.model_fields)))
            for case in cases
            if (study := case.study).policy
        }
        tasks = {case: case.task(job) for case, job in jobs.items()}
        for case, (env, extras, _) in self._ask("Running policies", tasks):
            case.update(policy_sample=env.sample, scores=[*case.env.scores, *env.scores])
            case.typical_runs = case.typical_runs | extras.typical_runs
            if env.failure:
                case.remark("policy", f"policy {jobs[case].policy.name}: it failed: {env.failure}.")

    def _add_previews(self, cases: list[_Case], one_frame: bool) -> None:
        tasks = {}
        for case in cases:
            plan = previews.task_for(case.env, case.typical_runs, case.task(case.study), one_frame)
            if isinstance(plan, Task):
                tasks[case] = plan
            elif isinstance(plan, Preview):
                case.update(preview=plan)
        for case, answer in self._ask("Rendering previews", tasks):
            case.update(preview=previews.from_answer(answer.env, answer.extras.pictures, self.pictures))

    def _choose_runs(self, cases: list[_Case]) -> None:
        """Numbers in `info` that a second interpreter does not repeat are left out, and the runs chosen again."""
        jobs = {case: job for case in cases if (job := lock.job_to_lock(case.env, self._project))}
        kept = self._fingerprint(jobs)
        trials = {
            case: case.task(CheckRuns(kept=runs, is_trial=True)) for case, runs in kept.items() if runs.info_numbers
        }
        again = {}
        for case, reply in self._ask("Trying the runs in a second interpreter", trials):
            if keys := lock.differing_info(kept[case], _replays(reply.env).kept):
                again[case] = jobs[case].model_copy(update={"unlocked_info": [*jobs[case].unlocked_info, *keys]})
        self._fingerprint(again)

    def _fingerprint(self, jobs: dict[_Case, LockRuns]) -> dict[_Case, KeptRuns]:
        for case, reply in self._ask("Choosing runs to lock", {case: case.task(job) for case, job in jobs.items()}):
            case.update(replays=_replays(reply.env))
        return {case: _replays(case.env).kept for case in jobs}

    def _replay_locked_runs(self, stage: str, cases: list[_Case]) -> None:
        """A study from the cache is made again where the env turns out to differ from it."""
        locked = {case: case.locked for case in cases if case.locked and case.locked.spec}
        tasks = {case: case.task(lock.job_to_check(entry, case.env)) for case, entry in locked.items()}
        replayed = {case: reply.env for case, reply in self._ask("Replaying the lock's runs", tasks)}
        outdated = [
            case
            for case, now in replayed.items()
            if case.is_from_cache and lock.is_outdated(case.env, now, locked[case])
        ]
        for case in outdated:
            case.afresh, case.study = True, case.study.model_copy(update={"cutoffs": locked[case].cutoffs or None})
        self._study(stage, outdated)
        for case, now in replayed.items():
            case.update(replays=_replays(now), fingerprints=now.fingerprints or case.env.fingerprints)


def _replays(env: Env) -> Replays:
    return env.replays or Replays(failure=str(env.failure))


def _working(cases: list[_Case]) -> list[_Case]:
    return [case for case in cases if case.env.status == "ok"]


def _played(cases: list[_Case]) -> list[_Case]:
    return [case for case in _working(cases) if case.env.depth != "spec"]


def _chosen_depth(project: Project, notes: list[NoteFile]) -> Depth | None:
    """The depth that someone asked for: by a flag, else in the last note that says, else in the config."""
    noted = [note.front.depth for note in notes if note.front.depth]
    if noted and project.depth_from != "flag":
        return noted[-1]
    return None if project.depth_from == "default" else project.depth


def _noted_policy(notes: list[NoteFile]) -> NotedPolicy | None:
    """The policy of the last note that names one."""
    for note in reversed(notes):
        if note.front.policy:
            return NotedPolicy(name=note.front.policy, folder=posixpath.dirname(note.location.path))
    return None


def _noted_variants(notes: list[NoteFile]) -> dict[str, Variant]:
    return {name: variant for note in notes for name, variant in note.front.variants.items()}


def _attach(variant: _Case, base: _Case) -> None:
    """Puts a variant in its env's record. The notes' tags hold for it too; their names and scores don't."""
    name, notes = variant.recipe.variant or "", []
    for note in variant.notes:
        front = note.front.model_copy(update={"names": note.front.variants.get(name, Variant()).names, "scores": []})
        notes.append(note if note.is_shipped else dataclasses.replace(note, front=front, body=Text(markdown="")))
    env = annotate(variant.env, notes).model_copy(update={"docstring": None, "notes": []})
    base.update(variants=base.env.variants | {name: env}, remarks=base.env.remarks + env.remarks)
    if env.failure:
        base.remark("variant", f"variant {name}: it cannot be made: {env.failure}.")
