"""Finds the files of each target, and sorts what they hold into datasets."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from pydantic import ValidationError

from envdoc.config import DatasetSource
from envdoc.datasets import formats
from envdoc.datasets.merge import Parts, merge
from envdoc.datasets.part import Part
from envdoc.errors import EnvdocError
from envdoc.model.base import Location
from envdoc.model.datasets import Dataset, Unreadable
from envdoc.plumbing import files
from envdoc.plumbing.ordering import natural

_SUFFIXES = (".json", ".jsonl", ".txt")
_SUBFOLDERS = ("meta", "data")
_LOOKS_LIKE_STATS = "relative_stats.json"  # GR00T's, of actions relative to the state


def read(sources: Iterable[DatasetSource], root: Path) -> list[Dataset]:
    """The datasets at the given paths. Files that are named singly join where they belong to one dataset."""
    groups: dict[Path, tuple[list[Path], str | None]] = {}
    for source in sources:
        target = Path(os.path.abspath(root / source.path.expanduser()))  # noqa: PTH100  (a link keeps its name)
        owner = _owner(target)
        targets, env = groups.get(owner, ([], None))
        groups[owner] = [*targets, target], env or source.env
    found = [
        dataset.model_copy(update={"env": env})
        for owner, (targets, env) in groups.items()
        for dataset in _read_group(owner, targets, root)
    ]
    return with_unique_names(found)


def with_unique_names(datasets: list[Dataset]) -> list[Dataset]:
    by_name: dict[str, Dataset] = {}
    for dataset in datasets:
        name, copies = dataset.name, 1
        while name in by_name and by_name[name] != dataset:
            copies += 1
            name = f"{dataset.name} ({copies})"
        by_name[name] = dataset.model_copy(update={"name": name})
    return sorted(by_name.values(), key=lambda dataset: natural(dataset.name))


def _owner(target: Path) -> Path:
    """The folder of the dataset that a target belongs to, or the target itself if it is in none."""
    places = [target] if target.is_dir() else [target, target.parent]
    if target.suffix == ".parquet":  # meta/episodes/chunk-000/file-000.parquet
        places += target.parents[1:3]
    for place in places:
        if place.name in _SUBFOLDERS:
            return place.parent
    return target


def _files_in(folder: Path) -> list[Path]:
    places = (*(folder / name for name in _SUBFOLDERS), folder)
    found = [
        path
        for place in places
        if place.is_dir()
        for path in sorted(place.iterdir())
        if path.suffix.lower() in _SUFFIXES
    ]
    found += sorted((folder if folder.name == "meta" else folder / "meta").rglob("*.parquet"))
    return [path for path in found if path.name != _LOOKS_LIKE_STATS and path.name[0] != "." and not path.is_dir()]


def _read_group(owner: Path, targets: list[Path], root: Path) -> list[Dataset]:
    paths = list(
        dict.fromkeys(path for target in targets for path in (_files_in(target) if target.is_dir() else [target]))
    )
    own_name = owner.name if owner.is_dir() else owner.stem
    read_parquet = _parquet_reader() if any(path.suffix == ".parquet" for path in paths) else formats.read
    by_name: dict[str, Parts] = {}
    unreadable, causes = [], []
    for path in paths:
        location = Location(path=files.portable(path, root))
        try:
            parts = _read_file(path, read_parquet if path.suffix == ".parquet" else formats.read)
        except EnvdocError as error:
            if path in targets:
                raise
            causes.append(str(error))
            unreadable.append(Unreadable(location=location, cause=str(error).replace(files.shown(path), path.name)))
            continue
        for part in parts:
            name = part.name or own_name
            if not part.name and path.suffix != ".parquet" and part.role in by_name.get(name, {}):
                name = f"{own_name}/{path.stem}"  # a second file of one kind describes another dataset
            by_name.setdefault(name, {})[part.role] = part, location
    if not by_name:
        raise EnvdocError(
            " ".join([f"{files.shown(targets[0])} holds no dataset metadata that can be read.", *causes[:5]])
        )
    holder = own_name if own_name in by_name else next(iter(by_name))
    return [
        merge(name, parts).model_copy(update={"unreadable": unreadable if name == holder else []})
        for name, parts in by_name.items()
    ]


def _parquet_reader() -> Callable[[Path], list[Part]]:
    from envdoc.datasets.parquet import Tables  # late: pyarrow is slow to import

    return Tables().read


def _read_file(path: Path, reader: Callable[[Path], list[Part]]) -> list[Part]:
    try:
        return reader(path)
    except ValidationError as error:
        raise EnvdocError(f"{files.shown(path)}: {files.main_fault(error)[1]}") from error
    except RecursionError as error:
        raise EnvdocError(f"{files.shown(path)} {files.TOO_DEEP}.") from error
    except (ValueError, TypeError, OverflowError, OSError) as error:
        raise EnvdocError(f"{files.shown(path)}: {error}.") from error
