"""GR00T's `modality.json`: named slices of a dataset's columns."""

from collections.abc import Iterator

from envdoc.datasets.part import Json, JsonKind, Part, Raw, is_statistics, one_by_one
from envdoc.model.datasets import Camera, Slice

FORMAT = "GR00T"
_DEFAULT_COLUMNS = {"state": "observation.state", "action": "action"}


class _Reference(Raw):
    original_key: str | None = None


class _Slice(_Reference):
    start: int
    end: int
    absolute: bool | None = None
    rotation_type: str | None = None
    dtype: str = "float64"


class _Modality(Raw):
    state: dict[str, _Slice] = {}
    action: dict[str, _Slice] = {}
    video: dict[str, _Reference] | None = None
    annotation: dict[str, _Reference] | None = None


def is_modality(found: Json) -> bool:
    groups = [group for name in _DEFAULT_COLUMNS if isinstance(group := found.get(name), dict)]
    has_slice = any(
        isinstance(part, dict) and {"start", "end"} & part.keys() for group in groups for part in group.values()
    )
    return has_slice or ("video" in found and len(groups) == 2 and not any(map(is_statistics, groups)))


def read_modality(found: Json) -> Iterator[Part]:
    modality = _Modality.model_validate(found)
    slices = [
        Slice(group=group, name=name, column=part.original_key or column, **part.model_dump(exclude={"original_key"}))
        for group, column in _DEFAULT_COLUMNS.items()
        for name, part in getattr(modality, group).items()
    ]
    references = {
        f"{group}.{name}": reference.original_key
        for group in ("annotation", "video")
        for name, reference in sorted((getattr(modality, group) or {}).items())
        if reference.original_key
    }
    cameras = {video.original_key or name for name, video in (modality.video or {}).items()}  # one may have two names
    fields = {
        "slices": sorted(slices, key=lambda part: (part.group, part.column, part.start, part.end, part.name)),
        "references": references,
        "cameras": [Camera(key=key) for key in sorted(cameras)],
    }
    yield Part("modality", FORMAT, fields=fields)


KIND = JsonKind(FORMAT, is_modality, one_by_one(read_modality))
