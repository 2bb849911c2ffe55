"""Finds the files of each target, reads each by its format, and sorts what they hold into datasets."""

import itertools
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from pydantic import ValidationError

from envdoc.config import DatasetSource
from envdoc.datasets import gr00t, lerobot, minari, normalisation, stream
from envdoc.datasets.frames.reading import Measure, frames_of
from envdoc.datasets.merge import FilePart, group, is_own, merge
from envdoc.datasets.part import EmptyFile, Json, JsonKind, Part, UnknownFormat
from envdoc.errors import EnvdocError
from envdoc.model.base import Location
from envdoc.model.datasets import Dataset, Unreadable
from envdoc.plumbing import files, wording
from envdoc.plumbing.ids import natural

_SUFFIXES = (".json", ".jsonl", ".txt")
_SUBFOLDERS = ("meta", "data")
_LOOKS_LIKE_STATS = "relative_stats"  # GR00T's, of actions relative to the state
Targets = dict[Path, str | None]  # each with the env that it is paired with

# The first kind that recognises an object reads it.
KINDS = (
    *lerobot.KINDS,
    gr00t.KIND,
    *normalisation.KINDS,
    minari.KIND,
    lerobot.STATS_KIND,  # last, since it takes any object that holds statistics
)


def read(
    sources: Iterable[DatasetSource], root: Path, measure: Measure | None = None, name: str | None = None
) -> list[Dataset]:
    """The datasets at the given paths, or the one of this `name`. With `measure`, a folder's frames are read too.

    Files that are named singly join where they belong to one dataset.
    """
    by_owner: dict[Path, Targets] = {}
    for source in sources:
        target = Path(os.path.abspath(root / source.path.expanduser()))  # noqa: PTH100  (a link keeps its name)
        targets = by_owner.setdefault(_owner(target), {})
        targets[target] = targets.get(target) or source.env
    found = []
    for owner, targets in by_owner.items():
        for dataset, members in _datasets(owner, targets, root):
            parts = {member.part.role: member.part for member in members}
            is_wanted = name in (None, dataset.name) or (name or "").startswith(f"{dataset.name} (")
            if measure and is_wanted and _may_have_frames(members, targets):
                dataset = dataset.model_copy(update={"measured": frames_of(dataset, parts, owner, root, measure)})
            found.append(dataset)
    return [dataset for dataset in with_unique_names(found) if name in (None, dataset.name)]


def _may_have_frames(members: list[FilePart], targets: Targets) -> bool:
    """Whether a folder was named, and these files are its LeRobot metadata."""
    infos = (one for one in members if one.part.role == "info" and one.part.format == lerobot.FORMAT)
    return any(is_own(one.path) for one in infos) and any(target.is_dir() for target in targets)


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
    if target.parent.name == "data" and not target.is_dir() and not is_own(target):
        return target  # projects keep unrelated files in a folder of that name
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
    tables = sorted((folder if folder.name == "meta" else folder / "meta").rglob("*.parquet"))
    has_chunks = any(path.match("episodes/*/*") for path in tables)  # then LeRobot loads no list beside them
    found += [path for path in tables if not (has_chunks and path.match("episodes/*"))]
    return [path for path in found if not path.name.startswith((_LOOKS_LIKE_STATS, ".")) and not path.is_dir()]


def _datasets(owner: Path, targets: Targets, root: Path) -> list[tuple[Dataset, list[FilePart]]]:
    """The datasets that some files of one folder describe, each with what its files hold."""
    everything, faults = _read_files(targets)
    groups = group(everything, owner.name if owner.is_dir() else owner.stem)
    if not groups:
        causes = [str(fault) for fault in faults.values()][:5]
        folder = files.shown(next(iter(targets)))
        raise EnvdocError(" ".join([f"{folder} holds no dataset metadata that can be read.", *causes]))
    datasets = [
        merge(name, members, root).model_copy(update={"env": _paired_env(members, targets)})
        for name, members in groups.items()
    ]
    used = {one.path for members in groups.values() for one in members}
    unused = [one.path for one in everything if one.path not in used]
    datasets[0] = _with_faults(datasets[0], faults, unused, root)
    return list(zip(datasets, groups.values(), strict=True))


def _read_files(targets: Targets) -> tuple[list[FilePart], dict[Path, EnvdocError]]:
    """What the files hold, and why the others could not be read. A file that is named itself must be readable."""
    paths = dict.fromkeys(path for target in targets for path in (_files_in(target) if target.is_dir() else [target]))
    read_parquet = _parquet_reader() if any(path.suffix == ".parquet" for path in paths) else _read_json
    everything: list[FilePart] = []
    tables: dict[str, FilePart] = {}  # by role: the last file of episodes covers those before it
    faults = {}
    for path in paths:
        try:
            parts = _read_file(path, read_parquet if path.suffix == ".parquet" else _read_json)
        except EnvdocError as error:
            if path in targets:
                raise
            faults[path] = error
            continue
        for part in parts:
            if path.suffix == ".parquet" and part.role != "tasks":
                tables[part.role] = FilePart(part, path)
            else:
                everything.append(FilePart(part, path))
    return [*tables.values(), *everything], faults


def _paired_env(members: list[FilePart], targets: Targets) -> str | None:
    """The env that one of a dataset's files is paired with, or else their folder."""
    of_files = (targets.get(one.path) for one in members)
    of_folders = (env for target, env in targets.items() if target.is_dir())
    return next(filter(None, (*of_files, *of_folders)), None)


def _with_faults(dataset: Dataset, faults: dict[Path, EnvdocError], unused: list[Path], root: Path) -> Dataset:
    """The dataset with its folder's unreadable files. Tools keep side files there too, which are no fault."""
    unreadable, skipped = [], [path.name for path in unused]
    for path, fault in faults.items():
        if isinstance(fault, EmptyFile) and path.suffix == ".jsonl" and dataset.episodes == 0:
            continue  # a true list of nothing
        if isinstance(fault, UnknownFormat) and not is_own(path):
            skipped.append(path.name)
        else:
            cause = str(fault).replace(files.shown(path), path.name)
            unreadable.append(Unreadable(location=Location(path=files.portable(path, root)), cause=cause))
    remarks = [f"Side files that envdoc does not read: {wording.listed(sorted(skipped))}."] if skipped else []
    return dataset.model_copy(update={"unreadable": unreadable, "remarks": [*dataset.remarks, *remarks]})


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


def _read_json(path: Path) -> list[Part]:
    """What a file of JSON objects says. Their content tells the format, and the file's name does not."""
    parts: list[Part] = []
    for kind, objects in itertools.groupby(stream.objects(path), _kind_of):
        if kind is None:
            *others, last = dict.fromkeys(known.format for known in KINDS)
            fault = EnvdocError if parts else UnknownFormat  # after a known object, it is damage
            raise fault(
                f"{files.shown(path)} holds an object of no known format. "
                f"envdoc reads {', '.join(others)} and {last} metadata."
            )
        parts += kind.read(objects)
    return parts


def _kind_of(found: Json) -> JsonKind | None:
    return next((kind for kind in KINDS if kind.recognises(found)), None)
