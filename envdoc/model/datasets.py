"""The record of one robot dataset."""

from typing import Literal

from envdoc.model.base import Location, Number, Record
from envdoc.model.behaviour import Bin
from envdoc.model.features import Feature

BOOKKEEPING = frozenset({"timestamp", "frame_index", "episode_index", "index", "task_index"})
MAX_UNUSUAL = 20  # episodes that the record names for one reason


class Slice(Record):
    """A named part of a column, from GR00T's modalities. `end` is exclusive."""

    group: str
    name: str
    column: str
    start: int
    end: int
    absolute: bool | None = None  # None where the file does not say; GR00T then assumes true
    rotation_type: str | None = None
    dtype: str = "float64"

    @property
    def key(self) -> str:
        return f"{self.group}.{self.name}"

    def __str__(self) -> str:
        return f"{self.key} [{self.start}:{self.end}]"


class Camera(Record):
    """An image or video column. Its size is the one that its shape gives."""

    key: str
    height: int | None = None
    width: int | None = None
    channels: int | None = None
    codec: str | None = None
    fps: Number | None = None
    video_height: int | None = None  # as its video's details state it
    video_width: int | None = None


class Unusual(Record):
    """An episode that differs from the others, and how."""

    index: int
    reason: Literal["empty", "short", "long", "still", "far"]
    column: str | None = None  # the feature that lies far, or what stands still: "action" or "state"
    row: int | None = None
    value: Number | None = None  # its length, its movement or its mean
    usual: Number | None = None  # the median episode's movement or mean


class Episodes(Record):
    """The episodes that the files list one by one, which may be fewer than the dataset has."""

    count: int
    frames: int
    last_index: int
    repeated: list[int] = []  # indices that several episodes have
    empty: int = 0
    shortest: int
    median: Number
    longest: int
    usual: tuple[int, int] | None = None  # the range of the lengths that are not unusual
    distribution: list[Bin] = []
    unusual: list[Unusual] = []  # by their length


class Unreadable(Record):
    """A file of the dataset that could not be read."""

    location: Location
    cause: str


class Dataset(Record):
    """What the metadata files of one dataset say. None is a value that they lack."""

    name: str
    formats: list[str]
    files: dict[str, Location] = {}  # by what each gave: info, stats, modality, tasks, episodes
    unreadable: list[Unreadable] = []
    env: str | None = None  # paired by config
    recorded_in: str | None = None  # the id of the env, where the files name it
    recorded_kwargs: dict[str, str] = {}  # as Python source
    recorded_wrappers: list[str] = []
    robot: str | None = None
    fps: Number | None = None
    episodes: int | None = None
    frames: int | None = None
    stated_totals: list[str] = []  # of episodes, frames and total_tasks, those that `info.json` gives
    listed: Episodes | None = None
    episodes_with_stats: int = 0
    outliers: list[Unusual] = []  # by their own statistics
    splits: dict[str, str] = {}
    total_tasks: int | None = None
    tasks: list[str] = []
    features: list[Feature] = []
    declared_names: dict[str, list[str]] = {}
    masks: dict[str, list[bool]] = {}
    placeholders: list[str] = []  # features whose statistics are all zero
    slices: list[Slice] = []
    references: dict[str, str] = {}  # a video or annotation modality, and the column that it names
    cameras: list[Camera] = []
    remarks: list[str] = []

    @property
    def duration(self) -> float | None:
        return self.frames / self.fps if self.frames is not None and self.fps else None

    def file(self, role: str) -> Location | None:
        """The file that a finding about `role` points at: that role's, or else the first."""
        return self.files.get(role) or next(iter(self.files.values()), None)

    def mask(self, feature: Feature) -> list[bool]:
        """Whether each dimension is normalised. It is empty unless the files give one value for each."""
        mask = self.masks.get(feature.key, [])
        return mask if len(mask) == feature.rows else []

    def slice_at(self, column: str, row: int) -> Slice | None:
        return next((part for part in self.slices if part.column == column and part.start <= row < part.end), None)


def misfit_statistics(feature: Feature) -> dict[str, list[Number | None]]:
    """The statistics that don't have one value for each dimension, so that nobody can tell whose they are."""
    given = feature.stats.columns() if feature.stats else {}
    return {name: values for name, values in given.items() if len(values) != feature.rows}


def without_misfits(feature: Feature) -> Feature:
    """The feature with only those statistics that can be laid beside its dimensions."""
    if not feature.stats or not (misfits := misfit_statistics(feature)):
        return feature
    stats = feature.stats.model_copy(update={name: [] for name in misfits})
    return feature.model_copy(update={"stats": stats if stats.columns() else None})
