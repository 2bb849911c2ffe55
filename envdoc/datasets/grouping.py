"""Decides which of a folder's files describe the same dataset."""

from dataclasses import dataclass
from pathlib import Path

from envdoc.datasets.part import ROLES, Part
from envdoc.model.datasets import BOOKKEEPING

# What the tools call the files that make up one dataset. A name never tells the format, but it does tell intent.
OWN_STEMS = ("info", "stats", "episodes_stats", "episodes", "tasks", "modality", "metadata")
_ANY_SIZE = range(2**63)


@dataclass(frozen=True)
class Found:
    """A part, and the file that gave it."""

    part: Part
    path: Path


def is_own(path: Path) -> bool:
    """Whether a file is named, or placed, as one that a dataset's loader reads."""
    in_episodes = path.suffix == ".parquet" and "episodes" in path.parts[-3:]
    return in_episodes or path.stem.lower() in OWN_STEMS


def group(everything: list[Found], folder_name: str) -> dict[str, list[Found]]:
    """The parts of each dataset, by its name: the one in its file, else the folder's, else the file's stem."""
    groups: dict[str, list[Found]] = {}
    unnamed: list[list[Found]] = []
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


def _unused(name: str, taken: dict[str, list[Found]]) -> str:
    copies, unused = 1, name
    while unused in taken:
        copies += 1
        unused = f"{name} ({copies})"
    return unused


def _belongs(found: Found, members: list[Found]) -> bool:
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
