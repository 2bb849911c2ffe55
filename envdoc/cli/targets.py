"""Finds what a command's argument names: an env, datasets or a catalog."""

from pathlib import Path

from envdoc.cli import progress
from envdoc.collect import saved
from envdoc.config import DatasetSource, Project
from envdoc.errors import EnvdocError, suggest
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env

Target = Env | Catalog | list[Dataset]
_FILE_SUFFIXES = (".json", ".jsonl", ".txt", ".parquet")


def resolve(names: list[str], project: Project, details: bool = False) -> list[Target]:
    """A path that exists wins over a dataset's name, and that over an id."""
    found = {name: target for name in names if (target := _stored(name, project))}
    if ids := [name for name in names if name not in found]:
        in_suites = project.model_copy(
            update={"suites": project.suites or ([] if project.catalogs else project.config_suites)}
        )
        catalog = progress.gather(in_suites, only=ids, details=details).catalog
        found |= {id: env for id in ids if (env := catalog.find(id))}
    return [found[name] for name in names]


def subjects(target: Target, variant: str | None) -> list[Env] | list[Dataset]:
    if isinstance(target, Catalog):
        raise EnvdocError("That is a catalog. Show one of its ids with `envdoc show ID --catalog FILE`.")
    return [variant_of(target, variant)] if isinstance(target, Env) else target


def variant_of(env: Env, name: str | None) -> Env:
    if name is not None and name not in env.variants:
        raise EnvdocError(f"No note gives {env.id} a variant '{name}'.{suggest(name, env.variants)}")
    return env if name is None else env.variants[name]


def _stored(name: str, project: Project) -> Target | None:
    path = Path(name).expanduser()
    if saved.is_catalog(path):
        catalog = saved.read(path)
        return catalog.model_copy(update={"envs": [env for env in catalog.envs if project.selects(env.id, env.suite)]})
    is_path = path.exists() or path.is_absolute() or path.suffix in _FILE_SUFFIXES or name.startswith(".")
    named = [dataset for file in project.catalogs for dataset in saved.read(project.root / file).datasets]
    if is_path or project.datasets:
        from envdoc.datasets import reader  # late: it imports NumPy

        if is_path:
            return reader.read([DatasetSource(path=path.absolute())], project.root)
        named += reader.read(project.datasets, project.root)
    return [dataset for dataset in named if dataset.name == name][:1]
