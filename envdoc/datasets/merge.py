"""Decides which of a folder's parts describe the same dataset, and joins those into one record."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from envdoc.datasets.part import ROLES, Json, Part
from envdoc.model.base import Location
from envdoc.model.datasets import BOOKKEEPING, MAX_UNUSUAL, Camera, Dataset, UnknownTask
from envdoc.model.features import MAX_ROWS, Feature, Label, Stats
from envdoc.model.statistics import differences
from envdoc.plumbing import wording
from envdoc.plumbing.files import portable
from envdoc.plumbing.ids import natural

# What the tools call the files that make up one dataset. A name never tells the format, but it does tell intent.
OWN_STEMS = ("info", "stats", "episodes_stats", "episodes", "tasks", "modality", "metadata")
_ANY_SIZE = range(2**63)


@dataclass(frozen=True)
class FilePart:
    """A part, and the file that gave it."""

    part: Part
    path: Path


def is_own(path: Path) -> bool:
    """Whether a file is named, or placed, as one that a dataset's loader reads."""
    in_episodes = path.suffix == ".parquet" and "episodes" in path.parts[-3:]
    return in_episodes or path.stem.lower() in OWN_STEMS


def group(everything: list[FilePart], folder_name: str) -> dict[str, list[FilePart]]:
    """The parts of each dataset, by its name: the one in its file, else the folder's, else the file's stem."""
    groups: dict[str, list[FilePart]] = {}
    unnamed: list[list[FilePart]] = []
    for found in sorted(everything, key=lambda found: (not is_own(found.path), ROLES.index(found.part.role))):
        if found.part.name:
            groups[_unused(found.part.name, groups)] = [found]
        elif home := next((members for members in unnamed if _belongs(found, members)), None):
            home.append(found)
        elif not unnamed or _sizes(found.part):  # a second list of tasks or episodes is no dataset of its own
            name = f"{folder_name}/{found.path.stem}" if unnamed else folder_name
            unnamed.append([found])
            groups[_unused(name, groups)] = unnamed[-1]
    return groups


def _unused(name: str, taken: dict[str, list[FilePart]]) -> str:
    copies, unused = 1, name
    while unused in taken:
        copies += 1
        unused = f"{name} ({copies})"
    return unused


def _belongs(found: FilePart, members: list[FilePart]) -> bool:
    """Whether a part describes the dataset of `members`. The less its place and name say so, the more must agree."""
    if any(member.part.role == found.part.role for member in members):
        return False
    if "meta" in (found.path.parent.name, *found.path.parts[-4:-3]) or found.path == members[0].path:
        return True
    own = _sizes(found.part)
    theirs = {key: allowed for member in reversed(members) for key, allowed in _sizes(member.part).items()}
    if not own or not theirs:
        return True
    agreeing = {key for key in own.keys() & theirs.keys() if _overlap(own[key], theirs[key])}
    if is_own(found.path):  # other sizes alone are a fault of one dataset, which `check` must get to see
        return bool(agreeing) or own.keys() <= theirs.keys()
    return agreeing == own.keys()


def _sizes(part: Part) -> dict[str, range]:
    """The columns that a part speaks of, each with the sizes that it allows."""
    sizes = dict.fromkeys((camera.key for camera in part.fields.get("cameras", [])), _ANY_SIZE)
    for piece in sorted(part.fields.get("slices", []), key=lambda piece: piece.end):
        sizes[piece.column] = range(piece.end, _ANY_SIZE.stop)
    exact = {key: max(map(len, stats.columns().values()), default=0) for key, stats in part.stats.items()}
    exact |= {feature.key: feature.size or 0 for feature in part.features}
    for key, size in exact.items():
        sizes.setdefault(key, _ANY_SIZE if key in part.images else range(size, size + 1))
    return {key: allowed for key, allowed in sizes.items() if key not in BOOKKEEPING}


def _overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)


def merge(name: str, members: list[FilePart], root: Path) -> Dataset:
    """One record from the parts. Where two give the same field, the one with more authority wins."""
    members = sorted(members, key=lambda member: ROLES.index(member.part.role))
    parts = {member.part.role: member.part for member in members}
    fields: Json = {}
    for part in reversed(parts.values()):
        fields |= {key: value for key, value in part.fields.items() if value not in (None, [], {})}
    versions = {part.format: f"{part.format} {part.version}" for part in parts.values() if part.version}
    formats = list(dict.fromkeys(versions.get(part.format, part.format) for part in parts.values()))
    stats, fields["other_stats"], uses_pooled = _statistics(parts, fields.get("episodes"))
    fields["unknown_tasks"] = _unknown_tasks(parts)
    files = {member.part.role: Location(path=portable(member.path, root)) for member in members}
    if uses_pooled:
        if "stats" in files:
            files["unused stats"] = files["stats"]
        files["stats"] = files["episode stats"]
    if "info" not in parts and "cameras" not in fields:
        fields["cameras"] = [Camera(key=key) for key in sorted({key for part in parts.values() for key in part.images})]
    dataset = Dataset(name=name, formats=formats, files=files, **fields)
    remarks = [*dataset.remarks, *_remarks(dataset), *_unlisted(parts, stats)]
    features = [_named_by_slices(feature, dataset) for feature in _features(parts, stats, dataset)]
    return dataset.model_copy(update={"features": sorted(features, key=_order), "remarks": remarks})


