"""Gathers one catalog from a project's suites, saved catalogs and datasets."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from envdoc.check.gate import require_known_rules
from envdoc.collect import layout, saved
from envdoc.collect.measure import Gate, Measurer, Progress
from envdoc.config import Project
from envdoc.errors import EnvdocError, suggest
from envdoc.model import catalog as catalogs
from envdoc.model.catalog import Catalog, Suite
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.model.recipe import Recipe
from envdoc.plumbing import files
from envdoc.plumbing.globs import matches
from envdoc.plumbing.ordering import natural
from envdoc.probe.prober import Prober
from envdoc.written import notes

Key = tuple[str, str]


@dataclass
class Collection:
    catalog: Catalog
    pictures: dict[str, bytes] = field(default_factory=dict)  # by path, relative to the catalog
    warnings: list[str] = field(default_factory=list)
    ran: int = 0
    reused: int = 0


def collect(
    project: Project,
    progress: Progress = lambda *_: None,
    *,
    only: Sequence[str] = (),
    details: bool = False,
    previews: bool = False,
    gate: Gate | None = None,
) -> Collection:
    """The catalog of what the project selects.

    `only` names ids in place of the globs. `details` adds the variants and policies of notes.
    """
    require_known_rules(project)
    stored = {path: saved.read(project.root / path) for path in project.catalogs}
    datasets = [] if only else _datasets(project, [dataset for found in stored.values() for dataset in found.datasets])
    paired = [] if only else [source.env for source in project.datasets if source.env]
    targets, wanted = project.suites, list(only)
    if project.datasets and not (project.suites or stored or only):  # the only envs are those that they pair with
        targets, wanted = project.config_suites, paired
        if not paired:
            return Collection(_catalog([], [], datasets, []))

    is_probing = bool(targets) or not stored
    written = _notes(project) if is_probing else []
    with contextlib.closing(Prober(project)) as prober:
        live = prober.list_suites(targets) if is_probing else []
        suites = saved.merge_suites([*live, *(suite for found in stored.values() for suite in found.suites)])
        available = [(suite.name, spec.id) for suite in live for spec in suite.registered]
        available += [env.key for found in stored.values() for env in found.envs]
        chosen = {_resolve(id, available) for id in wanted} or _select(project, available, suites)
        unpaired = _unpaired(paired, chosen, suites)
        if not chosen and not datasets:
            raise EnvdocError("The suites, catalogs and globs select no env.")
        measurer = Measurer(project, prober, written, progress, gate)
        registered = (Recipe(suite=suite.name, id=spec.id) for suite in live for spec in suite.registered)
        envs = measurer.measure([recipe for recipe in registered if recipe.key in chosen], details, previews)

    for path, found in stored.items():
        for env in (env for env in found.envs if env.key in chosen):
            folder = (project.root / path).parent
            envs.append(
                saved.with_pictures(env, folder, measurer.pictures)
                if previews
                else env.model_copy(update={"preview": None})
            )
    unmatched = [
        *notes.unmatched(written, live),
        *(finding for found in stored.values() for finding in found.unmatched_notes),
    ]
    warnings = [*prober.warnings, *unpaired, *filter(None, [prober.cache.problem])]
    return Collection(
        _catalog(suites, saved.merge_envs(envs), datasets, unmatched),
        measurer.pictures,
        warnings,
        prober.ran,
        prober.reused,
    )


def _catalog(suites: list[Suite], envs: list[Env], datasets: list[Dataset], unmatched: list[Finding]) -> Catalog:
    rank = {suite.name: at for at, suite in enumerate(suites)}
    if orphan := next((env for env in envs if env.suite not in rank), None):
        raise EnvdocError(f"A catalog holds {orphan.id}, but not its suite '{orphan.suite}'.")
    ordered = sorted(envs, key=lambda env: (rank[env.suite], natural(env.id), env.id))
    return Catalog(
        format=catalogs.FORMAT,
        version=catalogs.VERSION,
        suites=suites,
        envs=ordered,
        datasets=datasets,
        unmatched_notes=list(dict.fromkeys(unmatched)),
    )


def _datasets(project: Project, stored: list[Dataset]) -> list[Dataset]:
    if not project.datasets and not stored:
        return []
    from envdoc.datasets import reader  # late: it imports NumPy

    return reader.with_unique_names([*reader.read(project.datasets, project.root), *stored])


def _notes(project: Project) -> list[notes.NoteFile]:
    folder = layout.find(project).notes
    if project.notes and not folder.is_dir():
        raise EnvdocError(f"The notes folder {files.shown(folder)} does not exist.")
    return notes.read_folder(folder, project.root)


def _resolve(id: str, available: list[Key]) -> Key:
    """The suite and id that a name stands for. A bare id means the first suite that has it."""
    if key := next((key for key in available if id in (key[1], ":".join(key))), None):
        return key
    names = ", ".join(dict.fromkeys(suite for suite, _ in available))
    hint = suggest(id, (known for _, known in available)) or " Name its suite with --suite."
    raise EnvdocError(f"'{id}' is not an id of {names or 'any suite'}.{hint}")


def _select(project: Project, available: list[Key], suites: list[Suite]) -> set[Key]:
    registered = [(suite.name, spec.id) for suite in suites for spec in suite.registered]
    for glob in (*project.include, *(project.exclude if project.exclude_is_flag else [])):
        if not any(matches([glob], id, suite) for suite, id in registered):
            hint = suggest(glob, (id for _, id in registered))
            raise EnvdocError(
                f"'{glob}' matches no id of {', '.join(suite.name for suite in suites) or 'any suite'}.{hint}"
            )
    return {(suite, id) for suite, id in available if project.selects(id, suite)}


def _unpaired(paired: list[str], chosen: set[Key], suites: list[Suite]) -> list[str]:
    registered = [(suite.name, spec.id) for suite in suites for spec in suite.registered]
    left_out = [id for id in paired if _resolve(id, registered) not in chosen]
    return [
        f"{id} is not selected, so the dataset that is paired with it is not checked against it." for id in left_out
    ]
