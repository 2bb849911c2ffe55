"""Gathers one catalog from a project's suites, saved catalogs and datasets."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from envdoc import paths
from envdoc.check import require_known_rules
from envdoc.collect import layout, saved, selection
from envdoc.collect.measure import Gate, Measurer, Progress
from envdoc.collect.selection import Key
from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model import catalog as catalogs
from envdoc.model.base import Shard
from envdoc.model.catalog import Catalog, Suite
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Changes, Env, Recipe
from envdoc.model.findings import Finding
from envdoc.plumbing import files
from envdoc.plumbing.ids import natural, split_variant, without_variant
from envdoc.workers import suites
from envdoc.workers.prober import Prober
from envdoc.workers.runner.messages import Inputs
from envdoc.written import notes


@dataclass
class Collection:
    catalog: Catalog
    pictures: dict[str, bytes] = field(default_factory=dict)  # by path, relative to the catalog
    warnings: list[str] = field(default_factory=list)
    ran: int = 0
    reused: int = 0
    named: dict[str, Key] = field(default_factory=dict)  # what each name that was asked for turned out to be
    unlisted_suites: list[str] = field(default_factory=list)  # installed, but they cannot be imported
    inputs: Inputs = field(default_factory=Inputs)  # of all workers together

    @property
    def files_read(self) -> set[Path]:
        """The user's files and folders, other than code, that an env read or looked for and that none wrote to."""
        read, written = ({Path(name).expanduser() for name in one} for one in (self.inputs.paths, self.inputs.written))
        unwritten = read - written - {path.parent for path in written}
        return {path for path in unwritten if path.suffix != ".py" and not paths.is_library(str(path))}

    def env(self, name: str) -> Env:
        """The env or variant that a name stands for."""
        id, variant = split_variant(name)
        envs = {env.key: env for env in self.catalog.envs}
        if id in self.named and len(envs) == 1:  # a lambda's env got its id only when it was made
            return selection.variant_of(self.catalog.envs[0], variant)
        return selection.variant_of(envs[self.named.get(id) or selection.resolve(id, list(envs))], variant)

    def narrowed(self, project: Project) -> "Collection":
        """The part that the project's globs select."""
        chosen = selection.by_globs(project, [env.key for env in self.catalog.envs], self.catalog.suites)
        envs = selection.with_selected_variants([env for env in self.catalog.envs if env.key in chosen], project)
        return Collection(self.catalog.model_copy(update={"envs": envs}))


def collect(
    project: Project,
    progress: Progress = lambda *_: None,
    *,
    only: Sequence[str] = (),
    changes: Changes | None = None,
    details: bool = False,
    previews: bool = False,
    for_site: bool = True,
    gate: Gate | None = None,
) -> Collection:
    """The catalog of what the project selects.

    `only` names envs in place of the globs: ids, variants, and classes or factories that need not be registered.
    `details` adds the variants and policies of notes and, `for_site`, the pictures that texts point to.
    """
    require_known_rules(project)
    details = details or selection.names_a_variant(only or project.include)
    stored = {path: saved.read(project.root / path, project.root) for path in project.catalogs}
    shard = project.shard
    has_datasets = not only and (not shard or shard.number == 1)
    saved_datasets = [one for found in stored.values() for one in found.datasets]
    datasets = _datasets(project, saved_datasets, progress) if has_datasets else []
    has_only_datasets = project.has_only_datasets and not only
    if has_only_datasets and not any(dataset.env or dataset.recorded_in for dataset in datasets):
        return Collection(_catalog([], [], datasets, [], shard))

    ids = list(map(without_variant, only))
    targets = project.suites
    if not (targets or stored) and (only or has_only_datasets):  # flags chose datasets, and an env is needed too
        targets = project.config_suites
    lists_suites = (bool(targets) or not stored) and not (ids and all(map(suites.is_in_a_file, ids)))
    places = layout.find(project) if lists_suites or any(":" in id for id in ids) else None
    written = _notes(project, places.notes) if places else []
    lists_afresh = gate == "lock" or (gate == "check" and (project.root / project.lock).exists())
    with contextlib.closing(Prober(project, _no_input(project, places), lists_afresh)) as prober:
        live = _list_suites(prober, targets, ids) if lists_suites else []
        available = selection.registered(live) + [env.key for found in stored.values() for env in found.envs]
        named = {id: _find(id, available, prober, live) for id in ids}
        known = saved.merge_suites([*live, *(suite for found in stored.values() for suite in found.suites)])
        if only:
            chosen = set(named.values())
        elif has_only_datasets:
            chosen = _envs_of(datasets, available)
        else:
            chosen = selection.by_globs(project, available, known)
        if not chosen and not datasets and not (shard and project.datasets):
            raise EnvdocError("The suites, catalogs and globs select no env.")
        unpaired = [] if only else _unpaired(project, chosen, known)
        if shard and not has_only_datasets:  # a dataset is held against its env, so they stay together
            chosen = selection.in_shard(chosen, shard) | (chosen & _envs_of(datasets, available))
        if any(map(suites.is_pickled, ids)) and not live[0].registered[0].in_registry:
            written = list(map(_without_recipes, written))
        recipes = _recipes(chosen, live, changes)
        # The gate is about what the suite says, and a new release of envdoc must not change its verdict.
        shipped = [] if gate else notes.shipped({recipe.suite for recipe in recipes})
        measurer = Measurer(project, prober, [*shipped, *written], progress, gate)
        envs = measurer.measure(recipes, details, previews, suites=live)

    with_texts = details and for_site
    if with_texts:
        from envdoc.collect import pictures  # late: it imports much

        envs = [pictures.attached(env, project.root, measurer.pictures) for env in envs]
    for path, found in stored.items():
        folder = (project.root / path).parent
        for env in (env for env in found.envs if env.key in chosen):
            envs.append(saved.restored(env, folder, measurer.pictures, with_texts, previews))
    envs = saved.merge_envs(envs) if only else selection.with_selected_variants(saved.merge_envs(envs), project)
    unmatched = notes.unmatched(written, live) if lists_suites else []
    unmatched += [finding for found in stored.values() for finding in found.unmatched_notes]
    catalog = _catalog(known if envs or not has_only_datasets else [], envs, datasets, unmatched, shard)
    warnings = [*prober.unlisted.values(), *measurer.warnings(), *unpaired, *saved.missing_shards(stored.values())]
    warnings += filter(None, [prober.cache.problem])
    return Collection(
        catalog, measurer.pictures, warnings, prober.ran, prober.reused, named, list(prober.unlisted), prober.inputs
    )