def _order(feature: Feature) -> tuple[object, ...]:
    """Sorts observations first, then actions, and bookkeeping last, whatever the order in the file."""
    is_observed = feature.key.startswith(("observation", "state", "proprio"))
    return (
        feature.key in BOOKKEEPING,
        not is_observed,
        not feature.key.startswith("action"),
        natural(feature.key),
        feature.key,
    )


def _statistics(parts: dict[str, Part], episodes: int | None) -> tuple[dict[str, Stats], dict[str, Stats], bool]:
    """The statistics that the format's own loader would use, those that it would not, and whether it pools."""
    whole = parts["stats"].stats if "stats" in parts else {}
    pooled = parts["episode stats"].stats if "episode stats" in parts else {}
    loader_pools = "info" in parts and parts["info"].version == "v2.1"
    if not pooled or (whole and not loader_pools):
        return whole, pooled if whole else {}, False
    shared = (pooled.keys() & whole.keys()) - BOOKKEEPING - parts["episode stats"].images
    disagree = any(any(differences(whole[key], pooled[key], True, pooled[key].count)) for key in shared)
    if disagree or parts["episode stats"].fields["episodes"] != episodes:
        return pooled, whole, True
    quantiles = {  # only the whole dataset's statistics have them
        key: pooled[key].model_copy(update={"q01": whole[key].q01, "q99": whole[key].q99})
        for key in pooled.keys() & whole.keys()
        if len(whole[key].q01) == len(pooled[key].mean)
    }
    return whole | pooled | quantiles, whole, True


def _unknown_tasks(parts: dict[str, Part]) -> list[UnknownTask]:
    """The tasks that episodes name and the list of tasks lacks. Some GR00T episodes give a task's index."""
    if not {"episodes", "tasks"} <= parts.keys():
        return []
    known = parts["tasks"].task_texts | set(map(str, parts["tasks"].task_indices))
    unknown = [(task, namers) for task, namers in parts["episodes"].named_tasks.items() if task not in known]
    return [UnknownTask(task=task, episodes=namers) for task, namers in unknown[:MAX_UNUSUAL]]


def _remarks(dataset: Dataset) -> Iterator[str]:
    """What a reader must know of how far the totals reach."""
    stated = dataset.stated("episodes")
    if stated is None and dataset.files.keys() & {"episodes", "episode stats"}:
        yield "Episodes and frames are counted from the episodes that the files list."
    elif "episodes" in dataset.files and dataset.listed and dataset.listed.count != stated:
        yield f"The files list {wording.count(dataset.listed.count, 'episode')}, and state a total of {stated:,}."


def _unlisted(parts: dict[str, Part], stats: dict[str, Stats]) -> list[str]:
    listed = {feature.key for feature in parts["info"].features} if "info" in parts else stats.keys()
    if not (extra := sorted(stats.keys() - listed - BOOKKEEPING)):
        return []
    return [
        f"{wording.listed(extra)}: in the statistics, but not among the features. The files may not belong together."
    ]


def _features(parts: dict[str, Part], stats: dict[str, Stats], dataset: Dataset) -> list[Feature]:
    features = {feature.key: feature for part in parts.values() for feature in part.features}
    images = {key for part in parts.values() for key in part.images}
    for key, found in stats.items():
        length = max(map(len, found.columns().values()), default=0)
        features[key] = _with_stats(features.get(key) or _from_stats(key, length, key in images), found, length)
    if "info" not in parts:  # with it, a slice of a column that is not there is a finding
        for column in {part.column for part in dataset.slices} - features.keys():
            size = max(0, *(part.end for part in dataset.slices if part.column == column))
            features[column] = Feature(
                key=column,
                kind="numeric",
                text=f"at least {wording.count(size, 'dimension')}",
                rows=min(size, MAX_ROWS),
            )
    return list(features.values())


def _from_stats(key: str, length: int, is_image: bool) -> Feature:
    if is_image and length <= MAX_ROWS:
        return Feature(
            key=key, kind="image", text=f"image with {wording.count(length, 'channel')}", layout="channel", rows=length
        )
    sized: Json = {"rows": length} if length <= MAX_ROWS else {"layout": "pooled"}
    return Feature(key=key, kind="numeric", text=wording.shape([length]), shape=[length], **sized)


def _with_stats(feature: Feature, stats: Stats, length: int) -> Feature:
    update: Json = {"stats": stats}
    if feature.kind == "unknown":
        return feature
    if length > MAX_ROWS:
        known = {name: [value for value in getattr(stats, name) if value is not None] for name in ("min", "max")}
        update["stats"] = Stats(min=sorted(known["min"])[:1], max=sorted(known["max"])[-1:], count=stats.count)
    elif feature.kind == "numeric" and length != feature.size and [length] == (feature.shape or [])[-1:]:
        update |= {"layout": "pooled", "rows": length, "labels": {}}  # they run along the last axis
    return feature.model_copy(update=update)


def _named_by_slices(feature: Feature, dataset: Dataset) -> Feature:
    labels = dict(feature.labels)
    for row in range(feature.rows) if feature.layout == "each" and dataset.slices else []:
        if row not in labels and (part := dataset.slice_at(feature.key, row)):
            name = part.name if part.end - part.start == 1 else f"{part.name}[{row - part.start}]"
            labels[row] = Label(name=name, source="modality")
    return feature.model_copy(update={"labels": labels})
