"""Finds what a command's argument names: an env, datasets or a catalog."""

from collections.abc import Sequence
from pathlib import Path

from envdoc.cli import progress
from envdoc.cli.output import say
from envdoc.collect import changes, saved
from envdoc.collect.gather import Collection
from envdoc.config import DatasetSource, Project
from envdoc.errors import EnvdocError
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Changes, Env
from envdoc.plumbing.ids import split_variant
from envdoc.workers import suites

Target = Env | Catalog | list[Dataset]
_FILE_SUFFIXES = (".json", ".jsonl", ".txt", ".parquet")


def resolve(names: list[str], project: Project) -> list[Target]:
    """What each name stands for. A path that exists wins over a dataset's name, and that over an env's."""
    found: dict[str, Target] = {name: target for name in names if (target := stored(name, project))}
    if of_envs := [name for name in names if name not in found]:
        collection = _gather(of_envs, project, Changes(), details=False)
        found |= {name: collection.env(name) for name in of_envs}
    return [found[name] for name in names]


def one_env(
    name: str,
    project: Project,
    variant: str | None = None,
    kwargs: Sequence[str] = (),
    wrappers: Sequence[str] = (),
    details: bool = False,
) -> tuple[Env, Catalog]:
    """The env that a name and the flags of `options.changes` stand for, and a catalog that holds it and its suite."""
    id, named_variant = split_variant(name)
    if variant and named_variant not in (None, variant):
        raise EnvdocError(f"{name} and --variant {variant} name two variants. Keep one.")
    name = f"{id}@{variant}" if variant else name
    asked = changes.parse(kwargs, wrappers, project.root)
    collection = _gather([name], project, asked, details and not asked)  # a note's policy fits only the env as noted
    return collection.env(name), collection.catalog


def stored(name: str, project: Project) -> Catalog | list[Dataset] | None:
    """The catalog or the datasets that a name stands for, if any."""
    if suites.is_in_a_file(name):
        return None
    path = Path(name).expanduser()
    if gathered := progress.in_region():
        path = project.root / path  # a region says the same from whichever folder it is synced
        if named := [dataset for dataset in gathered.catalog.datasets if dataset.name == name]:
            return named
    if path.suffix == ".py":
        raise EnvdocError(f"Name the env's class or factory too, as in {name}:MyEnv.")
    if saved.is_catalog(path):
        catalog = saved.read(path, project.root)
        return catalog.model_copy(update={"envs": [env for env in catalog.envs if project.selects(env.id, env.suite)]})
    is_path = path.exists() or Path(name).is_absolute() or path.suffix in _FILE_SUFFIXES or name.startswith((".", "~"))
    if is_path:
        return _read([DatasetSource(path=path.absolute())], project)
    if gathered:
        return None
    catalogs = (saved.read(project.root / file, project.root) for file in project.catalogs)
    known = [dataset for catalog in catalogs for dataset in catalog.datasets]
    known += _read(project.datasets, project, name) if project.datasets else []
    return [dataset for dataset in known if dataset.name == name][:1]


def require_spaces(env: Env) -> None:
    if not env.features:
        raise EnvdocError(f"{env.name} has no spaces to compare with: {env.failure}.")


def _gather(names: list[str], project: Project, asked: Changes, details: bool) -> Collection:
    collection = progress.gather(project, only=names, changes=asked, details=details)
    for env in map(collection.env, names):
        changes.require_made(env, asked)
        for doubt in changes.doubts(env, asked):
            say(f"Warning: {doubt}")
    return collection


def _read(sources: list[DatasetSource], project: Project, name: str | None = None) -> list[Dataset]:
    from envdoc.collect import datasets  # late: it imports NumPy

    with progress.shown() as shown:
        return datasets.read(sources, project, shown, name)