def _list_suites(prober: Prober, targets: list[str], ids: list[str]) -> list[Suite]:
    """The chosen suites. Of all that are installed, Gymnasium comes first, so its own ids need no other imported."""
    if ids and not targets:
        first = prober.list_suites(["gymnasium"])
        if all(selection.lookup(id, selection.registered(first)) for id in ids):
            return first
    return prober.list_suites(targets)


def _find(id: str, available: list[Key], prober: Prober, live: list[Suite]) -> Key:
    """What a name stands for. A class or factory is imported, and joins `live` as a suite of its own."""
    if selection.lookup(id, available) or not suites.may_name_a_creator(id, available):
        return selection.resolve(id, available)
    live.append(suite := prober.list_creator(id))
    return suite.name, suite.registered[0].id


def _recipes(chosen: set[Key], live: list[Suite], changes: Changes | None) -> list[Recipe]:
    """A recipe for each chosen env that is to be probed. The others come from saved catalogs."""
    probed = [key for key in selection.registered(live) if key in chosen]
    if changes and len(probed) < len(chosen):
        raise EnvdocError("Kwargs and wrappers need the env itself, not a saved catalog. Name its suite with --suite.")
    return [Recipe(suite=suite, id=id, **dict(changes or {})) for suite, id in probed]


def _catalog(
    known: list[Suite], envs: list[Env], datasets: list[Dataset], unmatched: list[Finding], shard: Shard | None
) -> Catalog:
    rank = {suite.name: at for at, suite in enumerate(known)}
    if orphan := next((env for env in envs if env.suite not in rank), None):
        raise EnvdocError(f"A catalog holds {orphan.id}, but not its suite '{orphan.suite}'.")
    return Catalog(
        format=catalogs.FORMAT,
        version=catalogs.VERSION,
        suites=known,
        envs=sorted(envs, key=lambda env: (rank[env.suite], natural(env.id), env.id)),
        datasets=datasets,
        unmatched_notes=list(dict.fromkeys(unmatched)),
        shard=shard,
    )


def _datasets(project: Project, stored: list[Dataset], progress: Progress) -> list[Dataset]:
    if not project.datasets and not stored:
        return []
    from envdoc.collect import datasets  # late: it imports NumPy
    from envdoc.datasets.reader import with_unique_names

    return with_unique_names([*datasets.read(project.datasets, project, progress), *stored])


def _envs_of(datasets: list[Dataset], available: list[Key]) -> set[Key]:
    """The envs that the config pairs datasets with, and those that datasets name themselves, if they are at hand."""
    paired = {selection.resolve(without_variant(dataset.env), available) for dataset in datasets if dataset.env}
    recorded = (dataset.recorded_in for dataset in datasets if not dataset.env)
    return paired | {key for id in recorded if id and (key := selection.lookup(id, available))}


def _unpaired(project: Project, chosen: set[Key], known: list[Suite]) -> list[str]:
    """A warning for each dataset whose env is left out."""
    registered = selection.registered(known)
    return [
        f"{source.env} is not selected, so the dataset that is paired with it is not checked against it."
        for source in project.datasets
        if source.env and selection.resolve(without_variant(source.env), registered) not in chosen
    ]


def _notes(project: Project, folders: list[Path]) -> list[notes.NoteFile]:
    if project.notes and not folders[0].is_dir():
        raise EnvdocError(f"The notes folder {files.shown(folders[0])} does not exist.")
    return notes.read_folders(folders, project.root)


def _without_recipes(note: notes.NoteFile) -> notes.NoteFile:
    """The note for an env that the caller made: it keeps its text and names, but can't choose kwargs."""
    return replace(note, front=note.front.model_copy(update={"kwargs": {}, "variants": {}, "policy": None}))


def _no_input(project: Project, places: layout.Layout | None) -> list[Path]:
    """The project's files and folders that are envdoc's own, so that changing them has no env probed again."""
    found = [Path("envdoc.toml"), project.lock, project.baseline, *project.catalogs]
    found += [document.path for document in project.documents]
    found += [project.templates] if project.templates else []
    return found + ([places.mkdocs_file, places.docs, places.site] if places else [])
